"""Narrows a run so that what stays around its marker still reads truly."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.session_dedup.runs import Run

_HUNK = re.compile(r"^@@+ -\d|^diff --git ", re.MULTILINE)


def holds_patch(block: Block) -> bool:
    return block.kind is Kind.DIFF or ("@@ -" in block.text and _HUNK.search(block.text) is not None)


def starts_file(lines: list[str], at: int) -> bool:
    """RTK drops the `diff --git` line of a plain change, which then starts at its `---`."""
    if not lines[at].startswith("--- a/"):
        return lines[at].startswith("diff --git ")
    following = [*lines[at + 1 : at + 3], "", ""]
    is_header = following[0] == f"+++ b/{lines[at][6:]}" and following[1].startswith("@@ -")
    return is_header and not (at and lines[at - 1].startswith(("index ", "diff ")))


def fitted(runs: Iterable[Run], block: Block, lines: list[str]) -> Iterator[Run]:
    if holds_patch(block):
        return _whole_files(runs, lines)
    if block.kind in (Kind.SEARCH, Kind.LISTING):
        return (_keeping_heading(run, lines) for run in runs)
    return iter(runs)


def _whole_files(runs: Iterable[Run], lines: list[str]) -> Iterator[Run]:
    """A patch still applies if all of one file's part is gone, but not with a marker among its hunks."""
    first = next((at for at, line in enumerate(lines) if _HUNK.match(line) or line.startswith("--- ")), 0)
    end = len(lines) - (lines[-1] == "")
    edges = [*range(first + 1), *(at for at in range(first + 1, end) if starts_file(lines, at)), end]
    for run in runs:
        if run.start < end:
            yield replace(run, start=edges[bisect_left(edges, run.start)], end=edges[bisect_right(edges, run.end) - 1])


def _keeping_heading(run: Run, lines: list[str]) -> Run:
    """Hits or names that follow the run must not seem to belong to a heading before it."""
    if run.end == len(lines) or not lines[run.end]:
        return run
    heading = next((at for at in range(run.end - 1, run.start - 1, -1) if _is_heading(lines[at])), run.end)
    return replace(run, end=heading)


def _is_heading(line: str) -> bool:
    return line.endswith(("/", ":")) or (":" not in line and line not in ("", "--") and not line[0].isspace())
