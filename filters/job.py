"""One output on its way through a filter: how hard to press, and the tally of what was done."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum

# Our own patterns never see a longer line, which bounds what backtracking can cost. Such a line stays as it is.
LONG_LINE = 2000


class Intensity(IntEnum):
    LOSSLESS = 0
    MINIMAL = 1
    STANDARD = 2
    AGGRESSIVE = 3


@dataclass(slots=True)
class Job:
    intensity: Intensity = Intensity.LOSSLESS
    rules: Counter[str] = field(default_factory=Counter)
    has_cut: bool = False

    @property
    def may_cut(self) -> bool:
        return self.intensity > Intensity.LOSSLESS

    def omitted(self, count: int, what: str) -> str:
        """Records a cut, and returns its notice."""
        self.has_cut = True
        return f"[{counted(count, what)} omitted]"


type Layout = Callable[[list[str], Job], list[str]]


def counted(count: int, what: str) -> str:
    """`what` marks its plural ending in brackets: `counted(1, "test(s) passed")` is `1 test passed`."""
    return f"{count} {what.replace('(s)', '' if count == 1 else 's')}"


def size(lines: list[str]) -> int:
    return sum(map(len, lines)) + len(lines)
