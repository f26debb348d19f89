"""Whether a batch pays. Changing a block has the provider write all after it, or all messages, to its cache again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# Until a user has conversations of their own: one goes on for as long again, up to this many calls.
_USUAL_REST, _USUAL_WEIGHT = 48, 4
# A batch that only just pays is better put off: a later one takes more for the same rewrite.
_CAUTION = 1 / 3


def calls_to_come(so_far: int, lengths: Sequence[int] = (), lapse_share: float = 0) -> float:
    """The calls within which a batch must pay, given the `lengths` of this user's other conversations.

    Only those before the cache next lapses count, since the batch would be free then.
    """
    rests = [length - so_far for length in lengths if length >= so_far]
    rest = (sum(rests) + _USUAL_WEIGHT * min(so_far, _USUAL_REST)) / (len(rests) + _USUAL_WEIGHT)
    return _CAUTION * rest / (1 + lapse_share * rest)


@dataclass(frozen=True, slots=True)
class CacheTerms:
    """What the provider charges, as multiples of the input price, and what it holds."""

    read: float
    write: float
    warm: bool  # it has the messages of the call before in its cache
    keeps_prefix: bool = True  # false if the cache is found only near a mark, so that an edit forfeits all messages
    caches: bool = True  # false if every call is paid in full
    lengths: Sequence[int] = ()
    lapse_share: float = 0  # of this user's calls, those that find the cache lapsed
    other_chars: int = 0  # what else is in the messages, such as images, in characters of the same price
    freed_chars: int = 0  # the part of that which any batch takes away


@dataclass(frozen=True, slots=True)
class Bargain:
    starts: Sequence[int]  # the characters before each entry
    cached: int  # how many of the entries the call before held
    terms: CacheTerms
    horizon: float  # the calls after this one within which a batch must pay
    least_saving: float

    def best_start(self, savings: Mapping[int, int]) -> int | None:
        """Where a batch with these savings for each entry should begin, or None if none pays."""
        best, best_gain, saved = None, 0.0, 0
        for at in sorted(savings, reverse=True):
            saved += savings[at]
            if saved + self.terms.freed_chars >= self.least_saving and (gain := self._gain(saved, at)) > best_gain:
                best, best_gain = at, gain
        return best

    def pays(self, savings: Mapping[int, int]) -> bool:
        return self._gain(sum(savings.values()), min(savings, default=0)) > 0

    def _gain(self, saved: int, start: int) -> float:
        terms = self.terms
        kept = self.starts[min(start, self.cached)] if terms.keeps_prefix else 0
        rewritten = self.starts[self.cached] - kept + terms.other_chars if terms.warm else 0
        return (saved + terms.freed_chars) * (terms.write + terms.read * self.horizon) - rewritten * (
            terms.write - terms.read
        )
