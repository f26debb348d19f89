"""Learns how many of a model's own tokens one o200k token is worth, from how its usage grows between calls."""

from collections import deque
from statistics import median

_MIN_TOKENS = 400  # below this, the framing of messages drowns the text
_MAX_UNSURE_SHARE = 0.25
_PLAUSIBLE = 0.7, 1.8  # outside it, something else changed: an image came, or the tools did
_SAMPLES_NEEDED, _SAMPLES_KEPT = 3, 31
_MAX_MODELS = 64


class Calibration:
    def __init__(self) -> None:
        self._samples: dict[str, deque[float]] = {}

    def ratio(self, model: str) -> float:
        """1 until there is evidence. Other tokenizers mostly count more than o200k, so that errs on the low side."""
        samples = self._samples.get(model, ())
        return median(samples) if len(samples) >= _SAMPLES_NEEDED else 1.0

    def observe(self, model: str, growth: float, counted: int, unsure: float) -> None:
        """The prompt grew by `growth`: `counted` o200k tokens of new blocks, and about `unsure` of the model's turn."""
        if counted < _MIN_TOKENS or unsure > counted * _MAX_UNSURE_SHARE:
            return
        ratio = (growth - unsure) / counted
        if _PLAUSIBLE[0] < ratio < _PLAUSIBLE[1] and (model in self._samples or len(self._samples) < _MAX_MODELS):
            self._samples.setdefault(model, deque(maxlen=_SAMPLES_KEPT)).append(ratio)
