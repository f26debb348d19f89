"""Patches. Every line that is shown stays exact, and but for the renderer's, the result still applies."""

import re
from itertools import groupby

from tersewire.filters.job import Job
from tersewire.filters.lines import joined

_HUNK = re.compile(r"\n@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@(.*)((?:\n[-+ \\].*+)++)")
_LOCK_FILE = re.compile(
    r"(\n\+\+\+ b/(?:\S*/)?(?:package-lock\.json|pnpm-lock\.yaml|go\.sum|[\w.-]+\.lock|[\w.-]+\.min\.(?:js|css)))"
    r"((?:\n(?!--- (?:a/|/dev/null))[-+ @\\].*+){40,}+)"
)
_SMALL = 60  # lines; such a patch is read whole
_MIN_GAP_CHARS = 60  # a new hunk's header costs about as much


def context(text: str, job: Job) -> str:
    """Leaves one line of context on each side of a change. Hunks are split and numbered to match."""
    if text.count("\n") < _SMALL:
        return text
    cut = 0

    def narrow(hunk: re.Match[str]) -> str:
        nonlocal cut
        lines, rest = _own_lines(hunk)
        if not lines:
            return hunk[0]
        spans = _spans(lines)
        cut += len(lines) - sum(end - start for start, end in spans)
        return "".join(_numbered(hunk, lines, spans)) + joined(rest)

    narrowed = _HUNK.sub(narrow, text)
    return f"\n{job.omitted(cut, 'unchanged line(s) of context')}{narrowed}" if cut >= 10 else text


def generated(text: str, job: Job) -> str:
    def cut(file: re.Match[str]) -> str:
        added, removed = file[2].count("\n+"), file[2].count("\n-")
        return f"{file[1]}\n" + job.omitted(
            file[2].count("\n"), "line(s) of a generated file", f": +{added} -{removed}"
        )

    return _LOCK_FILE.sub(cut, text)


def unchanged_lines(text: str, job: Job) -> str:
    cut = 0

    def strip(hunk: re.Match[str]) -> str:
        nonlocal cut
        lines, rest = _own_lines(hunk)
        changes = [line for line in lines if line[0] != " "]
        cut += len(lines) - len(changes)
        return text[hunk.start() : hunk.start(6)] + joined(changes + rest)

    stripped = _HUNK.sub(strip, text)
    return f"\n{job.omitted(cut, 'unchanged line(s)', '; this is no longer a patch')}{stripped}" if cut else text


def _own_lines(hunk: re.Match[str]) -> tuple[list[str], list[str]]:
    """The hunk's lines and those after it. It has none if they don't add up, as when the client cut the output."""
    lines = hunk[6].split("\n")[1:]
    old, new = int(hunk[2] or 1), int(hunk[4] or 1)
    for at, line in enumerate(lines, 1):
        old -= line[0] in " -"
        new -= line[0] in " +"
        if old == new == 0 and not (at < len(lines) and lines[at][0] == "\\"):
            return lines[:at], lines[at:]
    return [], lines


def _spans(lines: list[str]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    start = at = 0
    if any(line[0] == "\\" for line in lines) or all(line[0] == " " for line in lines):
        return [(0, len(lines))]
    for is_context, run in groupby(lines, lambda line: line[0] == " "):
        first, at = at, at + len(list(run))
        if not is_context:
            continue
        if first == 0:
            start = at - 1
        elif at == len(lines):
            return [*spans, (start, first + 1)]
        elif sum(map(len, lines[first + 1 : at - 1])) >= _MIN_GAP_CHARS:
            spans.append((start, first + 1))
            start = at - 1
    return [*spans, (start, len(lines))]


def _numbered(hunk: re.Match[str], lines: list[str], spans: list[tuple[int, int]]) -> list[str]:
    if spans == [(0, len(lines))]:
        return [hunk.string[hunk.start() : hunk.start(6)], joined(lines)]
    pieces: list[str] = []
    old, new, done = int(hunk[1]), int(hunk[3]), 0
    for start, end in spans:
        old, new = old + start - done, new + start - done
        old_count, new_count = (sum(line[0] != sign for line in lines[start:end]) for sign in "+-")
        # git's label names the function above the hunk, which a skipped line may have ended.
        label = "" if done or any(line[1:2].strip() for line in lines[:start]) else hunk[5]
        pieces += (f"\n@@ -{old},{old_count} +{new},{new_count} @@{label}", joined(lines[start:end]))
        old, new, done = old + old_count, new + new_count, end
    return pieces
