"""Padded columns and drawn rules."""

import re
from itertools import pairwise
from statistics import mode

from tersewire.filters.job import Job
from tersewire.filters.lines import each_line, rewrite, runs_of

# Every row has padding between two cells. One with a sign of source code is no row.
_PADDED = runs_of(r" *+(?:\S++ )++ ++\S[^\n]*+(?<![;{,])", 4)
_HEADED = runs_of(r" *[A-Z%][A-Z%()/_ .:-]*  [A-Z%][A-Z%()/_ .:-]*(?:\n *+\S++ .*){3,}+", 1)
_BOXED = runs_of(r"[|│+┌├└].*[|│+┐┤┘]", 4)
_BORDER = re.compile(r"[+┌├└][-=+─┬┼┴]+[+┐┤┘]")
_GAP = re.compile(r"  +")
_CODE = re.compile(r" :?= |//|  # |[{}]")
_RULE = each_line(r"([=_*~#─━═⎯-])\1{15,}+")
_TITLED_RULE = each_line(r"([=_*!─━═⎯-])\1{5,}+ .* \1{6,}+")


def squeeze(text: str, job: Job) -> str:
    text = rewrite(_HEADED, text, _squeeze_headed)
    text = rewrite(_PADDED, text, _squeeze_padded)
    return rewrite(_BOXED, text, _squeeze_boxed)


def shorten_rules(text: str, job: Job) -> str:
    return _TITLED_RULE.sub(_titled, _RULE.sub(r"\n\1\1\1", text))


def _titled(rule: re.Match[str]) -> str:
    sign = rule[1]
    return f"\n{sign * 3} {rule[0][1:].strip(sign).strip()} {sign * 3}"


def _squeeze_padded(lines: list[str]) -> list[str]:
    """Only where no row has fewer cells than most, since then the padding tells which one is empty."""
    width = mode(len(_GAP.split(line.strip())) for line in lines)
    rows = [_GAP.split(line.strip(), width - 1) for line in lines]
    indents = {len(line) - len(line.lstrip()) for line, row in zip(lines, rows, strict=True) if not row[0][0].isdigit()}
    if (
        len({len(row) for row in rows}) > 1
        or len(indents) > 1
        or 10 * sum(map(bool, map(_CODE.search, lines))) > len(lines)
    ):
        return lines
    if any(" " in cell for row in rows for cell in row[:-1]):
        return lines
    if width == 2 and _is_text_behind_a_mark(lines, rows):
        return lines
    return [" " * max(indents, default=0) + " ".join(row) for row in rows]


def _is_text_behind_a_mark(lines: list[str], rows: list[list[str]]) -> bool:
    """After pytest's `E`, a diff's sign or a line's number, space is the text's own, unless it lines up a column."""
    ends = [len(line.rstrip()) for line in lines]
    starts = [end - len(row[1]) for end, row in zip(ends, rows, strict=True)]
    return (len(set(starts)) > 1 and len(set(ends)) > 1) or any(line.endswith(" ") for line in lines)


def _squeeze_headed(lines: list[str]) -> list[str]:
    """A table under a header in capitals. A column that never changes is said once."""
    header, *rows = _cells(lines)
    if len(header) < 2 or not all(header):
        return lines
    columns = list(zip(*rows, strict=True))
    constant = [at for at, column in enumerate(columns) if at and len(rows) >= 8 and len(set(column)) == 1]
    said_once = ", ".join(f"{header[at]}={columns[at][0]}" for at in constant)
    table = [[cell for at, cell in enumerate(row) if at not in constant] for row in (header, *rows)]
    separator = " " if all(cell and " " not in cell for row in table for cell in row[:-1]) else "|"
    return [*([f"[in every row: {said_once}]"] if constant else []), *(separator.join(row) for row in table)]


def _cells(lines: list[str]) -> list[list[str]]:
    """Splits at the header's columns if every row respects them, else at spaces. An empty header means neither did."""
    header = lines[0]
    starts = [cell.start() for cell in re.finditer(r"\S+(?: \S+)*", header)]
    if starts[0] == 0 and all(not line[at - 2 : at].strip() for line in lines for at in starts[1:]):
        return [[line[start:end].strip() for start, end in pairwise([*starts, None])] for line in lines]
    width = len(header.split())
    rows = [line.split(None, width - 1) for line in lines]
    ends_in_free_text = header.endswith(("COMMAND", "CMD", "ARGS"))
    if all(len(row) == width and (ends_in_free_text or " " not in row[-1]) for row in rows):
        return rows
    return [[]]


def _squeeze_boxed(lines: list[str]) -> list[str]:
    rows = [re.split(r"[|│]", line) for line in lines if not _BORDER.fullmatch(line)]
    if len({len(row) for row in rows}) != 1 or len(rows[0]) < 4:
        return lines
    return ["|".join(cell.strip() if cell.strip(" :-") else cell.strip()[:3] for cell in row) for row in rows]
