"""Where a call's money went: by the kind of token, and by the part of the prompt."""

from collections.abc import Callable
from dataclasses import dataclass

from tersewire.addon.bill.context import Filling, server_named
from tersewire.addon.bill.prices import Price, Tariff, price_at
from tersewire.addon.store.amounts import Figures
from tersewire.addon.wire.usage import Usage

_USUAL_TOKENS_PER_CHAR, _MOST_TOKENS_PER_CHAR = 1 / 3.3, 1 / 2.2


def spend_of(usage: Usage, tariff_of: Callable[[Usage], Tariff], missed: int = 0) -> Figures:
    """Of one reply. Its `missed` tokens are among those that it wrote or, past them, those that it left uncached."""
    spent = Figures()
    for step in usage, *usage.besides:
        price, written = price_at(tariff_of(step), step.prompt), step.cache_write + step.cache_write_1h
        writes, uncached = price.of_writes(step), step.input * price.input / 1e6
        if step is usage and missed:
            again = writes * min(missed / written, 1) if written else 0
            plain = min(max(missed - written, 0), step.input) * price.input / 1e6
            spent.spend_misses, writes, uncached = again + plain, writes - again, uncached - plain
        spent.spend_reads += step.cache_read * price.cache_read / 1e6
        spent.spend_writes += writes
        spent.spend_uncached += uncached
        spent.spend_output += price.of_output(step)
        if step.extras:
            spent.spend_uncached += price.of_extras(step, "input")
            spent.spend_output += price.of_extras(step, "") - price.of_extras(step, "input")
        spent.input += step.input
        spent.cache_read += step.cache_read
        spent.cache_write += written
        spent.output += step.output
    return spent


def total_of(spent: Figures) -> float:
    return spent.spend_reads + spent.spend_writes + spent.spend_misses + spent.spend_uncached + spent.spend_output


@dataclass(frozen=True, slots=True)
class Shares:
    """The prompt's tokens and bill, shared out among its parts. The cache's reads cover it from its start."""

    tokens_per_char: float
    preamble_rate: float  # dollars for a token of the tools and the system prompt
    old_rate: float  # of the history that the call before held too
    fresh_rate: float
    parts: dict[str, tuple[int, float]]  # tokens and dollars, by name

    def of_history(self, chars: int, fresh_chars: int) -> tuple[int, float]:
        cost = (chars - fresh_chars) * self.old_rate + fresh_chars * self.fresh_rate
        return round(chars * self.tokens_per_char), cost * self.tokens_per_char

    def of_preamble(self, chars: int) -> tuple[int, float]:
        return round(chars * self.tokens_per_char), chars * self.tokens_per_char * self.preamble_rate


def unseen_tokens(filling: Filling, prompt: int) -> int:
    """What a first prompt holds that we can't see, such as a server's tools, or all that a transcript leaves out."""
    is_plausible = prompt <= filling.chars * _MOST_TOKENS_PER_CHAR
    return 0 if is_plausible else round(prompt - filling.chars * _USUAL_TOKENS_PER_CHAR)


def shares_of(filling: Filling, usage: Usage, price: Price, unseen: int) -> Shares | None:
    history, fresh = sum(filling.history.values()), sum(filling.fresh.values())
    if not (chars := filling.chars):
        return None
    per_char = min(max(usage.prompt - unseen, usage.prompt / 100) / chars, 1)
    read_rate = price.cache_read / 1e6
    unread_rate = (price.of_prompt(usage) - usage.cache_read * read_rate) / (usage.prompt - usage.cache_read or 1)

    def rate(start: float, end: float) -> float:
        read = min(max((usage.cache_read - start) / (end - start), 0), 1) if end > start else 0
        return read * read_rate + (1 - read) * unread_rate

    old_start, fresh_start = usage.prompt - history * per_char, usage.prompt - fresh * per_char
    shares = Shares(per_char, rate(0, old_start), rate(old_start, fresh_start), rate(fresh_start, usage.prompt), {})
    parts = shares.parts
    parts["system"] = shares.of_preamble(filling.system)
    for prefix, size in filling.tools.items():
        parts[f"tools:{server_named(prefix)}"] = shares.of_preamble(size)
    for name, size in filling.history.items():
        parts[name] = shares.of_history(size, filling.fresh.get(name, 0))
    rest = usage.prompt - sum(count for count, _ in parts.values())
    taker = "other" if rest > len(parts) else max(parts, key=parts.__getitem__)  # a small rest is only rounding
    count, cost = parts.get(taker, (0, 0.0))
    parts[taker] = count + rest, cost + rest * shares.preamble_rate * (taker == "other")
    return shares
