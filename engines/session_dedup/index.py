"""Which earlier results a new one may repeat. It keeps a sample of hashes; the text is read from the history."""

from collections import Counter
from dataclasses import replace

from msgspec import Struct

from tersewire.engines.blocks import Block, Call, Kind, ToolKinds, no_tool_kinds
from tersewire.engines.classify import gutters
from tersewire.engines.classify.tools import is_edit, is_report
from tersewire.engines.classify.wrappers import unwrap
from tersewire.engines.contract import Context
from tersewire.engines.history import Shown
from tersewire.engines.session_dedup.places import Place, Places
from tersewire.engines.session_dedup.references import MARKER_START, MAX_SAMPLES, Lines, long_strings, stable_hash

_MIN_SOURCE_CHARS = 80
_PLACES_A_SAMPLE = 3
_MAX_CANDIDATES = 6
_MAX_WAITING = 200


class Marked(Struct, frozen=True):
    """A result that went out with a reference in it."""

    turn: int
    entry: int


class Index:
    def __init__(self) -> None:
        self.places = Places()
        self.marked: list[Marked] = []  # of the last few turns
        self.turn = 0
        self.last_failure = -9  # the turn of the latest result that was an error
        self.entries: list[Shown | Call] = []
        self.tool_kinds: ToolKinds = no_tool_kinds
        self._sampled: dict[int, Place | tuple[Place, ...]] = {}  # the latest that hold a line, or a long string
        self._waiting: list[tuple[Call, list[Place]]] = []  # calls that no result has answered
        self._answered: tuple[Call, list[Place]] | None = None
        self._read = 0

    @classmethod
    def of(cls, context: Context) -> "Index":
        index = context.history.index(cls)
        index.entries, index.tool_kinds = context.history.entries, context.tool_kinds
        while index._read < len(index.entries):
            index._read += 1
            index._add(index._read - 1)
        return index

    def order_of(self, call: Call | None) -> int:
        """Where the call that the block in hand answers stands among the others."""
        at = self._waiting_at(call)
        return len(self.entries) if at is None else self._waiting[at][1][0].order

    def block_at(self, place: Place) -> Block:
        return place.block(self.entries, self.tool_kinds)

    def candidates(self, lines: Lines) -> list[Place]:
        """Those that share the most samples first, and of these the latest."""
        known = filter(self._sampled.__contains__, lines.samples)
        votes = Counter(place for sample in known for place in self._holding(sample))
        return sorted(votes, key=lambda place: (-votes[place], -place.order))[:_MAX_CANDIDATES]

    def holding_string(self, string: str) -> tuple[Place, ...]:
        return self._holding(stable_hash(string))

    def _holding(self, sample: int) -> tuple[Place, ...]:
        found = self._sampled.get(sample, ())
        return tuple(place for place in (found if isinstance(found, tuple) else (found,)) if place.entry >= 0)

    def _add(self, at: int) -> None:
        entry, before = self.entries[at], self.entries[at - 1] if at else None
        if isinstance(entry, Call):
            self.turn += isinstance(before, Shown)
            self._waiting = [*self._waiting[-_MAX_WAITING:], (entry, self.places.add(entry, at, self.tool_kinds))]
        elif call := entry.block.call:
            if entry.block.is_error:
                self.last_failure = self.turn
            if MARKER_START in entry.sent and entry.sent != entry.block.text:
                self.marked = [*(old for old in self.marked if old.turn >= self.turn - 2), Marked(self.turn, at)]
            if not _is_only_a_heading(entry.block.text):
                self._add_result(entry, call, at)

    def _add_result(self, shown: Shown, call: Call, at: int) -> None:
        if (waiting := self._waiting_at(call)) is not None:
            self._answered = self._waiting.pop(waiting)
        elif self._answered and self._answered[0] is call:
            self._answered[1][0].entry = -1  # a result in several parts has no one text
            return
        else:
            self._answered = call, self.places.add(call, at, self.tool_kinds)
        result, *written = self._answered[1]
        result.first_line = gutters.first_number(shown.block.text) if result.is_numbered else 0
        if not shown.citable:  # a provider that drops a result may drop its call's arguments too
            return
        for place in written:
            self._sample(place, place.order)
        if len(shown.sent) >= _MIN_SOURCE_CHARS and not (is_edit(call) or is_report(call)):
            self._sample(result, at)

    def _sample(self, place: Place, entry: int) -> None:
        if place.is_written and not isinstance(self.entries[entry], Call):
            return
        block = self.block_at(replace(place, entry=entry))
        if block.kind in (Kind.PROSE, Kind.RETRIEVED):
            return
        place.entry = entry
        strings = long_strings(block.text) if block.kind is Kind.JSON or '"' in block.text[:2000] else []
        for sample in {*Lines.of(block).samples, *map(stable_hash, strings[:MAX_SAMPLES])}:
            earlier = self._holding(sample)[: _PLACES_A_SAMPLE - 1] if sample in self._sampled else ()
            self._sampled[sample] = (place, *earlier) if earlier else place

    def _waiting_at(self, call: Call | None) -> int | None:
        latest_first = range(len(self._waiting) - 1, -1, -1)
        same = next((at for at in latest_first if self._waiting[at][0] is call), None)
        return same if same is not None else next((at for at in latest_first if self._waiting[at][0] == call), None)


def _is_only_a_heading(text: str) -> bool:
    """Codex sends its "Script completed" lines as a part of their own, before the result."""
    return 0 < len(text) < 4 * _MIN_SOURCE_CHARS and not unwrap(text)[0]
