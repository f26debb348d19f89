"""Bills replayed calls as the provider would have.

The recorded usage says what each call cost without us. Ours differs from it by the tokens that we removed, and by what
the provider's rules make of the cache marks that we would have sent, at the recording's own times.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from tersewire.addon.bill import prices, queries, tokens
from tersewire.addon.bill.books import Books
from tersewire.addon.bill.estimate import shaped, shares_read
from tersewire.addon.bill.measures import Measure
from tersewire.addon.bill.records import CallRecord, News
from tersewire.addon.conversation.request import Rewrite
from tersewire.addon.recent import Recent
from tersewire.addon.replay.recordings import Json
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store.amounts import Figures
from tersewire.addon.wire.cache_marks import IN_HEAD
from tersewire.addon.wire.cache_rules import CacheRules, rules_for
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.usage import Usage

_CALLS_REMEMBERED = 5000
_UNDER_FIRST_MARK = 0.5  # of the head: agents put that mark before the part of the system prompt that varies

_count = lru_cache(256)(tokens.count)  # each mode asks about the same new blocks


class Lifetimes(NamedTuple):
    """For how many seconds a request's marks keep each part of it in the cache."""

    head: float = 0  # the start of the tools and the system prompt
    history: float = 0

    @classmethod
    def of(cls, rewrite: Rewrite) -> "Lifetimes":
        rules = rules_for(rewrite.record.wire, rewrite.record.provider, rewrite.record.model)
        with suppress(*MALFORMED):
            if marks := rules.marking.find(rewrite.document, rewrite.marked):
                is_long = (rules.long and mark.ttl == rules.marking.long_ttl for mark in (marks[0], marks[-1]))
                first, last = (rules.long if each else rules.short for each in is_long)
                return cls(first, 0 if marks[-1].message == IN_HEAD else last)
        return cls()


@dataclass(frozen=True, slots=True)
class _Cached:
    """What a call left in the provider's cache."""

    at: float
    model: str
    recorded_prompt: int
    clients: Lifetimes
    ours: Lifetimes
    head: int  # tokens
    tokens: int


class Billing:
    """Of one mode. Give it each conversation's calls in order."""

    def __init__(self, settings: LiveSettings) -> None:
        self.total = Figures()
        self._settings, self._news, self._books = settings, News(), Books(_count, lists_calls=False)
        self._cached: Recent[bytes, _Cached] = Recent(_CALLS_REMEMBERED)

    def measure(self, call: CallRecord, recorded: Usage | None, clients: Lifetimes, ours: Lifetimes) -> Measure:
        """Its call has the usage that the provider would have reported."""
        call.status = 200
        measure = self._books.measurer.measure(self._news.of(call))
        if recorded:
            measure.recorded = recorded
            measure.call.usages = [self._usage(measure, recorded, clients, ours)]
        return measure

    def add(self, measure: Measure) -> None:
        prices.learn(prices.queries_for(measure.call))
        self.total += self._books.add_measured(measure, prices.tariffs_for(self._settings, measure.call)).figures

    def explanation(self) -> Json:
        return queries.explanation(self.total, self._books.batch.by_kind())

    def _usage(self, measure: Measure, recorded: Usage, clients: Lifetimes, ours: Lifetimes) -> Usage:
        call, before = measure.call, self._cached.get(measure.call.previous_tip)
        rules = rules_for(call.wire, call.provider, call.model)
        counted = sum(measure.trail.removed.values()) + measure.trail.filling.chars / tokens.CHARS_PER_TOKEN
        # A provider that counts fewer tokens than we do must not be credited with more than it billed.
        ratio = min(self._books.estimator.ratio(call.model), recorded.prompt / max(counted, 1))
        old, fresh = ratio * sum(measure.old.values()), ratio * sum(measure.fresh.values())
        prompt = max(round(recorded.prompt - old - fresh), 1)
        old_end = min(before.recorded_prompt, recorded.prompt) if before else 0
        old_read, fresh_read = shares_read(measure, recorded, old_end, ratio)
        read = max(recorded.cache_read - old * old_read - fresh * fresh_read, 0)
        history = sum(measure.trail.filling.history.values()) * ratio / tokens.CHARS_PER_TOKEN
        head, lasting = before.head if before else max(round(prompt - history), 0), ours
        first = min(round(head * _UNDER_FIRST_MARK), prompt)

        # A miss within the client's own lifetime had another cause than time, and so is ours too.
        if before and before.model == call.model:
            pause = call.at - before.at
            if before.clients.head <= pause < before.ours.head:
                read = max(read, first)
            if before.clients.history <= pause < before.ours.history:
                read = max(read, before.tokens)
            if pause < before.ours.history and read > head and not call.rebased:
                lasting = Lifetimes(*map(min, ours, before.ours))  # an entry may not outlive the one that it extends
        read = min(read, head if call.rebased else prompt)
        is_same = ours == clients or prompt < rules.minimum
        usage = shaped(recorded, prompt, read) if is_same else _written(rules, ours, prompt, first, round(read))
        cached = usage.prompt - usage.input * rules.needs_marks
        self._cached.put(call.tip, _Cached(call.at, call.model, recorded.prompt, clients, lasting, head, cached), 1)
        kinds = {name: getattr(usage, name) for name in ("input", "cache_read", "cache_write", "cache_write_1h")}
        return replace(recorded, **kinds, lifetime_unsaid=False)


def _written(rules: CacheRules, lifetimes: Lifetimes, prompt: int, head: int, read: int) -> Usage:
    """What is not read is written for the lifetime of the mark that covers it, if one does."""
    unread = Counter({lifetimes.head: max(head - read, 0)})
    unread[lifetimes.history] += prompt - max(head, read)
    return Usage(unread[0], read, unread[rules.short], unread[rules.long] if rules.long else 0)
