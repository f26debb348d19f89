"""What the dashboard shows of one call: each newly decided block, before and after, and what each engine did."""

from typing import Any

from tersewire.addon.analytics.entries import Entry, Size
from tersewire.addon.analytics.records import Decided

MAX_BLOCKS = 200
MAX_CHARS_CHANGED = 100_000
MAX_CHARS_UNCHANGED = 2_000
MAX_CHARS_PER_CALL = 1_000_000
_MAX_LABEL_CHARS = 500


def describe(entry: Entry) -> list[dict[str, Any]]:
    """The newest blocks get the room. Token counts are left as `Size`s, to be read when they have been counted."""
    blocks, room = [], MAX_CHARS_PER_CALL
    for decided, size in reversed(list(zip(entry.call.decided, entry.decided, strict=True))[-MAX_BLOCKS:]):
        block = _describe(decided, size, min(room // 2, MAX_CHARS_CHANGED if size.engines else MAX_CHARS_UNCHANGED))
        room -= chars_in(block)
        blocks.append(block)
    return blocks[::-1]


def chars_in(block: dict[str, Any]) -> int:
    return len(block["original"]) + len(block["sent"] or "")


def counted(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The blocks as plain JSON, once their sizes are known."""

    def tokens(size: Size) -> dict[str, Any]:
        return {"before": size.before, "after": size.after, "byEngine": dict(size.savings())}

    return [block | {"tokens": tokens(block["tokens"])} for block in blocks]


def _describe(decided: Decided, size: Size, limit: int) -> dict[str, Any]:
    block, result = decided.block, decided.result
    arguments = block.call.arguments.values() if block.call else ()
    subject = block.command or block.path or next((value for value in arguments if isinstance(value, str)), "")
    return {
        "role": block.role,
        "kind": result.kind.value,
        "tool": block.call.name[:_MAX_LABEL_CHARS] if block.call else "",
        "subject": subject[:_MAX_LABEL_CHARS],
        "original": block.text[:limit],
        "sent": result.text[:limit] if size.engines else None,
        "originalChars": len(block.text),
        "sentChars": len(result.text),
        "clipped": len(block.text) > limit,
        "images": len(result.images),
        "tokens": size,
        "steps": [
            {
                "engine": step.engine,
                "status": step.status,
                "reason": step.reason,
                "rules": dict(step.rules),
                "details": dict(step.details),
            }
            for step in result.steps
        ],
    }
