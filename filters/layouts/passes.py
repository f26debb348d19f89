"""Tests that pass."""

import re

from tersewire.filters.job import Job
from tersewire.filters.lines import framed, rewrite, runs_of
from tersewire.filters.templates import templates_of, troubled_templates

# A failing or skipped test between them belongs to the same suite, so one count serves.
_RESULTS = runs_of(r" *[✓✔√✕✗✖×○↓✎﹣] .*|  +→ .*", 3)
_SUMMARY = re.compile(r"=* ?\d+ passed.* in \d| *(?:Test Suites:|Test Files|Tests:?) +\d")
_TICK = re.compile(r"( *)[✓✔√] (?!.*(?:\(\d+ tests?|files passed: |# (?i:todo|skip)))")


def count_ticks(text: str, job: Job) -> str:
    return rewrite(_RESULTS, text, _count)


def _count(lines: list[str]) -> list[str]:
    ticks = [_TICK.match(line) for line in lines]
    indent = max((tick[1] for tick in ticks if tick), default="")  # a tick further out is a suite's
    others = [line for line, tick in zip(lines, ticks, strict=True) if not tick or tick[1] != indent]
    passed = len(lines) - len(others)
    return [f"{indent}✓ {passed} passed", *others] if passed > 1 else lines


def summary_alone(text: str, job: Job) -> str:
    """Only for a run in which no line speaks of a failure or a warning."""
    lines = [line for line in text.split("\n") if line.strip()]
    summary = [line for line in lines if _SUMMARY.match(line)]
    if not summary or len(lines) - len(summary) < 3 or troubled_templates(lines, templates_of(lines)):
        return text
    return framed("\n".join([job.omitted(len(lines) - len(summary), "line(s) of a passing run"), *summary]))
