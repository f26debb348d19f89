"""Works out what a call cost, and what it would have cost without us. docs/analytics.md gives the method in words.

What was paid is known from the provider's usage. The call that was not made starts from the usage that the client's own
cache marks would have had. The removed tokens are put back into that where they would have stood: in the cache if the
text around them was read from it, else at the fresh price.
"""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from statistics import median

from tersewire.addon.bill.limits import weighed
from tersewire.addon.bill.measures import Measure, Trail
from tersewire.addon.bill.prices import FREE, Price, Tariff, price_at, prompt_bill
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.bill.spend import Shares, shares_of, spend_of, total_of, unseen_tokens
from tersewire.addon.bill.tokens import CHARS_PER_TOKEN
from tersewire.addon.store.amounts import SPEND, Figures
from tersewire.addon.wire.usage import Usage

_OF_TOOLS = ("hidden_tools", "deferred_tools")
_FRAMING_TOKENS = 8  # around a turn's blocks
_SHORT_CACHE_SECONDS, _LONG_CACHE_SECONDS = 300, 3600
_MONEY = ("input_bill_before", "bill_before", "saved", "retrieval_cost", "rebase_cost", *(f"spend_{n}" for n in SPEND))

# For learning how many of a model's own tokens one o200k token is worth.
_MIN_TOKENS = 400  # below this, the framing of messages drowns the text
_MAX_UNSURE_SHARE = 0.25
_PLAUSIBLE = 0.7, 2.2  # outside it, something else changed: an image came, or the tools did
_SAMPLES_NEEDED, _SAMPLES_KEPT = 3, 15
_MAX_MODELS = 64


@dataclass(frozen=True, slots=True)
class Estimate:
    figures: Figures
    price: Price = FREE[0][1]  # of nothing if it is unknown. On a subscription it is `weighed`, and no money
    engines: Mapping[str, tuple[int, float]] = field(default_factory=dict)  # tokens and dollars that each one saved
    shares: Shares | None = None
    miss_cost: float = 0.0  # at that price


class Estimator:
    """Give it each conversation's calls in order. Not thread-safe."""

    def __init__(self) -> None:
        self._samples: dict[str, deque[float]] = {}
        self._ratios: dict[str, float] = {}

    def estimate(self, measure: Measure, tariff_of: Callable[[Usage], Tariff]) -> Estimate:
        call = measure.call
        rounds = [_with_lifetime(call, usage) for usage in call.usages if usage.prompt or usage.besides]
        previous = measure.previous if measure.previous and measure.previous.usage else None
        if not rounds and (call.own or call.failed):
            return Estimate(_counts(measure, Figures()))  # a failed call is not billed
        measured, rounds = bool(rounds), rounds or [_assumed_usage(measure, previous)]
        tariff, missed = tariff_of(rounds[0]), call.cache.miss.tokens if call.cache.miss else 0

        def billed(usage: Usage) -> Tariff:
            return (tariff if usage is rounds[0] else tariff_of(usage) or tariff) if tariff else FREE

        if measured and previous and not call.rebased:
            self._calibrate(measure, rounds[0], previous)
        figures = spend_of(rounds[0], billed, missed)
        for usage in rounds[1:]:
            figures = _with_round(figures, spend_of(usage, billed))
        if not measured:
            figures.input = figures.cache_read = figures.cache_write = 0
        engines: dict[str, tuple[int, float]] = {}
        if call.own:
            paid = total_of(figures)
            figures = replace(_without_money(figures), spend_own=paid, saved=-paid)
        else:
            comparison = _Comparison(measure, rounds, previous, self.ratio(call.model), tariff or FREE)
            engines = comparison.complete(figures)
            figures.measured, figures.misses, figures.miss_tokens = int(measured), int(bool(missed)), missed

        if tariff and not call.subscription:
            figures.priced, price = 1, price_at(tariff, rounds[0].prompt)
        else:
            figures = replace(_without_money(figures), flat_before=figures.bill_before, flat_saved=figures.saved)
            figures.unpriced_tokens_saved, price = figures.tokens_saved, FREE[0][1]
            engines = {engine: (count, 0) for engine, (count, _) in engines.items()}
        miss_cost = figures.spend_misses
        if call.subscription:
            price = weighed(price_at(tariff, rounds[0].prompt) if tariff else None, call.model)
            miss_cost = spend_of(rounds[0], lambda _: ((0, price),), missed).spend_misses
        trail = measure.trail
        trail.unseen = previous.unseen if previous else unseen_tokens(trail.filling, rounds[0].prompt)
        shares = None if call.own else shares_of(trail.filling, rounds[0], price, trail.unseen)
        return Estimate(_counts(measure, figures), price, engines, shares, miss_cost)

    def ratio(self, model: str) -> float:
        """The model's tokens for one of o200k. Until it is known, 1 errs on the low side."""
        return self._ratios.get(model, 1.0)

    def _calibrate(self, measure: Measure, usage: Usage, previous: Trail) -> None:
        """The prompt grew by the new blocks, which we counted, and by the model's last turn, of which we are unsure."""
        assert previous.usage
        call, growth, counted = measure.call, usage.prompt - previous.usage.prompt, measure.new.after
        if measure.recorded:
            growth, counted = measure.recorded.prompt - previous.prompt_before, measure.new.before
        other_chars = call.chars - (0 if call.is_delta else previous.chars) - measure.new_chars
        unsure = max(previous.usage.output, other_chars / CHARS_PER_TOKEN)
        if counted < _MIN_TOKENS or unsure > counted * _MAX_UNSURE_SHARE:
            return
        ratio = (growth - unsure - _FRAMING_TOKENS) / counted
        if _PLAUSIBLE[0] < ratio < _PLAUSIBLE[1] and (call.model in self._samples or len(self._samples) < _MAX_MODELS):
            samples = self._samples.setdefault(call.model, deque(maxlen=_SAMPLES_KEPT))
            samples.append(ratio)
            if len(samples) >= _SAMPLES_NEEDED:
                self._ratios[call.model] = median(samples)


