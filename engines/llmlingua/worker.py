"""What runs in the model's process: one text at a time, and a window of it a job."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tersewire.engines.llmlingua.classifier import Classifier

_windows: Iterator[list[float]] = iter(())


def begin(graph: Path, folder: Path, words: Sequence[str], rate: float) -> list[float]:
    """Loads the model if need be. Gives the margins of the text's first window."""
    global _windows
    classifier = _classifier(graph, folder)
    _windows = (classifier.margins(window, rate) for window in classifier.windows(words))
    return go_on()


def go_on() -> list[float]:
    """The margins of the next window; none after the last."""
    return next(_windows, [])


@lru_cache(1)
def _classifier(graph: Path, folder: Path) -> "Classifier":
    from tersewire.engines.llmlingua.classifier import Classifier  # never in the proxy's own process

    return Classifier(graph, folder)
