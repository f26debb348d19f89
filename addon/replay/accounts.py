"""Bills replayed calls: as they were recorded, or with our text and under the proxy's cache policy."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Self

from msgspec import structs

from tersewire.addon.bill import model, prices, queries
from tersewire.addon.bill.books import Books
from tersewire.addon.bill.measures import Measure
from tersewire.addon.bill.records import CacheReport, CallRecord, Miss
from tersewire.addon.bill.tokens import CHARS_PER_TOKEN
from tersewire.addon.cache.policies import REFRESHES
from tersewire.addon.cache.simulation import Recorded, Simulation
from tersewire.addon.replay.calls import Call
from tersewire.addon.replay.recordings import Json
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store.amounts import Figures, Tallies
from tersewire.addon.wire.usage import Usage

_CALLS_IN_A_BATCH = 1000  # a batch keeps each hour apart, so it grows


@dataclass(slots=True)
class Sums:
    total: Figures = field(default_factory=Figures)
    tallies: Tallies = field(default_factory=lambda: defaultdict(dict))

    def __add__(self, other: Self) -> "Sums":
        both = Sums(self.total + other.total)
        for kind, named in (*self.tallies.items(), *other.tallies.items()):
            known = both.tallies[kind]
            known |= {name: known[name] + tally if name in known else tally for name, tally in named.items()}
        return both

    def explanation(self) -> Json:
        return queries.explanation(self.total, self.tallies)


class Account:
    """Of one client and one way to pay. Give it the calls in the order of time."""

    def __init__(self, settings: LiveSettings, on_plan: bool) -> None:
        self._books = Books(lists_calls=False, on_plan=on_plan)
        self._settings, self._sums, self._count = settings, Sums(), 0

    def add(self, call: Call) -> Figures:
        return self._book(call.measure)

    def sums(self) -> Sums:
        batch = self._books.take()
        self._sums += Sums(batch.total(), batch.by_kind())
        return self._sums

    def _book(self, measure: Measure) -> Figures:
        prices.learn(prices.queries_for(measure.call))
        figures = self._books.add_measured(measure, prices.tariffs_for(self._settings, measure.call)).figures
        self._count += 1
        if not self._count % _CALLS_IN_A_BATCH:
            Account.sums(self)
        return figures


class AccountWithUs(Account):
    def __init__(self, settings: LiveSettings, on_plan: bool) -> None:
        super().__init__(settings, on_plan)
        self._simulation = Simulation(settings.current().cache)

    def add(self, call: Call) -> Figures:
        measure, record, recorded = call.measure, call.measure.call, call.usage
        rules = prices.cache_rules(self._settings, record.wire, record.provider, record.model)
        is_deaf = rules.needs_marks and call.lifetime != 0 and recorded.input == recorded.prompt  # to its marks
        if is_deaf or (call.on_plan and not rules.needs_marks):  # ChatGPT's plans refuse a longer lifetime
            rules = replace(rules, takes_ours=False)
        usage, miss, filling = self._with_our_text(call), record.cache.miss, measure.filling
        agent = record.provider, record.model, record.wire, call.is_helper
        played = self._simulation.play(
            Recorded(
                call.at,
                rules,
                usage,
                call.id,
                call.follows,
                call.head,
                head_key=(agent, filling.system, *filling.tools.values()),
                kind=call.is_helper,
                lifetime=call.lifetime,
                is_rewritten=record.rebased or bool(miss and miss.cause.endswith("_changed")),
                is_helper=call.is_helper,
                awaits_tool=call.awaits_tool,
                is_last=record.compacts or (call.is_helper and not call.awaits_tool),
                may_refresh=call.may_refresh and not (call.on_plan or is_deaf),
            )
        )
        if record.rebased and not miss:
            miss = Miss("aged", max(recorded.cache_read - usage.cache_read * recorded.prompt // usage.prompt, 0))
        missed = (
            miss.tokens * usage.prompt // recorded.prompt - played.usage.cache_read + usage.cache_read if miss else 0
        )
        miss = structs.replace(miss, tokens=missed) if miss and missed > rules.minimum else None
        measure.recorded, record.usages = recorded, [played.usage]
        record.cache = structs.replace(record.cache, gains=played.gains, miss=miss)
        self._add_refreshes(0)
        return self._book(measure)

    def sums(self) -> Sums:
        self._add_refreshes(math.inf)
        return super().sums()

    def _with_our_text(self, call: Call) -> Usage:
        """The removed tokens leave the recorded usage where they stood: among those read, or among the new."""
        measure, usage = call.measure, call.usage
        removed, filling = sum(measure.removed.values()), measure.filling
        if not removed and not measure.call.rebased:
            return usage
        # A provider that counts fewer tokens than we do must not be credited with more than it billed.
        ratio = self._books.estimator.ratio(measure.call.model)
        ratio = min(ratio, usage.prompt / max(removed + filling.chars / CHARS_PER_TOKEN, 1))
        old, fresh = ratio * sum(measure.old.values()), ratio * sum(measure.fresh.values())
        head = max(usage.prompt - old - fresh - ratio * sum(filling.history.values()) / CHARS_PER_TOKEN, 0)
        kept = min(measure.previous.prompt_before, usage.prompt) if measure.previous else 0
        old_read, fresh_read = model.shares_read(usage, head, kept)
        read = usage.cache_read - old * old_read - fresh * fresh_read
        return model.resized(
            usage, max(usage.prompt - old - fresh, 1), min(read, head) if measure.call.rebased else read
        )

    def _add_refreshes(self, until: float) -> None:
        for repeated, usage in self._simulation.refreshes(until):
            assert isinstance(repeated.head_key, tuple)
            provider, name, wire, _ = repeated.head_key[0]
            record = CallRecord(repeated.at, "", provider, name, wire, "off", own=True, status=200, usages=[usage])
            record.cache = CacheReport(gains={REFRESHES: -model.cost(repeated.rules, usage)})
            self._book(self._books.measurer.measure(record))
