"""Works out what a call cost, and what it would have cost without us. docs/analytics.md gives the method in words.

What was paid is known from the provider's usage. The call that was not made starts from the usage that the client's own
cache marks would have had. The removed tokens are put back into that where they would have stood: in the cache if the
text around them was read from it, else at the fresh price.
"""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from statistics import median

from tersewire.addon.bill import model
from tersewire.addon.bill.limits import weighed
from tersewire.addon.bill.measures import Measure
from tersewire.addon.bill.prices import FREE, Price, Tariff, price_at, prompt_bill
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.bill.spend import Shares, shares_of, spend_of, total_of, unseen_tokens
from tersewire.addon.bill.tokens import CHARS_PER_TOKEN
from tersewire.addon.store.amounts import SPEND, Figures
from tersewire.addon.wire.cache_rules import rules_for
from tersewire.addon.wire.usage import Usage

_OF_TOOLS = ("hidden_tools", "deferred_tools")
_FRAMING_TOKENS = 8  # around a turn's blocks
_LONG_CACHE_SECONDS = 3600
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
    tariff: Tariff = FREE  # which that price is of
    is_weighed: bool = False


class Estimator:
    """Give it each conversation's calls in order. Not thread-safe."""

    def __init__(self) -> None:
        self._samples: dict[str, deque[float]] = {}
        self._ratios: dict[str, float] = {}

    def estimate(self, measure: Measure, tariff_of: Callable[[Usage], Tariff]) -> Estimate:
        call, previous = measure.call, _billed_before(measure)
        rounds = [_with_lifetime(call, usage) for usage in call.usages if usage.prompt or usage.besides]
        if not rounds and (call.own or call.failed):
            return Estimate(_counts(measure, Figures()))  # a call that failed before it was counted is not billed
        measured, ratio = bool(rounds), self.ratio(call.model)
        rounds = rounds or [_assumed_usage(measure, previous, call.usages[-1] if call.usages else Usage())]
        rounds = [replace(each, output=round(each.output * ratio)) if each.is_estimate else each for each in rounds]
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
            engines = _compare(measure, rounds, ratio, tariff or FREE, figures)
            figures.measured, figures.misses, figures.miss_tokens = int(measured), int(bool(missed)), missed

        price = price_at(tariff or FREE, rounds[0].prompt)
        figures.estimated = int(not measured or price.is_guess or any(each.is_estimate for each in rounds))
        if tariff and not call.subscription:
            figures.priced = 1
        else:
            figures = replace(_without_money(figures), flat_before=figures.bill_before, flat_saved=figures.saved)
            figures.unpriced_tokens_saved, figures.unpriced = figures.tokens_saved, int(not call.subscription)
            engines = {engine: (count, 0) for engine, (count, _) in engines.items()}
        measure.unseen = previous.unseen if previous else unseen_tokens(measure.filling, rounds[0].prompt)
        estimate = Estimate(_counts(measure, figures), price, engines, None, figures.spend_misses, tariff or FREE)
        if call.subscription:
            return at_weights(measure, estimate)
        shares = None if call.own else shares_of(measure.filling, rounds[0], price, measure.unseen)
        return replace(estimate, shares=shares)

    def ratio(self, model: str) -> float:
        """The model's tokens for one of o200k. Until it is known, 1 errs on the low side."""
        return self._ratios.get(model, 1.0)

    def _calibrate(self, measure: Measure, usage: Usage, previous: Measure) -> None:
        """The prompt grew by the new blocks, which we counted, and by the model's last turn, of which we are unsure."""
        assert previous.usage
        call, growth, counted = measure.call, usage.prompt - previous.usage.prompt, measure.new.after
        if measure.recorded:
            growth, counted = measure.recorded.prompt - previous.prompt_before, measure.new.before
        other_chars = call.chars - (0 if call.is_delta else previous.call.chars) - measure.new_chars
        unsure = max(previous.usage.output, other_chars / CHARS_PER_TOKEN)
        if counted < _MIN_TOKENS or unsure > counted * _MAX_UNSURE_SHARE:
            return
        ratio = (growth - unsure - _FRAMING_TOKENS) / counted
        if _PLAUSIBLE[0] < ratio < _PLAUSIBLE[1] and (call.model in self._samples or len(self._samples) < _MAX_MODELS):
            samples = self._samples.setdefault(call.model, deque(maxlen=_SAMPLES_KEPT))
            samples.append(ratio)
            if len(samples) >= _SAMPLES_NEEDED:
                self._ratios[call.model] = median(samples)


def at_weights(measure: Measure, estimate: Estimate) -> Estimate:
    """The same call, with its parts in what they take of a plan."""
    call, price = measure.call, weighed(estimate.price, measure.call.model)
    estimate = replace(estimate, price=price, tariff=((0, price),), is_weighed=True)
    if measure.usage is None:
        return estimate
    spent = spend_of(measure.usage, lambda _: estimate.tariff, call.cache.miss.tokens if call.cache.miss else 0)
    shares = shares_of(measure.filling, measure.usage, price, measure.unseen)
    return replace(estimate, shares=shares, miss_cost=spent.spend_misses)


