"""The few ways in which we may use a provider's cache. A policy sees only numbers, so it can be played on a record."""

from dataclasses import dataclass
from enum import IntEnum

from msgspec import Struct

from tersewire.addon.bill.model import Cached, Marks, Prompt
from tersewire.addon.wire.cache_rules import CacheRules

MARKS, LIFETIME, REFRESHES = "marks", "lifetime", "refreshes"  # the levers
# Before the cache would lapse. A late refresh is billed as a write. One at 30 would meet pi's own.
REFRESH_LEAD_SECONDS = 25

# What a pause's refreshes may cost, as a share of the prompt's plain price. A lapse costs 1.2.
_STAKE, _STAKE_FOR_A_TOOL = 0.15, 0.6
_LONGEST_TOOL_SECONDS = 3600


class Call(Struct, frozen=True, gc=False):
    """A request, and what we may do to it."""

    rules: CacheRules
    prompt: Prompt
    asked: Marks  # the client's own
    may_mark_head: bool = False
    may_mark: int = 0  # tokens, as far as a mark of ours in its messages would reach
    may_lengthen: bool = False


class Hour(IntEnum):
    """What gets the longer lifetime, when it has to be written anyway."""

    NOTHING = 0
    MISSED_HEAD = 1  # a head that lapsed less than that lifetime ago
    KNOWN_HEAD = 2  # a head that has lapsed before
    EVERYTHING = 3


@dataclass(frozen=True, slots=True)
class Policy:
    adds_marks: bool
    hour: Hour
    refreshes: bool

    def marks(self, call: Call, seen_at: float, head: Cached, history: Cached) -> Marks:
        """`seen_at` is when the person last sent this head, or 0. What is warm keeps its lifetime."""
        asked, rules, at = call.asked, call.rules, call.prompt.at
        hour = self.hour if call.may_lengthen else Hour.NOTHING
        idle, head_is_warm = at - max(seen_at, head.used_at), head.is_warm(at)
        on_head, on_history, tokens = asked.head, asked.history, asked.tokens
        if self.adds_marks and call.may_mark:
            on_history, tokens = rules.short, call.may_mark
        if self.adds_marks and call.may_mark_head and (on_history or idle < (rules.long if hour else rules.short)):
            on_head = rules.short
        if not hour:
            return Marks(on_head, on_history, tokens)

        if head_is_warm:
            long_head = head.lifetime > rules.short
        else:
            has_lapsed = seen_at > 0 and idle >= rules.short
            long_head = hour is Hour.EVERYTHING or (has_lapsed and (hour is Hour.KNOWN_HEAD or idle < rules.long))
        if history.is_warm(at) and call.prompt.kept:
            long_history = history.lifetime > rules.short
        else:
            long_history = long_head or not on_head  # what extends a short-lived prefix may lapse with it
        if on_history and long_history and hour is Hour.EVERYTHING:
            on_history, long_head = rules.long, True
        return Marks(rules.long if on_head and long_head else on_head, on_history, tokens)

    def refreshes_for(self, rules: CacheRules, history: Cached, tokens: int, awaits_tool: bool) -> int:
        """The most for the pause after a prompt of so many tokens, of which `history` is cached."""
        is_worth_reading = tokens - history.tokens < rules.read * history.tokens  # the rest is paid in full each time
        if not (self.refreshes and is_worth_reading and rules.read):
            return 0
        usual = int(round(_STAKE / rules.read, 3))
        for_tool = int(min(round(_STAKE_FOR_A_TOOL / rules.read, 3), _LONGEST_TOOL_SECONDS / period(history)))
        return max(usual, for_tool) if awaits_tool else usual


SAFE = Policy(adds_marks=True, hour=Hour.KNOWN_HEAD, refreshes=True)
NOTHING_DONE = Policy(adds_marks=False, hour=Hour.NOTHING, refreshes=False)
LONG_LIVED = Policy(adds_marks=True, hour=Hour.EVERYTHING, refreshes=True)

# Stored figures are in this order. Of two that cost the same, the earlier is chosen.
POLICIES = (
    SAFE,
    Policy(adds_marks=True, hour=Hour.MISSED_HEAD, refreshes=True),
    Policy(adds_marks=True, hour=Hour.KNOWN_HEAD, refreshes=False),
    NOTHING_DONE,
    LONG_LIVED,
)


def period(history: Cached) -> float:
    return history.lifetime - REFRESH_LEAD_SECONDS
