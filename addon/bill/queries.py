"""Reads the analytics back, in the shapes that the routes, the MCP tools, `stats` and `replay` give.

All raise StoreError, and ValueError for a wrong `since`. A `principal` sees only its own figures; "" sees everyone's.
"""

import csv
import re
import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from io import StringIO
from typing import TYPE_CHECKING

from tersewire.addon.access.budgets import standings
from tersewire.addon.bill import Json, advice, limits
from tersewire.addon.bill.wording import context_label, printable
from tersewire.addon.store import Store
from tersewire.addon.store.amounts import DAY, HOUR, SPEND, Figures, Tallies, Tally, percent
from tersewire.addon.store.figures import EVERYONE, HOURS_KEPT_SECONDS, Criteria, HourOfCalls

if TYPE_CHECKING:
    from tersewire.addon.settings.model import Settings

_SPAN = re.compile(r"([0-9]{1,5}) *([hdw])")
_SECONDS = {"h": HOUR, "d": DAY, "w": 7 * DAY}
_LATEST_CONVERSATIONS = 20
_MOST_CONTEXT_PARTS = 50
_CSV_COUNTS = {"calls": "count", "input_tokens": "tokensAfter", "output_tokens": "outputTokens"}


def moment_of(since: str) -> float:
    text = since.strip().lower()
    if text == "all":
        return 0
    if span := _SPAN.fullmatch(text):
        return max(time.time() - int(span[1]) * _SECONDS[span[2]], 0)
    try:
        return max(datetime.fromisoformat(text.upper()).timestamp(), 0)
    except (ValueError, OverflowError):
        raise ValueError(f"{since!r} is not a period: give one like 24h, 7d, 2026-01-31 or all") from None


def start_of(since: str) -> int:
    """The Unix time at which a period begins, rounded down to the hour or, where hours are no longer kept, the day."""
    moment = moment_of(since)
    span = HOUR if moment > time.time() - HOURS_KEPT_SECONDS + HOUR else DAY
    return int(moment // span * span)


def analytics(store: Store, since: str = "24h", principal: str = EVERYONE, settings: "Settings | None" = None) -> Json:
    """OmniRoute's `context/analytics`, and our own figures beside its."""
    start = start_of(since)
    by, seen = store.figures.totals(principal, start), store.figures.tallies(principal, start)
    whole = by["all"][""]
    skips = {reason: tally.count for reason, tally in seen["call_skipped"].items()}
    descriptions = by["engine"].get("descriptions", Figures())
    step = HOUR if time.time() - start <= 31 * DAY else DAY
    series = store.figures.series(principal, start, step)
    latest = store.figures.latest_conversations(principal, start, _LATEST_CONVERSATIONS)
    windows = limits.stored(store.figures, principal, time.time())

    def named(dimension: str) -> Json:
        return {name: describe(figures) for name, figures in by[dimension].items()}

    def dearest_first(dimension: str) -> Json:
        ordered = sorted(by[dimension].items(), key=lambda item: (-item[1].bill_after, -item[1].tokens_after))
        return {name: describe(figures) for name, figures in ordered}

    return {
        "totalRequests": whole.calls,
        "totalTokensSaved": whole.tokens_saved,
        "avgSavingsPct": whole.tokens_saved_percent,
        "avgDurationMs": describe(whole)["avgDurationMs"],
        "byMode": named("mode"),
        "byEngine": named("engine"),
        "byCompressionCombo": named("combo_id"),
        "byProvider": named("provider"),
        "last24h": _last_24_hours(store, principal),
        "totalSkipped": sum(skips.values()),
        "bySkipReason": skips,
        "toolsLeftLoaded": {reason: tally.count for reason, tally in seen["tools_skipped"].items()},
        "failedCalls": failed_calls(seen),
        "validationFallbacks": sum(tally.count for tally in seen["step_failed"].values()),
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
        "limits": windows,
        **explanation(whole, seen, windows, settings.hidden_tools if settings else ()),
        "byModel": named("model"),
        "byPerson": dearest_first("principal"),
        "byProject": dearest_first("project"),
        "budgets": [
            asdict(each)
            for each in (standings(store.figures, settings.budgets, time.time()) if settings else ())
            if not principal or (each.kind, each.name.casefold()) == ("person", principal.casefold())
        ],
        "byConversation": {stretch.conversation: describe_conversation(stretch) for stretch in latest},
        "series": {"stepSeconds": step, "points": [_point(*each) for each in series.items()]},
        "steps": steps(seen),
        "latencyMs": {"p50": _quantile(seen["latency"], 0.5), "p99": _quantile(seen["latency"], 0.99)},
        "faults": faults(seen),
    }


def explanation(whole: Figures, seen: Tallies, windows: Sequence[Json] = (), hidden_tools: Sequence[str] = ()) -> Json:
    """Why the bill is what it is."""

    def dearest(kind: str) -> list[tuple[str, Tally]]:
        return sorted(seen[kind].items(), key=lambda item: (-item[1].cost, -item[1].plan, -item[1].tokens))

    def sums(tally: Tally, money: str) -> Json:
        on_plan = {"plan": round(tally.plan, 6)} if tally.plan else {}
        return {"count": tally.count, "tokens": tally.tokens, money: round(tally.cost, 6), **on_plan}

    return {
        "spend": _spend(whole),
        "cacheMisses": {cause: sums(tally, "cost") for cause, tally in dearest("miss")},
        "levers": {lever: sums(tally, "saved") for lever, tally in dearest("lever")},
        "context": [
            {"name": name, "kind": name.partition(":")[0], "label": context_label(name), **sums(tally, "cost")}
            for name, tally in dearest("context")[:_MOST_CONTEXT_PARTS]
        ],
        "advice": advice.advise(seen, whole, windows, hidden_tools),
    }


def status(store: Store, since: str = "all", principal: str = EVERYONE) -> Json:
    """The `analytics`, `limits` and `cacheStats` of the MCP tool `compression_status`. The cache is the provider's."""
    report = analytics(store, since, principal)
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
        "limits": [{key: value for key, value in each.items() if key != "points"} for each in report["limits"]],
        "cacheStats": {
            "hits": whole["cacheReadTokens"],
            "misses": misses,
            "hitRate": f"{percent(whole['cacheReadTokens'], whole['cacheReadTokens'] + misses)}%",
            "tokensSaved": whole["cacheReadTokens"],
        },
    }


