"""What a user could change to pay less, from a period's tallies of `waste`. Each sum is in the user's own unit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tersewire.addon.bill import Json, limits_wording
from tersewire.addon.bill.context import server_named
from tersewire.addon.bill.limits import share_of
from tersewire.addon.bill.waste import COMPACTION_LIMITS, READ_AGAIN_TOKENS, SUMMARY_TOKENS
from tersewire.addon.bill.wording import counted
from tersewire.addon.settings.patterns import matches
from tersewire.addon.store.amounts import Figures, Tallies, Tally, dollars

_MOST = 6
_LEAST_CALLS_UNUSED = 3
_LEAST_SHARE, _LEAST_FOR_THE_USUAL = 0.005, 0.5  # of the period's whole. Some calls are always short, or first
_LEAST_FOR_COMPACTION, _LEAST_FOR_THE_LOWEST_LIMIT = 0.03, 0.1  # a summary also has a price that is no money
_ENOUGH_OF_THE_BEST = 2 / 3  # for a higher limit to be advised, which loses less

# What happened, and the step.
_MISSES = {
    "clock": (
        "A time or date in the system prompt broke the cache {times}",
        "Take it out of the system prompt, and put it in the newest user message.",
    ),
    "system_changed": (
        "A change to the system prompt broke the cache {times}",
        "Open one of these calls to see the line that changed. If it is yours, change it only between conversations.",
    ),
    "tools_changed": (
        "A change to the list of tools broke the cache {times}",
        "Connect your MCP servers before a conversation starts, and keep the tools in one order.",
    ),
    "model_changed": (
        "A change of model in mid-conversation lost the cache {times}",
        "Switch models at the start of a conversation, or right after clearing or compacting it.",
    ),
}
_UNCACHED = {
    "short": (
        "Nothing was cached on {calls}, whose prompts were too short for the provider to cache",
        "No setting changes that. If nobody waits for the answers, a provider's batch API costs half as much.",
    ),
    "single": (
        "Nothing was cached on {calls}, each of which began a conversation of its own",
        "Only the start of a prompt is cached. Put what the calls share first, word for word, and what varies last.",
    ),
    "unmarked": (
        "The history was not cached on {calls}, because it had no cache mark",
        "Tersewire adds one, unless the mode is off, cache.marks is false, or the request is signed or its model "
        "unknown. Otherwise put cache_control on the last message.",
    ),
    "host": (
        "The host cached nothing on {calls} that repeated the prompt before",
        "Ask a gateway whether it passes cache marks on and keeps a conversation with one provider, or use a model "
        "and host that cache.",
    ),
}
_POLLS = (
    "In AGENTS.md, tell Codex to wait for slow commands: yield_time_ms of 30000 for exec_command, and of 300000 for "
    "write_stdin and wait. A wait ends when the command does."
)


@dataclass(frozen=True, slots=True)
class _Item:
    kind: str
    tally: Tally
    title: str
    step: str
    filter: dict[str, str]  # lists its calls
    setting: Json | None = None
    is_done: bool = False
    least: float = _LEAST_SHARE


@dataclass(frozen=True, slots=True)
class _Scale:
    """Weighs a sum against the period's whole in the same unit: money, a plan's use, or else tokens."""

    whole: Figures
    plan_use: float
    limits: Sequence[Json]

    def share(self, tally: Tally) -> float:
        if tally.cost or tally.plan:
            return max(tally.cost / (self.whole.bill_after or 1), tally.plan / (self.plan_use or 1))
        return tally.tokens / (self.whole.tokens_after or 1)

    def worth(self, tally: Tally) -> str:
        if tally.plan > 0 and (of_plan := tally.plan / (self.plan_use or 1)) >= self.share(tally):
            if of_limit := share_of(self.limits, tally.plan):
                return limits_wording.share(of_limit)
            return f"{limits_wording.percent(100 * of_plan)} of your plan's use"
        return dollars(tally.cost, self.whole.bill_after) if tally.cost else f"{tally.tokens:,} tokens"


def advise(seen: Tallies, whole: Figures, limits: Sequence[Json] = (), hidden_tools: Sequence[str] = ()) -> list[Json]:
    """The largest share first. `limits` are a subscriber's, and `hidden_tools` is the setting."""
    scale = _Scale(whole, seen["plan_use"].get("", Tally()).plan, limits)
    items = [*_of_context(seen, hidden_tools), *_of_cache(seen), *_of_compaction(seen, scale)]
    items = [item for item in items if scale.share(item.tally) > item.least]
    return [
        {
            "kind": item.kind,
            "title": item.title,
            "step": item.step,
            "worth": scale.worth(item.tally),
            "cost": round(item.tally.cost, 6),
            "plan": round(item.tally.plan, 6),
            "tokens": item.tally.tokens,
            "filter": item.filter,
            "setting": item.setting,
            "isDone": item.is_done,
        }
        for item in sorted(items, key=lambda item: (item.is_done, -scale.share(item.tally)))[:_MOST]
    ]


