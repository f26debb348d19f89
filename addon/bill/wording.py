"""Figures and faults in plain words."""

import math
from collections.abc import Mapping
from itertools import compress

from tersewire.addon.store.amounts import Figures, Tally, digits_for, dollars, percent, rounded

SPEND = {
    "reads": "Reading from the cache",
    "writes": "Writing new text to the cache",
    "misses": "Paying again for cached text",
    "uncached": "Uncached input",
    "output": "Output",
    "own": "Tersewire's own calls",
}
CAUSES = {
    "expired": "The cache lapsed in a pause",
    "model_changed": "The model changed",
    "tools_changed": "The tools changed",
    "system_changed": "The system prompt changed",
    "messages_changed": "An earlier message changed",
    "settings_changed": "A request setting changed",
    "aged": "Tersewire aged the history",
    "key_changed": "A fork began a cache of its own",
    "reasoning_dropped": "The provider dropped old reasoning",
    "evicted": "The provider ended the cache early",
    "routing": "The provider's routing",
    "routing_or_tools": "Routing, or a change of tools",
    "unknown": "No cause was found",
}
LEVERS = {"marks": "added cache marks", "lifetime": "a longer cache", "refreshes": "refreshes"}
_CONTEXT = {
    "system": "The system prompt",
    "tools:": "Built-in tools' schemas",
    "results:": "Other results",
    "user": "The user's messages",
    "assistant": "The agent's text",
    "calls": "The agent's tool calls",
    "thinking": "The agent's thinking",
    "images": "Images",
    "other": "Not visible in the request",
}


def context_label(name: str) -> str:
    kind, _, label = name.partition(":")
    return _CONTEXT.get(name) or (f"Schemas of the MCP server {label}" if kind == "tools" else f"Results of {label}")


def billed(bill: Mapping[str, float]) -> tuple[str, str]:
    """Without Tersewire and with it, rounded so that they differ by the saving as it is shown."""
    digits = digits_for(0, after := bill["after"])
    return dollars(rounded(after, digits) + rounded(bill["saved"], digits), after), dollars(after, after)


def apportioned[Key](amounts: Mapping[Key, float], bill: float, total: float | None = None) -> dict[Key, float]:
    """Parts of a `bill`, rounded so that they still add up to their `total`. The dashboard does the same."""
    unit = 10 ** (digits := digits_for(0, bill))
    units = {key: math.floor(amount * unit) for key, amount in amounts.items()}
    left = round(rounded(sum(amounts.values()) if total is None else total, digits) * unit) - sum(units.values())
    for key in sorted(units, key=lambda key: units[key] - amounts[key] * unit)[: max(left, 0)]:
        units[key] += 1
    return {key: count / unit for key, count in units.items()}


def doubts(estimated: int, unpriced: int) -> list[str]:
    """Of the calls whose cost is not simply the provider's count at a known price."""
    said = [f"The cost of {counted(estimated, 'call')} is an estimate: a count of tokens or a price was missing."]
    said += [f"No price is known for {counted(unpriced, 'call')}; the setting `prices` adds one."]
    return list(compress(said, (estimated, unpriced)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spend_and_saving(figures: Figures) -> str:
    """Money where the price is known, and tokens elsewhere."""
    if figures.priced:
        spend = f"Spent {dollars(figures.bill_after)}"
    else:
        spend = f"Used {figures.tokens_after:,} input and {figures.output:,} output tokens"
    return f"{spend} on {counted(figures.calls, 'call')}, {_saving(figures)}"


def _saving(figures: Figures) -> str:
    if not (figures.compressed or figures.tokens_saved or figures.rebases or abs(figures.saved) > 1e-9):
        return "sent unchanged"
    if not figures.priced:
        tokens = f"{abs(figures.tokens_saved):,} input tokens ({abs(figures.tokens_saved_percent)}%)"
        line = f"{'saved' if figures.tokens_saved >= 0 else 'added'} about {tokens}"
        if figures.flat_before:
            line += f", worth {percent(figures.flat_saved, figures.flat_before)}% of their cost at API prices"
        return f"{line} (an estimate)"
    verb = "saved about {}" if figures.saved >= 0 else "cost about {} more"
    shares = f"{abs(figures.input_bill_saved_percent)}% of the input bill, {abs(figures.bill_saved_percent)}% of all"
    line = f"{verb.format(dollars(abs(figures.saved)))}: {shares} (an estimate, priced with the cache)"
    if figures.unpriced_tokens_saved > 0:
        line += f", and {figures.unpriced_tokens_saved:,} tokens on calls with no price"
    return line


def fault(kind: str, count: int) -> str:
    if kind == "provider_refused_rewrite":
        return f"the provider refused {counted(count, 'request')} that Tersewire had changed"
    return "a monthly budget is spent" if kind == "over_budget" else f"{kind.replace('_', ' ')} ({count:,})"


def failures(by_status: Mapping[str, int]) -> str:
    named = {"no reply" if status == "0" else f"HTTP {status}": count for status, count in by_status.items()}
    kinds = (name if len(named) == 1 else f"{count:,} with {name}" for name, count in named.items())
    return f"{counted(sum(named.values()), 'call')} failed ({', '.join(kinds)})"


def lever(name: str, tokens: float, saved: float, whole: float = 0) -> str:
    """`tokens` is what it gained, in uncached input tokens; it stands in where there is no price."""
    amount = dollars(abs(saved), whole) if saved else f"the price of {abs(round(tokens)):,} input tokens"
    return f"{LEVERS.get(name, name)} {'saved' if (saved or tokens) >= 0 else 'cost'} {amount}"


def levers(accounts: Mapping[str, Tally], refreshes: Tally | None) -> str:
    """`refreshes` is what those cost, which their account is net of."""
    parts = {name: lever(name, each.tokens, each.cost) for name, each in accounts.items() if each.tokens or each.cost}
    if refreshes and refreshes.cost:
        sent = "1 refresh" if refreshes.count == 1 else f"{refreshes.count:,} refreshes"
        saved = dollars(accounts["refreshes"].cost + refreshes.cost)
        parts["refreshes"] = f"{sent} cost {dollars(refreshes.cost)} and saved {saved}"
    return ", ".join(parts.values())


def printable(text: str) -> str:
    """A name from a client or a file must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
