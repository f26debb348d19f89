"""Runners that tick each passing test."""

import re

from tersewire.filters.job import Job
from tersewire.filters.lines import rewrite, runs_of

# A failing or skipped test between them belongs to the same suite, so one count serves.
_RESULTS = runs_of(r" *[✓✔√✕✗✖×○↓✎﹣] .*|  +→ .*", 3)
_TICK = re.compile(r"( *)[✓✔√] (?!.*(?:\(\d+ tests?|files passed: |# (?i:todo|skip)))")


def count_ticks(text: str, job: Job) -> str:
    return rewrite(_RESULTS, text, _count)


def _count(lines: list[str]) -> list[str]:
    ticks = [_TICK.match(line) for line in lines]
    indent = max((tick[1] for tick in ticks if tick), default="")  # a tick further out is a suite's
    others = [line for line, tick in zip(lines, ticks, strict=True) if not tick or tick[1] != indent]
    passed = len(lines) - len(others)
    return [f"{indent}✓ {passed} passed", *others] if passed > 1 else lines
