"""What a call would have been billed without each lever. docs/cache.md gives the method in words."""

from dataclasses import dataclass, replace

from tersewire.addon.cache.habits import LIFETIME, MARKS, REFRESHES
from tersewire.addon.cache.prefixes import Lengthened, Prefix
from tersewire.addon.cache.situation import Situation
from tersewire.addon.wire.cache_rules import CacheRules
from tersewire.addon.wire.usage import Usage


@dataclass(frozen=True, slots=True)
class Counterfactual:
    without_levers: Usage | None  # None if it would have been the same
    gains: dict[str, float]  # in plain input tokens


def cost(usage: Usage, rules: CacheRules) -> float:
    """Of a prompt, in plain input tokens."""
    written = usage.cache_write * rules.write + usage.cache_write_1h * rules.write_long
    return usage.input + usage.cache_read * rules.read + written


def counterfactual(seen: Situation, sent: Prefix, usage: Usage) -> Counterfactual:
    """Takes the levers away one by one: the refreshes, then the lifetime, then the marks."""
    before, steps = seen.before, {}
    latest = usage
    if before and before.refreshes and seen.is_warm and seen.pause >= before.lifetime:
        read = _head_read(seen, usage, before.lifetime)
        steps[REFRESHES] = latest = _billed(
            usage, read, usage.prompt - usage.input, sent.reach is Lengthened.ALL or _is_long(seen)
        )
    if sent.reach or (before and before.reach) or (seen.shared and seen.shared.is_long):
        lapsed = not seen.is_warm or seen.pause >= seen.client_lifetime
        read = _head_read(seen, usage, seen.client_head_lifetime) if lapsed else usage.cache_read
        steps[LIFETIME] = latest = _billed(usage, read, usage.prompt - usage.input, _is_long(seen))
    if sent.is_marked or (before and before.is_marked):
        read = min(latest.cache_read, sent.client_cached, before.client_cached if before else 0)
        steps[MARKS] = latest = _billed(usage, read, sent.client_cached, _is_long(seen))
    gains, paid = {}, cost(usage, seen.rules)
    for lever, without in steps.items():
        if gain := cost(without, seen.rules) - paid:
            gains[lever], paid = gain, paid + gain
    return Counterfactual(latest if gains else None, gains)


def _is_long(seen: Situation) -> bool:
    return seen.client_lifetime > seen.rules.short


def _head_read(seen: Situation, usage: Usage, lifetime: float) -> int:
    """What would have been read with the messages cold, had the head been cached for so long."""
    shared = seen.shared
    if not seen.is_warm and not (shared.is_long if shared else seen.before and seen.before.reach):
        return usage.cache_read  # none of it was our doing
    if shared is None:
        return 0
    if seen.head_is_warm(lifetime) and not seen.is_warm:
        return usage.cache_read
    return min(usage.cache_read, shared.tokens if seen.head_is_warm(lifetime) and seen.marks_head else shared.floor)


def _billed(usage: Usage, read: int, cached: int, is_long: bool) -> Usage:
    cached = min(max(cached, read), usage.prompt)
    short, long = (0, cached - read) if is_long else (cached - read, 0)
    return replace(usage, input=usage.prompt - cached, cache_read=read, cache_write=short, cache_write_1h=long)
