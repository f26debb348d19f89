"""The events of a call's rounds: each round's are read, and the client's share of them makes one reply."""

from collections.abc import Callable, Container

from tersewire.addon.wire.format import MALFORMED, Format
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.splicing import splicer_for
from tersewire.addon.wire.transcript import Reply


class SplicedStream:
    def __init__(
        self, wire: Format, unreadable: Callable[[Exception], None], hidden: Container[str], deferred: Container[str]
    ) -> None:
        self._wire, self._unreadable = wire, unreadable
        self.assembler, self.splicer = wire.assembler(), splicer_for(wire, hidden, deferred)

    def read(self, event: Json) -> None:
        try:
            self.assembler.feed(event)
        except MALFORMED as error:
            self._unreadable(error)

    def split(self, event: Json) -> tuple[Json, Json]:
        """Reads an event. Gives what the client gets now, and what only if this round is the last."""
        self.read(event)
        try:
            return self.splicer.split(event)
        except MALFORMED as error:
            self._unreadable(error)
            return event, None

    def reply(self) -> Reply:
        try:
            return self._wire.reply(self.assembler.body())
        except MALFORMED:
            return Reply()

    def next_round(self) -> None:
        self.assembler = self._wire.assembler()
        self.splicer.next_round()