def _of_context(seen: Tallies, hidden_tools: Sequence[str]) -> Iterator[_Item]:
    for prefix, tally in seen["server_idle"].items():
        if prefix not in seen["server_used"] and tally.count >= _LEAST_CALLS_UNUSED:
            server, pattern = server_named(prefix), f"{prefix}*"
            title = f"The MCP server {server} was sent with {counted(tally.count, 'call')} and never used"
            if is_done := any(matches(each, pattern) for each in hidden_tools):
                step, setting = "Done: the setting hiddenTools leaves its tools out of new conversations.", None
            else:
                step = f'Remove it from your agent, or add "{pattern}" to the setting hiddenTools.'
                setting = {"hiddenTools": [pattern]}
            yield _Item("unused_server", tally, title, step, {"context": f"tools:{server}"}, setting, is_done)
    for tally in seen["deferrable"].values():
        title = f"The schemas of MCP tools that were not in use went out with {counted(tally.count, 'call')}"
        step = "Add --tools-on-demand, and the model loads them when it needs them. The sum is net of those loads."
        yield _Item("tools_on_demand", tally, title, step, {"advice": "deferrable:"})
    for command, tally in seen["flood"].items():
        title = f"Long outputs of `{command}` filled the context of {counted(tally.count, 'call')}"
        step = f"Tell your agent, in AGENTS.md or CLAUDE.md, to narrow what `{command}` prints."
        yield _Item("flooding_command", tally, title, step, {"advice": f"flood:{command}"})
    for tally in seen["poll"].values():
        title = f"Codex made {counted(tally.count, 'call')} only to ask whether a command had ended"
        yield _Item("polling", tally, title, _POLLS, {"advice": "poll:"})


def _of_cache(seen: Tallies) -> Iterator[_Item]:
    for cause, tally in seen["avoidable"].items():
        if cause in _MISSES:
            (title, step), kind = _MISSES[cause], "time_in_system_prompt" if cause == "clock" else cause
            title = title.format(times=counted(tally.count, "time"))
            yield _Item(kind, tally, title, step, {"advice": f"avoidable:{cause}"})
    if (lapses := seen["avoidable"].get("expired")) and "" in seen["keep_warm"] and "refreshes" not in seen["lever"]:
        title = f"The cache lapsed {counted(lapses.count, 'time')} in a pause that refreshes would have covered"
        step = "Turn them on with --keep-warm or the setting cache.keepWarm. The sum is net of all the refreshes."
        yield _Item("keep_warm", seen["keep_warm"][""], title, step, {"advice": "keep_warm:"})
    for why, tally in seen["uncached"].items():
        (title, step), least = _UNCACHED[why], _LEAST_FOR_THE_USUAL if why in ("short", "single") else _LEAST_SHARE
        title = title.format(calls=counted(tally.count, "call"))
        yield _Item(f"uncached_{why}", tally, title, step, {"advice": f"uncached:{why}"}, least=least)


def _of_compaction(seen: Tallies, scale: _Scale) -> Iterator[_Item]:
    shares: dict[str, dict[int, float]] = defaultdict(dict)  # by client and limit
    for name, summaries in seen["summary"].items():
        (limit, _, client), saved = name.partition(":"), seen["compaction"][name]
        least = _LEAST_FOR_THE_LOWEST_LIMIT if int(limit) == COMPACTION_LIMITS[-1] else _LEAST_FOR_COMPACTION
        is_safe = 2 * (saved.cost + saved.plan) > summaries.cost + summaries.plan  # from somewhat dearer summaries
        if is_safe and scale.share(saved) > least:
            shares[client][int(limit)] = scale.share(saved)
    for client, by_limit in shares.items():
        from tersewire import recipes  # which loads yaml

        tokens = max(limit for limit, part in by_limit.items() if part >= _ENOUGH_OF_THE_BEST * max(by_limit.values()))
        name, recipe = f"{tokens}:{client}", recipes.for_user_agent(f"{client}/")
        agent, times = recipe.title if recipe else "your agent", counted(seen["summary"][name].count, "more time")
        title = f"The estimated saving, had {agent} compacted at {tokens:,} tokens ({times})"
        setting = recipe and recipe.compacting_at(tokens)
        step = (
            f"{setting or 'Compact a conversation, or begin a new one, at that size.'} A summary loses detail. "
            f"The sum is net of {SUMMARY_TOKENS:,} tokens of output for each, and {READ_AGAIN_TOKENS:,} read again."
        )
        yield _Item("compaction", seen["compaction"][name], title, step, {"advice": f"compaction:{name}"})
