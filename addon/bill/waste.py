"""What one call paid for that its user could have avoided. These notes go into the tallies, where `advice` reads them.

Their costs are at the estimate's price: money, or a plan's weights.
"""

import math
import re
from collections.abc import Iterable, Iterator

from tersewire.addon.bill.estimate import Estimate
from tersewire.addon.bill.measures import Measure
from tersewire.addon.bill.model import resized
from tersewire.addon.bill.prices import price_at, prompt_bill
from tersewire.addon.store.amounts import Note
from tersewire.addon.wire.cache_rules import rules_for
from tersewire.addon.wire.usage import Usage

COMPACTION_LIMITS = (500_000, 300_000, 200_000, 130_000)  # tokens in a prompt
SUMMARY_TOKENS = 5000  # of output
READ_AGAIN_TOKENS = 20_000  # the summary, and the files that the agent then reads a second time

_CLOCK = re.compile(r"\b\d?\d:\d\d\b|\d{4}-\d\d-\d\d|\b\d\d?/\d\d?/\d{4}|\b1\d{9}(?:\d{3})?\b|\b20\d\d\b")
_AVOIDABLE = ("system_changed", "tools_changed", "model_changed")
_LEAD_TO_CALLS = ("flood", "avoidable", "poll", "uncached", "compaction", "keep_warm", "deferrable")
_USUAL_HEAD_TOKENS = 25_000
_LOAD_TOKENS = 100  # of output, in a round that loads tools
_OF_A_LIFETIME = 0.95  # between refreshes


def notes(measure: Measure, estimate: Estimate) -> Iterator[Note]:
    if (usage := measure.usage) is None:
        return
    if estimate.is_weighed:
        yield "plan_use", "", usage.prompt, estimate.price.of(usage)
    yield from _context(measure, estimate, usage)
    yield from _miss(measure, estimate)
    yield from _refreshes(measure, estimate, usage)
    yield from _compaction(measure, estimate, usage)
    if estimate.figures.measured:
        yield from _uncached(measure, estimate, usage)
    before = measure.previous.usage if measure.previous else None
    if before and measure.filling.only_polled:
        # The call that asked is the one to spare. Its new text would have come with the next.
        yield (
            "poll",
            "",
            before.cache_read,
            estimate.price.of(Usage(cache_read=before.cache_read, output=before.output)),
        )


def subjects_of(call_notes: Iterable[Note]) -> dict[str, int]:
    """Kept with a call, with their tokens, so that an item leads to just the calls that it counts."""
    return {f"{kind}:{name}": tokens for kind, name, tokens, _ in call_notes if kind in _LEAD_TO_CALLS}


def _context(measure: Measure, estimate: Estimate, usage: Usage) -> Iterator[Note]:
    filling, shares = measure.filling, estimate.shares
    if shares:
        for prefix, chars in filling.tools.items():
            if prefix:
                yield "server_used" if prefix in filling.used else "server_idle", prefix, *shares.of_preamble(chars)
        for command, chars in filling.floods.items():
            yield "flood", command, *shares.of_history(chars, filling.fresh_floods.get(command, 0))
        if measure.call.deferrable_chars:
            tokens, cost = shares.of_preamble(measure.call.deferrable_chars)
            further = Usage(cache_read=usage.prompt - tokens, output=_LOAD_TOKENS)
            yield "deferrable", "", tokens, cost - (estimate.price.of(further) if measure.call.would_load else 0)


def _miss(measure: Measure, estimate: Estimate) -> Iterator[Note]:
    if (miss := measure.call.cache.miss) and miss.cause in _AVOIDABLE:
        is_clock = miss.cause == "system_changed" and _CLOCK.search(miss.difference)
        yield "avoidable", "clock" if is_clock else miss.cause, miss.tokens, _extra_for_the_miss(measure, estimate)


