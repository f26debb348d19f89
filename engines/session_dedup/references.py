"""How a reference is worded, and how it is followed. `expand` is the proof that one loses nothing.

lines 1-26 same as the output of `cat a.py` above             all of that text
lines 8-26 same as in the Read of a.py above                  the lines with those numbers
19 lines same as lines 8-26 in the Read of a.py above
19 lines same as the start of the output of `cat a.py` above
19 lines continue as in the output of `cat a.py` above        after the line before it, which occurs there once
19 lines from `def main…` same as in the output of …          from the one line that starts so
same string as `Dear all…` in the output of …                 a long string in JSON
"""

import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import methodcaller
from zlib import crc32

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.classify import gutters
from tersewire.engines.markers import content_hash
from tersewire.engines.recent import for_recent_texts

MARKER_START = "[dedup:ref "
THIS_RESULT = "this result"
MIN_STRING_CHARS = 240
MAX_SAMPLES = 256  # of one text
_MIN_SAMPLED_LINE, _SAMPLED_ONE_IN = 20, 4

_STRING = re.compile(r'("(?:[^"\\\n]++|\\.?)*+"?)')
_SPAN = r"lines (\d+)-(\d+)"
_TO_LINES = re.compile(
    rf"\[dedup:ref sha=\w+ (?:{_SPAN}|(\d+) lines?) (?:same as (?:(?P<numbers>in)|{_SPAN} in|(?P<start>the start of))"
    r"|(?P<continues>continue as in)|from `(?P<opening>.*?)…?` same as in|same as) (?P<name>the .* above)\]"
)
_is_reference = methodcaller("startswith", MARKER_START, 1)  # of a string with its quotes
_TO_STRING = re.compile(r"\[dedup:ref sha=\w+ same string as `(.*?)…` in (the .* above|this result)\]", re.DOTALL)


@dataclass(frozen=True)
class Lines:
    """A text by lines. A read's numbers are kept apart from them; a search's are part of them."""

    numbers: list[int]
    texts: list[str]

    @staticmethod
    def of(block: Block) -> "Lines":
        return _split(block.text, block.numbered and block.kind is not Kind.SEARCH)

    @cached_property
    def length(self) -> int:
        """A final line break starts no line."""
        return len(self.texts) - (self.texts[-1] == "")

    @cached_property
    def unique(self) -> dict[str, int]:
        """Where each line is that occurs once."""
        return _once(self.texts)

    @cached_property
    def by_number(self) -> dict[int, int]:
        """A number that occurs twice, as in the reads of two files, is no address."""
        return {number: at for number, at in _once(self.numbers).items() if number}

    @cached_property
    def samples(self) -> list[int]:
        """Hashes of some lines, which are chosen alike wherever they stand. With the first, no short text has none."""
        long = "\n".join([line for line in self.texts if len(line) >= _MIN_SAMPLED_LINE])
        sampled = long.encode("utf-8", "surrogatepass").split(b"\n")
        hashes = list(map(crc32, sampled)) if long else [stable_hash("\n".join(self.texts[:20]))]
        return [hashes[0], *sorted({value for value in hashes if not value % _SAMPLED_ONE_IN})[:MAX_SAMPLES]]

    def starting(self, opening: str) -> list[int]:
        return [at for at, line in enumerate(self.texts) if line.lstrip().startswith(opening)]


@for_recent_texts
def _split(text: str, numbered: bool) -> Lines:
    return Lines(*gutters.split(text, numbered))


def _once[T](items: list[T]) -> dict[T, int]:
    counts = Counter(items)
    return {item: at for at, item in enumerate(items) if counts[item] == 1}


def stable_hash(text: str) -> int:
    """Unlike `hash`, it is the same in every process, and so are the choices made by it."""
    return crc32(text.encode("utf-8", "surrogatepass"))


def marker(omitted: str, words: str) -> str:
    return f"{MARKER_START}sha={content_hash(omitted)[:8]} {words}]"


@for_recent_texts
def long_strings(text: str) -> list[str]:
    """As JSON spells them, with their quotes."""
    lines = (line for line in text.split("\n") if len(line) >= MIN_STRING_CHARS)
    return [s for line in lines for s in _STRING.findall(line) if len(s) >= MIN_STRING_CHARS and s.endswith('"')]


def with_strings_changed(text: str, is_wanted: Callable[[str], bool], change: Callable[[str], str]) -> str:
    pieces = _STRING.split(text)
    pieces[1::2] = [change(string) if is_wanted(string) else string for string in pieces[1::2]]
    return "".join(pieces)


def string_opening(string: str, chars: int) -> str:
    """The start of a JSON string, with a space for each escape."""
    return re.sub(r"\\(?:u\w{0,4}|.)?", " ", string[1 : 6 * chars + 1])[:chars]


def strings_opening(strings: list[str], opening: str) -> set[str]:
    initial = opening.partition(" ")[0]
    return {s for s in strings if s.startswith(initial, 1) and string_opening(s, len(opening)) == opening}


def expand(text: str, source: Callable[[str], Block]) -> str:
    """Follows each reference as a reader would. Raises LookupError or ValueError if one fits no place, or several."""
    lines: list[str] = []
    sources: dict[str, Lines] = {}
    strings: dict[str, list[str]] = {}

    def string(spelled: str) -> str:
        if not (words := _TO_STRING.fullmatch(json.loads(spelled))):
            return spelled
        opening, name = words.groups()
        if name not in strings:
            strings[name] = long_strings(text if name == THIS_RESULT else source(name).text)
        (only,) = strings_opening(strings[name], opening)
        return only

    for line in text.split("\n"):
        if words := _TO_LINES.fullmatch(line):
            if words["name"] not in sources:
                sources[words["name"]] = Lines.of(source(words["name"]))
            lines += _followed(words, sources[words["name"]], lines[-1] if lines else "")
        else:
            lines.append(with_strings_changed(line, _is_reference, string) if MARKER_START in line else line)
    return "\n".join(lines)


def _followed(words: re.Match[str], source: Lines, line_before: str) -> list[str]:
    first = int(words[1] or 0)
    count = int(words[2]) - first + 1 if first else int(words[3])
    if words["numbers"] or words[5]:
        start = source.by_number[int(words[5] or first)]
    elif words["continues"]:
        start = source.unique[gutters.split(line_before, bool(first))[1][0]] + 1
    elif words["opening"]:
        (start,) = source.starting(words["opening"])
    elif words["start"] or count == source.length:
        start = 0
    else:
        raise ValueError("the texts differ in length")
    found = source.texts[start : start + count]
    return [f"{number}\t{line}" for number, line in enumerate(found, first)] if first else found
