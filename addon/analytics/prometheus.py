"""The totals in Prometheus's text format. They come from the store, so they cover every proxy of one data folder."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

from tersewire.addon.analytics import queries
from tersewire.addon.analytics.figures import Figures
from tersewire.addon.analytics.tables import LATENCY_BOUNDS_MS
from tersewire.addon.store import Store

type Sample = tuple[Mapping[str, str], float]

# The name, the type, the field of `Figures`, and the help. A saving can fall, so it is a gauge.
_BY_MODEL = (
    ("calls_total", "counter", "calls", "Calls to a provider."),
    ("input_tokens_total", "counter", "input", "Input tokens at the plain price."),
    ("cache_read_tokens_total", "counter", "cache_read", "Input tokens read from the provider's cache."),
    ("cache_write_tokens_total", "counter", "cache_write", "Input tokens written to the provider's cache."),
    ("output_tokens_total", "counter", "output", "Output tokens."),
    ("retrievals_total", "counter", "retrievals", "Times that a model fetched back what was cut."),
    ("bill_without_dollars_total", "counter", "bill_before", "The estimated bill without Tersewire."),
    ("saved_dollars", "gauge", "saved", "The estimated saving, net of cache effects and retrievals."),
    ("saved_tokens", "gauge", "tokens_saved", "Input tokens saved."),
)


def exposition(store: Store) -> str:
    """Raises StoreError."""
    return "".join(f"{line}\n" for line in _lines(queries.totals(store), queries.events(store)))


def _lines(by: dict[str, dict[str, Figures]], seen: dict[str, dict[str, queries.Event]]) -> Iterator[str]:
    def parts(dimension: str, figure: str) -> list[Sample]:
        return [({dimension: name}, getattr(figures, figure)) for name, figures in by[dimension].items()]

    def counts(kind: str, label: str) -> list[Sample]:
        return [({label: name}, event.count) for name, event in seen[kind].items()]

    for name, kind, figure, text in _BY_MODEL:
        yield from _metric(name, kind, text, parts("model", figure))
    yield from _metric("engine_saved_tokens", "gauge", "Input tokens saved.", parts("engine", "tokens_saved"))
    yield from _metric("skipped_calls_total", "counter", "Calls sent as they came.", counts("call_skipped", "reason"))
    yield from _metric("faults_total", "counter", "Tersewire's own faults.", counts("fault", "kind"))
    steps = [
        ({"engine": step["engine"], "status": step["status"], "reason": step["reason"]}, step["count"])
        for step in queries.steps(seen)
    ]
    yield from _metric("steps_total", "counter", "What engines did with blocks.", steps)

    whole, latency = by["all"][""], seen["latency"]
    yield from _metric("added_seconds", "histogram", "The time added to a call.", ())
    within = accumulate(latency[str(bound)].count if str(bound) in latency else 0 for bound in LATENCY_BOUNDS_MS)
    for bound, count in zip(LATENCY_BOUNDS_MS, within, strict=True):
        yield _sample("added_seconds_bucket", {"le": str(bound / 1000)}, count)
    total = sum(event.count for event in latency.values())
    yield _sample("added_seconds_bucket", {"le": "+Inf"}, total)
    yield _sample("added_seconds_sum", {}, whole.added_ms / 1000)
    yield _sample("added_seconds_count", {}, total)


def _metric(name: str, kind: str, text: str, samples: Iterable[Sample]) -> Iterator[str]:
    yield f"# HELP tersewire_{name} {text}"
    yield f"# TYPE tersewire_{name} {kind}"
    yield from (_sample(name, *sample) for sample in samples)


def _sample(name: str, labels: Mapping[str, str], value: float) -> str:
    escapes = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
    pairs = ",".join(f'{label}="{text.translate(escapes)}"' for label, text in labels.items())
    return f"tersewire_{name}{f'{{{pairs}}}' if pairs else ''} {value}"
