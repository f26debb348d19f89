"""One output on its way through the filters: how hard to press, and the tally of what was done."""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum


class Intensity(IntEnum):
    LOSSLESS = 0
    MINIMAL = 1
    STANDARD = 2
    AGGRESSIVE = 3


@dataclass(slots=True)
class Job:
    intensity: Intensity = Intensity.LOSSLESS
    command: str = ""
    renderers: bool = False
    max_lines: int = 0  # 0 means no limit
    max_chars: int = 0
    repeat_threshold: int = 3
    grouping_threshold: int = 0  # 0 means no grouping
    rules: Counter[str] = field(default_factory=Counter)
    undecoded: int = 0  # layouts that were dropped because they did not decode
    has_cut: bool = False

    @property
    def may_cut(self) -> bool:
        return self.intensity > Intensity.LOSSLESS

    def is_exceeded_by(self, text: str) -> bool:
        return 0 < self.max_lines < text.count("\n") or 0 < self.max_chars < len(text)

    def by_intensity(self, minimal: int, standard: int, aggressive: int) -> int:
        return (minimal, minimal, standard, aggressive)[self.intensity]

    def omitted(self, count: int, what: str, detail: str = "") -> str:
        """Records a cut, and returns its notice."""
        self.has_cut = True
        return f"[{count} {inflected(what, count)} omitted{detail}]"


def inflected(words: str, count: int) -> str:
    """`words` marks each plural ending in brackets: `test(s) passed`."""
    return words.replace("(s)", "" if count == 1 else "s")
