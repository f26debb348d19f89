"""The answer of the preview route: OmniRoute's keys, and `blocks` beside them."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from tersewire.addon.control.comparison import by_lines
from tersewire.addon.control.replies import Json
from tersewire.addon.replay.offline import Pair
from tersewire.addon.store.amounts import percent
from tersewire.engines.blocks import Kind
from tersewire.engines.pipeline import StepReport

_MOST_IMAGES_SHOWN = 4
_EXACT_KINDS = (Kind.FILE, Kind.DIFF, Kind.RETRIEVED)


def report(pairs: Sequence[Pair], count: Callable[[Sequence[str]], list[int]]) -> Json:
    steps = [step for pair in pairs for step in pair.sent.steps]
    acted = [step for step in steps if step.before != step.after]
    texts = {text for pair in pairs for text in (pair.original, pair.sent.text)}
    listed = list(texts.union(*((step.before, step.after) for step in acted)))
    tokens = dict(zip(listed, count(listed), strict=True))
    before = sum(tokens[pair.original] for pair in pairs)
    after = sum(tokens[pair.sent.text] + pair.sent.image_tokens for pair in pairs)
    errors = sorted({f"{step.engine}: {step.reason}" for step in steps if step.status == "failed"})
    return {
        "original": "\n".join(f"{pair.role}: {pair.original}" for pair in pairs),
        "compressed": "\n".join(f"{pair.role}: {pair.sent.text}" for pair in pairs),
        "originalTokens": before,
        "compressedTokens": after,
        "tokensSaved": before - after,
        "savingsPct": percent(before - after, before),
        "techniquesUsed": list(dict.fromkeys(step.engine for step in acted)),
        "rulesApplied": list(dict.fromkeys(rule for step in acted for rule in step.rules)),
        "engineBreakdown": list(_breakdown(pairs, tokens, before)),
        "skippedReasons": sorted({f"{step.engine}: {step.reason}" for step in steps if step.status == "skipped"}),
        "diff": [{"type": kind, "text": text} for pair in pairs for kind, text in _diff(pair) if text],
        "preservedBlocks": [
            {"kind": pair.sent.kind, "preview": pair.original[:120]}
            for pair in pairs
            if pair.sent.kind in _EXACT_KINDS and pair.sent.text == pair.original
        ],
        "validation": {"valid": not errors, "errors": errors, "warnings": [], "fallbackApplied": bool(errors)},
        "blocks": [_block(pair) for pair in pairs],
    }


def _breakdown(pairs: Sequence[Pair], tokens: Mapping[str, int], total: int) -> Iterator[Json]:
    by_engine: dict[str, list[StepReport]] = defaultdict(list)
    saved: Counter[str] = Counter()
    for pair in pairs:
        for step in pair.sent.steps:
            by_engine[step.engine].append(step)
        acted = [step for step in pair.sent.steps if step.before != step.after]
        for step in acted:
            images = pair.sent.image_tokens if step is acted[-1] else 0
            saved[step.engine] += tokens[step.before] - tokens[step.after] - images
    for engine, steps in by_engine.items():
        rules = sum((Counter(step.rules) for step in steps), Counter[str]())
        telling = min(steps, key=lambda step: ("failed", "ran", "skipped").index(step.status))
        yield {
            "engine": engine,
            "originalTokens": total,
            "compressedTokens": total - saved[engine],
            "savingsPercent": percent(saved[engine], total),
            "techniquesUsed": list(rules),
            "status": telling.status,
            "reason": telling.reason,
            "rules": dict(rules),
        }
        total -= saved[engine]


def _diff(pair: Pair) -> Iterator[tuple[str, str]]:
    for same, old, new in by_lines(pair.original, pair.sent.text):
        yield from [("same", old)] if same else [("removed", old), ("added", new)]


def _block(pair: Pair) -> Json:
    steps = [
        {"engine": step.engine, "status": step.status, "reason": step.reason}
        | ({"before": step.before, "after": step.after} if step.before != step.after else {})
        for step in pair.sent.steps
    ]
    return {
        "role": pair.role,
        "kind": pair.sent.kind,
        "original": pair.original,
        "compressed": pair.sent.text,
        "images": len(pair.sent.images),
        "imageUrls": [
            f"data:image/png;base64,{b64encode(png).decode()}" for png in pair.sent.images[:_MOST_IMAGES_SHOWN]
        ],
        "steps": steps,
    }
