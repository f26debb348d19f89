"""Works out what a call would have cost without us. docs/analytics.md gives the method in words.

What was paid is known from the provider's usage. The call that was not made is that same usage with the removed tokens
put back where they would have stood: in the cache if the text around them was read from it, else at the fresh price.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from tersewire.addon.analytics.calibration import Calibration
from tersewire.addon.analytics.entries import CHARS_PER_TOKEN, Entry, Size
from tersewire.addon.analytics.figures import Figures
from tersewire.addon.analytics.prices import FREE, Tariff, bill, price_at, prompt_bill
from tersewire.addon.analytics.records import CallRecord
from tersewire.addon.analytics.usages import resized, shaped
from tersewire.addon.wire.usage import Usage

_FRAMING_TOKENS = 4  # around each block
_SHORT_CACHE_SECONDS, _LONG_CACHE_SECONDS = 300, 3600
_MAX_PREVIOUS = 500


@dataclass(frozen=True, slots=True)
class Estimate:
    figures: Figures
    engines: Mapping[str, Figures] = field(default_factory=dict)  # each one's part, before retrievals and rebases


@dataclass(frozen=True, slots=True)
class _Previous:
    """What the next call of a conversation needs to know of this one."""

    usage: Usage
    chars: int
    prompt_before: float
    cache_seconds: int  # 0 if the conversation has not used the cache
    at: float
    removed: Mapping[str, int]  # o200k tokens, by engine
    retrieved: int  # o200k tokens that are in the history only because they were fetched back

    def is_cached_at(self, moment: float) -> bool:
        return moment - self.at < self.cache_seconds


class Estimator:
    """Give it each conversation's calls in order. Not thread-safe."""

    def __init__(self) -> None:
        self._previous: dict[bytes, _Previous] = {}
        self._calibration = Calibration()

    def estimate(self, entry: Entry, tariff: Tariff) -> Estimate:
        call = entry.call
        counts = Figures(calls=1, compressed=int(bool(entry.old or entry.fresh)), added_ms=call.added_ms)
        rounds = [usage for usage in call.usages if usage.prompt]
        if not rounds and not 200 <= call.status < 300:
            return Estimate(counts)  # a failed call is not billed
        previous = self._previous.get(call.previous_tip)
        if rounds:
            counts += _reported(rounds)
            self._calibrate(entry, rounds[0], previous)
        old = previous.removed if call.is_delta and previous else removed_by_engine(entry.old)
        fresh = removed_by_engine(entry.fresh)
        rounds = rounds or [_assumed_usage(entry, previous)]
        priced = bool(tariff) and not call.subscription

        comparison = _Comparison(entry, rounds, previous, self._calibration.ratio(call.model), old, fresh)
        figures = counts + comparison.figures(tariff if priced else FREE)
        figures.priced, figures.unpriced_tokens_saved = int(priced), 0 if priced else figures.tokens_saved
        self._remember(call, comparison)
        return Estimate(figures, comparison.by_engine(figures, tariff if priced else FREE))

    def _calibrate(self, entry: Entry, usage: Usage, previous: _Previous | None) -> None:
        call = entry.call
        if previous and not call.rebased:
            counted = sum(size.after + _FRAMING_TOKENS for size in entry.decided)
            new_chars = call.chars - (0 if call.is_delta else previous.chars)
            other_chars = new_chars - sum(size.stages[0].chars for size in entry.decided)
            unsure = max(previous.usage.output, other_chars / CHARS_PER_TOKEN + _FRAMING_TOKENS)
            self._calibration.observe(call.model, usage.prompt - previous.usage.prompt, counted, unsure)

    def _remember(self, call: CallRecord, comparison: "_Comparison") -> None:
        if call.tip:
            self._previous.pop(call.tip, None)
            self._previous[call.tip] = comparison.as_previous()
        if len(self._previous) > _MAX_PREVIOUS:
            del self._previous[next(iter(self._previous))]


