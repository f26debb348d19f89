"""The totals as Prometheus's metrics. They come from the store, so they cover every proxy that shares it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from tersewire.addon.bill import limits, queries
from tersewire.addon.bill.books import LATENCY_BOUNDS_MS
from tersewire.addon.store import Store
from tersewire.addon.store.amounts import SPEND, Tally
from tersewire.addon.store.figures import EVERYONE, FigureStore

# The name, the dimension, the field of `Figures`, and the help. A saving can fall, so its name has no `_total`.
_OF_FIGURES = (
    ("calls_total", "model", "calls", "Calls to a provider."),
    ("input_tokens_total", "model", "input", "Input tokens at the plain price."),
    ("cache_read_tokens_total", "model", "cache_read", "Input tokens read from the provider's cache."),
    ("cache_write_tokens_total", "model", "cache_write", "Input tokens written to the provider's cache."),
    ("output_tokens_total", "model", "output", "Output tokens."),
    ("retrievals_total", "model", "retrievals", "Times that a model fetched back what was cut."),
    ("bill_without_dollars_total", "model", "bill_before", "The estimated bill without Tersewire."),
    ("saved_dollars", "model", "saved", "The estimated saving, net of cache effects and retrievals."),
    ("saved_tokens", "model", "tokens_saved", "Input tokens saved."),
    ("engine_saved_tokens", "engine", "tokens_saved", "Input tokens saved."),
    ("person_spend_dollars_total", "principal", "bill_after", "The bill of each person."),
    ("project_spend_dollars_total", "project", "bill_after", "The bill of each project."),
)
# The name, the kind of tally, its label, the field of `Tally`, and the help.
_OF_TALLIES = (
    ("skipped_calls_total", "call_skipped", "reason", "count", "Calls sent as they came."),
    ("faults_total", "fault", "kind", "count", "Tersewire's own faults."),
    ("cache_misses_total", "miss", "cause", "count", "Calls that paid again for text that had been cached."),
    ("cache_miss_dollars_total", "miss", "cause", "cost", "What that text cost."),
    ("lever_saved_dollars", "lever", "lever", "cost", "What each of the cache's levers saved."),
)
# The name, the field of a plan's limit, and the help.
_OF_LIMITS = (
    ("limit_used_percent", "usedPct", "How much of a subscription's limit is used, as its provider last said."),
    ("limit_reset_timestamp_seconds", "resetsAt", "When that limit resets."),
    ("limit_overage_dollars", "overageDollars", "What was paid past the plan, in that limit's window."),
)


def exposition(store: Store, principal: str = EVERYONE) -> str:
    """Raises StoreError."""
    return generate_latest(_Totals(store.figures, principal)).decode()


@dataclass
class _Totals:
    store: FigureStore
    principal: str

    def collect(self) -> Iterator[Metric]:
        by, seen, now = self.store.totals(self.principal, 0), self.store.tallies(self.principal, 0), time.time()
        windows = limits.readings(self.store.levels(self.principal, now), now)
        for name, dimension, figure, text in _OF_FIGURES:
            samples = (([part], getattr(figures, figure)) for part, figures in by[dimension].items())
            yield _metric(name, text, ["person" if dimension == "principal" else dimension], samples)
        for name, kind, label, figure, text in _OF_TALLIES:
            yield _metric(name, text, [label], (([part], getattr(t, figure)) for part, t in seen[kind].items()))
        for name, key, text in _OF_LIMITS:
            labels = ["person", "account", "window"]
            yield _metric(name, text, labels, (([each[label] for label in labels], each[key]) for each in windows))
        whole, latency = by["all"][""], seen["latency"]
        spend = (([kind], getattr(whole, f"spend_{kind}")) for kind in SPEND)
        yield _metric("spend_dollars_total", "The bill, by what it was for.", ["kind"], spend)
        labels = ["engine", "status", "reason"]
        steps = (([step[label] for label in labels], step["count"]) for step in queries.steps(seen))
        yield _metric("steps_total", "What engines did with blocks.", labels, steps)

        bounds = {**{str(bound): str(bound / 1000) for bound in LATENCY_BOUNDS_MS}, "inf": "+Inf"}
        within = accumulate(latency.get(bound, Tally()).count for bound in bounds)
        buckets = list(zip(bounds.values(), within, strict=True))
        yield HistogramMetricFamily(
            "tersewire_added_seconds", "The time added to a call.", buckets, whole.added_ms / 1e3
        )


def _metric(name: str, text: str, labels: list[str], samples: Iterable[tuple[Sequence[str], float]]) -> Metric:
    family = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    metric = family(f"tersewire_{name}", text, labels=labels)
    for values, value in samples:
        metric.add_metric(values, value)
    return metric