@dataclass(slots=True)
class _Comparison:
    """One call as it was sent, against the same call as the client wrote it."""

    measure: Measure
    rounds: list[Usage]
    previous: Trail | None
    ratio: float  # the provider's tokens for one of o200k
    tariff: Tariff

    def complete(self, figures: Figures) -> dict[str, tuple[int, float]]:
        """Adds the saving to `figures`, which hold the spend, and gives each engine's part in it."""
        measure, previous, sent = self.measure, self.previous, self.rounds[0]
        call, trail = measure.call, measure.trail
        plain = call.cache.without_levers or sent
        # Staying under a long prompt's surcharge earns us nothing: without us, the client might have compacted.
        tariff = tuple(tier for tier in self.tariff if tier[0] < max(sent.prompt, 1))
        if previous and previous.usage and not call.rebased:
            old_end = min(previous.usage.prompt, plain.prompt) * 1.0
        else:
            old_end = plain.prompt - self.ratio * measure.new.after if measure.old else 0
        old_read, fresh_read = shares_read(measure, plain, old_end, self.ratio)

        # Tools begin the prompt, so they were read if anything was.
        tools, tools_read = sum(trail.removed.get(cause, 0) for cause in _OF_TOOLS), float(plain.cache_read > 0)

        def put_back(old: int, fresh: int) -> Usage:
            read = plain.cache_read + self.ratio * (tools * tools_read + old * old_read + fresh * fresh_read)
            return shaped(plain, plain.prompt + self.ratio * (tools + old + fresh), read)

        old, fresh = (sum(n for by, n in part.items() if by not in _OF_TOOLS) for part in (measure.old, measure.fresh))
        fetched = sum(measure.retrieved)
        restored = put_back(old, fresh)
        unretrieved = put_back(old - (trail.retrieved - fetched), fresh - fetched) if trail.retrieved else restored
        trail.usage, trail.cache_seconds = sent, call.cache.lifetime_seconds
        trail.prompt_before = (measure.recorded or unretrieved).prompt
        trail.client_cache_seconds = _cache_seconds(call, plain, previous)
        before = self._with_cache_kept(plain, unretrieved) if call.rebased else unretrieved
        if previous and measure.only_retrieved:
            unretrieved = before = Usage()
        if measure.recorded:
            restored = unretrieved = before = measure.recorded

        price = price_at(self.tariff, sent.prompt)
        paid = total_of(figures) + figures.spend_own
        same_without_us = total_of(figures) - price.of_prompt(sent)  # the answer, searches, a compaction
        figures.tokens_before, figures.tokens_after = before.prompt, sum(usage.prompt for usage in self.rounds)
        figures.input_bill_before = prompt_bill(tariff, before)
        figures.bill_before = figures.input_bill_before + same_without_us
        figures.saved = figures.bill_before - paid
        figures.retrievals = call.retrievals or (len(measure.retrieved) if previous else 0)
        figures.retrieval_cost = figures.spend_own + prompt_bill(tariff, restored) - prompt_bill(tariff, unretrieved)
        figures.rebases = int(call.rebased)
        figures.rebase_cost = prompt_bill(tariff, unretrieved) - figures.input_bill_before

        read_rate, unread_rate = price.cache_read / 1e6, price.of_prompt(shaped(plain, 10**6, 0)) / 10**6
        parts = {}
        for engine in trail.removed:
            shares = (tools_read, tools_read) if engine in _OF_TOOLS else (old_read, fresh_read)
            old_rate, fresh_rate = (read * read_rate + (1 - read) * unread_rate for read in shares)
            of_old, of_fresh = self.ratio * measure.old.get(engine, 0), self.ratio * measure.fresh.get(engine, 0)
            parts[engine] = round(of_old + of_fresh), of_old * old_rate + of_fresh * fresh_rate
        return parts

    def _with_cache_kept(self, plain: Usage, usage: Usage) -> Usage:
        """After a rebase the miss is ours, unless the cache had lapsed anyway."""
        call, previous = self.measure.call, self.previous
        if previous:
            kept = previous.prompt_before * (call.at - previous.at < previous.client_cache_seconds) * 1.0
        else:
            is_warm = call.cache.pause_seconds < _cache_seconds(call, plain, None)
            kept = (usage.prompt - self.ratio * self.measure.new.before) * is_warm
        return shaped(plain, usage.prompt, max(usage.cache_read, kept))


