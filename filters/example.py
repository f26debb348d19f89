"""A filter's inline test."""

from dataclasses import dataclass

from tersewire.filters.job import Intensity


@dataclass(frozen=True, slots=True)
class Example:
    name: str
    input: str
    expected: str
    command: str = ""
    intensity: Intensity = Intensity.STANDARD
    renderers: bool = False
