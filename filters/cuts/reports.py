"""Test reports: the source around a failing line, and all but the summary of a run that passed."""

import re
from itertools import pairwise

from tersewire.filters.job import Job
from tersewire.filters.layouts.reports import REPORT
from tersewire.filters.lines import framed, rewrite, runs_of
from tersewire.filters.templates import templates_of, troubled_templates

_PYTEST_SOURCE = re.compile(r"(?<=\n)\n    .*+(?:\n(?:    .*+)?(?=\n))*+(?:\n>.*+)?")
_CODE_FRAME = runs_of(r" ++(?:> +)?(?:\d++ ?)?\|.*", 4)
_POINTER = re.compile(r" +\|\s+\^+")
_ARGUMENT_ADDRESS = re.compile(r"(\n\w+ = <[\w. ]+) at 0x[0-9a-f]+>(?=\n)")
_UNDERLINED = re.compile(r"(\n[> ]   .*)\n +~*\^+~*(?=\n)")
_SUMMARY = re.compile(r"=* ?\d+ passed.* in \d| *(?:Test Suites:|Test Files|Tests:?) +\d")


def source_above(text: str, job: Job) -> str:
    """pytest prints each function down to the line that failed. That line stays."""

    def cut(lines: list[str]) -> list[str]:
        *above, failing = lines
        return (
            [job.omitted(len(above), "line(s) of source"), failing] if len(above) > 1 and failing[:1] == ">" else lines
        )

    def in_report(report: re.Match[str]) -> str:
        frames, separator, captured = report[0].partition("\n--")
        return rewrite(_PYTEST_SOURCE, frames + "\n", cut)[:-1] + separator + captured

    return REPORT.sub(in_report, text)


def source_around(text: str, job: Job) -> str:
    """JavaScript runners print the lines around the one that failed. That one stays."""

    def cut(lines: list[str]) -> list[str]:
        numbered = [line for line in lines if line.partition("|")[0].strip()]
        pointed_at = [line for line, below in pairwise(lines) if _POINTER.fullmatch(below)]
        if not pointed_at or len(numbered) - len(pointed_at) < 2:
            return lines
        return [*pointed_at, job.omitted(len(numbered) - len(pointed_at), "line(s) around it")]

    return rewrite(_CODE_FRAME, text, cut)


def carets(text: str, job: Job) -> str:
    """pytest underlines the part of a line that was running."""
    without, count = _UNDERLINED.subn(r"\1", text)
    return f"{without}{job.omitted(count, 'line(s) of carets')}\n" if count >= 4 else text


def addresses(text: str, job: Job) -> str:
    """Where objects lie in memory is all that tells many reports apart. A compared value keeps its address."""
    without, count = _ARGUMENT_ADDRESS.subn(r"\1>", text)
    return f"{without}{job.omitted(count, 'memory addresses of arguments')}\n" if count >= 6 else text


def all_but_summary(text: str, job: Job) -> str:
    """Only for one run, in which no line speaks of a failure or a warning."""
    lines = [line for line in text.split("\n") if line.strip()]
    summary = [line for line in lines if _SUMMARY.match(line)]
    if not summary or len(lines) - len(summary) < 3 or troubled_templates(lines, templates_of(lines)):
        return text
    return framed("\n".join([job.omitted(len(lines) - len(summary), "line(s) of a passing run"), *summary]))
