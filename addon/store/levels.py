"""What used up a plan: its calls, added up by the level at which the provider's meter stood for them.

So a window has a few hundred rows however many calls it had, and any number of writers can share them.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

CAUSES = ("output", "fresh", "cold", "missed", "reads")


class Level(NamedTuple):
    """One conversation's calls at one reading of one window."""

    principal: str
    account: str
    limit_name: str  # the window: 5h, 7d
    resets_at: int
    used: float
    conversation: str
    project: str
    model: str
    first_at: float
    last_at: float
    calls: int = 0
    # These five are in dollars, at the prices that `bill.limits.weighed` guesses for a plan.
    output: float = 0.0
    fresh: float = 0.0  # text that was sent for the first time
    cold: float = 0.0  # text that was sent again after the cache had lapsed
    missed: float = 0.0  # or because something before it had changed
    reads: float = 0.0
    cold_returns: int = 0
    paused_seconds: float = 0.0  # before those returns
    overage: float = 0.0  # real money


_KEY, _SUMS = Level._fields[:8], Level._fields[10:]
MERGING = f"""ON CONFLICT ({", ".join(_KEY)}) DO UPDATE SET
    first_at = least(plan_levels.first_at, excluded.first_at),
    last_at = greatest(plan_levels.last_at, excluded.last_at),
    {", ".join(f"{name} = plan_levels.{name} + excluded.{name}" for name in _SUMS)}"""


def merged(levels: Iterable[Level]) -> list[Level]:
    """Adds up those with one key, as MERGING does."""
    found: dict[tuple[Any, ...], Level] = {}
    for level in levels:
        if old := found.get(key := level[: len(_KEY)]):
            sums = {name: getattr(old, name) + getattr(level, name) for name in _SUMS}
            times: dict[str, Any] = {
                "first_at": min(old.first_at, level.first_at),
                "last_at": max(old.last_at, level.last_at),
            }
            level = level._replace(**sums, **times)
        found[key] = level
    return list(found.values())
