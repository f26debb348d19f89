"""The built-in filters, one YAML file each. A pattern is compiled, and a file's tests are parsed, only on first use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import yaml

from tersewire.filters.example import Example
from tersewire.filters.job import Intensity, Job
from tersewire.filters.lines import each_line, framed, unframed, with_lf, without_colour
from tersewire.filters.steps import Phase, Step

GENERIC = "generic-output"
_END_CHARS = 3000  # of each end of an output, to tell whose it is
_COMMAND_CHARS = 300
_ASKS_FOR_DETAIL = re.compile(
    r" (?:-[a-zA-Z]{0,8}v[a-zA-Z]{0,8}|-dd+|-X(?= |$)(?! [A-Z]+\b)|--(?:verbose|debug|info|trace\S*|timing"
    r"|log-?level\S*|full-index|binary|(?:no-)?abbrev\S*))(?!\S)"
)
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True, eq=False)
class BuiltIn:
    path: Path
    id: str
    label: str
    category: str
    description: str
    match: Mapping[str, list[str]]
    steps: list[Mapping[str, Any]]
    priority: int = 50
    run: Mapping[str, str] = field(default_factory=dict)  # how to know one: `of`, `opens`, and `closes` or `ends`
    relays: bool = False  # it prints what it fetched, which may be a file
    signs_lines: bool = False  # each line says whose it is, so a part of its output is as sure as the whole
    runs_tasks: bool = False  # other programs' runs may be found in its output

    @property
    def output_types(self) -> list[str]:
        return self.match.get("outputTypes", [self.id])

    @cached_property
    def parsed_steps(self) -> list[Step]:
        return [Step.of(step) for step in self.steps]

    @cached_property
    def bounds(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        return each_line(self.run["opens"]), each_line(self.run["closes"])

    def apply(self, text: str, job: Job, phase: Phase, is_whole: bool = True) -> str:
        """Takes and returns framed text."""
        # Agents run tests verbosely out of habit. Any other program was asked for what we would drop.
        is_wanted = phase is Phase.NOISE and self.category != "test" and self._was_asked_for_detail(job.command)
        for step in self.parsed_steps:
            if is_wanted and not (job.may_cut and step.action == "count"):  # a count is its own notice
                continue
            may_run = step.phase is phase and (is_whole or not step.needs_whole_output)
            if may_run and (changed := step.apply(text, job)) != text:
                job.rules[f"{self.id}:{step.name}"] += 1
                text = changed
        return text

    def _was_asked_for_detail(self, programs: str) -> bool:
        firsts = (pipeline.partition(" | ")[0] for pipeline in programs.split("\n"))
        return any(_ASKS_FOR_DETAIL.search(program) and for_command(program) is self for program in firsts)

    def alone(self, text: str, job: Job) -> str:
        text = framed(with_lf(without_colour(text))[0].rstrip("\n"))
        for phase in Phase:
            text = self.apply(text, job, phase)
        return unframed(text).strip("\n")

    def examples(self) -> list[Example]:
        return [
            Example(**{**test, "intensity": Intensity[test.get("intensity", "lossless").upper()]})
            for test in yaml.load(self.path.read_bytes(), _Loader)["tests"]
        ]


@cache
def built_ins() -> dict[str, BuiltIn]:
    """By id, the highest priority first."""
    found = [
        BuiltIn(path, **yaml.load(path.read_bytes().partition(b"\ntests:")[0], _Loader))
        for path in Path(__file__).parent.glob("*.yaml")
    ]
    return {each.id: each for each in sorted(found, key=lambda each: (-each.priority, each.id))}


def warm_up() -> None:
    """Compiles now what is slowest to compile."""
    _commands()
    _any_opening()
    for step in (step for each in built_ins().values() for step in each.parsed_steps):
        if step.phase is Phase.LAYOUT:
            _ = step.layout


def for_command(program: str) -> BuiltIn | None:
    return _for_command(program[:_COMMAND_CHARS])


def command_that_printed(text: str) -> str:
    """The command whose whole output `text` unmistakably is, or "". Its first line and its last must both say so."""
    start, end = (without_colour(part).replace("\r\n", "\n") for part in (text[:_END_CHARS], text[-_END_CHARS:]))
    start, end = framed(start.lstrip("\n")), framed(end.rstrip())
    if not _any_opening().match(start):
        return ""
    for each in built_ins().values():
        if each.run and each_line(each.run["opens"]).match(start) and _ends(each.run, end):
            return each.run["of"]
    return ""


def _ends(run: Mapping[str, str], end: str) -> bool:
    return re.search(rf"\n(?:{run.get('ends') or run['closes']})\n\Z", end) is not None


@lru_cache(maxsize=512)
def _for_command(program: str) -> BuiltIn | None:
    found = _commands().match(program)
    return list(built_ins().values())[int(str(found.lastgroup)[1:])] if found else None


@cache
def _commands() -> re.Pattern[str]:
    """All filters' commands as one pattern. An empty group after each tells them apart."""
    commands = enumerate(each.match.get("commands") for each in built_ins().values())
    return re.compile("|".join(rf"(?:{'|'.join(own)})(?!\S)(?P<_{at}>)" for at, own in commands if own))


@cache
def _any_opening() -> re.Pattern[str]:
    return each_line("|".join(each.run["opens"] for each in built_ins().values() if each.run))
