"""Whether a batch pays. Changing one block has the provider write all after it to its cache again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tersewire.engines.aging.entries import CachePrices

_HORIZON_A, _HORIZON_MAX = 0.5, 20
WHOLE = False


def calls_to_come(calls_so_far: int) -> float:
    """A conversation that has gone on for long is likely to go on; the estimate errs low."""
    return min(calls_so_far * _HORIZON_A, _HORIZON_MAX)


@dataclass(frozen=True, slots=True)
class Bargain:
    sizes: Sequence[int]  # of each entry as sent
    cached: int  # how many of the entries the provider has cached
    prices: CachePrices
    horizon: float  # the calls after this one within which a batch must pay
    least_saving: float

    def best_start(self, savings: Mapping[int, int]) -> int | None:
        """Where a batch with these savings for each entry should begin, or None if none pays."""
        read, write = self.prices.read, self.prices.write
        best, best_gain = None, 0.0
        saved, gain = 0, 0.0
        for at in range(len(self.sizes) - 1, min(savings, default=len(self.sizes)) - 1, -1):
            saving = savings.get(at, 0)
            saved += saving
            gain += saving * (write + read * self.horizon)
            if at < self.cached and not self.prices.expired:
                gain -= self.sizes[at] * (write - read)
            extra = sum(self.sizes[:at]) * (write - read) if WHOLE else 0
            if saving > 0 and saved >= self.least_saving and gain - extra > best_gain:
                best, best_gain = at, gain - extra
        return best

    def pays(self, savings: Mapping[int, int]) -> bool:
        read, write = self.prices.read, self.prices.write
        rewritten = 0 if self.prices.expired else sum(self.sizes[0 if WHOLE else min(savings) : self.cached])
        return sum(savings.values()) * (write + read * self.horizon) > rewritten * (write - read)
