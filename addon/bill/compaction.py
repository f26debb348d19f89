"""What a conversation would have cost had the agent compacted it earlier: one shadow bill for each of a few limits."""

from collections.abc import Iterator
from dataclasses import dataclass

from tersewire.addon.bill.model import resized
from tersewire.addon.bill.prices import Tariff, price_at, prompt_bill
from tersewire.addon.wire.usage import Usage

LIMITS = (500_000, 300_000, 200_000, 130_000)  # tokens in a prompt
SUMMARY_TOKENS = 5000  # of output
READ_AGAIN_TOKENS = 20_000  # the summary, and the files that the agent then reads a second time


@dataclass(slots=True)
class Outcome:
    """Of one call under one limit, in the tariff's unit."""

    limit: int
    tokens: int  # fewer in the prompt
    saved: float  # net of the charge
    charge: float  # for a summary just before it, and for what was then read again


@dataclass(frozen=True, slots=True)
class Shadow:
    """A conversation after one of its calls."""

    head: int  # tokens that no summary replaces: the tools and the system prompt
    dropped: tuple[int, ...] = (0,) * len(LIMITS)  # by the summaries under each limit

    def after(self, usage: Usage, tariff: Tariff) -> tuple["Shadow", list[Outcome]]:
        if usage.prompt <= LIMITS[-1] and not any(self.dropped):
            return self, []
        outcomes = list(self._outcomes(usage, tariff))
        return Shadow(self.head, tuple(each.tokens for each in outcomes)), [each for each in outcomes if each.tokens]

    def _outcomes(self, usage: Usage, tariff: Tariff) -> Iterator[Outcome]:
        paid, head_read = prompt_bill(tariff, usage), min(usage.cache_read, self.head)
        least = self.head + READ_AGAIN_TOKENS
        for limit, dropped in zip(LIMITS, self.dropped, strict=True):
            dropped, charge = max(min(dropped, usage.prompt - least), 0), 0.0  # the agent may have cleared old text
            prompt = resized(usage, usage.prompt - dropped, max(usage.cache_read - dropped, head_read))
            cost = prompt_bill(tariff, prompt)
            if prompt.prompt > limit > 2 * least:  # that prompt now asks for the summary, and the call starts from it
                charge = price_at(tariff, prompt.prompt).of_output(Usage(output=SUMMARY_TOKENS))
                charge += prompt_bill(tariff, resized(usage, least, head_read))
                dropped = usage.prompt - least
            yield Outcome(limit, dropped, paid - cost - charge, charge)
