"""Every policy's shadow bill, and the one rule that chooses among them.

The rule: use the safe policy until another has been cheaper by more than chance would explain, and then use that one
for as long as it stays ahead.
"""

import math
from collections.abc import Sequence

from msgspec import Struct, field

from tersewire.addon.bill.model import NOTHING, Bill, Cached, Marks, Prompt, bill
from tersewire.addon.cache.policies import (
    LIFETIME,
    LONG_LIVED,
    MARKS,
    NOTHING_DONE,
    POLICIES,
    REFRESH_LEAD_SECONDS,
    REFRESHES,
    SAFE,
    Call,
    Policy,
)
from tersewire.addon.wire.cache_rules import CacheRules

# The square of a lead in standard errors, which is how many like results in a row are needed; one large one counts as
# one. Doing nothing gives up every lever at once, so a few small losses of each must not be enough.
_CLEARLY = tuple(7.5 if policy is NOTHING_DONE else 3.84 for policy in POLICIES)
_KEPT = 0.999  # of the evidence, from one call to the next
_TRIAL_CONVERSATIONS = 3
_EACH = range(len(POLICIES))
_SAFE, _PLAIN, _LONG_LIVED = map(POLICIES.index, (SAFE, NOTHING_DONE, LONG_LIVED))


def _zeros() -> list[float]:
    return [0.0] * len(POLICIES)


def _nothing_cached() -> list[Cached]:
    return [NOTHING] * len(POLICIES)


class Head(Struct, array_like=True):
    """A head that a person's conversations share, as the provider has it and as it would under each policy."""

    seen_at: float = 0
    ours: Cached = NOTHING
    shadows: list[Cached] = field(default_factory=_nothing_cached)
    tokens: int = 0
    least_read: int = 0  # what was read of it when none of this person's calls had kept it warm


class Line(Struct, array_like=True):
    """The same for a conversation's last prompt, and the pause after it."""

    tokens: int = 0
    ours: Cached = NOTHING
    shadows: list[Cached] = field(default_factory=_nothing_cached)
    refreshed: int = 0  # times, by us
    planned: int = 0  # the most that we will
    refreshes_left: list[int] = field(default_factory=list)  # for each policy; empty once the pause is over
    leads: list[float] = field(default_factory=_zeros)  # of each policy, in this pause

    @property
    def is_over(self) -> bool:
        return not self.refreshes_left

    @property
    def our_next_refresh(self) -> float:
        is_wanted = not self.is_over and self.refreshed < self.planned
        return self.ours.until - REFRESH_LEAD_SECONDS if is_wanted else math.inf

    @property
    def next_refresh(self) -> float:
        """Under any policy."""
        wanted = (each.until for each, left in zip(self.shadows, self.refreshes_left, strict=False) if left)
        return min(min(wanted, default=math.inf) - REFRESH_LEAD_SECONDS, self.our_next_refresh)

    @property
    def without_us(self) -> Cached:
        return self.shadows[_PLAIN]

    def end(self) -> None:
        self.refreshes_left = []

    def note_refresh(self, rules: CacheRules, at: float, head: Head) -> Bill:
        """One of ours."""
        refresh = self.refresh(rules, at, head.ours, self.ours)
        head.ours, self.ours, self.refreshed = refresh.head, refresh.history, self.refreshed + 1
        return refresh

    def refresh(self, rules: CacheRules, at: float, head: Cached, history: Cached) -> Bill:
        prompt = Prompt(at, self.tokens, head.tokens, history.tokens)
        return bill(rules, prompt, Marks(0, history.lifetime, history.tokens), head, history)


class Evidence(Struct, array_like=True):
    """By how much each policy has been cheaper than the safe one. A pause and the call after it are one result."""

    leads: list[float] = field(default_factory=_zeros)
    squares: list[float] = field(default_factory=_zeros)  # of the results
    chosen: int = _SAFE
    conversations: int = 0
    is_helper: bool = False  # this kind of work first came while another waited for a tool, as a sub-agent does
    self_refreshed_at: float = 0  # when its client last sent a refresh of its own

    def add(self, before: Sequence[float], after: Sequence[float], kept: float) -> None:
        """A result has grown from `before` to `after`."""
        leads, squares, best = self.leads, self.squares, _SAFE
        for at in _EACH:
            leads[at] = leads[at] * kept + after[at] - before[at]
            squares[at] = max(squares[at] * kept * kept + after[at] ** 2 - before[at] ** 2, 0)
            if leads[at] > leads[best] and (at == self.chosen or leads[at] ** 2 > _CLEARLY[at] * squares[at]):
                best = at
        self.chosen = best


