"""Runs built-in filters over one stretch of output: known noise first, then cuts, then reversible layouts."""

import re
from collections.abc import Callable

from msgspec import Struct

from tersewire.filters.builtin import BuiltIn, built_ins
from tersewire.filters.cuts.selection import group_runs, select, shorten_long_lines
from tersewire.filters.job import Job
from tersewire.filters.layouts import laid_out, repeats
from tersewire.filters.lines import framed, sparing_long_lines, unframed
from tersewire.filters.steps import Phase

_UNFINISHED_JSON = re.compile(r'\s*[\[{]\n[ \t]+["{]')


class Stretch(Struct, frozen=True):
    """Framed text, with the filters of the programs that may have printed it. None means that we don't know."""

    text: str
    filters: tuple[BuiltIn, ...] = ()
    is_whole: bool = False  # it is all that its one program printed, and nothing else
    may_thin: bool = True  # whole lines may be cut by how little they tell
    cuts_traces: bool = True


def run(stretch: Stretch, job: Job) -> str:
    def phase(text: str, which: Phase, filters: tuple[BuiltIn, ...] = stretch.filters) -> str:
        def in_turn(spared: str) -> str:
            for each in filters:
                spared = each.apply(spared, job, which, stretch.is_whole)
            return spared

        if not filters or filters[0].id == "json-output":
            return in_turn(text)
        return sparing_long_lines(text, in_turn)

    text = phase(stretch.text, Phase.NOISE)
    if job.may_cut:
        text = phase(text, Phase.CUT)
        if stretch.may_thin:
            text = phase(text, Phase.CUT, (built_ins()["error-stacktrace"],) if stretch.cuts_traces else ())
    result = phase(text, Phase.LAYOUT)
    # A layout's lines depend on each other, so lines are chosen before it.
    if job.may_cut and stretch.may_thin and (result == text or job.is_exceeded_by(result)):
        short = _stage("long-lines", unframed(text), job, lambda lines: shorten_long_lines(lines, job))
        thinned = laid_out(framed(thin(short, job)), repeats.equal_lines(job.repeat_threshold), job)
        result = result if thinned == text else min(result, phase(thinned, Phase.LAYOUT), key=len)
    return result


def thin(text: str, job: Job) -> str:
    """Cuts that need no knowledge of the program. Every line that stays is exact."""
    if _UNFINISHED_JSON.match(text):  # lines chosen from several records would read as one
        return text
    if job.grouping_threshold:
        text = _stage("grouping", text, job, lambda lines: group_runs(lines, job.grouping_threshold, job))
    if job.is_exceeded_by(text) or len(text) >= job.by_intensity(4000, 2000, 1000):
        text = _stage("selection", text, job, lambda lines: select(lines, job))
    return text


def _stage(name: str, text: str, job: Job, change: Callable[[list[str]], list[str]]) -> str:
    changed = "\n".join(change(text.split("\n")))
    if len(changed) >= len(text):
        return text
    job.rules[name] += 1
    return changed