@dataclass(slots=True)
class _Comparison:
    """One call as it was sent, against the same call as the client wrote it."""

    entry: Entry
    rounds: list[Usage]
    previous: _Previous | None
    ratio: float  # the provider's tokens for one of o200k
    old: Mapping[str, int]  # o200k tokens removed from what the call before held too, by engine
    fresh: Mapping[str, int]

    def figures(self, tariff: Tariff) -> Figures:
        call, sent, answer = self.entry.call, self.rounds[0], self.rounds[-1]
        paid = sum(bill(tariff, usage) for usage in self.rounds)
        # Staying under a long prompt's surcharge earns us nothing: without us, the client might have compacted.
        tariff = tuple(tier for tier in tariff if tier[0] < sent.prompt)
        restored = self._put_back(sum(self.old.values()), sum(self.fresh.values()))
        unretrieved = self._without_retrieved()
        before = self._with_cache_kept(unretrieved) if call.rebased else unretrieved
        if self.previous and self.entry.only_retrieved:
            unretrieved = before = Usage()

        output_bill = price_at(tariff, restored.prompt).of_output(answer)
        hidden_rounds = paid - bill(tariff, replace(sent, output=answer.output))
        return Figures(
            tokens_before=before.prompt,
            tokens_after=sum(usage.prompt for usage in self.rounds),
            input_bill_before=prompt_bill(tariff, before),
            bill_before=prompt_bill(tariff, before) + output_bill,
            saved=prompt_bill(tariff, before) + output_bill - paid,
            retrievals=call.retrievals or (len(self.entry.retrieved) if self.previous else 0),
            retrieval_cost=hidden_rounds + prompt_bill(tariff, restored) - prompt_bill(tariff, unretrieved),
            rebases=int(call.rebased),
            rebase_cost=prompt_bill(tariff, unretrieved) - prompt_bill(tariff, before),
        )

    def by_engine(self, whole: Figures, tariff: Tariff) -> dict[str, Figures]:
        sent = self.rounds[0]
        price = price_at(tariff, sent.prompt)
        parts = {}
        for engine in {*self.old, *self.fresh}:
            restored = self._put_back(self.old.get(engine, 0), self.fresh.get(engine, 0))
            parts[engine] = Figures(
                calls=1,
                priced=whole.priced,
                tokens_before=whole.tokens_before,
                tokens_after=whole.tokens_before - (restored.prompt - sent.prompt),
                input_bill_before=whole.input_bill_before,
                bill_before=whole.bill_before,
                saved=price.of_prompt(restored) - price.of_prompt(sent),
            )
        return parts

    def as_previous(self) -> _Previous:
        call, sent = self.entry.call, self.rounds[0]
        seconds = self.previous.cache_seconds if self.previous else 0
        if sent.cache_write_1h or (call.wire != "anthropic" and call.wire != "converse"):
            seconds = _LONG_CACHE_SECONDS  # the other providers cache unasked, for a time that they don't promise
        elif sent.cache_write or sent.cache_read:
            seconds = seconds or _SHORT_CACHE_SECONDS
        removed = {engine: self.old.get(engine, 0) + self.fresh.get(engine, 0) for engine in {*self.old, *self.fresh}}
        prompt_before = self._without_retrieved().prompt
        return _Previous(sent, call.chars, prompt_before, seconds, call.at, removed, sum(self._retrieved()))

    def _retrieved(self) -> tuple[int, int]:
        return self.previous.retrieved if self.previous else 0, sum(size.after for size in self.entry.retrieved)

    def _without_retrieved(self) -> Usage:
        old, fresh = self._retrieved()
        return self._put_back(sum(self.old.values()) - old, sum(self.fresh.values()) - fresh)

    def _put_back(self, old: int, fresh: int) -> Usage:
        sent = self.rounds[0]
        if self.previous:
            old_part = min(self.previous.usage.prompt, sent.prompt) * 1.0
        else:
            old_part = sent.prompt - self.ratio * sum(size.after for size in self.entry.fresh) if self.old else 0
        return resized(sent, old_part, self.ratio * old, self.ratio * fresh)

    def _with_cache_kept(self, usage: Usage) -> Usage:
        """After a rebase the miss is ours, unless the cache had lapsed anyway."""
        if self.previous is None:
            kept = usage.prompt - self.ratio * sum(size.before for size in self.entry.fresh)
        else:
            kept = self.previous.prompt_before if self.previous.is_cached_at(self.entry.call.at) else 0
        return shaped(self.rounds[0], usage.prompt, max(usage.cache_read, kept))


def removed_by_engine(sizes: Iterable[Size]) -> dict[str, int]:
    removed: dict[str, int] = defaultdict(int)
    for size in sizes:
        for engine, tokens in size.savings():
            removed[engine] += tokens
    return removed


def _reported(rounds: list[Usage]) -> Figures:
    return Figures(
        measured=1,
        input=sum(usage.input for usage in rounds),
        cache_read=sum(usage.cache_read for usage in rounds),
        cache_write=sum(usage.cache_write + usage.cache_write_1h for usage in rounds),
        output=sum(usage.output for usage in rounds),
    )


def _assumed_usage(entry: Entry, previous: _Previous | None) -> Usage:
    """For a reply without usage. It assumes a working cache, under which a saving is worth least."""
    call, sizes = entry.call, entry.old + entry.fresh
    unchanged_chars = max(call.chars - sum(size.stages[0].chars for size in sizes), 0)
    prompt = max(round(unchanged_chars / CHARS_PER_TOKEN) + sum(size.after for size in sizes), 1)
    if previous and call.is_delta:
        prompt += previous.usage.prompt
    is_cached = previous is not None and previous.is_cached_at(call.at) and not call.rebased
    read = min(previous.usage.prompt, prompt) if previous and is_cached else 0
    return Usage(cache_read=read, cache_write=prompt - read)
