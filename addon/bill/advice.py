"""What a user could change to pay less. Each call leaves notes in the tallies, and a period's tallies become advice."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from tersewire.addon.bill.context import server_named
from tersewire.addon.bill.wording import counted
from tersewire.addon.store.amounts import Note, Tallies, Tally

if TYPE_CHECKING:
    from tersewire.addon.bill.estimate import Estimate
    from tersewire.addon.bill.measures import Measure

_MOST = 6
_LEAST_CALLS_UNUSED = 3
_LEAST_SHARE = 0.005  # of the period's bill or, with no price, of its tokens
_MOST_REFRESHES = 6
_CLOCK = re.compile(r"\b\d?\d:\d\d\b|\d{4}-\d\d-\d\d|\b\d\d?/\d\d?/\d{4}|\b1\d{9}(?:\d{3})?\b|\b20\d\d\b")

# By what caused the misses: what happened, and the step.
_MISSES = {
    "clock": (
        "A time or date in the system prompt broke the cache {times}",
        "Take it out of the system prompt, and put it in the newest user message.",
    ),
    "system_changed": (
        "A change to the system prompt broke the cache {times}",
        "Open one of these calls to see the line that changed, and move it to the newest user message.",
    ),
    "tools_changed": (
        "A change to the list of tools broke the cache {times}",
        "Connect your MCP servers before a conversation starts, and keep the tools in one order.",
    ),
    "model_changed": (
        "A change of model in mid-conversation lost the cache {times}",
        "Switch models at the start of a conversation, or right after clearing or compacting it.",
    ),
    "expired": (
        "The cache lapsed {times} in a pause that --keep-warm would have covered",
        "Add --keep-warm to `tersewire run` or `tersewire serve`. The money is net of the refreshes in those pauses.",
    ),
}


def notes(measure: "Measure", estimate: "Estimate") -> Iterator[Note]:
    call, filling, shares = measure.call, measure.trail.filling, estimate.shares
    if shares:
        for prefix, chars in filling.tools.items():
            if prefix:
                yield "server_used" if prefix in filling.used else "server_idle", prefix, *shares.of_preamble(chars)
        for command, chars in filling.floods.items():
            yield "flood", command, *shares.of_history(chars, filling.fresh_floods.get(command, 0))
    if (miss := call.cache.miss) and miss.cause in _MISSES:
        reading = miss.tokens * estimate.price.cache_read / 1e6
        extra = estimate.figures.spend_misses - reading
        if miss.cause != "expired":
            is_clock = miss.cause == "system_changed" and _CLOCK.search(miss.difference)
            yield "avoidable", "clock" if is_clock else miss.cause, miss.tokens, extra
        elif call.wire == "anthropic" and not call.subscription:
            lifetime = (measure.previous and measure.previous.cache_seconds) or call.cache.lifetime_seconds or 300
            refreshes = max(math.ceil(call.cache.pause_seconds / lifetime) - 1, 1)
            if refreshes <= _MOST_REFRESHES and extra > refreshes * reading:
                yield "avoidable", "expired", miss.tokens, extra - refreshes * reading


def subjects_of(call_notes: Iterable[Note]) -> dict[str, int]:
    """Kept with a call, with their tokens, so that an item leads to just the calls that it counts."""
    return {f"{kind}:{name}": tokens for kind, name, tokens, _ in call_notes if kind in ("flood", "avoidable")}


def advise(tallies: Tallies, bill: float, tokens: int) -> list[dict[str, Any]]:
    """Dearest first. `bill` and `tokens` are the period's."""
    worthwhile = [
        item
        for item in _items(tallies)
        if (item["cost"] > bill * _LEAST_SHARE if item["cost"] else item["tokens"] > tokens * _LEAST_SHARE)
    ]
    return sorted(worthwhile, key=lambda item: (-item["cost"], -item["tokens"]))[:_MOST]


def _items(tallies: Tallies) -> Iterator[dict[str, Any]]:
    def item(kind: str, tally: Tally, title: str, step: str, calls: dict[str, str], setting: Any = None) -> Any:
        money = {"cost": round(tally.cost, 6), "tokens": tally.tokens}
        return {"kind": kind, "title": title, "step": step, **money, "filter": calls, "setting": setting}

    for prefix, tally in tallies["server_idle"].items():
        if prefix not in tallies["server_used"] and tally.count >= _LEAST_CALLS_UNUSED:
            server = server_named(prefix)
            title = f"The MCP server {server} was sent with {counted(tally.count, 'call')} and never used"
            step = f'Remove it from your agent, or add "{prefix}*" to the setting hiddenTools.'
            yield item(
                "unused_server", tally, title, step, {"context": f"tools:{server}"}, {"hiddenTools": [f"{prefix}*"]}
            )
    for command, tally in tallies["flood"].items():
        title = f"Long outputs of `{command}` filled the context of {counted(tally.count, 'call')}"
        step = f"Tell your agent, in AGENTS.md or CLAUDE.md, to narrow what `{command}` prints or to pipe it to `tail`."
        yield item("flooding_command", tally, title, step, {"advice": f"flood:{command}"})
    for cause, tally in tallies["avoidable"].items():
        if cause != "expired" or "refreshes" not in tallies["lever"]:
            title, step = _MISSES[cause]
            kind = {"expired": "keep_warm", "clock": "time_in_system_prompt"}.get(cause, cause)
            calls = {"advice": f"avoidable:{cause}"}
            yield item(kind, tally, title.format(times=counted(tally.count, "time")), step, calls)
