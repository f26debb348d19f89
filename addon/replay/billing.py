"""Bills replayed calls as the provider would have.

The recorded usage says what each call cost without us. Ours differs from it by the tokens that we removed, and by what
the provider's rules make of the cache marks that we would have sent, at the recording's own times.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from tersewire.addon.analytics import prices, queries, tokens
from tersewire.addon.analytics.batch import Batch
from tersewire.addon.analytics.estimate import shaped, shares_read
from tersewire.addon.analytics.figures import Figures
from tersewire.addon.analytics.measures import Measure, Measurer
from tersewire.addon.analytics.records import CallRecord
from tersewire.addon.conversation.recent import Recent
from tersewire.addon.replay.exchanges import Json
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store
from tersewire.addon.store.figures import EVERYONE
from tersewire.addon.wire.cache_marks import IN_HEAD
from tersewire.addon.wire.cache_rules import CacheRules, rules_for
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.usage import Usage

_CALLS_REMEMBERED = 5000

_count = lru_cache(256)(tokens.count)  # each mode asks about the same new blocks


@dataclass(frozen=True, slots=True)
class _Cached:
    """What a call left in the provider's cache."""

    at: float
    model: str
    recorded_prompt: int
    client_seconds: float  # how long its history would have stayed there under the client's marks; 0 if never
    tokens: int  # under ours
    seconds: float
    head: int  # of the tools and the system prompt


def lifetime_of(call: CallRecord, body: Json, marked: list[int]) -> float:
    """For how many seconds the marks of a request keep its history in the cache."""
    rules = rules_for(call.wire, call.provider, call.model)
    with suppress(*MALFORMED):
        if (marks := rules.marking.find(body, marked)) and marks[-1].message != IN_HEAD:
            return rules.long if rules.long and marks[-1].ttl == rules.marking.long_ttl else rules.short
    return 0


class Billing:
    """Of one mode. Give it each conversation's calls in order."""

    def __init__(self, settings: LiveSettings) -> None:
        self.total = Figures()
        self._measurer, self._batch = Measurer(_count), Batch(settings)
        self._cached: Recent[bytes, _Cached] = Recent(_CALLS_REMEMBERED)

    def measure(self, call: CallRecord, recorded: Usage | None, client_seconds: float, seconds: float) -> Measure:
        """Its call has the usage that the provider would have reported. The lifetimes are by `lifetime_of`."""
        call.status = 200
        measure = self._measurer.measure(call)
        if recorded:
            measure.recorded = recorded
            measure.call.usages = [self._usage(measure, recorded, client_seconds, seconds)]
        return measure

    def add(self, measure: Measure) -> None:
        prices.learn(prices.queries_for(measure.call), map)
        self.total += self._batch.add(measure).figures
        self._batch.lighten(0)

    def report(self) -> Json:
        store = memory_store()
        try:
            store.figures.add(self._batch.additions())
            return queries.describe(self.total) | queries.explanation(self.total, store.figures.tallies(EVERYONE, 0))
        finally:
            store.close()

    def _usage(self, measure: Measure, recorded: Usage, client_seconds: float, seconds: float) -> Usage:
        call, before = measure.call, self._cached.get(measure.call.previous_tip)
        rules, ratio = rules_for(call.wire, call.provider, call.model), self._batch.estimator.ratio(call.model)
        old, fresh = ratio * sum(measure.old.values()), ratio * sum(measure.fresh.values())
        prompt = max(round(recorded.prompt - old - fresh), 1)
        old_end = min(before.recorded_prompt, recorded.prompt) if before else 0
        old_read, fresh_read = shares_read(measure, recorded, old_end, ratio)
        read = max(recorded.cache_read - old * old_read - fresh * fresh_read, 0)
        history = sum(measure.trail.filling.history.values()) * ratio / tokens.CHARS_PER_TOKEN
        head = before.head if before else max(round(prompt - history), 0)

        # A miss inside the client's own lifetime had another cause than time, and would have been ours too.
        lasting = seconds
        if before and before.model == call.model and call.at - before.at < before.seconds:
            if call.at - before.at >= before.client_seconds:
                read = max(read, before.tokens)
            if read >= before.tokens * 0.9 and not call.rebased:
                lasting = min(seconds, before.seconds)  # an entry may not outlive the one that it extends
        if call.rebased:
            read = min(read, head)
        usage = shaped(recorded, prompt, read) if seconds == client_seconds else _written(rules, prompt, read, seconds)
        cached = usage.prompt if not rules.needs_marks else usage.prompt - usage.input
        self._cached.put(
            call.tip, _Cached(call.at, call.model, recorded.prompt, client_seconds, cached, lasting, head), 1
        )
        kinds = {name: getattr(usage, name) for name in ("input", "cache_read", "cache_write", "cache_write_1h")}
        return replace(recorded, **kinds, lifetime_unsaid=False)


def _written(rules: CacheRules, prompt: int, read: float, seconds: float) -> Usage:
    """Under marks of ours, all that was not read is written."""
    if prompt < rules.minimum:
        return Usage(prompt)
    return shaped(Usage(cache_write_1h=1) if seconds == rules.long else Usage(cache_write=1), prompt, read)
