"""Runs built-in filters over a text, as far as its kind allows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tersewire.filters.builtin import BuiltIn
from tersewire.filters.cuts.selection import group_runs, select, shorten_long_lines
from tersewire.filters.job import Job
from tersewire.filters.layouts.repeats import fold_lines, fold_starts
from tersewire.filters.lines import framed, sparing_long_lines, unframed

_UNFINISHED_JSON = re.compile(r'\s*[\[{]\n[ \t]+["{]')


@dataclass(frozen=True, slots=True)
class Finish:
    """The last stages, for output that no file's lines are part of."""

    repeat_threshold: int = 3
    grouping_threshold: int = 0  # 0 means no grouping


def run_exact(text: str, filters: Sequence[BuiltIn], job: Job) -> str:
    """For hits and patches, whose filters keep each line's text and cope with lines of any length."""
    return unframed(_chain(framed(text), filters, job))


def run(text: str, filters: Sequence[BuiltIn], job: Job) -> str:
    body = text.rstrip("\n")
    filtered = unframed(sparing_long_lines(framed(body), lambda spared: _chain(spared, filters, job)))
    return text if filtered == body else filtered.strip("\n") + text[len(body) :][:1]


def finish(text: str, settings: Finish, job: Job) -> str:
    if _UNFINISHED_JSON.match(text):  # lines chosen from several records would read as one
        return text
    text = _stage("repeated-lines", text, job, lambda: unframed(fold_lines(framed(text), settings.repeat_threshold)))
    if job.may_cut:
        if threshold := settings.grouping_threshold:
            text = _stage("grouping", text, job, lambda: "\n".join(group_runs(text.split("\n"), threshold, job)))
        text = _stage("long-lines", text, job, lambda: "\n".join(shorten_long_lines(text.split("\n"), job)))
        text = cut_lines(text, job)
    return _stage("shared-starts", text, job, lambda: unframed(fold_starts(framed(text), job)))


def cut_lines(text: str, job: Job) -> str:
    """Every line that stays is exact."""
    is_over = 0 < job.max_lines < text.count("\n") or 0 < job.max_chars < len(text)
    if not is_over and len(text) < job.by_intensity(4000, 1500, 500):
        return text  # to fetch it again would cost more than any cut saves
    body = text.removesuffix("\n")
    return _stage("selection", text, job, lambda: "\n".join(select(body.split("\n"), job)) + text[len(body) :])


def _chain(text: str, filters: Sequence[BuiltIn], job: Job) -> str:
    job.layouts_run.clear()
    for each in filters:
        text = each.apply(text, job)
    return text


def _stage(name: str, text: str, job: Job, change: Callable[[], str]) -> str:
    changed = change()
    if len(changed) >= len(text):
        return text
    job.rules[name] += 1
    return changed
