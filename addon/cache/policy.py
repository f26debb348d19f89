"""The arithmetic of the levers. Costs are for one token, as multiples of its input price.

A silence is the seconds from one call of a conversation to its next, or NEVER.
"""

from collections.abc import Sequence

from tersewire.addon.cache.habits import NEVER
from tersewire.addon.wire.cache_rules import CacheRules

REFRESH_LEAD_SECONDS = 15  # a refresh leaves this long before the cache would lapse

# The longer lifetime is a bet that a pause will come. Without proof of one, a conversation stakes at most this share
# of its bill so far, and what it has won.
MOST_STAKED = 0.15

# How people pause: of the silences that pass five minutes, nearly three in four end, half of those within a quarter of
# an hour. A user's own are added to these, since a few dozen alone give an erratic count.
USUAL_SILENCES = (*(round(300 / ((rank + 0.5) / 128) ** 1.5) for rank in range(128)), *(NEVER,) * 48)

_OTHERS_WEIGHT = 8  # all other conversations together count as much as this many pauses of the one in hand
_SURE_SHARE, _SURE_PAUSES = 0.75, 3
_NEARLY_AS_CHEAP = 1.01  # of such counts we take the highest, since too few refreshes lose more than too many


def longer_lifetime_pays(own: Sequence[int], others: Sequence[int], rules: CacheRules) -> bool:
    """Text is written once, and again after each pause that outlasts its lifetime, until its conversation ends."""
    weight = min(1, _OTHERS_WEIGHT / max(len(others), 1))

    def cost(lifetime: float, write: float) -> float:
        own_lapses, other_lapses = (sum(lifetime <= each < NEVER for each in silences) for silences in (own, others))
        return write * weight * others.count(NEVER) + (write - rules.read) * (own_lapses + weight * other_lapses)

    return cost(rules.long, rules.write_long) < cost(rules.short, rules.write)


def nearly_always_pauses(silences: Sequence[int], rules: CacheRules) -> bool:
    lapses = [seconds for seconds in silences if seconds >= rules.short]
    covered = sum(seconds < rules.long for seconds in lapses)
    return covered >= max(_SURE_PAUSES, _SURE_SHARE * len(lapses))


def refreshes_worth_sending(silences: Sequence[int], lifetime: float, rules: CacheRules, most: int) -> int:
    """The count at which a silence costs least: each refresh is a read, and a return after the last one a write."""
    period = lifetime - REFRESH_LEAD_SECONDS
    lapse = (rules.write_long if lifetime > rules.short else rules.write) - rules.read

    def cost(count: int) -> float:
        sent = sum(min(count, seconds // period) for seconds in silences)
        return rules.read * sent + lapse * sum(lifetime + count * period <= seconds < NEVER for seconds in silences)

    costs = list(map(cost, range(most + 1)))
    affordable = min(costs) * _NEARLY_AS_CHEAP
    return max((count for count, each in enumerate(costs) if each < affordable), default=costs.index(min(costs)))
