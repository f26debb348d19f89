"""An index of what a conversation has shown. It holds hashes, never text, and grows with the history."""

from array import array
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, replace

from tersewire.engines.blocks import Block, Call, Kind
from tersewire.engines.classify import classify, gutters
from tersewire.engines.history import Shown
from tersewire.engines.session_dedup.quotes import long_strings
from tersewire.engines.session_dedup.sources import name_of, written_in

MARKER_START = "[dedup:ref "
_LONG_LINE = 100  # distinctive enough to be looked up alone; a shorter line is looked up with the one before it
_ANCHOR_SPACING = 80  # characters between indexed lines: a repeat that is worth a marker is longer
_BOUNDARY = -1  # Python gives no string this hash, so no run crosses it


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    ordinal: int  # among the sources of this name
    entry: int  # its place in the history
    by_number: bool = False  # a numbered read of one file, in which a line number is an address


@dataclass(frozen=True, slots=True)
class Marked:
    """A result that went out with a marker in it."""

    turn: int
    shown: Shown


def key(hashes: list[int], at: int, length: int) -> int:
    return (hashes[at] if length >= _LONG_LINE or not at else hashes[at] ^ (hashes[at - 1] >> 1)) & 0x3FFFFFFF


class Index:
    def __init__(self) -> None:
        self.hashes = array("q", [_BOUNDARY])  # of every line without its gutter, text after text
        self.numbers = array("i", [0])
        self.anchors: dict[int, int] = {}  # `key` -> the latest line that has it
        self.strings: dict[int, Source] = {}  # by the hash of a long JSON string
        self.sources: list[Source] = []  # one for each text
        self.marked: list[Marked] = []  # of the last few turns
        self.turn = 0
        self.last_failure = -9  # the turn of the latest result that was an error
        self._starts: list[int] = []
        self._names: Counter[str] = Counter()
        self._read = 0

    def catch_up(self, entries: list[Shown | Call]) -> None:
        for at in range(self._read, len(entries)):
            entry, before, self._read = entries[at], entries[at - 1] if at else None, at + 1
            if isinstance(entry, Shown):
                call = entry.block.call
                self._add_shown(entry, at, isinstance(before, Shown) and call is not None and call is before.block.call)
                continue
            self.turn += isinstance(before, Shown)
            for written in written_in(entry):
                self._names[written.name] += 1
                for text in written.texts:
                    self._add(Source(written.name, self._names[written.name], at), Block("assistant", text))

    def text_at(self, line: int) -> tuple[Source, range]:
        """The source of a line, and all the lines of its text."""
        at = bisect_right(self._starts, line) - 1
        end = self._starts[at + 1] if at + 1 < len(self._starts) else len(self.hashes)
        return self.sources[at], range(self._starts[at], end - 1)

    def describe(self, source: Source) -> str:
        if self._names[source.name] == 1:
            return f"the {source.name} above"
        number = source.ordinal
        suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"the {number}{suffix} {source.name} above"

    def _add_shown(self, shown: Shown, at: int, continues_a_result: bool) -> None:
        if shown.block.role not in ("tool", "user"):
            return
        if shown.block.is_error:
            self.last_failure = self.turn
        if MARKER_START in shown.sent and shown.sent != shown.block.text:
            self.marked = [*(old for old in self.marked if old.turn >= self.turn - 2), Marked(self.turn, shown)]
        block, _ = classify(replace(shown.block, text=shown.sent))
        name = name_of(block)
        self._names[name] += not continues_a_result
        if shown.citable and block.kind is not Kind.RETRIEVED:
            self._add(Source(name, self._names[name], at, block.numbered and bool(block.path)), block)

    def _add(self, source: Source, block: Block) -> None:
        if len(block.text) < _ANCHOR_SPACING:
            return
        numbers, lines = gutters.split(block)
        start, hashes = len(self.hashes), list(map(hash, lines))
        if MARKER_START in block.text or "[CCR retrieve " in block.text:
            # A reference to a marker would have to be followed twice.
            hashes = [_BOUNDARY if _has_marker(line) else value for line, value in zip(lines, hashes, strict=True)]
        since_anchor = 0
        for at, length in enumerate(map(len, lines)):
            since_anchor += length
            if since_anchor >= _ANCHOR_SPACING and (length > 12 or since_anchor >= 2 * _ANCHOR_SPACING):
                self.anchors[key(hashes, at, length)] = start + at
                since_anchor = 0
        self.strings.update((hash(string), source) for line in lines for string in long_strings(line))
        self.hashes.extend([*hashes, _BOUNDARY])
        self.numbers.extend([*numbers, 0])
        self._starts.append(start)
        self.sources.append(source)


def _has_marker(line: str) -> bool:
    return MARKER_START in line or "[CCR retrieve " in line
