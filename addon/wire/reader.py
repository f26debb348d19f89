"""Reads a reply from its bytes as they pass."""

from tersewire.addon.wire import json_text
from tersewire.addon.wire.encoding import BodyDecoder
from tersewire.addon.wire.format import Format
from tersewire.addon.wire.frames import AwsEvents, ServerSentEvents
from tersewire.addon.wire.limits import MAX_REPLY_BYTES
from tersewire.addon.wire.transcript import Reply


class ReplyReader:
    """Its methods raise one of MALFORMED for a reply that is not of the format."""

    def __init__(self, wire: Format, content_type: str, encoding: str) -> None:
        self._wire = wire
        self._decoder = BodyDecoder(encoding, MAX_REPLY_BYTES)
        self.assembler = wire.assembler()
        self._frames: ServerSentEvents | AwsEvents | None = None
        if "eventstream" in content_type:
            self._frames = AwsEvents()
        elif "json" not in content_type:  # ChatGPT's backend names no type for its events
            self._frames = ServerSentEvents()
        self._body = bytearray()

    def feed(self, data: bytes) -> None:
        """Empty `data` ends the reply."""
        decoded = self._decoder.feed(data)
        if self._frames is None:
            self._body += decoded
        elif decoded or not data:
            for frame in self._frames.feed(decoded):
                if frame.event:
                    self.assembler.feed(frame.event)

    def reply(self) -> Reply:
        """As much of it as has come."""
        if self._body:
            body = json_text.loads(bytes(self._body))
            if not isinstance(body, list):
                return self._wire.reply(body)
            self._body.clear()
            for event in body:  # Gemini streams an array unless asked for events
                self.assembler.feed(event)
        return self._wire.reply(self.assembler.body())
