"""The stored form of a call's captured blocks: compressed JSON, with credentials masked."""

import json
import zlib
from typing import Any

_TEXTS = ("subject", "original", "sent")


def pack(blocks: list[dict[str, Any]]) -> bytes:
    from tersewire.engines.rtk.secrets import redact  # only the counter's process packs

    masked = [block | {key: redact(block[key]) for key in _TEXTS if block[key]} for block in blocks]
    return zlib.compress(json.dumps(masked, default=str).encode(), 1)


def unpack(packed: bytes) -> list[dict[str, Any]]:
    blocks: list[dict[str, Any]] = json.loads(zlib.decompress(packed))
    return blocks
