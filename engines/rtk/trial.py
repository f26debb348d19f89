"""Runs RTK alone on one output, for the route and the command that try it out."""

from collections.abc import Callable, Sequence
from typing import Any

from tersewire.engines.blocks import Block, Call, Kind
from tersewire.engines.classify import classify
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import Step, compress
from tersewire.engines.rtk import ENGINE, RtkConfig
from tersewire.engines.rtk.detection import filters_of, stretches
from tersewire.engines.rtk.output import readable
from tersewire.filters.lines import framed


def trial(
    text: str, command: str, config: RtkConfig, context: Context, count: Callable[[Sequence[str]], list[int]]
) -> dict[str, Any]:
    """The answer is OmniRoute's. `count` gives the tokens of each text."""
    raw = Block("tool", text, Call("Bash", {"command": command.strip()}) if command.strip() else None)
    block, _ = classify(raw)
    is_read = block.kind in (Kind.FILE, Kind.LOG_FILE)
    found = [] if is_read else stretches(block, framed(readable(block)[0].rstrip("\n")))
    filters = filters_of(found)
    result = compress(raw, [Step(ENGINE, config)], context)
    (step,) = result.steps
    before, after = count([text, result.text])
    return {
        "detection": {
            "type": filters[0].output_types[0] if filters else "unknown",
            "command": command.strip() or None,
            "confidence": 1.0 if any(each.is_whole for each in found) else 0.6 * bool(filters),
            "category": filters[0].category if filters else "generic",
            "matchedPatterns": [each.run["opens"] for each in filters if each.run and not block.command],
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
