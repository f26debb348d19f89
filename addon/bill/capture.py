"""The text that is kept of one call: each block that we changed or that is new, before and after, and why it missed.

It is compressed JSON, with credentials masked. The store seals it.
"""

import json
import zlib
from collections.abc import Sequence

from cachetools import LRUCache

from tersewire.addon.bill import Json
from tersewire.addon.bill.records import CallRecord, Change, Decided, Piece, Size
from tersewire.addon.store.amounts import HOUR
from tersewire.addon.wire import json_text
from tersewire.engines.masking import redact, redact_both

MAX_BLOCKS = 200
MAX_CHARS_CHANGED = 500_000
MAX_CHARS_UNCHANGED = 2_000
MAX_CHARS_PER_CALL = 2_000_000
_BLOCKS_OF_A_TURN, _BLOCKS_REMEMBERED = 20, 2000
_MAX_LABEL_CHARS = 500
_MAX_DIFFERENCE_CHARS = 2000


class Capturer:
    def __init__(self) -> None:
        self._captured: LRUCache[int, bool] = LRUCache(_BLOCKS_REMEMBERED)

    def blocks_of(
        self, call: CallRecord, decided: Sequence[tuple[Decided, Size]], others: Sequence[tuple[Change, Size]]
    ) -> list[Json]:
        """A client that drops its oldest messages has all the rest decided anew. They are kept once an hour."""
        blocks = [_of_change(*each) for each in others[-MAX_BLOCKS:]] + [
            _of_decided(*each) for each in decided[-MAX_BLOCKS:]
        ]
        keys = [hash((call.principal, call.at // HOUR, block["original"], block["sent"])) for block in blocks]
        if len(blocks) > _BLOCKS_OF_A_TURN:
            new = [block for block, key in zip(blocks[:-1], keys, strict=False) if key not in self._captured]
            blocks = [*new, blocks[-1]]
        self._captured.update(dict.fromkeys(keys, True))
        return _masked_and_clipped(blocks)


def _masked_and_clipped(blocks: list[Json]) -> list[Json]:
    """The newest blocks get the room."""
    room = MAX_CHARS_PER_CALL
    for block in reversed(blocks := blocks[-MAX_BLOCKS:]):
        limit = min(room // 2, MAX_CHARS_UNCHANGED if block["sent"] is None else MAX_CHARS_CHANGED)
        block["clipped"] = max(block["originalChars"], block["sentChars"]) > limit
        if block["sent"] is None:
            block["original"] = redact(block["original"][:limit])
        else:  # the start of what was sent may hold values from anywhere in the original
            original, sent = redact_both(block["original"], block["sent"][: limit + _MAX_LABEL_CHARS])
            block["original"], block["sent"] = original[:limit], sent[:limit]
        block["subject"] = redact(block["subject"])
        room -= len(block["original"]) + len(block["sent"] or "")
    return blocks


def pack(blocks: list[Json], difference: str, notable: Sequence[Piece]) -> bytes | None:
    subjects = {key_of(piece): redact(piece.subject[:_MAX_LABEL_CHARS]) for piece in notable if piece.subject}
    if not (blocks or difference or subjects):
        return None
    kept = {"blocks": blocks, "difference": redact(difference)[:_MAX_DIFFERENCE_CHARS], "subjects": subjects}
    return zlib.compress(json_text.dumps(kept), 1)


def unpack(packed: bytes) -> Json:
    kept = json.loads(zlib.decompress(packed))
    if isinstance(kept, list):  # format 4
        return {"blocks": [{"cause": "engines"} | block for block in kept], "difference": "", "subjects": {}}
    return dict(kept)


def key_of(piece: Piece) -> str:
    return piece.key[:8].hex()


def _of_change(change: Change, size: Size) -> Json:
    cause = size.savings[0][0] if size.savings else ""
    cause = cause if cause in ("aging", "added", "hidden_tools", "deferred_tools") else "repeated"
    labels = {"cause": cause, "role": "", "kind": "", "images": 0, "steps": []}
    labels |= {"tool": change.tool[:_MAX_LABEL_CHARS], "subject": change.subject[:_MAX_LABEL_CHARS]}
    return labels | _texts(change.original, change.sent, size)


def _of_decided(decided: Decided, size: Size) -> Json:
    block, result = decided.block, decided.result
    arguments = block.call.arguments.values() if block.call else ()
    subject = block.command or block.path or next((value for value in arguments if isinstance(value, str)), "")
    return {
        "cause": "engines",
        "role": block.role,
        "kind": result.kind.value,
        "tool": block.call.name[:_MAX_LABEL_CHARS] if block.call else "",
        "subject": subject[:_MAX_LABEL_CHARS],
        "images": len(result.images),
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
        **_texts(block.text, result.text, size),
    }


def _texts(original: str, sent: str, size: Size) -> Json:
    return {
        "original": original,
        "sent": sent if size.savings else None,
        "originalChars": len(original),
        "sentChars": len(sent),
        "tokens": {"before": size.before, "after": size.after, "byEngine": dict(size.savings)},
    }
