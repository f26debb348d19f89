"""Why a transcript's call missed the cache, as far as the transcript shows."""

from tersewire.addon.bill.records import Miss
from tersewire.addon.cache.misses import missed_tokens, providers_cause
from tersewire.addon.replay.recordings import Turn
from tersewire.addon.wire.cache_rules import CacheRules


def miss_of(turn: Turn, rules: CacheRules, lifetime: float, head: int) -> Miss | None:
    """`lifetime` is that of what the call before left in the cache, and `head` the tokens before the messages."""
    before, usage = turn.parent, turn.usage
    if not (before and before.usage and usage):
        return None
    cached = before.usage.prompt - before.usage.input * rules.needs_marks
    if not (tokens := missed_tokens(rules, cached, usage)):
        return None
    changes = {
        "expired": turn.at - before.at >= lifetime and not before.is_copy,
        "model_changed": turn.model != before.model,
        "tools_changed": bool(turn.head.tools and before.head.tools) and turn.head.tools != before.head.tools,
        "system_changed": bool(turn.head.system and before.head.system) and turn.head.system != before.head.system,
        "key_changed": before.is_copy and not rules.needs_marks,
        "settings_changed": bool(turn.settings and before.settings) and turn.settings != before.settings,
    }
    if cause := next((cause for cause, holds in changes.items() if holds), turn.stated_cause):
        return Miss(cause, tokens)
    cause = providers_cause(turn.model, turn.at - before.at, usage, _reasoning_from(turn))
    # A rollout does not show the tools, which may have changed between two turns unless the read got past them.
    may_be_tools = cause == "routing" and _user_spoke(turn) and usage.cache_read < head
    return Miss("routing_or_tools" if may_be_tools else cause, tokens)


def _reasoning_from(turn: Turn) -> int:
    """If the user has just spoken: the prompt at which the model first reasoned since they last did."""
    found, each = 0, turn
    if _user_spoke(turn):
        while each.parent and (each is turn or not _user_spoke(each)):
            if each.parent.usage and any(item.get("type") == "reasoning" for item in each.messages):
                found = each.parent.usage.prompt
            each = each.parent
    return found


def _user_spoke(turn: Turn) -> bool:
    return any(item.get("role") == "user" for item in turn.messages)
