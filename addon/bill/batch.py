"""Prices measured calls, and adds them up, so that writing them takes a few statements however many came."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tersewire.addon.bill import advice, capture, context, prices
from tersewire.addon.bill.estimate import Estimate, Estimator
from tersewire.addon.bill.measures import Measure
from tersewire.addon.store.amounts import DAY, HOUR, Figures, Note, Tally
from tersewire.addon.store.figures import EVERYONE, LABELS, Additions, Bucket, HourOfCalls
from tersewire.addon.wire import json_text

if TYPE_CHECKING:
    from tersewire.addon.settings import LiveSettings

LATENCY_BOUNDS_MS = (1, 2, 3, 5, 7, 10, 15, 25, 50, 100, 250, 1000, 5000)

_MAX_LABEL_CHARS = 200
_MAX_DETAIL_CHARS = 500


class Batch:
    """Not thread-safe."""

    def __init__(self, settings: "LiveSettings") -> None:
        self._settings, self.estimator = settings, Estimator()
        self._calls: list[tuple[dict[str, Any], Figures, bytes | None]] = []
        # These are by the hour and the principal, and then by what is named.
        self._groups: dict[tuple[int, tuple[str, ...]], tuple[float, float, Figures]] = {}  # the other labels
        self._engines: dict[tuple[int, str, str], Figures] = {}
        self._tallies: dict[tuple[int, str, str, str], Tally] = {}  # a kind and a name

    def __bool__(self) -> bool:
        return bool(self._groups or self._tallies)

    def add(self, measure: Measure, captures: bool = False) -> Estimate:
        """A list price is known only after `prices.learn`."""
        call = measure.call
        estimate = self.estimator.estimate(
            measure,
            lambda usage: prices.tariff_of(
                self._settings, call.provider, usage.model or call.model, call.at, usage.terms
            ),
        )
        difference = call.cache.miss.difference if call.cache.miss else ""
        self.add_priced(
            measure, estimate, capture.pack(measure.blocks, difference, measure.notable.pieces) if captures else None
        )
        return estimate

    def add_priced(self, measure: Measure, estimate: Estimate, texts: bytes | None = None) -> None:
        call, figures, hour = measure.call, estimate.figures, int(measure.call.at // HOUR * HOUR)
        labels = tuple(getattr(call, name)[:_MAX_LABEL_CHARS] for name in LABELS)
        principal = call.principal[:_MAX_LABEL_CHARS]
        notes = list(_notes(measure, estimate))
        columns = dict(zip(LABELS, labels, strict=True)) | _columns(measure, estimate, notes)
        self._calls.append((columns, figures, texts))
        group = self._groups.get((hour, labels))
        self._groups[hour, labels] = (group[0], call.at, group[2] + figures) if group else (call.at, call.at, figures)
        for engine, (tokens, saved) in estimate.engines.items():
            part = self._engines.get((hour, principal, engine)) or Figures()
            self._engines[hour, principal, engine] = part
            part.calls += 1
            part.priced += figures.priced
            part.tokens_before += figures.tokens_before
            part.tokens_after += figures.tokens_before - tokens
            part.input_bill_before += figures.input_bill_before
            part.bill_before += figures.bill_before
            part.saved += saved
        for kind, name, tokens, cost in notes:
            if (tally := self._tallies.get(key := (hour, principal, kind, name))) is None:
                tally = self._tallies[key] = Tally()
            tally.count += 1
            tally.tokens += tokens
            tally.cost += cost
            tally.last_at = call.at

    def add_fault(self, at: float, kind: str, count: int, detail: str) -> None:
        tally = self._tallies.setdefault((int(at // HOUR * HOUR), EVERYONE, "fault", kind), Tally())
        tally.count, tally.last_at, tally.detail = tally.count + count, at, detail[:_MAX_DETAIL_CHARS]

    def lighten(self, max_calls: int) -> None:
        """Bounds a batch that could not be written. Its totals stay whole."""
        kept = self._calls[max(len(self._calls) - max_calls, 0) :]
        self._calls = [(columns, figures, None) for columns, figures, _ in kept]

    def clear(self) -> None:
        self._calls, self._groups, self._engines, self._tallies = [], {}, {}, {}

    def additions(self) -> Additions:
        added = Additions(self._calls)

        def total(hour: int, principal: str, dimension: str, name: str, figures: Figures) -> None:
            for bucket in _buckets(hour, principal, dimension, name):
                added.totals[bucket] = added.totals[bucket] + figures if bucket in added.totals else figures

        for (hour, labels), (first_at, last_at, figures) in self._groups.items():
            label = dict(zip(LABELS, labels, strict=True))
            total(hour, label["principal"], "all", "", figures)
            for dimension in ("mode", "combo_id", "provider", "model", "principal", "project"):
                if label[dimension] or dimension == "project":
                    total(hour, label["principal"], dimension, label[dimension], figures)
            if label["conversation"]:
                whose = label["conversation"], hour, label["principal"], label["project"], label["model"]
                added.stretches.append(HourOfCalls(*whose, first_at, last_at, figures))
        for (hour, principal, engine), figures in self._engines.items():
            total(hour, principal, "engine", engine, figures)
        for (hour, principal, kind, name), tally in self._tallies.items():
            added.tallies += ((bucket, tally) for bucket in _buckets(hour, principal, kind, name[:_MAX_LABEL_CHARS]))
        return added


def _buckets(hour: int, principal: str, kind: str, name: str) -> Iterator[Bucket]:
    """A figure is kept by the hour and by the day, for its principal and for everyone."""
    for whose in {principal, EVERYONE}:
        yield Bucket(whose, HOUR, hour, kind, name)
        yield Bucket(whose, DAY, hour - hour % DAY, kind, name)


def _notes(measure: Measure, estimate: Estimate) -> Iterator[Note]:
    call = measure.call
    for lever, gain in call.cache.gains.items():
        yield "lever", lever, round(gain), gain * estimate.price.input / 1e6
    if call.own:
        return
    bound = bisect_left(LATENCY_BOUNDS_MS, call.added_ms)
    yield "latency", str(LATENCY_BOUNDS_MS[bound]) if bound < len(LATENCY_BOUNDS_MS) else "inf", 0, 0
    if call.failed:
        yield "call_failed", str(call.status), 0, 0
    if call.skip_reason:
        yield "call_skipped", call.skip_reason, 0, 0
    if call.aging_skip_reason:
        yield "step_skipped", f"aging:{call.aging_skip_reason}", 0, 0
    for kind, name in measure.steps:
        yield kind, name, 0, 0
    if call.cache.miss and estimate.figures.misses:
        yield "miss", call.cache.miss.cause, call.cache.miss.tokens, estimate.figures.spend_misses
    for name, (tokens, cost) in estimate.shares.parts.items() if estimate.shares else ():
        if tokens:
            yield "context", name, tokens, cost
    yield from advice.notes(measure, estimate)


def _columns(measure: Measure, estimate: Estimate, notes: list[Note]) -> dict[str, Any]:
    call, shares = measure.call, estimate.shares
    details: dict[str, Any] = {
        "pauseSeconds": round(call.cache.pause_seconds, 1),
        "lifetimeSeconds": call.cache.lifetime_seconds,
        "cacheActions": list(call.cache.actions),
    }
    if subjects := advice.subjects_of(notes):
        details["advice"] = subjects
    if shares:
        details["rates"] = shares.old_rate, shares.fresh_rate
        details["holdsOnly" if measure.notable.is_all else "brings"] = [
            (
                capture.key_of(piece),
                piece.source,
                piece.tool[:_MAX_LABEL_CHARS],
                round(context.chars_of(piece) * shares.tokens_per_char),
            )
            for piece in measure.notable.pieces
        ]
    return {
        "at": call.at,
        "subscription": int(call.subscription),
        "status": call.status,
        "miss_cause": call.cache.miss.cause if call.cache.miss and estimate.figures.misses else "",
        "engines": _json({engine: tokens for engine, (tokens, _) in estimate.engines.items()}),
        "context": _json({name: tokens for name, (tokens, _) in shares.parts.items()}) if shares else "",
        "details": _json(details),
    }


def _json(value: object) -> str:
    return json_text.dumps(value).decode()
