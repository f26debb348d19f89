"""Neighbouring lines that differ in one part become one line: `src/{a.py b.py}`, `Compiling {log v0.4, syn v2}`.

Spaces separate the items, unless one of them holds a space. Then commas do.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import batched, groupby

from tersewire.filters.layouts import Layout
from tersewire.filters.lines import joined
from tersewire.filters.reversible import Decoder

_ITEMS_PER_LINE = 60
_LIST = re.compile(r"\n([^{}\n]*+)\{([^{} \n]++ [^{}\n]++)\}([^{}\n]*+)(?=\n)")
_IN_THE_WAY = re.compile(r"[{}\r]|,(?: |$)|^ | $|^$")


def of_lines(pattern: str, at_least: int) -> Layout:
    """`pattern` matches a whole line, and its group `item` is the part that differs."""
    line = re.compile(rf"\n(?:{pattern})(?=\n)")

    def encode(text: str) -> str:
        pieces: list[str] = []
        done = 0
        for run in _alike_neighbours(line, text):
            for batch in batched(run, _ITEMS_PER_LINE):
                if len(batch) >= at_least:
                    pieces += (text[done : batch[0].start()], _listed(batch))
                    done = batch[-1].end()
        return "".join(pieces) + text[done:]

    def expand(found: re.Match[str]) -> str:
        before, items, after = found.groups()
        lines = [before + item + after for item in items.split(", " if ", " in items else " ")]
        first = line.match(f"\n{lines[0]}\n")
        # A list of another part of the line is an earlier step's.
        is_ours = first and first.span("item") == (1 + len(before), 1 + len(lines[0]) - len(after))
        return joined(lines) if is_ours and len(lines) >= at_least else found[0]

    return Layout(encode, Decoder(partial(_LIST.sub, expand)))


def _alike_neighbours(line: re.Pattern[str], text: str) -> Iterator[list[re.Match[str]]]:
    run = end = 0

    def surroundings(found: re.Match[str]) -> tuple[int, str, str]:
        nonlocal run, end
        start, stop = found.span("item")
        run, end = run + (found.start() != end), found.end()
        return run, text[found.start() : start], text[stop:end]

    usable = (found for found in line.finditer(text) if not _IN_THE_WAY.search(found["item"]))
    for (_, before, after), same in groupby(usable, surroundings):
        if not {"{", "}"}.intersection(before + after):
            yield list(same)


def _listed(lines: tuple[re.Match[str], ...]) -> str:
    first, items = lines[0], [line["item"] for line in lines]
    before, after = first.string[first.start() : first.start("item")], first.string[first.end("item") : first.end()]
    return before + "{" + (", " if any(" " in item for item in items) else " ").join(items) + "}" + after


# A name with a space or a colon keeps a line of its own, and so does a line of a patch.
_NAME = r"[\w.~@$%=#\[\]()+,-]{1,255}+"
PATHS = of_lines(rf"(?![-+@])(?:/?(?:{_NAME}/(?!\n))*+)(?P<item>{_NAME}/?)", 3)
