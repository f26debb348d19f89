"""Cuts a streamed reply into its events, wherever the network happened to cut it."""

import base64
import re
from dataclasses import dataclass

from tersewire.addon.wire import json_text
from tersewire.addon.wire.json_text import Json

_BLANK_LINE = re.compile(rb"\r?\n\r?\n")
_DATA_LINE = re.compile(rb"^data: ?([^\r\n]*)", re.MULTILINE)
_PRELUDE_BYTES, _CHECKSUM_BYTES = 12, 4


@dataclass(frozen=True, slots=True)
class Frame:
    raw: bytes
    event: Json = None  # None for a comment, `[DONE]`, and anything else that is not a JSON object


class ServerSentEvents:
    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[Frame]:
        """Empty `data` ends the stream."""
        searched = max(len(self._buffer) - 3, 0)
        self._buffer += data
        ends = [blank.end() for blank in _BLANK_LINE.finditer(self._buffer, searched)]
        if not data and self._buffer:
            ends = [len(self._buffer)]
        frames = [_sse_frame(bytes(self._buffer[start:end])) for start, end in zip([0, *ends], ends, strict=False)]
        del self._buffer[: max(ends, default=0)]
        return frames


class AwsEvents:
    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[Frame]:
        """Raises ValueError for a frame that can't be one."""
        self._buffer += data
        frames = []
        while len(self._buffer) >= max(size := int.from_bytes(self._buffer[:4]), _PRELUDE_BYTES):
            if size < _PRELUDE_BYTES + _CHECKSUM_BYTES:
                raise ValueError("an event-stream frame is too short")
            raw = bytes(self._buffer[:size])
            del self._buffer[:size]
            start = _PRELUDE_BYTES + int.from_bytes(raw[4:8])
            headers, event = raw[_PRELUDE_BYTES:start], _object(raw[start:-_CHECKSUM_BYTES])
            if b":exception-type" in headers:
                event = {"type": "error", "error": {"status": 429 if b"throttling" in headers else 500}}
            elif event and isinstance(event.get("bytes"), str):
                event = _object(base64.b64decode(event["bytes"]))
            frames.append(Frame(raw, event))
        return frames


def sse(event: Json) -> bytes:
    """An event that has a type is named by it, as Anthropic and OpenAI's Responses do."""
    name = f"event: {event['type']}\n".encode() if "type" in event else b""
    return name + b"data: " + json_text.dumps(event) + b"\n\n"


def _sse_frame(raw: bytes) -> Frame:
    return Frame(raw, _object(b"\n".join(_DATA_LINE.findall(raw))))


def _object(data: bytes) -> Json:
    try:
        value = json_text.loads(data)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None
