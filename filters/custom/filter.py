"""A user's filter, and OmniRoute's stages in their order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tersewire.filters.custom.patterns import Pattern
from tersewire.filters.example import Example
from tersewire.filters.job import Job
from tersewire.filters.lines import framed, unframed, without_colour

_STDERR_PREFIX = re.compile(r"^[ \t]*(?:\[stderr\]|(?:stderr|err)[ \t]*[|:])[ \t]?", re.IGNORECASE | re.MULTILINE)
_REPEATS = re.compile(r"\n(.++)(?:\n\1(?=\n)){2,}+")


@dataclass(frozen=True, slots=True)
class Shortcut:
    pattern: Pattern
    message: str
    unless: Pattern | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Custom:
    id: str
    label: str
    category: str = "generic"
    description: str = ""
    priority: int = 50
    output_types: Sequence[str] = ()
    commands: Sequence[Pattern] = ()
    patterns: Sequence[Pattern] = ()
    strip_ansi: bool = False
    filter_stderr: bool = False
    replace: Sequence[tuple[Pattern, str]] = ()
    shortcuts: Sequence[Shortcut] = ()
    drop: Sequence[Pattern] = ()
    include: Sequence[Pattern] = ()
    collapse: Sequence[Pattern] = ()
    truncate_line_at: int = 0
    deduplicate: bool = False
    limits: Sequence[tuple[int, int, int]] = ()  # past this many lines, keep this head and this tail
    preserve: Sequence[Pattern] = ()
    on_empty: str = ""
    tests: Sequence[Example] = ()

    def examples(self) -> list[Example]:
        return list(self.tests)

    def alone(self, text: str, job: Job) -> str:
        return self.apply(text, job)

    def apply(self, text: str, job: Job, exact: bool = False) -> str:
        """Stages that choose among facts wait for a job that may cut. If `exact`, no line is reworded."""
        if self.strip_ansi and not exact:
            text = without_colour(text)
        if self.filter_stderr and not exact:
            text = _STDERR_PREFIX.sub("", text)
        lines = (text if exact else text.replace("\r\n", "\n")).removesuffix("\n").split("\n")
        for pattern, replacement in () if exact else self.replace:
            lines = [pattern.replace(line, replacement) for line in lines]
        if job.may_cut and (message := self._shortcut("\n".join(lines))) is not None:
            return message
        lines = [line for line in lines if not _any(self.drop, line)]
        if job.may_cut and self.include:
            lines = [line for line in lines if _any(self.include, line)] or lines
        lines = self._collapsed(lines)
        if job.may_cut and self.truncate_line_at and not exact:
            lines = [_shortened(line, self.truncate_line_at) for line in lines]
        if self.deduplicate and lines:
            lines = unframed(_REPEATS.sub(_counted, framed("\n".join(lines)))).split("\n")
        for limit in self.limits if job.may_cut else ():
            lines = self._truncated(lines, *limit)
        filtered = "\n".join(lines)
        return filtered if filtered.strip() else self.on_empty

    def _shortcut(self, text: str) -> str | None:
        for each in self.shortcuts:
            if each.pattern.found_in(text) and not (each.unless and each.unless.found_in(text)):
                return each.message
        return None

    def _collapsed(self, lines: list[str]) -> list[str]:
        seen: set[str] = set()
        kept = []
        for line in lines:
            if line.strip() not in seen:
                kept.append(line)
                if _any(self.collapse, line):
                    seen.add(line.strip())
        return kept

    def _truncated(self, lines: list[str], most: int, head: int, tail: int) -> list[str]:
        if len(lines) <= max(most, head + tail):
            return lines
        middle = lines[head : len(lines) - tail]
        preserved = [line for line in middle if _any(self.preserve, line)]
        notice = [f"[rtk:truncated {len(middle) - len(preserved)} lines]"] if len(preserved) < len(middle) else []
        return [*lines[:head], *notice, *preserved, *lines[len(lines) - tail :]]


def _any(patterns: Sequence[Pattern], line: str) -> bool:
    return any(pattern.found_in(line) for pattern in patterns)


def _shortened(line: str, most: int) -> str:
    if len(line) <= most:
        return line
    return line[: most - 3] + "..." if most > 3 else line[:most]


def _counted(run: re.Match[str]) -> str:
    return f"\n{run[1]}\n[line repeated {run[0].count('\n')}x]"
