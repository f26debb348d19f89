"""A subscription's limits, and what used them up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from tersewire.addon.bill import Json
from tersewire.addon.bill.limits_wording import name_of
from tersewire.addon.bill.prices import Price
from tersewire.addon.store.figures import MAX_LABEL_CHARS, FigureStore
from tersewire.addon.store.levels import CAUSES, Level, merged
from tersewire.addon.wire.plans import Meter, window_parts
from tersewire.addon.wire.usage import Usage

if TYPE_CHECKING:
    from tersewire.addon.bill.limits_fit import Period, Sharing
    from tersewire.addon.bill.records import CallRecord

# As multiples of fresh input. Anthropic publishes none; these are the middle of what subscribers have measured.
_CLAUDE_READ, _CLAUDE_WRITE = 0.0125, 1.1
_USUAL_PRICE = Price(3, 15, 0.3, 3, 3)  # for a model that has none; the fit then finds its weight
_SAME_RESET_SECONDS = 120  # the time of a reset wavers
_BESIDE_SECONDS = 600
_MOST_LISTED, _MOST_FITTED, _ROWS_FITTED = 100, 6, 600  # conversations, people, and rows of one window
# The pace is that of the last fifth of a window's length, once a thirtieth of it has passed.
_PACE_SHARE, _LEAST_PACE_SHARE = 1 / 5, 1 / 30


def weighed(price: Price | None, model: str) -> Price:
    """What tokens take of a plan, by the published guesses. A limit's `pctPerDollar` turns the sums into percent."""
    price = price if price and price.input else _USUAL_PRICE
    read, write = price.cache_read, price.input
    if "claude" in model.lower():
        read, write = _CLAUDE_READ * price.input, _CLAUDE_WRITE * price.input
    return replace(price, cache_read=read, cache_write=write, cache_write_1h=write)


def levels_of(call: "CallRecord", meter: Meter, price: Price, paid: float = 0) -> list[Level]:
    """One for each window. `price` is `weighed`, and `paid` is what the call cost if it was overage."""
    miss = call.cache.miss
    steps = [] if meter.overage else [step for usage in call.usages for step in (usage, *usage.besides)]
    reads = sum(price.of_prompt(Usage(cache_read=step.cache_read)) for step in steps)
    unread, tokens = sum(map(price.of_prompt, steps)) - reads, sum(step.prompt - step.cache_read for step in steps)
    again = unread * min(miss.tokens / tokens, 1) if miss and tokens else 0.0
    is_cold = bool(again and miss and miss.cause == "expired")
    principal, project, model = (label[:MAX_LABEL_CHARS] for label in (call.principal, call.project, call.model))
    level = Level(
        *(principal, meter.account, "", 0, 0, call.conversation, project, model, call.at, call.at),
        calls=int(not call.failed),
        output=sum(map(price.of_output, steps)),
        fresh=unread - again,
        cold=again if is_cold else 0.0,
        missed=0.0 if is_cold else again,
        reads=reads,
        cold_returns=int(is_cold),
        paused_seconds=call.cache.pause_seconds if is_cold else 0.0,
        overage=paid if meter.overage else 0.0,
    )
    return [level._replace(limit_name=name, used=used, resets_at=reset) for name, used, reset in meter.readings]


def readings(levels: Iterable[Level], now: float) -> list[Json]:
    """Each window that has yet to reset, by account, without the sharing."""
    return [_reading(periods[-1], now) for windows in _accounts(levels, now) for periods in windows]


def stored(figures: FigureStore, principal: str, now: float) -> list[Json]:
    """The report of what the store holds. A fit takes time, so most of a large team get only their readings.

    Raises StoreError.
    """
    everyones = [] if principal else readings(figures.levels(principal, now), now)
    people = [principal] if principal else list(dict.fromkeys(each["person"] for each in everyones))[:_MOST_FITTED]
    fitted = report([level for person in people for level in figures.levels(person, now, _ROWS_FITTED)], now)
    return fitted + [each | {"conversations": [], "points": []} for each in everyones if each["person"] not in people]


def report(levels: Iterable[Level], now: float) -> list[Json]:
    """The readings, with what used each window up. The account that was used last is first, and its shortest window."""
    found = []
    for windows in _accounts(merged(levels), now):
        from tersewire.addon.bill.limits_fit import Sharing, Weights  # it loads numpy

        weights = None
        for periods in windows:
            sharing = Sharing(periods, weights or Weights())
            weights = weights or sharing.weights  # the shortest window moves most, so the others start from its fit
            found.append(_reading(periods[-1], now) | _shares(periods[-1], sharing))
    return found


def share_of(limits: Sequence[Mapping[str, Any]], amount: float) -> Json | None:
    """A sum at `weighed` prices as {window, pct}: of the shortest window that holds it, or else of the longest.

    None until the meter has moved, and where the sum may be of several accounts.
    """
    has_one_account = len({(limit.get("person"), limit["account"]) for limit in limits}) == 1
    known = [limit for limit in limits if has_one_account and limit["pctPerDollar"]]
    shares = [
        {"window": limit["window"], "pct": round(amount * limit["pctPerDollar"], 2)}
        for limit in known
        if not window_parts(limit["window"])[1]
    ]
    return next((share for share in shares if abs(share["pct"]) <= 100), shares[-1] if shares else None)


