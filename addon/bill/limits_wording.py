"""A plan's limits in plain words. `status` uses it, so it loads nothing slow."""

import time
from collections.abc import Container, Mapping, Sequence
from typing import Any

from tersewire.addon.wire.plans import window_parts

type Limit = Mapping[str, Any]  # as `limits.report` gives it

CAUSES = {
    "output": "Output",
    "fresh": "New text",
    "cold": "Coming back to a cold cache",
    "missed": "Other cache misses",
    "reads": "Reading from the cache",
}
_LENGTHS = {86_400: "daily", 7 * 86_400: "weekly", 30 * 86_400: "monthly"}
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def name_of(window: str) -> str:
    seconds, pool = window_parts(window)
    length = _LENGTHS.get(seconds) or next(f"{seconds // size}-{unit}" for unit, size in _UNITS if not seconds % size)
    return f"{length} {pool} limit" if pool else f"{length} limit"


def share(part: Mapping[str, Any]) -> str:
    """Of what `limits.share_of` gives."""
    return f"{percent(abs(part['pct']))} of a {name_of(part['window'])}"


def percent(amount: float) -> str:
    return f"{amount:,.0f}%" if amount >= 1 else "under 1%"


def clock(moment: float, now: float) -> str:
    """In local time, with the day unless that is today or the moment is soon to come."""
    is_near = 0 <= moment - now < 12 * 3600 or time.localtime(moment)[:3] == time.localtime(now)[:3]
    shape = "%H:%M" if is_near else "%a %H:%M" if abs(moment - now) < 6 * 86_400 else "%b %d %H:%M"
    return time.strftime(shape, time.localtime(moment))


def day(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def standing(limit: Limit, now: float) -> str:
    name = limit["label"]
    line = f"{name[0].upper()}{name[1:]}: {limit['usedPct']:g}% used, resets {clock(limit['resetsAt'], now)}."
    return f"{line} At this pace it runs out at {clock(limit['runsOutAt'], now)}." if limit["runsOutAt"] else line


def use_by(conversations: Sequence[Mapping[str, Any]]) -> str:
    """Such as "40%, of which 12 for coming back after 70 minutes"."""

    def total(name: str) -> Any:
        return sum(each[name] for each in conversations)

    line, cold = percent(total("pct")), sum(each["causes"]["cold"] for each in conversations)
    if cold >= 1:
        minutes, returns = total("pausedSeconds") / 60, total("coldReturns")
        pause = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:.0f} hours"
        line += f", of which {cold:.0f} for coming back after {pause if returns == 1 else f'{returns} pauses'}"
    if (pending := total("pendingPct")) >= 2:
        line += f", and about {pending:.0f} more that the meter has yet to show"
    return line


def of_run(limits: Sequence[Limit], conversations: Container[str], now: float) -> str:
    """What the last line of `run` begins with: the limits that these conversations drew on."""
    sentences, accounts = [], set()
    for limit in limits:
        if not (ours := [each for each in limit["conversations"] if each["id"] in conversations]):
            continue
        sentences.append(standing(limit, now))
        if limit["account"] not in accounts:
            accounts.add(limit["account"])
            count = sum(each["pct"] >= 1 for each in ours)  # an agent's side calls are conversations too
            sentences.append(f"{f'These {count} conversations' if count > 1 else 'This conversation'}: {use_by(ours)}.")
    return " ".join(sentences)
