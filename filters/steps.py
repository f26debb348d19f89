"""The steps that a built-in filter is written in. Each pattern matches one or more whole lines.

drop: PATTERN                       noise, which holds no fact
replace: PATTERN, with: TEXT        the same fact in fewer words; TEXT may use `\\1`
fold: PATTERN, as: TEXT             all matches become one line, at the place of the first. TEXT may use `{n}`, any named
                                    group, and `{items}` for all values of the group `item`
cut: PATTERN, as: WHAT              all matches become one notice; never at the intensity `lossless`
layout: NAME                        a function of `layouts`

`per: run` folds or cuts only neighbours together, `min: N` leaves fewer matches alone, `from: INTENSITY` holds a step
back until then, and `renderer: true` until `enableRenderers`. `unless: PATTERN` skips it if any line matches.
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
_OPTIONS = {"with", "as", "per", "min", "from", "renderer", "unless"}


@dataclass(frozen=True)
class Step:
    action: str
    subject: str
    wording: str
    per_run: bool
    at_least: int
    since: Intensity
    is_renderer: bool
    unless: str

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
            written.get("unless", ""),
        )

    @cached_property
    def _lines(self) -> re.Pattern[str]:
        return each_line(self.subject)

    def apply(self, text: str, job: Job) -> str:
        if job.intensity < self.since or (self.is_renderer and not job.renderers):
            return text
        if self.unless and each_line(self.unless).search(text):
            return text
        if self.action == "layout":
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
                items.append(match["item"])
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
        separator = ", " if any(" " in item for item in items) else " "
        return inflected(self.wording, count).format(n=count, items=separator.join(items), **first.groupdict(""))
