"""Whether a batch pays. Changing a block has the provider write all after it, or all messages, to its cache again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from tersewire.engines.aging.entries import CachePrices

_SHARE_TO_COME, _MOST_TO_COME = 0.5, 24


def calls_to_come(calls_so_far: int) -> float:
    """A conversation that has gone on for long is likely to go on; the estimate errs low."""
    return min(calls_so_far * _SHARE_TO_COME, _MOST_TO_COME)


@dataclass(frozen=True, slots=True)
class Bargain:
    sizes: Sequence[int]  # of each entry as sent
    cached: int  # how many of the entries the provider has cached
    prices: CachePrices
    horizon: float  # the calls after this one within which a batch must pay
    least_saving: float

    def best_start(self, savings: Mapping[int, int]) -> int | None:
        """Where a batch with these savings for each entry should begin, or None if none pays."""
        before = list(accumulate(self.sizes, initial=0))
        best, best_gain, saved = None, 0.0, 0
        for at in sorted(savings, reverse=True):
            saved += savings[at]
            if saved >= self.least_saving and (gain := self._gain(saved, at, before)) > best_gain:
                best, best_gain = at, gain
        return best

    def pays(self, savings: Mapping[int, int]) -> bool:
        return self._gain(sum(savings.values()), min(savings), list(accumulate(self.sizes, initial=0))) > 0

    def _gain(self, saved: int, start: int, before: Sequence[int]) -> float:
        prices = self.prices
        still_cached = before[min(start, self.cached)] if prices.keeps_prefix else 0
        rewritten = 0 if prices.expired else before[self.cached] - still_cached
        return saved * (prices.write + prices.read * self.horizon) - rewritten * (prices.write - prices.read)
