"""The steps that a built-in filter is written in. Each pattern matches one or more whole lines.

drop: PATTERN                   noise, which holds no fact
replace: PATTERN, with: TEXT    the same fact in fewer words; TEXT may use `\\1`
fold: PATTERN, as: TEXT         all matches become one line, at the place of the first
cut: PATTERN, as: WHAT          all matches become one notice; never at the intensity `lossless`
layout: NAME                    a function of `layouts`

docs/filters.md describes the options.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from tersewire.filters import layouts
from tersewire.filters.job import Intensity, Job, inflected
from tersewire.filters.lines import each_line

_ACTIONS = ("drop", "replace", "fold", "cut", "layout")
_OPTIONS = {"with", "as", "per", "min", "from", "renderer", "if", "unless", "each", "join"}


@dataclass(frozen=True)
class Step:
    action: str
    subject: str
    wording: str
    per_run: bool
    at_least: int
    since: Intensity
    is_renderer: bool
    only_if: str
    unless: str
    item: str
    separator: str

    @classmethod
    def of(cls, written: Mapping[str, Any]) -> Self:
        (action,) = written.keys() - _OPTIONS
        if action not in _ACTIONS:
            raise ValueError(f"unknown step {action!r}")
        subject = written[action]
        return cls(
            action,
            subject if isinstance(subject, str) else "|".join(subject),
            written.get("with") or written.get("as", ""),
            written.get("per") == "run",
            written.get("min", 3),
            Intensity[written.get("from", "minimal" if action == "cut" else "lossless").upper()],
            written.get("renderer", False),
            written.get("if", ""),
            written.get("unless", ""),
            written.get("each", "{item}"),
            written.get("join", ""),
        )

    @cached_property
    def _lines(self) -> re.Pattern[str]:
        return each_line(self.subject)

    def apply(self, text: str, job: Job) -> str:
        if job.intensity < self.since or (self.is_renderer and not job.renderers):
            return text
        if self.only_if and not each_line(self.only_if).search(text):
            return text
        if self.unless and each_line(self.unless).search(text):
            return text
        if self.action == "layout":
            if self.subject in job.layouts_run:  # another filter has had it run
                return text
            job.layouts_run.add(self.subject)
            return layouts.get(self.subject)(text, job)
        if self.action in ("drop", "replace"):
            return self._lines.sub(rf"\n{self.wording}" if self.wording else "", text)
        return self._merge(text, job)

    def _merge(self, text: str, job: Job) -> str:
        # The text between matches, and for each match its group and its place among the pieces.
        pieces: list[str] = []
        groups: dict[tuple[object, ...], tuple[re.Match[str], list[int], list[str]]] = {}
        names = [name for name in self._lines.groupindex if f"{{{name}}}" in self.wording]
        lists_items = "{items}" in self.wording
        end = run = 0
        for match in self._lines.finditer(text):
            run += self.per_run and match.start() != end
            key = (run, *map(match.group, names))
            _, places, items = groups.get(key) or groups.setdefault(key, (match, [], []))
            pieces += (text[end : match.start()], match[0])
            places.append(len(pieces) - 1)
            if lists_items:
                items.append(self.item.format_map(match))
            end = match.end()
        for first, places, items in groups.values():
            if len(places) >= self.at_least:
                for place in places:
                    pieces[place] = ""
                pieces[places[0]] = "\n" + self._summary(first, len(places), items, job)
        return "".join(pieces) + text[end:]

    def _summary(self, first: re.Match[str], count: int, items: list[str], job: Job) -> str:
        if self.action == "cut":
            return job.omitted(count, self.wording)
        separator = self.separator or (", " if any(" " in item for item in items) else " ")
        return inflected(self.wording, count).format(n=count, items=separator.join(items), **first.groupdict(""))
