"""Runs RTK alone on one output, for the route and the command that try it out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from tersewire.engines.blocks import Block, Call
from tersewire.engines.classify import classify
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import Step, compress
from tersewire.engines.rtk import ENGINE, RtkConfig
from tersewire.engines.rtk.detection import detect
from tersewire.engines.rtk.output import on_screen


def trial(
    text: str, command: str, config: RtkConfig, context: Context, count: Callable[[Sequence[str]], list[int]]
) -> dict[str, Any]:
    """The answer is OmniRoute's. `count` gives the tokens of each text."""
    raw = Block("tool", text, Call("Bash", {"command": command.strip()}) if command.strip() else None)
    block, _ = classify(raw)
    detection = detect(replace(block, text=on_screen(block)))
    result = compress(raw, [Step(ENGINE, config)], context)
    (step,) = result.steps
    before, after = count([text, result.text])
    return {
        "detection": {
            "type": detection.output_type,
            "command": command.strip() or None,
            "confidence": detection.confidence,
            "category": detection.filters[0].category if detection.filters else "generic",
            "matchedPatterns": list(detection.patterns),
        },
        "text": result.text,
        "compressed": result.text != text,
        "originalTokens": before,
        "compressedTokens": after,
        "techniquesUsed": list(dict.fromkeys(rule.partition(":")[0] for rule in step.rules)),
        "rulesApplied": list(step.rules),
        **({"skippedReason": step.reason} if step.reason else {}),
        **step.details,
    }