class Shadows:
    """The shadow bills of one kind of work, and of all that person's work but for helpers'."""

    __slots__ = "_overall", "own"

    def __init__(self, own: Evidence, overall: Evidence) -> None:
        self.own, self._overall = own, overall

    @property
    def policy(self) -> Policy:
        """One who gains by the hour overall gets it for a new kind of work too, and keeps it there if it pays."""
        own = self.own
        may_borrow = not own.is_helper and self._overall.chosen == _LONG_LIVED
        if may_borrow and (own.conversations < _TRIAL_CONVERSATIONS or own.leads[_LONG_LIVED] > own.leads[own.chosen]):
            return LONG_LIVED
        return POLICIES[own.chosen]

    def call(self, call: Call, head: Head, before: Line, ours: Bill) -> tuple[Bill, Line]:
        """Bills a call under each policy. Gives the bill without us, and the line that the call leaves."""
        rules, prompt, bills = call.rules, call.prompt, []
        for at, policy in enumerate(POLICIES):
            shared, history = head.shadows[at], before.shadows[at]
            bills.append(bill(rules, prompt, policy.marks(call, head.seen_at, shared, history), shared, history))
            head.shadows[at] = bills[at].head
            before.shadows[at] = _renewed(history, prompt)
        head.seen_at, head.ours, before.ours = max(head.seen_at, prompt.at), ours.head, _renewed(before.ours, prompt)
        self.own.conversations += not before.tokens
        self._add(before, [each.cost for each in bills], _KEPT)
        before.leads = _zeros()
        return bills[_PLAIN], Line(prompt.tokens, ours.history, [each.history for each in bills])

    def pause(self, rules: CacheRules, line: Line, awaits_tool: bool, most: int) -> None:
        """Plans the refreshes after a call. `most` is 0 where none can be sent."""

        def count(policy: Policy, history: Cached) -> int:
            return most and min(policy.refreshes_for(rules, history, line.tokens, awaits_tool), most)

        line.planned = count(self.policy, line.ours)
        line.refreshes_left = list(map(count, POLICIES, line.shadows))

    def wait(self, rules: CacheRules, head: Head, line: Line, until: float) -> None:
        """Bills the refreshes that each policy would have sent by then."""
        costs, left = _zeros(), line.refreshes_left
        for at in range(len(left)):
            while left[at] and (due := line.shadows[at].until - REFRESH_LEAD_SECONDS) <= until:
                refresh = line.refresh(rules, due, head.shadows[at], line.shadows[at])
                head.shadows[at], line.shadows[at], left[at] = refresh.head, refresh.history, left[at] - 1
                costs[at] += refresh.cost
        if any(costs):
            self._add(line, costs, 1)

    def _add(self, line: Line, costs: Sequence[float], kept: float) -> None:
        before, safe = line.leads, costs[_SAFE]
        line.leads = [lead + (safe - cost) for lead, cost in zip(before, costs, strict=True)]
        for evidence in (self.own,) if self.own.is_helper else (self.own, self._overall):
            evidence.add(before, line.leads, kept)


def _renewed(history: Cached, prompt: Prompt) -> Cached:
    """By a call that read it. A later call may branch off there too."""
    was_read = prompt.kept >= history.tokens and history.is_warm(prompt.at)
    return Cached(history.tokens, max(prompt.at, history.used_at), history.lifetime) if was_read else history


def credit(call: Call, marks: Marks, before: Line, plain: Bill, ours: Bill, gain: float) -> dict[str, float]:
    """Shares out among the levers what a call gained, or lost, against the bill without us."""
    gains, asked, rules = {}, call.asked, call.rules
    if before.refreshed and ours.read > plain.read and ours.history.lifetime <= max(asked.history, rules.short):
        gains[REFRESHES] = (ours.read - plain.read) * (rules.write - rules.read)
    if abs(rest := gain - sum(gains.values())) >= 1:
        is_marked = marks.tokens > asked.tokens or (marks.head and not asked.head)
        lever = MARKS if is_marked else LIFETIME if marks != asked or rest < 0 else REFRESHES
        gains[lever] = gains.get(lever, 0) + rest
    return gains
