"""The built-in filters, one YAML file each. A pattern is compiled, and a file's tests are parsed, only on first use."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import yaml

from tersewire.filters.example import Example
from tersewire.filters.job import Intensity, Job
from tersewire.filters.lines import as_on_screen, framed, unframed
from tersewire.filters.steps import Step

GENERIC = "generic-output"
_SAMPLE_CHARS = 6000  # of each end of an output, to tell its kind
_SAMPLE_LINE = re.compile(r"(?<=\n)(.{240}).+")
_COMMAND_CHARS = 300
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

    @property
    def output_types(self) -> list[str]:
        return self.match.get("outputTypes", [self.id])

    @cached_property
    def _steps(self) -> list[Step]:
        return [Step.of(step) for step in self.steps]

    def apply(self, text: str, job: Job) -> str:
        """Takes and returns framed text."""
        for step in self._steps:
            changed = step.apply(text, job)
            if changed != text:
                job.rules[f"{self.id}:{step.subject if step.action == 'layout' else step.action}"] += 1
                text = changed
        return text

    def alone(self, text: str, job: Job) -> str:
        return unframed(self.apply(framed(as_on_screen(text).rstrip("\n")), job)).strip("\n")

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


def for_command(program: str) -> tuple[BuiltIn, ...]:
    return _for_command(program[:_COMMAND_CHARS])


@lru_cache(maxsize=512)
def _for_command(program: str) -> tuple[BuiltIn, ...]:
    return tuple(each for each, commands in _commands() if commands.match(program))


def for_content(text: str) -> dict[BuiltIn, str]:
    """The filters that know a line at either end of `text`, each with the pattern that matched."""
    ends = text if len(text) <= 2 * _SAMPLE_CHARS else f"{text[:_SAMPLE_CHARS]}\n{text[-_SAMPLE_CHARS:]}"
    signatures, owners = _signatures()
    sample = _SAMPLE_LINE.sub(r"\1", f"\n{ends}")
    found = {int(str(match.lastgroup)[1:]) for match in signatures.finditer(sample)}
    return dict(owners[at] for at in sorted(found))


@cache
def _commands() -> list[tuple[BuiltIn, re.Pattern[str]]]:
    return [
        (each, re.compile(rf"(?:{'|'.join(each.match['commands'])})(?![\w-])"))
        for each in built_ins().values()
        if "commands" in each.match
    ]


@cache
def _signatures() -> tuple[re.Pattern[str], list[tuple[BuiltIn, str]]]:
    """All filters' patterns as one, so that an output is scanned once. An empty group after each tells them apart."""
    owners = [(each, pattern) for each in built_ins().values() for pattern in each.match.get("patterns", [])]
    choices = "|".join(f"{pattern}(?P<_{at}>)" for at, (_, pattern) in enumerate(owners))
    return re.compile(rf"\n(?:{choices})", re.MULTILINE), owners


def command_that_printed(text: str) -> str:
    """The command whose whole output `text` unmistakably is, or ""."""
    plain = as_on_screen(text).strip()
    is_pytest = re.match(r"=+ test session starts =+\n", plain) and re.search(r" in [\d.]+s.* =+\Z", plain[-200:])
    return "pytest" if is_pytest else ""
