"""The steps that a built-in filter is written in. Each pattern matches one or more whole lines.

Known noise, which runs only on a program's own whole output:
    drop: PATTERN                   lines that hold no fact
    replace: PATTERN, with: TEXT    a line without its noise; TEXT may use `\\1`
    count: PATTERN, as: TEXT        neighbouring matches become one line, where they stood
    noise: FUNCTION                 a function of `noise`
Cuts, which never run at the intensity `lossless`:
    cut: PATTERN, as: WHAT          neighbouring matches become one notice; whole output only
    cutter: MODULE.FUNCTION         a function in `cuts`
Reversible, and decoded before they are used:
    list: PATTERN                   neighbours that differ only in the group `item` become one line
    layout: MODULE.NAME             a layout in `layouts`

docs/extending.md describes the options.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from importlib import import_module
from typing import Any, Self

from tersewire.filters.job import Intensity, Job, inflected
from tersewire.filters.layouts import Layout, laid_out, lists, repeats
from tersewire.filters.lines import each_line


class Phase(Enum):
    NOISE = auto()
    CUT = auto()
    LAYOUT = auto()


_PHASES = {
    **dict.fromkeys(("drop", "replace", "count", "noise"), Phase.NOISE),
    **dict.fromkeys(("cut", "cutter"), Phase.CUT),
    **dict.fromkeys(("list", "layout"), Phase.LAYOUT),
}
_OPTIONS = {"with", "as", "min", "from", "renderer", "if", "unless", "between", "until", "after", "total"}


@dataclass(frozen=True)
class Step:
    action: str
    subject: str
    wording: str
    at_least: int
    since: Intensity
    is_renderer: bool
    only_if: str
    unless: str
    between: tuple[str, ...]
    until: str
    after: str
    total: str

    @classmethod
    def of(cls, written: Mapping[str, Any]) -> Self:
        (action,) = written.keys() - _OPTIONS
        subject = written[action]
        return cls(
            action,
            subject if isinstance(subject, str) else "|".join(subject),
            written.get("with") or written.get("as", ""),
            written.get("min", 2),
            Intensity[written.get("from", "minimal" if _PHASES[action] is Phase.CUT else "lossless").upper()],
            written.get("renderer", False),
            written.get("if", ""),
            written.get("unless", ""),
            tuple(written.get("between", ())),
            written.get("until", ""),
            written.get("after", ""),
            written.get("total", ""),
        )

    @property
    def phase(self) -> Phase:
        return _PHASES[self.action]

    @property
    def needs_whole_output(self) -> bool:
        return self.phase is Phase.NOISE or self.action == "cut" or self.is_renderer

    @property
    def name(self) -> str:
        return self.subject if self.action in ("noise", "cutter", "layout") else self.action

    def apply(self, text: str, job: Job) -> str:
        if job.intensity < self.since or (self.is_renderer and not job.renderers):
            return text
        if self.phase is Phase.LAYOUT:
            return laid_out(text, self.layout or repeats.equal_lines(job.repeat_threshold), job)
        if self.between:
            opens, closes = map(each_line, self.between)
            pieces = split(text, opens, closes)
            return "".join(self._in_run(f"{piece}\n", job)[:-1] if is_run else piece for piece, is_run in pieces) + "\n"
        return self._in_run(text, job)

    @cached_property
    def layout(self) -> Layout | None:
        if self.subject == "repeats.equal_lines":  # a setting says how many
            return None
        if self.action == "list":
            return lists.of_lines(self.subject, self.at_least)
        named: Layout = _named(f"layouts.{self.subject}")
        return named

    @cached_property
    def _lines(self) -> re.Pattern[str]:
        return each_line(self.subject)

    def _in_run(self, run: str, job: Job) -> str:
        if (self.only_if and not each_line(self.only_if).search(run)) or (
            self.unless and each_line(self.unless).search(run)
        ):
            return run
        start, end = 0, len(run)
        if self.after:
            start = max((found.start() for found in each_line(self.after).finditer(run)), default=end)
        if self.until and (found := each_line(self.until).search(run, start)):
            end = found.start() + 1
        if start >= end:
            return run
        text = run[start:end]
        if self.total:
            # The program's own total proves that these lines are its tests, and of one run.
            totals = each_line(self.total).findall(run)
            if totals != [str(sum(1 for _ in self._lines.finditer(text)))]:
                return run
        return run[:start] + self._changed(text, job) + run[end:]

    def _changed(self, text: str, job: Job) -> str:
        match self.action:
            case "drop" | "replace":
                return self._lines.sub(rf"\n{self.wording}" if self.wording else "", text)
            case "noise":
                drop: Callable[[str], str] = _named(f"noise.{self.subject}")
                return drop(text)
            case "cutter":
                cut: Callable[[str, Job], str] = _named(f"cuts.{self.subject}")
                return cut(text, job)
        return self._merged(text, job)

    def _merged(self, text: str, job: Job) -> str:
        names = [name for name in self._lines.groupindex if f"{{{name}}}" in self.wording]
        runs: list[list[re.Match[str]]] = []
        for match in self._lines.finditer(text):
            last = runs[-1][-1] if runs else None
            if last and last.end() == match.start() and all(last[name] == match[name] for name in names):
                runs[-1].append(match)
            else:
                runs.append([match])
        pieces: list[str] = []
        done = 0
        for run in runs:
            if len(run) >= self.at_least:
                pieces += (text[done : run[0].start()], "\n", self._summary(run, job))
                done = run[-1].end()
        return "".join(pieces) + text[done:]

    def _summary(self, run: list[re.Match[str]], job: Job) -> str:
        if self.action == "cut":
            return job.omitted(len(run), self.wording)
        items = " ".join({each["item"]: None for each in run if each["item"]}) if "{items}" in self.wording else ""
        return inflected(self.wording, len(run)).format(n=len(run), items=items, **run[0].groupdict("")).rstrip()


def split(text: str, opens: re.Pattern[str], closes: re.Pattern[str]) -> list[tuple[str, bool]]:
    """Framed text in pieces that lack the last newline, each with whether it is a run: from `opens` to `closes`."""
    pieces: list[tuple[str, bool]] = []
    done = 0
    while (first := opens.search(text, done)) and (last := closes.search(text, first.end())):
        pieces += ((text[done : first.start()], False), (text[first.start() : last.end()], True))
        done = last.end()
    return [*pieces, (text[done:-1], False)]


def _named(name: str) -> Any:
    module, _, member = name.rpartition(".")
    return getattr(import_module(f"tersewire.filters.{module}"), member)
