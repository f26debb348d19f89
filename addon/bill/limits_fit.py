"""Shares a meter's rises among the calls that we saw. docs/plans.md gives the method in words.

The meter is coarse, so its steps are joined into spans of a few percent. A span's rise should be its calls' amounts
times the weights. Other machines only ever add to it, so a rise far above that says nothing about the weights.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tersewire.addon.store.levels import Level

type Array = NDArray[Any]
type Period = Sequence[Sequence[Level]]  # of one window until it resets: the rows at each reading, lowest first

_SPAN_PERCENT = 4
_PAUSE_SECONDS = 600  # between two readings; the longer it is, the likelier that another machine was at work
_MOST_SPANS, _MOST_MODELS, _ROUNDS = 300, 12, 15
_FADING = 0.7  # how much a period counts beside the next: providers change their limits
# All that follow are of logarithms. First, how far a guess may be off: the scale, reads, output and each model.
_DOUBT_OF_SCALE, _DOUBT_OF_READS, _DOUBT_OF_OUTPUT, _DOUBT_OF_MODEL = 3.0, 1.2, 0.5, 0.3
_NOISE, _NOISE_PERCENT = 0.1, 0.5  # of a span's rise: a part that grows with it, and the meter's coarseness
_SHARED, _SHARED_AFTER_PAUSE, _ODD = 0.15, 0.5, 0.01  # the chances of another machine's use, and of anything else
_SHARED_WORTH = 5  # in spans; past that, the account's own share of such spans counts for more
_LEAD_NEEDED = 2.0  # in likelihood, before we believe that a reading counts its own call
_STEEPEST = 50  # percent for a dollar, about that of the smallest plan


@dataclass(frozen=True, slots=True)
class Weights:
    scale: float = 0.0  # percent of the limit for a dollar of fresh text; 0 until the meter has moved
    reads: float = 1.0  # these are multiples of the published guesses
    output: float = 1.0
    models: dict[str, float] = field(default_factory=dict)
    counts_own_call: bool = False  # a reply's reading holds that call already

    def of(self, row: Level) -> tuple[float, ...]:
        """In percent, in the order of CAUSES."""
        rate = self.scale * self.models.get(row.model, 1.0)
        amounts = row.output * self.output, row.fresh, row.cold, row.missed, row.reads * self.reads
        return tuple(rate * amount for amount in amounts)


@dataclass(slots=True)
class _Span:
    rows: list[Level]
    rise: float
    has_pause: bool


class Sharing:
    """Fits the weights to all the periods, and shares out the last one. `start` has the guesses."""

    def __init__(self, periods: Sequence[Period], start: Weights) -> None:
        later, own = (_Fit(periods, replace(start, counts_own_call=each)) for each in (False, True))
        needed = -_LEAD_NEEDED if start.counts_own_call else _LEAD_NEEDED
        fit, period = own if own.evidence - later.evidence > needed else later, periods[-1]
        self.weights = weights = fit.weights
        self.pending = [] if weights.counts_own_call else list(period[-1])  # no reading has counted them yet

        opening = _Span(list(period[0]) if weights.counts_own_call else [], period[0][0].used, has_pause=True)
        spans = [opening, *_spans(period, weights.counts_own_call)]
        expected = [sum(sum(weights.of(row)) for row in span.rows) for span in spans]
        explained = [
            span.rise if amount and not is_shared else min(span.rise, amount)
            for span, amount, is_shared in zip(spans, expected, fit.is_shared(spans), strict=True)
        ]
        for at, span in enumerate(spans):  # a large call can reach the meter a reading early or late
            spare = span.rise - explained[at]
            for beside in {max(at - 1, 0), min(at + 1, len(spans) - 1)} if spare > 0 else ():
                lack = expected[beside] - explained[beside]
                moved = min(spare, lack) if lack > 1 else 0  # any less is the meter's coarseness
                explained[beside] += moved
                spare -= moved
        # Each row with the percent of each cause. The rest of the meter was used elsewhere.
        self.parts = [
            (row, [percent * ours / (amount or 1) for percent in weights.of(row)])
            for span, amount, ours in zip(spans, expected, explained, strict=True)
            for row in span.rows
        ]


def _spans(period: Period, counts_own_call: bool) -> list[_Span]:
    spans: list[_Span] = []
    follows_return = False  # the weight of a cold return rests on few spans, so a late reading must not split one
    for before, after in pairwise(period):
        gap = min(row.first_at for row in after) - max(row.last_at for row in before)
        step = _Span(list(after if counts_own_call else before), after[0].used - before[0].used, gap > _PAUSE_SECONDS)
        last = spans[-1] if spans else None
        is_small = last and max(last.rise, step.rise) < _SPAN_PERCENT and not last.has_pause
        joins, follows_return = is_small or follows_return, any(row.cold_returns for row in step.rows)
        if last and joins and not step.has_pause:
            last.rows += step.rows
            last.rise += step.rise
        else:
            spans.append(step)
    return spans


class _Fit:
    """The likeliest weights, by Gauss-Newton steps in which a span counts as far as it seems to be ours alone.

    The unknowns are the logarithms of the scale, and of the weights of reads, of output and of each model.
    """

    def __init__(self, periods: Sequence[Period], start: Weights) -> None:
        aged = [(age, span) for age, each in enumerate(periods[::-1]) for span in _spans(each, start.counts_own_call)]
        spans, worth = [span for _, span in aged[:_MOST_SPANS]], _FADING ** np.array([n for n, _ in aged[:_MOST_SPANS]])
        calls = Counter(row.model for span in spans for row in span.rows)
        self._models = [model for model, _ in calls.most_common(_MOST_MODELS)]
        self._guess = np.log([1, start.reads, start.output, *(start.models.get(each, 1) for each in self._models)])
        doubts = np.array([_DOUBT_OF_SCALE, _DOUBT_OF_READS, _DOUBT_OF_OUTPUT, *[_DOUBT_OF_MODEL] * len(self._models)])
        self._unknowns, self._covariance = self._guess.copy(), np.zeros((len(doubts), len(doubts)))
        self.weights, self.evidence, self._shared = replace(start, scale=0), 0.0, _SHARED

        amounts, rises, pauses = self._tables(spans)
        if not (guessed := self._expected(amounts)[0]).any():
            return
        # A low quantile, since other machines only add.
        ratios, trust = rises / np.maximum(guessed, 1e-9), guessed * worth * np.where(pauses, 0.1, 1)
        scale = np.quantile(ratios, 0.35, weights=trust, method="inverted_cdf")
        if pauses.all() and scale > _STEEPEST:
            return
        self._unknowns[0] = self._guess[0] = np.log(scale)
        self._covariance = np.diag([0, *doubts[1:] ** 2]) / 4
        for _ in range(_ROUNDS):
            misfit, slopes, noise, chances = self._weigh(amounts, rises, pauses)
            alone, shared, _ = worth * chances / chances.sum(0)
            self._shared = (shared[~pauses].sum() + _SHARED * _SHARED_WORTH) / (worth[~pauses].sum() + _SHARED_WORTH)
            counted = slopes.T * (alone / noise)
            self._covariance = np.linalg.inv(counted @ slopes + np.diag(doubts**-2))
            step = self._covariance @ (counted @ misfit + (self._guess - self._unknowns) / doubts**2)
            self._unknowns += step / max(np.abs(step).max(), 1)
        strain = (((self._unknowns - self._guess) / doubts) ** 2).sum() / 2
        self.evidence = float(worth @ np.log(chances.sum(0)) - strain)
        scale, reads, output, *models = np.exp(self._unknowns).tolist()
        self.weights = Weights(
            scale, reads, output, dict(zip(self._models, models, strict=True)), start.counts_own_call
        )

    def is_shared(self, spans: Sequence[_Span]) -> list[bool]:
        """Whether each rose by more than its calls can explain."""
        misfit, _, _, chances = self._weigh(*self._tables(spans))
        return list((misfit > 0) & (chances[0] < chances[1:].sum(0)))

    def _tables(self, spans: Sequence[_Span]) -> tuple[Array, Array, Array]:
        """The amounts are by span, by model (with one place for all others), and then fresh, read and output."""
        amounts, places = np.zeros((len(spans), len(self._models) + 1, 3)), {m: at for at, m in enumerate(self._models)}
        for at, span in enumerate(spans):
            for row in span.rows:
                amounts[at, places.get(row.model, -1)] += row.fresh + row.cold + row.missed, row.reads, row.output
        return amounts, np.array([span.rise for span in spans]), np.array([span.has_pause for span in spans])

    def _expected(self, amounts: Array) -> tuple[Array, Array]:
        """Each span's rise, and how that changes with each unknown."""
        scale, reads, output, *models = np.exp(self._unknowns)
        percent = scale * amounts * np.outer([*models, 1], [1, reads, output])
        rises = percent.sum((1, 2))
        return rises, np.column_stack([rises, percent.sum(1)[:, 1:], percent.sum(2)[:, :-1]])

    def _weigh(self, amounts: Array, rises: Array, pauses: Array) -> tuple[Array, Array, Array, Array]:
        """Each span's misfit, its slopes and variance, and how likely it is if ours alone, if shared, and if odd."""
        expected, slopes = self._expected(amounts)
        misfit, slopes = np.log((rises + 1) / (expected + 1)), slopes / (expected[:, None] + 1)
        noise = _NOISE**2 + (_NOISE_PERCENT / (rises + 1)) ** 2
        spread = noise + ((slopes @ self._covariance) * slopes).sum(1)  # wider for a mix that is new to us
        shared, tail = np.maximum(pauses * _SHARED_AFTER_PAUSE, self._shared), np.exp(-np.abs(misfit))
        alone = (1 - shared) * np.exp(-(misfit**2) / (2 * spread)) / np.sqrt(2 * np.pi * spread)
        return misfit, slopes, noise, np.array([alone, shared * tail * (misfit > 0), _ODD * tail])
