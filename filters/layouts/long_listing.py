"""`ls -l`: the mode, owner and date that most entries share are said once."""

import re
from collections import Counter
from itertools import batched, groupby

from tersewire.filters.job import Intensity, Job
from tersewire.filters.lines import rewrite, runs_of

_ROW = (
    r"([-dlps][-rwxsStT]{9}[.@+]?) +(\d+) +(\S+ +\S+) +([\d.,]+[BKMGT]?) +"
    r"((?:\w{3} +\d\d?|\d\d? \w{3}) +(?:\d\d:\d\d|\d{4})|\d{4}-\d\d-\d\d \d\d:\d\d(?::[\d.]+ [+-]\d{4})?) (.+)"
)
_ROWS = runs_of(_ROW, 5)
_FIELDS = re.compile(_ROW)
_ASKS_FOR_SIZE_OR_TIME = re.compile(r" -[a-zA-Z]*[Sthu]|--sort|--time|\| sort")
_MANY = 40


def fold(text: str, job: Job) -> str:
    return rewrite(_ROWS, text, lambda lines: _fold(lines, job))


def _fold(lines: list[str], job: Job) -> list[str]:
    entries = [
        ([row[1], f"{row[2]} links", " ".join(row[3].split()), " ".join(row[5].split())], row[4], row[6])
        for row in map(_FIELDS.fullmatch, lines)
        if row
    ]
    columns = [Counter(column) for column in zip(*(fields for fields, _, _ in entries), strict=True)]
    usual = [column.most_common(1)[0][0] for column in columns]
    if columns[3][usual[3]] < 3:
        usual[3] = ""

    def row_of(fields: list[str], size: str, name: str) -> str:
        mode, links, owner, date = ("" if own == common else own for own, common in zip(fields, usual, strict=True))
        links = "" if fields[0][0] == "d" or links == "1 links" else links  # a folder's count only tells its subfolders
        return " ".join(filter(None, (mode, links, owner, date, size, name)))

    usual[1] = "1 links"
    if job.intensity < Intensity.STANDARD or len(entries) < _MANY or _ASKS_FOR_SIZE_OR_TIME.search(job.command):
        heading = f"[size and name; unless given: {' '.join(filter(None, (usual[0], usual[2], usual[3])))}]"
        return [heading, *(row_of(*entry) for entry in entries)]

    def is_plain(entry: tuple[list[str], str, str]) -> bool:
        (mode, _, owner, _), size, name = entry
        return columns[0][mode] > 2 and owner == usual[2] and size != "0" and " " not in name

    rows: list[str] = []
    for plain, run in groupby(zip(entries, lines, strict=True), lambda pair: is_plain(pair[0])):
        if plain:
            names = (name + {"d": "/"}.get(fields[0][0], "*" * (fields[0][3] == "x")) for (fields, _, name), _ in run)
            rows += map(" ".join, batched(names, 60))
        else:
            rows += (line for _, line in run)
    return [*rows, job.omitted(sum(map(is_plain, entries)), "entries' mode, owner, size and date")]
