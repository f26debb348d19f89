"""A filter's inline test."""

from dataclasses import dataclass
from typing import Protocol

from tersewire.filters.job import Intensity, Job


@dataclass(frozen=True, slots=True)
class Example:
    name: str
    input: str
    expected: str
    command: str = ""
    intensity: Intensity = Intensity.STANDARD
    renderers: bool = False
    fails: bool = False  # the command ended in failure
    captured: bool = False  # the input is from a real run, not written for the test


class Testable(Protocol):
    def alone(self, text: str, job: Job) -> str:
        """What this filter makes of a text, with no other stage around it."""


def result_of(tested: Testable, example: Example) -> str:
    return tested.alone(example.input, Job(example.intensity, example.command, example.renderers)).rstrip("\n")