def _refreshes(measure: Measure, estimate: Estimate, usage: Usage) -> Iterator[Note]:
    """A call is charged for all that might follow it, and the next gets back those that were not needed."""
    call, previous, read = measure.call, measure.previous, estimate.price.cache_read / 1e6
    gain = -call.unsent_refreshes * usage.prompt * read
    if previous and previous.usage and (last := previous.call).unsent_refreshes and last.cache.lifetime_seconds:
        needed = math.floor((call.at - last.at) / (last.cache.lifetime_seconds * _OF_A_LIFETIME))
        gain += max(last.unsent_refreshes - needed, 0) * previous.usage.prompt * read
        if (miss := call.cache.miss) and miss.cause == "expired" and needed <= last.unsent_refreshes:
            gain += (extra := _extra_for_the_miss(measure, estimate))
            yield "avoidable", "expired", miss.tokens, extra
        last.unsent_refreshes = 0  # a fork gets nothing back
    if gain:
        yield "keep_warm", "", 0, gain


def _extra_for_the_miss(measure: Measure, estimate: Estimate) -> float:
    miss = measure.call.cache.miss
    return estimate.miss_cost - estimate.price.of_prompt(Usage(cache_read=miss.tokens if miss else 0))


def _uncached(measure: Measure, estimate: Estimate, usage: Usage) -> Iterator[Note]:
    """Why input was neither read from the cache nor written to it."""
    call, price, before = measure.call, estimate.price, measure.previous.usage if measure.previous else None
    rules = rules_for(call.wire, call.provider, call.model)
    repeated = min(before.prompt, usage.prompt) - (usage.prompt - usage.input) if before else 0
    if usage.prompt < rules.minimum:
        yield "uncached", "short", usage.input, price.of_prompt(Usage(usage.input))
    elif before is None:
        if usage.input == usage.prompt:
            yield "uncached", "single", usage.input, price.of_prompt(Usage(usage.input))
    elif repeated >= rules.minimum and not (call.cache.miss and call.cache.miss.cause != "unknown"):
        extra = repeated * (price.input - price.cache_read) / 1e6
        if rules.needs_marks and not call.cache.lifetime_seconds:
            yield "uncached", "unmarked", repeated, extra
        elif usage.input == usage.prompt and before.input == before.prompt:
            yield "uncached", "host", repeated, extra


def _compaction(measure: Measure, estimate: Estimate, usage: Usage) -> Iterator[Note]:
    """What the call would have cost had the agent compacted earlier: one shadow bill for each limit."""
    previous, shares, tariff = measure.previous, estimate.shares, estimate.tariff
    if previous and previous.dropped:
        measure.head, measure.dropped = previous.head, previous.dropped
    else:
        history = sum(measure.filling.history.values()) * shares.tokens_per_char if shares else 0
        measure.head = round(usage.prompt - history) if history else min(usage.prompt, _USUAL_HEAD_TOKENS)
        measure.dropped = (0,) * len(COMPACTION_LIMITS)
    if usage.prompt <= COMPACTION_LIMITS[-1] and not any(measure.dropped):
        return
    paid, head_read = prompt_bill(tariff, usage), min(usage.cache_read, measure.head)
    least, now_dropped = measure.head + READ_AGAIN_TOKENS, []
    for limit, dropped in zip(COMPACTION_LIMITS, measure.dropped, strict=True):
        dropped = max(min(dropped, usage.prompt - least), 0)  # the agent may have cleared old text
        shorter = resized(usage, usage.prompt - dropped, max(usage.cache_read - dropped, head_read))
        name, charge = f"{limit}:{measure.call.client}", 0.0
        if shorter.prompt > limit > 2 * least:  # that prompt now asks for the summary, and the call starts from it
            charge = price_at(tariff, shorter.prompt).of_output(Usage(output=SUMMARY_TOKENS))
            charge += prompt_bill(tariff, resized(usage, least, head_read))
            dropped = usage.prompt - least
        if dropped:
            yield "compaction", name, dropped, paid - prompt_bill(tariff, shorter) - charge
        if charge:
            yield "summary", name, dropped, charge
        now_dropped.append(dropped)
    measure.dropped = tuple(now_dropped)
