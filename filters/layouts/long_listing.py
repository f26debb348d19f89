"""`ls -l`: the mode, owner and date that most entries share are said once. Only padding is not restored."""

import re
from collections import Counter

from tersewire.filters.layouts import Layout
from tersewire.filters.lines import each_line, joined, rewrite, runs_of
from tersewire.filters.reversible import Decoder

_MODE = r"[-dlps][-rwxsStT]{9}[.@+]? +\d+"
_OWNER = r"\S+ +\S+"
_SIZE = r"\d[\d.,]*[BKMGT]?"
_DATE = r"(?:\w{3} +\d\d?|\d\d? \w{3}) +(?:\d\d:\d\d|\d{4})|\d{4}-\d\d-\d\d \d\d:\d\d(?::[\d.]+ [+-]\d{4})?"
ROW = rf"({_MODE}) +({_OWNER}) +({_SIZE}) +({_DATE}) (.+)"

_ROW, _ROWS, _FIELDS = each_line(ROW), runs_of(ROW, 5), re.compile(ROW)
_HEADING = re.compile(rf"\n\[(\d+) entries: size and name\. Unless given: ({_MODE}) ({_OWNER}) ({_DATE})\](?=\n)")
_SHORT = re.compile(rf"(?:({_MODE}) )?(?:([^\d\s]\S* [^\d\s]\S*) )?(?:({_DATE}) )?({_SIZE}) (.+)")


def fields_of(line: str) -> tuple[str, ...]:
    """The mode with the count of links, the owner with the group, the date, the size and the name."""
    row = _FIELDS.fullmatch(line)
    return (*(" ".join(row[at].split()) for at in (1, 2, 4, 3)), row[5]) if row else ()


def _fold(lines: list[str]) -> list[str]:
    entries = list(map(fields_of, lines))
    usual = tuple(Counter(entry[at] for entry in entries).most_common(1)[0][0] for at in range(3))
    rows = [f"[{len(lines)} entries: size and name. Unless given: {' '.join(usual)}]"]
    for entry, line in zip(entries, lines, strict=True):
        short = " ".join([*(own for own, common in zip(entry, usual, strict=False) if own != common), *entry[3:]])
        rows.append(short if _entry(short, usual) == entry else line)  # a name can look like a date
    return rows


def _entry(row: str, usual: tuple[str, ...]) -> tuple[str, ...]:
    if whole := fields_of(row):
        return whole
    short = _SHORT.fullmatch(row)
    return (*(short[at] or usual[at - 1] for at in (1, 2, 3)), short[4], short[5]) if short else ()


def _line(entry: tuple[str, ...]) -> str:
    mode, owner, date, size, name = entry
    return f"{mode} {owner} {size} {date} {name}"


def _decode(text: str) -> str:
    before, *listings = _HEADING.split(text)
    pieces = [before]
    for at in range(0, len(listings), 5):
        count, *usual, following = listings[at : at + 5]
        rows = following.split("\n")[1:]
        pieces += (joined(_line(_entry(row, tuple(usual))) for row in rows[: int(count)]), joined(rows[int(count) :]))
    return "".join(pieces)


def _unpadded(text: str) -> str:
    return _ROW.sub(lambda row: "\n" + _line(fields_of(row[0][1:])), text)


USUAL_ONCE = Layout(lambda text: rewrite(_ROWS, text, _fold), Decoder(_decode, _unpadded))