def combo_stats(store: Store, combo_id: str = "", since: str = "7d", principal: str = EVERYONE) -> Json:
    """The answer of the MCP tool `compression_combo_stats`."""
    report = analytics(store, since, principal)
    if not combo_id:
        return report
    combo = report["byCompressionCombo"].get(combo_id, describe(Figures()))
    summary = {key: report[key] for key in ("totalRequests", "totalTokensSaved", "avgSavingsPct")}
    return {"comboId": combo_id, "summary": summary, "combo": combo}


def spend_csv(store: Store, since: str = "all", principal: str = EVERYONE) -> str:
    """A row for each day (UTC), person and project."""
    out = StringIO()
    writer = csv.writer(out)
    writer.writerow(["day", "person", "project", *_CSV_COUNTS, "cost", *SPEND, "saved"])
    for day, person, project, figures in store.figures.by_day_and_project(principal, start_of(since)):
        sums = describe(figures)
        money = (f"{amount + 0.0:.6f}" for amount in (figures.bill_after, *sums["spend"].values(), figures.saved))
        labels = datetime.fromtimestamp(day, UTC).date(), _as_text(person), _as_text(project)
        writer.writerow([*labels, *(sums[key] for key in _CSV_COUNTS.values()), *money])
    return out.getvalue()


def refused_conversations(store: Store, start: int, limit: int) -> list[HourOfCalls]:
    """Those in which a call was left alone since the provider refused a rewrite, latest first."""
    return store.figures.conversations(Criteria(start=start, equal={"skip_reason": "refused"}, limit=limit))[0]


