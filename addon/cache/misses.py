"""Why text that the provider had cached was paid for in full again."""

import re
from bisect import bisect_left

from tersewire.addon.bill.records import Miss
from tersewire.addon.cache.heads import HeadHashes
from tersewire.addon.cache.memory import Prefix
from tersewire.addon.cache.situation import Situation
from tersewire.addon.wire.cache_rules import CacheRules
from tersewire.addon.wire.usage import Usage

AGED, OUR_SETTINGS = "aged", "settings_changed"  # the causes of a rebase

# A shorter read is no miss: providers that cache unasked do so in steps, and leave out a prompt's end.
_SLACK_SHARE, _UNASKED_SLACK_TOKENS = 0.02, 1024
_SURELY_KEPT_SECONDS = 300  # OpenAI may drop an idle prefix from then on
_OPENAI = re.compile(r"gpt-(?!oss)|codex|^o\d")
_FORGETS_REASONING = re.compile(r"gpt-5(?!\.[6-9]|\.\d\d)|^o\d")  # from GPT-5.6 on, earlier turns' reasoning stays
_KEY_DIFFERS = "The field prompt_cache_key "
_EXPLANATIONS = {
    "reasoning_dropped": "Once the user speaks, this model leaves out the last turn's reasoning, so that turn is new.",
    "evicted": "The request began as the last one did. The provider may drop a prefix after five idle minutes.",
    "routing": "The request began as the last one did, so the provider most likely sent it to another machine.",
    AGED: "Tersewire shortened old results.",
    OUR_SETTINGS: "Tersewire sent old text as the client wrote it, because it was turned off or refused.",
}


def miss_of(seen: Situation, usage: Usage, rebase: str) -> Miss | None:
    if (before := seen.before) is None:
        return None
    cached = before.cached
    if not (tokens := missed_tokens(seen.rules, cached.tokens, usage)):
        return None
    if seen.at >= cached.until:  # then no change cost anything
        idle = f"{duration(seen.at - cached.used_at)} passed"
        return Miss("expired", tokens, f"{idle}, and the cache lasts {duration(cached.lifetime)}.")
    for part in HeadHashes.__struct_fields__:
        if getattr(before.head, part) != getattr(seen.head, part):
            difference = _head_difference(seen, before, part)
            return Miss("key_changed" if difference.startswith(_KEY_DIFFERS) else f"{part}_changed", tokens, difference)
    if not seen.extends:
        return Miss("messages_changed", tokens, _history_difference(seen))
    reasoning_from = 0 if before.awaits_tool else before.asked_with
    cause = rebase or providers_cause(seen.head.model, seen.at - cached.used_at, usage, reasoning_from)
    return Miss(cause, tokens, _EXPLANATIONS.get(cause, ""))


def missed_tokens(rules: CacheRules, cached: int, usage: Usage) -> int:
    """Of so many that were cached; 0 if they are too few to be a miss."""
    tokens = min(cached, usage.prompt) - usage.cache_read
    return tokens if tokens > _SLACK_SHARE * cached + (0 if rules.needs_marks else _UNASKED_SLACK_TOKENS) else 0


def providers_cause(model: str, pause: float, usage: Usage, reasoning_from: int) -> str:
    """Of a miss on a prompt that began as the last one did, within its lifetime.

    `reasoning_from` is 0 unless the user has just spoken: then, the tokens before the last turn's reasoning.
    """
    if not _OPENAI.search(model):
        return "unknown"
    is_read_that_far = usage.cache_read >= reasoning_from * (1 - _SLACK_SHARE) - _UNASKED_SLACK_TOKENS
    if reasoning_from and is_read_that_far and _FORGETS_REASONING.search(model):
        return "reasoning_dropped"
    return "evicted" if pause >= _SURELY_KEPT_SECONDS else "routing"


def duration(seconds: float) -> str:
    count, unit = (round(seconds / 3600), "hour") if seconds == 3600 or seconds >= 7200 else (seconds // 60, "minute")
    return f"{count:.0f} {unit}{'s' * (count != 1)}"


def _head_difference(seen: Situation, before: Prefix, part: str) -> str:
    if part == "model":
        return f"The model went from {before.head.model} to {seen.head.model}."
    earlier = seen.memory.head_texts.get((seen.principal, before.head))
    return seen.text.difference_from(earlier, part) if earlier else ""


def _history_difference(seen: Situation) -> str:
    earlier, hashes = seen.memory.histories.get(seen.followed_key), seen.hashes
    if not earlier or earlier[0] != hashes[0]:
        return ""
    length = min(len(earlier), len(hashes))
    first = bisect_left(range(length), True, key=lambda place: earlier[place] != hashes[place])
    if first == length:
        return "The history went back to an earlier point."
    return f"The history first differs at {seen.describe(first - 1)}."
