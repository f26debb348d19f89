"""`git log` and `--stat`: a commit opens on one line, and what commits share is said when it changes."""

import re
from datetime import date

from tersewire.filters.layouts import Layout
from tersewire.filters.lines import joined
from tersewire.filters.reversible import Decoder

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_HASH = r"(?P<hash>[0-9a-f]{7,64})(?P<refs>(?: \([^\n()]*\))?)"
_WHEN = rf"(?P<month>{'|'.join(_MONTHS)}) (?P<day>\d\d?) (?P<time>\d\d:\d\d:\d\d)"
_COMMIT = re.compile(
    rf"(?:\A|\n)\ncommit {_HASH}(?P<merge>(?:\nMerge: .*)?)\nAuthor: (?P<author>.*)"
    rf"\nDate:   \w{{3}} {_WHEN} (?P<year>\d{{4}} [+-]\d{{4}})\n\n    (?P<subject>.+)"
)
COMPACT = re.compile(
    rf"(?:\n\[by (?P<author>.*), (?P<year>\d{{4}} [+-]\d{{4}})\])?\n{_HASH} {_WHEN} (?P<subject>.+)"
    r"(?P<merge>(?:\nMerge: .*)?)"
)

_TOTALS = r"(?=\n \d+ files? changed)"
_AFTER_NO_PATCH_LINE = r"(\A|\n(?:[^-+ @\n].*+|---)?)"  # a hunk's context may look like a row
_STAT = re.compile(rf"{_AFTER_NO_PATCH_LINE}((?:\n \S[^|\n]*+\| ++\d++ [-+]++(?=\n))++){_TOTALS}")
_COUNTED = re.compile(rf"{_AFTER_NO_PATCH_LINE}((?:\n \S[^|\n]* [-+]\d{{1,3}}(?=\n))++){_TOTALS}")
_ROW = re.compile(r"\n (\S(?:[^|\n]*[^| \n])?) +\| +(\d+) (\+*)(-*)(?=\n|\Z)")
_COUNTED_ROW = re.compile(r"\n (.*?)(?: \+(\d+))?(?: -(\d+))?(?=\n|\Z)")


def _compact(text: str) -> str:
    last_heading = ""

    def opening(found: re.Match[str]) -> str:
        nonlocal last_heading
        heading = f"\n[by {found['author']}, {found['year']}]"
        said, last_heading = "" if heading == last_heading else heading, heading
        return said + found.expand(r"\n\g<hash>\g<refs> \g<month> \g<day> \g<time> \g<subject>\g<merge>")

    return _COMMIT.sub(opening, text)


def _expand(text: str) -> str:
    author = year = ""

    def opening(found: re.Match[str]) -> str:
        nonlocal author, year
        if found["year"]:
            author, year = found["author"], found["year"]
        if not year:
            return found[0]
        weekday = _WEEKDAYS[date(int(year[:4]), _MONTHS.index(found["month"]) + 1, int(found["day"])).weekday()]
        return (
            f"{'\n' if found.start() else ''}\ncommit {found['hash']}{found['refs']}{found['merge']}\nAuthor: {author}"
            f"\nDate:   {weekday} {found['month']} {found['day']} {found['time']} {year}\n\n    {found['subject']}"
        )

    return COMPACT.sub(opening, text)


def _counted(stat: re.Match[str]) -> str:
    """A bar gives the counts only if git scaled none of them."""
    rows = _ROW.findall(stat[2])
    if len(rows) != stat[2].count("\n") or any(total != str(len(plus + minus)) for _, total, plus, minus in rows):
        return stat[0]
    return stat[1] + joined(
        f" {path}" + (f" +{len(plus)}" if plus else "") + (f" -{len(minus)}" if minus else "")
        for path, _, plus, minus in rows
    )


def _barred(stat: re.Match[str]) -> str:
    rows = ((path, int(plus or 0), int(minus or 0)) for path, plus, minus in _COUNTED_ROW.findall(stat[2]))
    return stat[1] + joined(f" {path} | {plus + minus} {'+' * plus}{'-' * minus}" for path, plus, minus in rows)


HEADINGS = Layout(_compact, Decoder(_expand))
STATS = Layout(
    lambda text: _STAT.sub(_counted, text) if " changed" in text else text,
    Decoder(lambda text: _COUNTED.sub(_barred, text), lambda text: _ROW.sub(r"\n \1 | \2 \3\4", text)),
)
