"""The figures of one call, or the sum of many: the same fields serve a row, a roll-up and a process's totals."""

from dataclasses import dataclass, fields
from decimal import ROUND_HALF_UP, Decimal
from operator import add, attrgetter
from typing import Self

HOUR, DAY = 3600, 86_400
SPEND = ("reads", "writes", "misses", "uncached", "output", "own")


@dataclass(slots=True)
class Figures:
    """`before` is without Tersewire, estimated. Money is US dollars, and covers the `priced` calls alone."""

    calls: int = 0
    compressed: int = 0  # calls in which something was changed
    measured: int = 0  # calls whose reply gave its usage
    priced: int = 0  # billed calls that were neither a subscription's nor an unknown model's
    tokens_before: int = 0  # of input, cached or not
    tokens_after: int = 0
    unpriced_tokens_saved: int = 0
    input: int = 0  # these four are the provider's own figures
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    input_bill_before: float = 0.0
    bill_before: float = 0.0  # output included
    saved: float = 0.0  # net of the two costs below
    retrievals: int = 0
    retrieval_cost: float = 0.0
    rebases: int = 0
    rebase_cost: float = 0.0
    added_ms: float = 0.0
    spend_reads: float = 0.0  # these six add up to `bill_after`
    spend_writes: float = 0.0
    spend_misses: float = 0.0
    spend_uncached: float = 0.0
    spend_output: float = 0.0
    spend_own: float = 0.0
    misses: int = 0
    miss_tokens: int = 0
    own_calls: int = 0  # they are not among `calls`
    flat_before: float = 0.0  # a subscription's calls at API prices, which is no money
    flat_saved: float = 0.0
    estimated: int = 0  # calls whose usage we had to count ourselves, or whose price we had to guess
    unpriced: int = 0  # billed calls to a model with no known price

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(add, values_of(self), values_of(other)))

    @property
    def tokens_saved(self) -> int:
        return self.tokens_before - self.tokens_after

    @property
    def bill_after(self) -> float:
        return self.bill_before - self.saved

    @property
    def tokens_saved_percent(self) -> float:
        return percent(self.tokens_saved, self.tokens_before)

    @property
    def input_bill_saved_percent(self) -> float:
        return percent(self.saved, self.input_bill_before)

    @property
    def bill_saved_percent(self) -> float:
        return percent(self.saved, self.bill_before)


@dataclass(slots=True)
class Tally:
    """How often one thing happened, such as a fault or a miss of one cause, and what it came to."""

    count: int = 0
    tokens: int = 0
    cost: float = 0.0
    last_at: float = 0.0
    detail: str = ""  # of the latest
    plan: float = 0.0  # what `cost` is for money, for a subscription's calls: see `bill.limits.weighed`

    def __add__(self, other: "Tally") -> "Tally":
        count, tokens, cost = self.count + other.count, self.tokens + other.tokens, self.cost + other.cost
        later = other if other.last_at >= self.last_at else self
        return Tally(count, tokens, cost, later.last_at, later.detail, self.plan + other.plan)


type Tallies = dict[str, dict[str, Tally]]  # by kind, then by name
type Note = tuple[str, str, int, float]  # adds one to a tally: its kind and name, the tokens and the cost

NAMES = tuple(field.name for field in fields(Figures))
values_of = attrgetter(*NAMES)


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 1) + 0.0 if whole else 0.0  # the addition turns -0.0 into 0.0


def digits_for(amount: float, whole: float = 0) -> int:
    """The parts of one `whole` all get its number of digits."""
    scale = abs(whole or amount)
    return 2 if scale >= (1 if whole else 0.1) or scale < 0.00005 else 4


def rounded(amount: float, digits: int) -> float:
    """Half a cent goes up, as on an invoice and in the dashboard. Sums are exact to a millionth."""
    return float(Decimal(f"{amount:.6f}").quantize(Decimal(10) ** -digits, ROUND_HALF_UP)) + 0.0


def dollars(amount: float, whole: float = 0) -> str:
    amount = rounded(amount, digits := digits_for(amount, whole))
    return f"{'-' if amount < 0 else ''}${abs(amount):,.{digits}f}"
