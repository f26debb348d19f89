"""Measures and prices calls, and adds them up in a batch for the store. It needs neither the store nor the settings."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from tersewire.addon.bill import capture, context, limits, waste
from tersewire.addon.bill.estimate import Estimate, Estimator, at_weights
from tersewire.addon.bill.measures import Measure, Measurer
from tersewire.addon.bill.prices import Tariffs
from tersewire.addon.bill.records import CallRecord, Piece
from tersewire.addon.store.amounts import Figures, Note, Tally
from tersewire.addon.store.figures import LABELS, MAX_LABEL_CHARS, Batch
from tersewire.addon.wire import json_text

LATENCY_BOUNDS_MS = (1, 2, 3, 5, 7, 10, 15, 25, 50, 100, 250, 1000, 5000)


class Books:
    """Give it each conversation's calls in order. Not thread-safe. It is pickled to move to another process."""

    def __init__(self, lists_calls: bool = True, on_plan: bool = False) -> None:
        """Without `lists_calls`, a batch has only totals and tallies. `on_plan` weighs the advice, whoever paid."""
        self.measurer, self.estimator, self.batch = Measurer(), Estimator(), Batch()
        self._lists_calls, self._on_plan = lists_calls, on_plan

    def add(self, call: CallRecord, tariffs: Tariffs, captures: bool = False) -> Estimate:
        return self.add_measured(self.measurer.measure(call, captures), tariffs, captures)

    def add_measured(self, measure: Measure, tariffs: Tariffs, captures: bool = False) -> Estimate:
        try:
            return self._book(measure, tariffs, captures)
        finally:  # it stays for the next call, and must keep no history alive
            measure.drop_texts()
            measure.previous = None

    def _book(self, measure: Measure, tariffs: Tariffs, captures: bool) -> Estimate:
        call, batch = measure.call, self.batch
        estimate = self.estimator.estimate(measure, lambda usage: tariffs.get((usage.model, usage.terms), ()))
        labels = {name: getattr(call, name)[:MAX_LABEL_CHARS] for name in LABELS}
        figures, notes = estimate.figures, list(_notes(call, estimate))
        batch.add_totals(
            call.at, labels, figures, {name: _part(figures, *own) for name, own in estimate.engines.items()}
        )
        advised = at_weights(measure, estimate) if self._on_plan else estimate
        wasted = list(waste.notes(measure, advised))
        for is_weighed, some in (estimate.is_weighed, notes), (advised.is_weighed, wasted):
            for kind, name, count, cost in some:
                money, plan = (0, cost) if is_weighed else (cost, 0)
                batch.add_tally(labels["principal"], kind, name, Tally(1, count, money, call.at, plan=plan))
        if call.meter:
            batch.levels += limits.levels_of(call, call.meter, estimate.price, figures.bill_after)
        if self._lists_calls:
            difference, notable = call.cache.miss.difference if call.cache.miss else "", context.notable(call.pieces)
            texts = capture.pack(measure.blocks, difference, notable) if captures else None
            batch.add_call(labels | _columns(call, estimate, notes + wasted, notable), figures, texts)
        return estimate

    def take(self) -> Batch:
        """All that was added since the last time."""
        batch, self.batch = self.batch, Batch()
        return batch


def _part(whole: Figures, tokens_saved: int, saved: float) -> Figures:
    """A call's figures, had one engine been all that changed it."""
    return Figures(
        calls=1,
        priced=whole.priced,
        tokens_before=whole.tokens_before,
        tokens_after=whole.tokens_before - tokens_saved,
        input_bill_before=whole.input_bill_before,
        bill_before=whole.bill_before,
        saved=saved,
    )


def _notes(call: CallRecord, estimate: Estimate) -> Iterator[Note]:
    for lever, gain in call.cache.gains.items():
        yield "lever", lever, round(gain), gain * estimate.price.input / 1e6
        if call.own:
            yield "own_call", lever, -round(gain), -gain * estimate.price.input / 1e6
    if call.own:
        return
    bound = bisect_left(LATENCY_BOUNDS_MS, call.added_ms)
    yield "latency", str(LATENCY_BOUNDS_MS[bound]) if bound < len(LATENCY_BOUNDS_MS) else "inf", 0, 0
    if call.failed:
        yield "call_failed", str(call.status), 0, 0
    if call.skip_reason:
        yield "call_skipped", call.skip_reason, 0, 0
    if call.tools_skip_reason:
        yield "tools_skipped", call.tools_skip_reason, 0, 0
    if call.aging_skip_reason:
        yield "step_skipped", f"aging:{call.aging_skip_reason}", 0, 0
    for step in (step for decided in call.decided for step in decided.result.steps):
        outcome = step.reason or ("saved" if step.chars_saved else "nothing_to_save")
        yield f"step_{step.status}", f"{step.engine}:{outcome}", 0, 0
    if call.cache.miss and estimate.figures.misses:
        yield "miss", call.cache.miss.cause, call.cache.miss.tokens, estimate.miss_cost
    for name, (count, cost) in estimate.shares.parts.items() if estimate.shares else ():
        if count:
            yield "context", name, count, cost


def _columns(call: CallRecord, estimate: Estimate, notes: list[Note], notable: list[Piece]) -> dict[str, Any]:
    shares = estimate.shares
    details: dict[str, Any] = {
        "pauseSeconds": round(call.cache.pause_seconds, 1),
        "lifetimeSeconds": call.cache.lifetime_seconds,
        "cacheActions": list(call.cache.actions),
    }
    if subjects := waste.subjects_of(notes):
        details["advice"] = subjects
    # The dollars of each figure that leads to a list of calls, so that the list adds up to it.
    parts = {f"engine:{engine}": saved for engine, (_, saved) in estimate.engines.items()}
    for kind, name, _, cost in notes:
        if kind in ("lever", "context") or f"{kind}:{name}" in subjects:
            parts[f"{kind}:{name}" if kind in ("lever", "context") else f"advice:{kind}:{name}"] = cost
    details["parts"] = {name: round(cost, 7) for name, cost in parts.items()}
    if shares:
        details["rates"] = (0, 0) if call.subscription else (shares.old_rate, shares.fresh_rate)
        details["brings" if call.extends else "holdsOnly"] = [
            (
                capture.key_of(piece),
                piece.source,
                piece.tool[:MAX_LABEL_CHARS],
                round(context.chars_of(piece) * shares.tokens_per_char),
            )
            for piece in notable
        ]
    return {
        "at": call.at,
        "subscription": int(call.subscription),
        "status": call.status,
        "miss_cause": call.cache.miss.cause if call.cache.miss and estimate.figures.misses else "",
        "engines": _json({engine: count for engine, (count, _) in estimate.engines.items()}),
        "context": _json({name: count for name, (count, _) in shares.parts.items()}) if shares else "",
        "details": _json(details),
    }


def _json(value: object) -> str:
    return json_text.dumps(value).decode()