def _compare(
    measure: Measure, rounds: list[Usage], ratio: float, tariff: Tariff, figures: Figures
) -> dict[str, tuple[int, float]]:
    """Adds the saving to `figures`, which hold the spend, and gives each engine's part in it."""
    call, previous, sent, removed = measure.call, _billed_before(measure), rounds[0], measure.removed
    plain = call.cache.without_levers or sent
    # Staying under a long prompt's surcharge earns us nothing: without us, the client might have compacted.
    price, tariff = price_at(tariff, sent.prompt), tuple(tier for tier in tariff if tier[0] < max(sent.prompt, 1))
    if previous and previous.usage and not call.rebased:
        old_end = min(previous.usage.prompt, plain.prompt) * 1.0
    else:
        old_end = plain.prompt - ratio * measure.new.after if measure.old else 0
    history = sum(measure.filling.history.values()) * ratio / CHARS_PER_TOKEN
    old_read, fresh_read = model.shares_read(plain, max(plain.prompt - history, 0) if history else 0, old_end)

    # Tools begin the prompt, so they were read if anything was.
    tools, tools_read = sum(removed.get(cause, 0) for cause in _OF_TOOLS), float(plain.cache_read > 0)

    def put_back(old: int, fresh: int) -> Usage:
        read = plain.cache_read + ratio * (tools * tools_read + old * old_read + fresh * fresh_read)
        return model.resized(plain, plain.prompt + ratio * (tools + old + fresh), read)

    old, fresh = (sum(n for by, n in part.items() if by not in _OF_TOOLS) for part in (measure.old, measure.fresh))
    earlier, fetched = measure.retrieved_before, sum(measure.retrieved)
    restored = put_back(old, fresh)
    unretrieved = put_back(old - earlier, fresh - fetched) if earlier or fetched else restored
    measure.usage, measure.prompt_before = sent, (measure.recorded or unretrieved).prompt
    before = unretrieved
    if call.rebased:  # the miss is ours, unless the cache had lapsed anyway
        kept = previous.prompt_before if previous else before.prompt - ratio * measure.new.before
        before = model.resized(plain, before.prompt, max(before.cache_read, kept if call.cache.was_kept else 0))
    if previous and measure.only_retrieved:
        unretrieved = before = Usage()
    if measure.recorded:
        restored = unretrieved = before = measure.recorded

    paid = total_of(figures) + figures.spend_own
    same_without_us = total_of(figures) - price.of_prompt(sent)  # the answer, searches, a compaction
    figures.tokens_before, figures.tokens_after = before.prompt, sum(usage.prompt for usage in rounds)
    figures.input_bill_before = prompt_bill(tariff, before)
    figures.bill_before = figures.input_bill_before + same_without_us
    figures.saved = figures.bill_before - paid
    figures.retrievals = call.retrievals or (len(measure.retrieved) if previous else 0)
    figures.retrieval_cost = figures.spend_own + prompt_bill(tariff, restored) - prompt_bill(tariff, unretrieved)
    figures.rebases = int(call.rebased)
    figures.rebase_cost = prompt_bill(tariff, unretrieved) - figures.input_bill_before

    read_rate, unread_rate = price.cache_read / 1e6, price.of_prompt(model.resized(plain, 10**6, 0)) / 10**6
    parts = {}
    for engine in removed:
        shares = (tools_read, tools_read) if engine in _OF_TOOLS else (old_read, fresh_read)
        old_rate, fresh_rate = (read * read_rate + (1 - read) * unread_rate for read in shares)
        of_old, of_fresh = ratio * measure.old.get(engine, 0), ratio * measure.fresh.get(engine, 0)
        parts[engine] = round(of_old + of_fresh), of_old * old_rate + of_fresh * fresh_rate
    return parts


def _billed_before(measure: Measure) -> Measure | None:
    return measure.previous if measure.previous and measure.previous.usage else None


def _counts(measure: Measure, figures: Figures) -> Figures:
    call = measure.call
    figures.calls, figures.own_calls = int(not call.own), int(call.own)
    if not call.own:
        figures.compressed, figures.added_ms = int(bool(measure.removed)), call.added_ms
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


def _assumed_usage(measure: Measure, previous: Measure | None, counted: Usage) -> Usage:
    """For a reply without usage, whose output we have `counted`. It assumes that the cache worked as it was asked."""
    call, before = measure.call, previous.usage.prompt if previous and previous.usage else 0
    removed = measure.fresh if call.is_delta else measure.removed
    chars_unmeasured = max(call.chars - measure.new_chars, 0)
    new = measure.new.before if measure.new_chars else 0
    prompt = round(chars_unmeasured / CHARS_PER_TOKEN) + new - sum(removed.values())
    # Dense text loses more tokens than its length suggests that it had.
    least = measure.new.after if call.is_delta else round(measure.filling.chars / CHARS_PER_TOKEN)
    prompt = max(prompt, least, 1) + before * call.is_delta
    rules = rules_for(call.wire, call.provider, call.model)
    lifetime = call.cache.lifetime_seconds or (0 if rules.needs_marks else rules.short)
    if not lifetime or prompt < rules.minimum:
        return replace(counted, input=prompt)
    read = min(before, prompt) if previous and call.at - previous.call.at < lifetime and not call.rebased else 0
    return _with_lifetime(call, replace(counted, cache_read=read, cache_write=prompt - read, lifetime_unsaid=True))
