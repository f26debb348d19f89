"""Why text that the provider had cached was paid for in full again."""

from bisect import bisect_left

from tersewire.addon.bill.records import Miss
from tersewire.addon.cache.heads import HeadHashes
from tersewire.addon.cache.memory import CacheMemory
from tersewire.addon.cache.prefixes import Prefix
from tersewire.addon.cache.provider_misses import missed_tokens, providers_cause
from tersewire.addon.cache.situation import Situation
from tersewire.addon.wire.usage import Usage

AGED, OUR_SETTINGS = "aged", "settings_changed"  # the causes of a rebase

_KEY_DIFFERS = "The field prompt_cache_key "
_EXPLANATIONS = {
    "reasoning_dropped": "Once the user speaks, this model leaves out the last turn's reasoning, so that turn is new.",
    "evicted": "The request began as the last one did. The provider may drop a prefix after five idle minutes.",
    "routing": "The request began as the last one did, so the provider most likely sent it to another machine.",
    AGED: "Tersewire shortened old results.",
    OUR_SETTINGS: "Tersewire sent old text as the client wrote it, because it was turned off or refused.",
}


def miss_of(seen: Situation, usage: Usage, rebase: str, memory: CacheMemory) -> Miss | None:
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
            difference = _head_difference(seen, before, part, memory)
            return Miss("key_changed" if difference.startswith(_KEY_DIFFERS) else f"{part}_changed", tokens, difference)
    if not seen.extends:
        return Miss("messages_changed", tokens, _history_difference(seen, memory))
    reasoning_from = 0 if before.awaits_tool else before.asked_with
    cause = rebase or providers_cause(seen.head.model, seen.at - cached.used_at, usage, reasoning_from)
    return Miss(cause, tokens, _EXPLANATIONS.get(cause, ""))


def duration(seconds: float) -> str:
    count, unit = (round(seconds / 3600), "hour") if seconds == 3600 or seconds >= 7200 else (seconds // 60, "minute")
    return f"{count:.0f} {unit}{'s' * (count != 1)}"


def _head_difference(seen: Situation, before: Prefix, part: str, memory: CacheMemory) -> str:
    if part == "model":
        return f"The model went from {before.head.model} to {seen.head.model}."
    earlier = memory.head_texts.get((seen.outline.principal, before.head))
    return seen.outline.text.difference_from(earlier, part) if earlier else ""


def _history_difference(seen: Situation, memory: CacheMemory) -> str:
    earlier, hashes = memory.histories.get(seen.followed_key), seen.outline.hashes
    if not earlier or earlier[0] != hashes[0]:
        return ""
    length = min(len(earlier), len(hashes))
    first = bisect_left(range(length), True, key=lambda place: earlier[place] != hashes[place])
    if first == length:
        return "The history went back to an earlier point."
    return f"The history first differs at {seen.outline.describe(first - 1)}."
