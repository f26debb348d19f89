"""Why text that the provider had cached was paid for in full again."""

from bisect import bisect_left

from tersewire.addon.bill.records import Miss
from tersewire.addon.cache.heads import HeadHashes
from tersewire.addon.cache.memory import CacheMemory
from tersewire.addon.cache.prefixes import Prefix
from tersewire.addon.cache.situation import Situation
from tersewire.addon.wire.usage import Usage

AGED, OUR_SETTINGS = "aged", "settings_changed"  # the causes of a rebase

# A shorter read is no miss: providers that cache unasked do so in steps, and leave out a prompt's end.
_SLACK_SHARE, _UNASKED_SLACK_TOKENS = 0.02, 1024
_REBASES = {
    AGED: "Tersewire shortened old results.",
    OUR_SETTINGS: "Tersewire sent old text as the client wrote it, because it was turned off or refused.",
}


def miss_of(seen: Situation, usage: Usage, rebase: str, memory: CacheMemory) -> Miss | None:
    if (before := seen.before) is None:
        return None
    cached = before.cached
    tokens = min(cached.tokens, usage.prompt) - usage.cache_read
    if tokens <= _SLACK_SHARE * cached.tokens + (0 if seen.rules.needs_marks else _UNASKED_SLACK_TOKENS):
        return None
    if seen.at >= cached.until:  # then no change cost anything
        idle = f"{duration(seen.at - cached.used_at)} passed"
        return Miss("expired", tokens, f"{idle}, and the cache lasts {duration(cached.lifetime)}.")
    for part in HeadHashes.__struct_fields__:
        if getattr(before.head, part) != getattr(seen.head, part):
            return Miss(f"{part}_changed", tokens, _head_difference(seen, before, part, memory))
    if not seen.extends:
        return Miss("messages_changed", tokens, _history_difference(seen, memory))
    return Miss(rebase, tokens, _REBASES[rebase]) if rebase else Miss("unknown", tokens)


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