def _accounts(levels: Iterable[Level], now: float) -> Iterator[list[list["Period"]]]:
    """For each, the periods of each of its windows that is still open."""
    by_account: dict[tuple[str, str], dict[str, list[Level]]] = defaultdict(lambda: defaultdict(list))
    for level in sorted(levels, key=attrgetter("last_at"), reverse=True):
        by_account[level.principal, level.account][level.limit_name].append(level)
    for windows in by_account.values():
        histories = (_periods(windows[name]) for name in sorted(windows, key=window_parts))
        if still_open := [periods for periods in histories if _resets_at(periods[-1]) > now]:
            yield still_open


def _periods(levels: list[Level]) -> list["Period"]:
    """The current one last. A provider may reset a window early, and Codex has answered from two meters by turns."""
    groups: list[list[Level]] = []
    for level in sorted(levels, key=attrgetter("resets_at")):
        if not groups or level.resets_at - groups[-1][-1].resets_at > _SAME_RESET_SECONDS:
            groups.append([])
        groups[-1].append(level)
    groups.sort(key=_last_at)
    since = max(min(level.first_at for level in groups[-1]), _last_at(groups[-1]) - _BESIDE_SECONDS)
    beside = [group for group in groups[:-1] if _last_at(group) > since]
    current = max([groups[-1], *beside], key=lambda group: sum(level.calls for level in group))
    ordered, used = [*(group for group in groups if group is not current), current], attrgetter("used")
    return [[list(rows) for _, rows in groupby(sorted(group, key=used), used)] for group in ordered]


def _last_at(levels: Iterable[Level]) -> float:
    return max(level.last_at for level in levels)


def _resets_at(period: "Period") -> int:
    return max(period[-1], key=attrgetter("last_at")).resets_at


def _reading(period: "Period", now: float) -> Json:
    top, rows, resets_at = period[-1][0], [row for level in period for row in level], _resets_at(period)
    seconds = window_parts(top.limit_name)[0]
    points, reached = [], float("inf")
    for level in reversed(period):  # a stale reading may come after a higher one
        reached = min(reached, *(row.first_at for row in level))
        points.append((reached, level[0].used))
    points.reverse()
    return {
        "window": top.limit_name,
        "usedPct": top.used,
        "resetsAt": resets_at,
        "label": name_of(top.limit_name),
        "plan": top.account.partition("-")[0],
        "account": top.account,
        "person": top.principal,
        "startsAt": resets_at - seconds,
        "readAt": _last_at(rows),
        "runsOutAt": _runs_out_at(points, resets_at, seconds, now + -now % 60),  # steady from one look to the next
        "overageDollars": round(sum(row.overage for row in rows), 6),
        "points": [{"at": round(at, 1), "usedPct": used} for at, used in points],
    }


def _runs_out_at(points: list[tuple[float, float]], resets_at: float, seconds: int, now: float) -> int | None:
    """None if it has run out, or would last until it resets."""
    start, used = resets_at - seconds, points[-1][1]
    since = max(start, now - seconds * _PACE_SHARE)
    if used >= 100 or now - since < seconds * _LEAST_PACE_SHARE:
        return None
    passing = (
        low + (high - low) * (since - earlier) / (later - earlier)
        for (earlier, low), (later, high) in pairwise([(start, 0.0), *points])
        if earlier <= since < later
    )
    pace = (used - next(passing, used)) / (now - since)
    return round(end) if pace > 0 and (end := now + (100 - used) / pace) < resets_at else None


def _shares(period: "Period", sharing: "Sharing") -> Json:
    weights, parts = sharing.weights, [*sharing.parts, *((row, [0.0] * len(CAUSES)) for row in sharing.pending)]
    pending: dict[str, float] = defaultdict(float)
    for row in sharing.pending:
        pending[row.conversation] += sum(weights.of(row))

    def summed(some: Sequence[tuple[Level, list[float]]]) -> Json:
        causes = {cause: sum(percents[at] for _, percents in some) for at, cause in enumerate(CAUSES)}
        returns = [row for row, percents in some if any(percents) and row.cold_returns]
        return {
            "pct": round(sum(causes.values()), 2),
            "causes": {cause: round(percent, 2) for cause, percent in causes.items()},
            "coldReturns": sum(row.cold_returns for row in returns),
            "pausedSeconds": round(sum(row.paused_seconds for row in returns)),
        }

    def by(label: str) -> Iterator[tuple[str, list[Level], Json]]:
        groups: dict[str, list[tuple[Level, list[float]]]] = defaultdict(list)
        for row, percents in parts:
            groups[getattr(row, label)] += [(row, percents)] if row.calls else []
        sums = [(name, [row for row, _ in some], summed(some)) for name, some in groups.items() if some]
        yield from sorted(sums, key=lambda each: -each[2]["pct"])[:_MOST_LISTED]

    ours, rows = summed(parts), [row for row, _ in parts]
    guessed = sum(getattr(row, cause) for row in rows for cause in CAUSES)
    return {
        "conversations": [
            {"id": id_, **sums, "pendingPct": round(pending[id_], 2), "project": own[-1].project}
            | {"model": own[-1].model, "calls": sum(row.calls for row in own), "lastAt": _last_at(own)}
            for id_, own, sums in by("conversation")
        ],
        "projects": [{"name": name, **sums} for name, _, sums in by("project")],
        "causes": ours["causes"],
        "elsewherePct": max(round(period[-1][0].used - ours["pct"], 2), 0.0),
        "pctPerDollar": round(sum(sum(weights.of(row)) for row in rows) / guessed if guessed else weights.scale, 6),
        "weights": {"reads": round(weights.reads, 3), "output": round(weights.output, 3)},
    }
