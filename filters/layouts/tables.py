"""An output that is one padded table loses its padding. If a cell is empty or holds a space, bars keep cells apart."""

import re
from itertools import pairwise

from tersewire.filters.layouts import Layout
from tersewire.filters.lines import joined, unframed
from tersewire.filters.reversible import Decoder

_TITLE = re.compile(r"Mounted on|CONTAINER ID|IMAGE ID|NOMINATED NODE|READINESS GATES|LAST SEEN|APP VERSION|\S+")
_HEADER = re.compile(r" *(?:[A-Z%][-A-Z\d%()/_ .:]+|Filesystem .*|Package +Version.*)")


def _cells(text: str) -> list[list[str]] | str:
    """A column starts after a place that is blank in every row. Any other text is returned as it is."""
    lines = unframed(text).split("\n")
    if len(lines) < 4 or not _HEADER.fullmatch(lines[0]) or "\t" in text or "\r" in text:
        return text
    titles = list(_TITLE.finditer(lines[0]))
    starts = [0]
    for left, right in pairwise(titles):
        places = range(right.start() - 1, left.end() - 1, -1)
        blank = [at for at in places if all(line[at : at + 1] in " " for line in lines)]
        # Single blanks on both sides of some text leave open whose it is.
        if not blank or (len(blank) > 1 and blank[1] != blank[0] - 1):
            return text
        starts.append(blank[0] + 1)
    rows = [[line[start:end] for start, end in pairwise([*starts, None])] for line in lines]
    if any(map(_is_indented, zip(*rows, strict=True))):
        return text
    return [[cell.strip(" ") for cell in row] for row in rows]


def _is_indented(column: tuple[str, ...]) -> bool:
    """Words that line up neither on the left nor on the right may draw a tree, as in `ps --forest`."""
    title, *cells = (cell.rstrip(" ") for cell in column)
    words = [cell for cell in cells if any(map(str.isalpha, cell))]
    indents = {len(cell) - len(cell.lstrip(" ")) for cell in words}
    return len(indents) > 1 and any(len(cell) != len(title) for cell in words)


def _encode(text: str) -> str:
    rows = _cells(text)
    if isinstance(rows, str) or len(rows[0]) < 2 or not all(row[0] for row in rows):
        return text
    is_plain = all(row[-1] and all(cell and " " not in cell for cell in row[:-1]) for row in rows)
    if not is_plain and "|" in text:
        return text
    return joined((" " if is_plain else "|").join(row) for row in rows) + "\n"


def _decode(text: str) -> str:
    lines = unframed(text).split("\n")
    splits = len(_TITLE.findall(lines[0])) - 1
    rows = [line.split("|") if "|" in lines[0] else line.split(" ", splits) for line in lines]
    widths = [max(map(len, column)) + 2 for column in list(zip(*rows, strict=True))[:-1]]
    return joined("".join(map(str.ljust, row, widths)) + row[-1] for row in rows) + "\n"


UNPADDED = Layout(_encode, Decoder(_decode, _cells))
