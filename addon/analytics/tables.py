"""Writes calls, and adds them to the hourly totals that every report reads.

A batch is added up before the write lock is taken, so the lock is held for a few statements however many calls came.
"""

import json
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tersewire.addon.analytics.estimate import Estimate
from tersewire.addon.analytics.figures import NAMES, Figures, values_of
from tersewire.addon.analytics.records import CallRecord
from tersewire.addon.store import Store

HOUR = 3600
LATENCY_BOUNDS_MS = (1, 2, 3, 5, 7, 10, 15, 25, 50, 100, 250, 1000, 5000)

type Event = tuple[str, str]  # a kind and a name

_LABELS = ("principal", "conversation", "provider", "model", "wire", "mode", "source", "combo_id", "skip_reason")
_CALL_COLUMNS = ("id", "at", *_LABELS, "subscription", "status", "engines", *NAMES)
_MAX_LABEL_CHARS = 200
_MAX_DETAIL_CHARS = 500

ADD_FIGURES = ", ".join(f"{name} = {name} + excluded.{name}" for name in NAMES)
ADD_EVENTS = """count = count + excluded.count, last_at = max(last_at, excluded.last_at),
    detail = iif(excluded.last_at >= last_at, excluded.detail, detail)"""


def events_of(call: CallRecord) -> Counter[Event]:
    events: Counter[Event] = Counter()
    bound = bisect_left(LATENCY_BOUNDS_MS, call.added_ms)
    events["latency", str(LATENCY_BOUNDS_MS[bound]) if bound < len(LATENCY_BOUNDS_MS) else "inf"] += 1
    if call.skip_reason:
        events["call_skipped", call.skip_reason] += 1
    if call.aging_skip_reason:
        events["step_skipped", f"aging:{call.aging_skip_reason}"] += 1
    for decided in call.decided:
        for step in decided.result.steps:
            reason = step.reason or ("saved" if step.chars_saved else "nothing_to_save")
            events[f"step_{step.status}", f"{step.engine}:{reason}"] += 1
    return events


class Batch:
    def __init__(self) -> None:
        self._calls: list[tuple[Any, ...]] = []
        self._texts: dict[int, tuple[float, bytes]] = {}  # by the call's place in `_calls`
        self._totals: dict[tuple[int, str, str], Figures] = defaultdict(Figures)
        self._conversations: dict[str, tuple[str, str, float, Figures]] = {}
        self._events: dict[tuple[int, str, str], tuple[int, float, str]] = {}

    def __bool__(self) -> bool:
        return bool(self._totals or self._events)

    def add_call(self, call: CallRecord, estimate: Estimate, texts: bytes | None = None) -> None:
        figures, hour = estimate.figures, _hour_of(call.at)
        label = {name: _storable(getattr(call, name), _MAX_LABEL_CHARS) for name in _LABELS}
        engines = json.dumps({engine: part.tokens_saved for engine, part in estimate.engines.items()})
        if texts:
            self._texts[len(self._calls)] = call.at, texts
        self._calls.append((call.at, *label.values(), call.subscription, call.status, engines, *values_of(figures)))

        self._totals[hour, "all", ""] += figures
        for dimension in ("mode", "combo_id", "provider", "model"):
            if label[dimension]:
                self._totals[hour, dimension, label[dimension]] += figures
        for engine, part in estimate.engines.items():
            self._totals[hour, "engine", engine] += part
        if conversation := label["conversation"]:
            so_far = self._conversations[conversation][-1] if conversation in self._conversations else Figures()
            self._conversations[conversation] = label["principal"], label["model"], call.at, so_far + figures

    def add_events(self, at: float, events: Mapping[Event, int], detail: str = "") -> None:
        for (kind, name), count in events.items():
            key = _hour_of(at), kind, _storable(name, _MAX_LABEL_CHARS)
            so_far = self._events[key][0] if key in self._events else 0
            self._events[key] = so_far + count, at, _storable(detail, _MAX_DETAIL_CHARS)

    def lighten(self, max_calls: int) -> None:
        """Bounds a batch that could not be written. Its totals stay whole."""
        self._texts.clear()
        del self._calls[:-max_calls]
        self._conversations = dict(list(self._conversations.items())[-max_calls:])

    def write(self, store: Store) -> None:
        """All or nothing. Raises StoreError."""
        totals = [(*key, *values_of(figures)) for key, figures in self._totals.items()]
        conversations = [(key, *row[:-1], *values_of(row[-1])) for key, row in self._conversations.items()]
        events = [(*key, *row) for key, row in self._events.items()]
        with store.write() as db:

            def insert(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], merge: str = "") -> None:
                sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
                db.conn.executemany(f"{sql} ON CONFLICT DO UPDATE SET {merge}" if merge else sql, rows)

            first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM calls").fetchone()[0]
            insert("calls", _CALL_COLUMNS, [(first + place, *row) for place, row in enumerate(self._calls)])
            texts = [(first + place, at, len(packed), packed) for place, (at, packed) in self._texts.items()]
            insert("call_texts", ("call_id", "at", "bytes", "blocks"), texts)
            insert("usage_totals", ("start", "dimension", "name", *NAMES), totals, ADD_FIGURES)
            insert("event_totals", ("start", "kind", "name", "count", "last_at", "detail"), events, ADD_EVENTS)
            insert(
                "conversation_totals",
                ("conversation", "principal", "model", "last_at", *NAMES),
                conversations,
                f"model = excluded.model, last_at = excluded.last_at, {ADD_FIGURES}",
            )


def _hour_of(moment: float) -> int:
    return int(moment // HOUR * HOUR)


def _storable(text: str, limit: int) -> str:
    """Labels come from clients, and SQLite refuses a lone surrogate."""
    return text[:limit].encode(errors="replace").decode()
