"""Reads the analytics back, in the shapes that the routes, the MCP tools and `stats` give. All raise StoreError."""

import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic.alias_generators import to_camel

from tersewire.addon.analytics import packing
from tersewire.addon.analytics.figures import NAMES, Figures, percent
from tersewire.addon.analytics.retention import DAY
from tersewire.addon.analytics.tables import HOUR
from tersewire.addon.store import Store

type Json = dict[str, Any]

_SUMS = ", ".join(f"sum({name})" for name in NAMES)
_SPAN = re.compile(r"([0-9]{1,5}) *([hdw])")
_SECONDS = {"h": HOUR, "d": DAY, "w": 7 * DAY}
_CALL_LABELS = ("id", "at", "conversation", "provider", "model", "wire", "mode", "source", "combo_id", "skip_reason")


@dataclass(frozen=True, slots=True)
class Event:
    count: int
    last_at: float
    detail: str


def start_of(since: str) -> int:
    """The Unix time at which a period begins, rounded down to the hour. Raises ValueError."""
    text = since.strip().lower()
    if text == "all":
        return 0
    if span := _SPAN.fullmatch(text):
        moment = time.time() - int(span[1]) * _SECONDS[span[2]]
    else:
        try:
            moment = datetime.fromisoformat(text.upper()).timestamp()
        except (ValueError, OverflowError):
            raise ValueError(f"{since!r} is not a period: give one like 24h, 7d, 2026-01-31 or all") from None
    return max(int(moment // HOUR * HOUR), 0)


def totals(store: Store, start: int = 0) -> dict[str, dict[str, Figures]]:
    """By dimension (all, mode, combo_id, provider, model, engine), then by name. The one name of `all` is ""."""
    found: dict[str, dict[str, Figures]] = defaultdict(dict, all={"": Figures()})
    sql = f"""SELECT dimension, name, {_SUMS} FROM usage_totals WHERE start >= ? GROUP BY dimension, name
        ORDER BY sum(saved) DESC, sum(tokens_before - tokens_after) DESC"""
    with store.read() as db:
        for dimension, name, *sums in db.execute(sql, (start,)):
            found[dimension][name] = Figures(*sums)
    return found


def events(store: Store, start: int = 0) -> dict[str, dict[str, Event]]:
    """By kind (fault, call_skipped, step_ran, step_skipped, step_failed, latency), then by name, commonest first."""
    found: dict[str, dict[str, Event]] = defaultdict(dict)
    # SQLite takes `detail` from the row that holds the maximum.
    sql = """SELECT kind, name, sum(count), max(last_at), detail FROM event_totals WHERE start >= ?
        GROUP BY kind, name ORDER BY 3 DESC"""
    with store.read() as db:
        for kind, name, *rest in db.execute(sql, (start,)):
            found[kind][name] = Event(*rest)
    return found


def faults(store: Store, since: str = "7d") -> list[Json]:
    """Our faults and the engines' failed steps, as {kind, count, lastAt, detail}, latest first."""
    return _faults(events(store, start_of(since)))


def analytics(store: Store, since: str = "24h", principal: str = "") -> Json:
    """OmniRoute's `context/analytics`, and our own figures beside its. Raises ValueError for a wrong `since`.

    The totals are everyone's, but a `principal` sees only its own conversations.
    """
    start = start_of(since)
    by, seen = totals(store, start), events(store, start)
    whole = by["all"][""]
    skips = {reason: event.count for reason, event in seen["call_skipped"].items()}
    descriptions = by["engine"].get("descriptions", Figures())
    step = HOUR if time.time() - start <= 8 * DAY else DAY

    def named(dimension: str) -> Json:
        return {name: describe(figures) for name, figures in by[dimension].items()}

    return {
        "totalRequests": whole.calls,
        "totalTokensSaved": whole.tokens_saved,
        "avgSavingsPct": whole.tokens_saved_percent,
        "avgDurationMs": describe(whole)["avgDurationMs"],
        "byMode": named("mode"),
        "byEngine": named("engine"),
        "byCompressionCombo": named("combo_id"),
        "byProvider": named("provider"),
        "last24h": _last_24_hours(store),
        "totalSkipped": sum(skips.values()),
        "bySkipReason": skips,
        "validationFallbacks": sum(event.count for event in seen["step_failed"].values()),
        "realUsage": {
            "requestsWithReceipts": whole.measured,
            "promptTokens": whole.input + whole.cache_read + whole.cache_write,
            "completionTokens": whole.output,
            "totalTokens": whole.input + whole.cache_read + whole.cache_write + whole.output,
            "cacheReadTokens": whole.cache_read,
            "cacheWriteTokens": whole.cache_write,
            "estimatedUsdSaved": round(whole.saved, 6),
        },
        "mcpDescriptionCompression": {
            "snapshots": descriptions.calls,
            "estimatedTokensSaved": descriptions.tokens_saved,
        },
        "from": _iso(start) if start else None,
        "total": describe(whole),
        "byModel": named("model"),
        "byConversation": _conversations(store, start, principal),
        "series": {
            "stepSeconds": step,
            "points": [{"start": at, **describe(figures)} for at, figures in _series(store, start, step).items()],
        },
        "steps": steps(seen),
        "latencyMs": {"p50": _quantile(seen["latency"], 0.5), "p99": _quantile(seen["latency"], 0.99)},
        "faults": _faults(seen),
    }


def status(store: Store, since: str = "all") -> Json:
    """The `analytics` and `cacheStats` of the MCP tool `compression_status`. The cache is the provider's."""
    report = analytics(store, since)
    whole = report["total"]
    shared = ("totalRequests", "byMode", "byEngine", "byCompressionCombo", "validationFallbacks", "realUsage")
    misses = whole["inputTokens"] + whole["cacheWriteTokens"]
    return {
        "analytics": {
            **{key: report[key] for key in shared},
            "compressedRequests": whole["compressed"],
            "tokensSaved": whole["tokensSaved"],
            "avgCompressionRatio": round(whole["avgSavingsPct"] / 100, 3),
            "bill": whole["bill"],
        },
        "cacheStats": {
            "hits": whole["cacheReadTokens"],
            "misses": misses,
            "hitRate": f"{percent(whole['cacheReadTokens'], whole['cacheReadTokens'] + misses)}%",
            "tokensSaved": whole["cacheReadTokens"],
        },
    }


def combo_stats(store: Store, combo_id: str = "", since: str = "7d", principal: str = "") -> Json:
    """The answer of the MCP tool `compression_combo_stats`."""
    report = analytics(store, since, principal)
    if not combo_id:
        return report
    combo = report["byCompressionCombo"].get(combo_id, describe(Figures()))
    summary = {key: report[key] for key in ("totalRequests", "totalTokensSaved", "avgSavingsPct")}
    return {"comboId": combo_id, "summary": summary, "combo": combo}


def calls(
    store: Store, limit: int = 50, before: int | None = None, conversation: str = "", principal: str = ""
) -> list[Json]:
    """The latest first. `before` is an id; a `principal` sees only its own calls."""
    wanted = {"id < ?": before, "conversation = ?": conversation or None, "principal = ?": principal or None}
    given = {condition: value for condition, value in wanted.items() if value is not None}
    sql = f"SELECT * FROM calls WHERE {' AND '.join(given) or 1} ORDER BY id DESC LIMIT ?"
    with store.read() as db:
        return [_describe_call(row) for row in db.query(sql, [*given.values(), limit])]


def call(store: Store, call_id: int, principal: str = "") -> Json | None:
    """With its `blocks`, which are null if their text is not kept."""
    sql = """SELECT calls.*, blocks FROM calls LEFT JOIN call_texts ON call_id = id
        WHERE id = ? AND ? IN ('', principal)"""
    with store.read() as db:
        rows = list(db.query(sql, [call_id, principal]))
    if not rows:
        return None
    return {**_describe_call(rows[0]), "blocks": packing.unpack(rows[0]["blocks"]) if rows[0]["blocks"] else None}


def refused_conversations(store: Store, start: int, limit: int) -> list[tuple[str, str, float]]:
    """Those left alone since the provider refused a rewrite, each with its model and last use, latest first."""
    sql = """SELECT conversation, model, max(at) FROM calls WHERE skip_reason = 'refused' AND at >= ?
        GROUP BY conversation ORDER BY 3 DESC LIMIT ?"""
    with store.read() as db:
        return list(db.execute(sql, (start, limit)))


def kept_texts(store: Store) -> Json:
    """How much is held for the view of a call."""
    with store.read() as db:
        count, size = db.execute("SELECT count(*), coalesce(sum(bytes), 0) FROM call_texts").fetchone()
    return {"calls": count, "bytes": size}


def describe(figures: Figures) -> Json:
    """`bill` is in US dollars, and null where no call had a price."""
    bill = {
        "before": round(figures.bill_before, 6),
        "after": round(figures.bill_after, 6),
        "saved": round(figures.saved, 6),
        "savedPct": figures.bill_saved_percent,
        "inputBefore": round(figures.input_bill_before, 6),
        "inputSavedPct": figures.input_bill_saved_percent,
        "retrievalCost": round(figures.retrieval_cost, 6),
        "rebaseCost": round(figures.rebase_cost, 6),
        "estimate": True,
    }
    return {
        "count": figures.calls,
        "tokensSaved": figures.tokens_saved,
        "avgSavingsPct": figures.tokens_saved_percent,
        "avgDurationMs": round(figures.added_ms / (figures.calls or 1), 1),
        "compressed": figures.compressed,
        "measured": figures.measured,
        "priced": figures.priced,
        "tokensBefore": figures.tokens_before,
        "tokensAfter": figures.tokens_after,
        "unpricedTokensSaved": figures.unpriced_tokens_saved,
        "inputTokens": figures.input,
        "cacheReadTokens": figures.cache_read,
        "cacheWriteTokens": figures.cache_write,
        "outputTokens": figures.output,
        "retrievals": figures.retrievals,
        "rebases": figures.rebases,
        "bill": bill if figures.priced else None,
    }


def _describe_call(row: Json) -> Json:
    return {
        **{to_camel(name): row[name] for name in _CALL_LABELS},
        "status": row["status"],
        "subscription": bool(row["subscription"]),
        "engines": json.loads(row["engines"]),
        **describe(_figures_in(row)),
    }


def _figures_in(row: Json) -> Figures:
    return Figures(*(row[name] for name in NAMES))


def _conversations(store: Store, start: int, principal: str) -> Json:
    """The 20 last used, each with its totals since it began."""
    sql = "SELECT * FROM conversation_totals WHERE last_at >= ? AND ? IN ('', principal) ORDER BY last_at DESC LIMIT 20"
    with store.read() as db:
        return {
            row["conversation"]: {"model": row["model"], "lastAt": row["last_at"], **describe(_figures_in(row))}
            for row in db.query(sql, [start, principal])
        }


def _series(store: Store, start: int, step: int) -> dict[int, Figures]:
    sql = f"""SELECT start - start % ?, {_SUMS} FROM usage_totals WHERE start >= ? AND dimension = 'all'
        GROUP BY 1 ORDER BY 1"""
    with store.read() as db:
        return {at: Figures(*sums) for at, *sums in db.execute(sql, (step, start))}


def _last_24_hours(store: Store) -> list[Json]:
    first = start_of("23h")
    series = _series(store, first, HOUR)
    hours = ((at, series.get(at, Figures())) for at in range(first, first + DAY, HOUR))
    return [{"hour": _iso(at), "count": figures.calls, "tokensSaved": figures.tokens_saved} for at, figures in hours]


def steps(seen: dict[str, dict[str, Event]]) -> list[Json]:
    return [
        {"engine": name.partition(":")[0], "status": outcome, "reason": name.partition(":")[2], "count": event.count}
        for outcome in ("ran", "skipped", "failed")
        for name, event in seen[f"step_{outcome}"].items()
    ]


def _faults(seen: dict[str, dict[str, Event]]) -> list[Json]:
    found = [(kind, event, event.detail) for kind, event in seen["fault"].items()]
    found += [("engine_failed", event, name.replace(":", ": ", 1)) for name, event in seen["step_failed"].items()]
    found.sort(key=lambda fault: -fault[1].last_at)
    return [{"kind": kind, "count": e.count, "lastAt": e.last_at, "detail": detail} for kind, e, detail in found]


def _quantile(buckets: dict[str, Event], share: float) -> float | None:
    """The upper bound of the bucket that holds it; null if there is none."""
    left = share * sum(event.count for event in buckets.values())
    for bound in sorted(buckets, key=float):
        if (left := left - buckets[bound].count) <= 0:
            return None if bound == "inf" else float(bound)
    return None


def _iso(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
