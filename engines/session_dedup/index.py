"""An index of the lines that a conversation has shown. It holds hashes, never text, and grows with the history."""

from array import array
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, replace

from tersewire.engines.blocks import Block, Call, Kind
from tersewire.engines.classify import classify, gutters
from tersewire.engines.history import Shown
from tersewire.engines.session_dedup.sources import name_of_result, written_in

MARKER_START = "[dedup:ref "
LONG_LINE = 100  # distinctive enough to be looked up alone; a shorter line is looked up with the one before it
_ANCHOR_SPACING = 80  # characters between indexed lines: a repeat that is worth a marker is longer
_BOUNDARY = -1  # Python gives no string this hash, so no run crosses it


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    ordinal: int  # among the sources of this name
    entry: int  # its place in the history


@dataclass(frozen=True, slots=True)
class Marked:
    """A result that went out with a marker in it."""

    turn: int
    shown: Shown


def key(hashes: "array[int] | list[int]", at: int, length: int) -> int:
    return (hashes[at] if length >= LONG_LINE or not at else hashes[at] ^ (hashes[at - 1] >> 1)) & 0x3FFFFFFF


class Index:
    def __init__(self) -> None:
        self.hashes = array("q", [_BOUNDARY])  # of every line without its gutter, source after source
        self.numbers = array("i", [0])
        self.anchors: dict[int, int] = {}  # `key` -> the latest line that has it
        self.marked: list[Marked] = []  # of the last few turns
        self.turn = 0
        self.last_failure = -1  # the turn of the latest result that was an error
        self._starts: list[int] = []
        self._sources: list[Source] = []
        self._names: Counter[str] = Counter()
        self._read = 0

    def catch_up(self, entries: list[Shown | Call]) -> None:
        for at in range(self._read, len(entries)):
            entry, self._read = entries[at], at + 1
            if isinstance(entry, Shown):
                self._add_shown(entry, at)
                continue
            self.turn += at > 0 and isinstance(entries[at - 1], Shown)
            for written in written_in(entry):
                source = self._name(written.name, at)
                for text in written.texts:
                    self._add(source, Block("assistant", text))

    def source_at(self, line: int) -> Source:
        return self._sources[bisect_right(self._starts, line) - 1]

    def starts_source(self, line: int) -> bool:
        return self._starts[bisect_right(self._starts, line) - 1] == line

    def describe(self, source: Source) -> str:
        if self._names[source.name] == 1:
            return f"the {source.name}"
        number = source.ordinal
        suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"the {number}{suffix} {source.name}"

    def _add_shown(self, shown: Shown, at: int) -> None:
        if shown.block.role != "tool":
            return
        if shown.block.is_error:
            self.last_failure = self.turn
        if MARKER_START in shown.sent and shown.sent != shown.block.text:
            self.marked = [*(old for old in self.marked if old.turn >= self.turn - 2), Marked(self.turn, shown)]
        block, _ = classify(replace(shown.block, text=shown.sent))
        source = self._name(name_of_result(block), at)
        if shown.citable and block.kind is not Kind.RETRIEVED:
            self._add(source, block)

    def _name(self, name: str, entry: int) -> Source:
        self._names[name] += 1
        return Source(name, self._names[name], entry)

    def _add(self, source: Source, block: Block) -> None:
        if len(block.text) < _ANCHOR_SPACING:
            return
        numbers, lines = gutters.split(block)
        start, hashes = len(self.hashes), list(map(hash, lines))
        if MARKER_START in block.text or "[CCR retrieve " in block.text:
            # A reference to a reference would have to be followed twice.
            hashes = [_BOUNDARY if MARKER_START in line else value for line, value in zip(lines, hashes, strict=True)]
        since_anchor = 0
        for at, length in enumerate(map(len, lines)):
            since_anchor += length
            if since_anchor >= _ANCHOR_SPACING and length > 12:
                self.anchors[key(hashes, at, length)] = start + at
                since_anchor = 0
        self.hashes.extend([*hashes, _BOUNDARY])
        self.numbers.extend([*numbers, 0])
        self._starts.append(start)
        self._sources.append(source)
