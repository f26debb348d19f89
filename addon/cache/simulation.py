"""Plays the proxy's cache policy on a record of one person's calls, given as plain numbers."""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from cachetools import LRUCache

from tersewire.addon.bill import model
from tersewire.addon.bill.model import Marks, Prompt, bill
from tersewire.addon.cache.policies import NOTHING_DONE, POLICIES, Call
from tersewire.addon.cache.shadows import Evidence, Head, Line, Shadows, credit
from tersewire.addon.settings.model import CacheLevers
from tersewire.addon.wire.cache_rules import CacheRules
from tersewire.addon.wire.usage import Usage

_MOST_LINES, _MOST_HEADS, _MOST_KINDS = 5000, 500, 500
_PLAIN = POLICIES.index(NOTHING_DONE)


@dataclass(slots=True)
class Recorded:
    """One call, as it went without our levers."""

    at: float
    rules: CacheRules
    usage: Usage
    key: Hashable  # names the call, or its conversation
    follows: Hashable | None  # the `key` of the call that it extends; None if it is a conversation's first
    head: int  # tokens at its start that the person's conversations share
    head_key: Hashable = ""  # the same for the same model and head
    kind: Hashable = ""  # of work: the same for all conversations of one agent
    lifetime: float | None = None  # of the client's marks, or 0 if it sets none; None if they state no lifetime
    is_rewritten: bool = False  # its old messages, or something before them, are known to have changed
    is_helper: bool = False
    awaits_tool: bool = False  # its reply calls a tool
    is_last: bool = False  # plainly so: it asks for the summary, or its reply is a sub-agent's report
    may_refresh: bool = False  # the provider takes a refresh of it, and it is not on a login


@dataclass(slots=True)
class Played:
    usage: Usage  # with our levers; the recorded one itself if they changed nothing
    gains: dict[str, float]  # by lever, in plain input tokens; the refreshes' cost is not taken off


@dataclass(slots=True)
class _Pause:
    call: Recorded
    shadows: Shadows
    head: Head
    line: Line
    due: float


class Simulation:
    """Give it the calls in the order of time."""

    def __init__(self, levers: CacheLevers) -> None:
        self._levers = levers
        self._overall: defaultdict[float, Evidence] = defaultdict(Evidence)  # by the provider's longer lifetime
        self._kinds: LRUCache[Hashable, Evidence] = LRUCache(_MOST_KINDS)
        self._heads: LRUCache[Hashable, Head] = LRUCache(_MOST_HEADS)
        self._lines: LRUCache[Hashable, Line] = LRUCache(_MOST_LINES)
        self._latest: LRUCache[Hashable, Line] = LRUCache(_MOST_KINDS)
        self._pauses: list[_Pause] = []
        self._refreshes: list[tuple[Recorded, Usage]] = []

    def play(self, recorded: Recorded) -> Played:
        self._wait(recorded.at)
        rules, usage, head = recorded.rules, recorded.usage, self._heads.setdefault(recorded.head_key, Head())
        own = self._kinds.setdefault((recorded.kind, rules.long), Evidence(is_helper=recorded.is_helper))
        shadows = Shadows(own, self._overall[rules.long])
        before = self._lines.get(recorded.follows) or Line()
        before.end()
        if recorded.follows is None and recorded.kind in self._latest:
            self._latest[recorded.kind].end()

        call = self._call(recorded, head, before)
        marks = shadows.policy.marks(call, head.seen_at, head.ours, before.ours)
        ours = bill(rules, call.prompt, marks, head.ours, before.ours)
        plain, line = shadows.call(call, head, before, ours)
        self._lines[recorded.key] = self._latest[recorded.kind] = line
        if self._levers.keep_warm and recorded.may_refresh and not recorded.is_last:
            shadows.pause(rules, line, recorded.awaits_tool, self._levers.max_refreshes)
            self._pauses.append(_Pause(recorded, shadows, head, line, line.next_refresh))
        if ours.cost == plain.cost:
            return Played(usage, {})
        gain = model.cost(rules, usage) - ours.cost
        return Played(ours.usage(usage), credit(call, marks, before, plain, ours, gain))

    def refreshes(self, until: float = 0) -> list[tuple[Recorded, Usage]]:
        """Takes those that were sent since it was last asked, each with the call that it repeats.

        At the end, ask with `until=math.inf` for those after the last calls.
        """
        self._wait(min(until, 2**40))
        taken, self._refreshes = self._refreshes, []
        return taken

    def _call(self, recorded: Recorded, head: Head, before: Line) -> Call:
        rules, tokens, levers = recorded.rules, recorded.usage.prompt, self._levers
        shared = min(recorded.head, tokens) if rules.needs_marks else 0
        lifetime = rules.short if recorded.lifetime is None else recorded.lifetime
        asked = Marks(lifetime if shared else 0, lifetime, tokens if lifetime else 0)
        prompt = Prompt(recorded.at, tokens, shared, 0 if recorded.is_rewritten else min(before.tokens, tokens))
        expected = bill(rules, prompt, asked, head.shadows[_PLAIN], before.without_us)
        may_mark = levers.marks and rules.takes_ours and not lifetime
        return Call(
            rules,
            model.fitted(prompt, expected, recorded.usage),
            asked,
            may_mark_head=may_mark and shared >= rules.minimum,
            may_mark=tokens if may_mark and prompt.kept else 0,
            may_lengthen=levers.lifetime and rules.takes_ours and rules.long > 0 and not recorded.lifetime,
        )

    def _wait(self, until: float) -> None:
        self._pauses = [pause for pause in self._pauses if pause.due < math.inf and not pause.line.is_over]
        for pause in self._pauses:
            if pause.due <= until:
                rules, head, line = pause.call.rules, pause.head, pause.line
                while (due := line.our_next_refresh) <= until:
                    refresh = line.note_refresh(rules, due, head)
                    self._refreshes.append((pause.call, refresh.usage(Usage(terms=pause.call.usage.terms))))
                pause.shadows.wait(rules, head, line, until)
                pause.due = line.next_refresh