def kept_texts(store: Store, principal: str = EVERYONE) -> Json:
    """How much is held for the view of a call."""
    return dict(zip(("calls", "bytes"), store.figures.kept_texts(principal), strict=True))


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
    at_api_prices = {
        "before": round(figures.flat_before, 6),
        "after": round(figures.flat_before - figures.flat_saved, 6),
        "saved": round(figures.flat_saved, 6),
        "savedPct": percent(figures.flat_saved, figures.flat_before),
    }
    return {
        "count": figures.calls,
        "tokensSaved": figures.tokens_saved,
        "avgSavingsPct": figures.tokens_saved_percent,
        "avgDurationMs": round(figures.added_ms / (figures.calls or 1), 1),
        "compressed": figures.compressed,
        "measured": figures.measured,
        "priced": figures.priced,
        "estimated": figures.estimated,
        "unpriced": figures.unpriced,
        "tokensBefore": figures.tokens_before,
        "tokensAfter": figures.tokens_after,
        "unpricedTokensSaved": figures.unpriced_tokens_saved,
        "inputTokens": figures.input,
        "cacheReadTokens": figures.cache_read,
        "cacheWriteTokens": figures.cache_write,
        "outputTokens": figures.output,
        "retrievals": figures.retrievals,
        "rebases": figures.rebases,
        "missCount": figures.misses,
        "missTokens": figures.miss_tokens,
        "ownCalls": figures.own_calls,
        "cost": bill["after"] if figures.priced else None,
        "spend": _spend(figures),
        "bill": bill if figures.priced else None,
        "atApiPrices": at_api_prices if figures.flat_before else None,
    }


def describe_conversation(stretch: HourOfCalls) -> Json:
    return {
        "id": stretch.conversation,
        "person": stretch.principal,
        "project": stretch.project,
        "model": stretch.model,
        "firstAt": stretch.first_at,
        "lastAt": stretch.last_at,
        **describe(stretch.figures),
    }


def failed_calls(seen: Tallies) -> dict[str, int]:
    """By HTTP status, which is 0 for those that got no reply."""
    return {status: tally.count for status, tally in seen["call_failed"].items()}


def faults(seen: Tallies) -> list[Json]:
    """Ours and the engines' failed steps, the latest first."""
    found = [(kind, tally, tally.detail) for kind, tally in seen["fault"].items()]
    found += [("engine_failed", tally, name.replace(":", ": ", 1)) for name, tally in seen["step_failed"].items()]
    found.sort(key=lambda fault: -fault[1].last_at)
    return [{"kind": kind, "count": t.count, "lastAt": t.last_at, "detail": detail} for kind, t, detail in found]


def steps(seen: Tallies) -> list[Json]:
    return [
        {"engine": name.partition(":")[0], "status": outcome, "reason": name.partition(":")[2], "count": tally.count}
        for outcome in ("ran", "skipped", "failed")
        for name, tally in seen[f"step_{outcome}"].items()
    ]


def _point(start: int, figures: Figures) -> Json:
    """There may be hundreds, so it has only what a chart needs."""
    cost = round(figures.bill_after, 6) if figures.priced else None
    bill = {"before": round(figures.bill_before, 6), "after": cost, "saved": round(figures.saved, 6)}
    tokens = {"tokensAfter": figures.tokens_after, "tokensSaved": figures.tokens_saved}
    money = {"cost": cost, "spend": _spend(figures), "bill": bill if figures.priced else None}
    return {"start": start, "count": figures.calls, **tokens, **money}


def _spend(figures: Figures) -> Json:
    """The largest part takes up the rounding, so that the parts add up to the bill as it is shown."""
    spend = {kind: round(getattr(figures, f"spend_{kind}"), 6) for kind in SPEND}
    if spend[largest := max(spend, key=spend.__getitem__)]:
        spend[largest] = round(spend[largest] + round(figures.bill_after, 6) - sum(spend.values()), 6)
    return spend


def _last_24_hours(store: Store, principal: str) -> list[Json]:
    first = start_of("23h")
    series = store.figures.series(principal, first, HOUR)
    hours = ((at, series.get(at, Figures())) for at in range(first, first + DAY, HOUR))
    return [{"hour": _iso(at), "count": figures.calls, "tokensSaved": figures.tokens_saved} for at, figures in hours]


def _quantile(buckets: dict[str, Tally], share: float) -> float | None:
    """The upper bound of the bucket that holds it; null if there is none."""
    left = share * sum(tally.count for tally in buckets.values())
    for bound in sorted(buckets, key=float):
        if (left := left - buckets[bound].count) <= 0:
            return None if bound == "inf" else float(bound)
    return None


def _as_text(name: str) -> str:
    """A spreadsheet reads a cell that does not start with a letter as a formula, a number or a date.

    In some languages it also splits cells at semicolons.
    """
    first, *rest = printable(name).split(";")
    return ";".join(part if not part or part[0].isalpha() else f"'{part}" for part in (first, *rest))


def _iso(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
