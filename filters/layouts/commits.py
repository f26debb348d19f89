"""`git log` and `--stat`: a commit opens on one line, and what commits share is said when it changes."""

import re

from tersewire.filters.job import Intensity, Job
from tersewire.filters.lines import each_line, rewrite, runs_of

_COMMIT = re.compile(
    r"\ncommit (?P<hash>[0-9a-f]{7,64})(?P<refs> \(.*\))?(?:\n(?P<merge>Merge: .*))?\nAuthor: (?P<author>.*)"
    r"\nDate: +\w{3} (?P<day>\w{3} \d+) (?P<time>[\d:]+) (?P<year>\d{4} [+-]\d{4})\n"
    r"(?P<message>(?:\n    .*|\n(?=\n    ))++)"
    r"(?:\n(?=\n))?"
)
_STAT_ROW = r" (\S(?:[^|]*[^| ])?) ++\| +(\d+) ?(\+*)(-*)"
_STAT = runs_of(r" \S[^|\n]*+\| +(?:\d+ ?\+*-*|Bin .*)", 1)
_ROW = re.compile(_STAT_ROW)
_HUNK = re.compile(r"(\n@@.*+(?:\n(?!commit |\[by |[0-9a-f]{40}).*+)*+)")
_TOTALS = each_line(r" \d+ files? changed.*(?:\n(?=\n))?")
_GAP = re.compile(r"\n\n(?=[0-9a-f]{40}\b|\[by )")
_MANY = 5
_SHORT_HASH = 9


def compact(text: str, job: Job) -> str:
    count = text.count("\ncommit ")
    abridge = job.intensity >= Intensity.STANDARD and count >= _MANY and "\ndiff --git " not in text
    last_heading = ""

    def commit(found: re.Match[str]) -> str:
        nonlocal last_heading
        subject, *body = [line[4:] for line in found["message"].split("\n") if line.strip()] or [""]
        heading = f"\n[by {found['author']}, {found['year']}]"
        said, last_heading = "" if heading == last_heading else heading, heading
        when = found["day"] if abridge else f"{found['day']} {found['time']}"
        opening = f"{found['hash'][: _SHORT_HASH if abridge else None]}{found['refs'] or ''} {when} {subject}"
        return said + "\n  ".join([f"\n{opening}", *filter(None, [found["merge"]]), *body])

    text, compacted = _COMMIT.subn(commit, text)
    text = _with_compact_stats(text, one_line=compacted >= _MANY)
    if abridge and compacted:
        text, totals = _TOTALS.subn("", text)
        what = "commits' full hashes, times of day and totals" if totals else "commits' full hashes and times of day"
        text += job.omitted(compacted, what) + "\n"
    return _GAP.sub("\n", text) if compacted else text


def compact_stats(text: str, job: Job) -> str:
    return _with_compact_stats(text, one_line=False)


def _with_compact_stats(text: str, one_line: bool) -> str:
    """A line of context in a hunk may look like a row."""
    parts = _HUNK.split(text)
    parts[::2] = [rewrite(_STAT, f"{part}\n", lambda rows: _stat(rows, one_line))[:-1] for part in parts[::2]]
    return "".join(parts)


def _stat(lines: list[str], one_line: bool) -> list[str]:
    rows = [_stat_row(row) if (row := _ROW.fullmatch(line)) else " ".join(line.split()) for line in lines]
    return [" " + ", ".join(rows)] if one_line else [f" {row}" for row in rows]


def _stat_row(row: re.Match[str]) -> str:
    """The bar gives the counts only if git did not scale it, and a scaled one may hide a few lines of either kind."""
    path, total, added, removed = row.groups()
    if not 0 < int(total[:12]) == len(added) + len(removed):
        return f"{path} | {total} {added}{removed}".rstrip()
    return path + (f" +{len(added)}" if added else "") + (f" -{len(removed)}" if removed else "")