def shares_read(measure: Measure, usage: Usage, old_end: float, ratio: float) -> tuple[float, float]:
    """How much of the old history, which ends at `old_end`, and of the new was read from the cache.

    The cache holds a prefix, and the tools and the system prompt come before any history.
    """
    history = sum(measure.trail.filling.history.values()) * ratio / CHARS_PER_TOKEN
    start = min(max(usage.prompt - history, 0), old_end, usage.cache_read) if history else 0
    old_read = _share(usage.cache_read - start, old_end - start) if old_end > start else float(usage.cache_read > 0)
    return old_read, _share(usage.cache_read - old_end, usage.prompt - old_end)


def shaped(known: Usage, prompt: float, read: float) -> Usage:
    """A prompt of this size whose uncached tokens are of the same kinds as those of the known one."""
    prompt = max(round(prompt), 0)
    read = min(max(round(read), 0), prompt)
    uncached, uncached_known = prompt - read, known.prompt - known.cache_read
    write = round(uncached * _share(known.cache_write, uncached_known))
    write_1h = min(round(uncached * _share(known.cache_write_1h, uncached_known)), uncached - write)
    return Usage(uncached - write - write_1h, read, write, write_1h)


def _counts(measure: Measure, figures: Figures) -> Figures:
    call = measure.call
    figures.calls, figures.own_calls = int(not call.own), int(call.own)
    if not call.own:
        figures.compressed, figures.added_ms = int(bool(measure.trail.changes)), call.added_ms
    return figures


def _with_round(so_far: Figures, further: Figures) -> Figures:
    """A retrieval's round is a call of ours. The client would have paid for one prompt and for the last answer."""
    ours = total_of(further) - further.spend_output + so_far.spend_output
    return replace(
        so_far + _without_money(further), spend_output=further.spend_output, spend_own=so_far.spend_own + ours
    )


def _without_money(figures: Figures) -> Figures:
    return replace(figures, **dict.fromkeys(_MONEY, 0))


def _with_lifetime(call: CallRecord, usage: Usage) -> Usage:
    """Some gateways don't say for how long they wrote, but the request's marks do."""
    if usage.lifetime_unsaid and call.cache.lifetime_seconds >= _LONG_CACHE_SECONDS and "claude" in call.model.lower():
        return replace(usage, cache_write=0, cache_write_1h=usage.cache_write + usage.cache_write_1h)
    return usage


def _cache_seconds(call: CallRecord, usage: Usage, previous: Trail | None) -> float:
    if usage.cache_write_1h or (call.wire not in ("anthropic", "converse") and "claude" not in call.model.lower()):
        return _LONG_CACHE_SECONDS  # the other providers cache unasked, for a time that they don't promise
    if usage.cache_write:
        return _SHORT_CACHE_SECONDS
    return (previous.client_cache_seconds if previous else 0) or _SHORT_CACHE_SECONDS * bool(usage.cache_read)


def _assumed_usage(measure: Measure, previous: Trail | None) -> Usage:
    """For a reply without usage. It assumes a working cache, under which a saving is worth least."""
    call, before = measure.call, previous.usage.prompt if previous and previous.usage else 0
    removed = measure.fresh if call.is_delta else measure.trail.removed
    chars_unmeasured = max(call.chars - measure.new_chars, 0)
    new = measure.new.before if measure.new_chars else 0
    prompt = round(chars_unmeasured / CHARS_PER_TOKEN) + new - sum(removed.values())
    # Dense text loses more tokens than its length suggests that it had.
    least = measure.new.after if call.is_delta else round(measure.trail.filling.chars / CHARS_PER_TOKEN)
    prompt = max(prompt, least, 1) + before * call.is_delta
    is_cached = previous and call.at - previous.at < previous.client_cache_seconds and not call.rebased
    read = min(before, prompt) if is_cached else 0
    return Usage(cache_read=read, cache_write=prompt - read)


def _share(part: float, whole: float) -> float:
    return min(max(part / whole, 0.0), 1.0) if whole > 0 else 0.0
