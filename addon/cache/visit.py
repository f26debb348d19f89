"""One call's dealings with the provider's cache, from the request to the usage in its reply."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from tersewire.addon.bill import model
from tersewire.addon.bill.model import Bill, Marks, Prompt, bill
from tersewire.addon.bill.records import CacheReport, Miss
from tersewire.addon.cache import levers
from tersewire.addon.cache.memory import Prefix
from tersewire.addon.cache.misses import AGED, duration, miss_of
from tersewire.addon.cache.policies import LIFETIME, MARKS, REFRESHES, SAFE, Call
from tersewire.addon.cache.shadows import Line, credit
from tersewire.addon.cache.situation import Situation
from tersewire.addon.settings.model import CacheLevers
from tersewire.addon.store.amounts import DAY
from tersewire.addon.store.ledger import Pointer
from tersewire.addon.wire.cache_marks import IN_HEAD, MOST_MARKS, Edits
from tersewire.addon.wire.cache_rules import is_refresh
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.usage import Usage

NO_LEVERS = CacheLevers(marks=False, lifetime=False)
REFUSAL_SECONDS = 30 * DAY

_OUTLIVED = 1.1  # lifetimes are minimums, so only a hit well past one shows a longer
_MOST_MARKED = 4 * MOST_MARKS  # messages that are parsed to look for marks
_MOST_FAILED_REFRESHES = 1  # a provider may drop an entry now and then
_SELF_REFRESH_SECONDS = 7 * DAY  # for which a client that has sent a refresh is left to send its own


class Outlook(NamedTuple):
    """What the cache will do for a request that has not left yet. Prices are multiples of the input price."""

    cached: int = 0  # tokens of the request that are still cached; 0 if its messages are cold
    read: float = 1
    rewrite: float = 1  # of all messages, if old ones change
    lapse_share: float = 0  # of this user's calls, those that come after that lifetime has run out


class Visit:
    """Its methods raise one of MALFORMED for a body of the wrong shape."""

    def __init__(
        self, seen: Situation, stored: Mapping[bytes, Pointer], chosen: CacheLevers, body: Json, marked: Sequence[int]
    ) -> None:
        """`marked` has the indexes of the messages of `body` that may hold a mark."""
        self.seen, self.chosen = seen, chosen if len(marked) <= _MOST_MARKED else NO_LEVERS
        marks = seen.rules.marking.find(body, marked[-_MOST_MARKED:])
        with seen.memory.lock:
            seen.recall(marks, stored)
            self._before = seen.before.line if seen.before else Line()
            self._call = self._expected_call(len(body.get(seen.rules.marking.listed) or ()))
        self.no_refresh = ""  # why, if refreshes are on and this request can't have any
        self.prefix: Prefix | None = None  # once the reply has come
        self._is_refresh, self._rebase, self._sent = is_refresh(body), "", self._call.asked

    @property
    def lever_at_risk(self) -> str:
        """The one to blame if the host refuses this request's marks."""
        return LIFETIME if self._lengthens_head or self._lengthens_history else MARKS

    @property
    def unsent_refreshes(self) -> int:
        """How many could have followed the reply, had the settings not turned them off."""
        if not self.prefix or self.chosen.keep_warm or self.chosen is NO_LEVERS or self.no_refresh:
            return 0
        return SAFE.refreshes_for(self.seen.rules, self.prefix.cached, self.prefix.prompt, self.prefix.awaits_tool)

    def outlook(self, least_seconds: float = 0) -> Outlook:
        """`least_seconds` is how long the user says that the cache lasts."""
        seen, rules, before = self.seen, self.seen.rules, self.seen.before
        with seen.memory.lock:
            kept, rewritten = (self._choice(each).history for each in (False, True))
            lapse_share = seen.habits.lapses[rewritten > rules.short] / max(seen.habits.calls, 1)
        if not kept and seen.client_mark is None:
            return Outlook()
        if before is None:  # it may have been cached without us
            cached = 0 if seen.is_first else seen.text.chars // 4 + seen.chars // 4
        elif seen.source:
            held = seen.source.cached
            cached = held.tokens if seen.at < held.used_at + max(held.lifetime, least_seconds) else 0
        else:
            cached = 0
        return Outlook(cached, rules.read, rules.write_long if rewritten > rules.short else rules.write, lapse_share)

    def mark(self, body: Json, marked: Sequence[int], rebase: str = "") -> bool:
        """Changes the outgoing body, and says if it did. `rebase` is the cause, if we changed text that was sent."""
        seen, edits, asked, self._rebase = self.seen, Edits(), self._call.asked, rebase
        with seen.memory.lock:
            if seen.source and not seen.source.line.is_over:
                if seen.source.called_at >= seen.memory.started_at:  # else no proxy may have been there to refresh it
                    seen.shadows.wait(seen.rules, seen.shared, seen.source.line, seen.at)
                seen.source.line.end()  # so that no refresh goes out while the model answers
            chosen = self._choice(bool(rebase))
        if chosen == asked:
            return False
        try:
            self._sent = levers.apply(seen, asked, chosen, body, seen.rules.marking.find(body, marked), edits)
        except BaseException:
            edits.undo()
            raise
        return bool(edits)

    def refused(self, lever: str) -> None:
        """The host took this request only without what the lever did to it."""
        with self.seen.memory.lock:
            self.seen.route.refused_until[lever] = self.seen.at + REFUSAL_SECONDS

    def replied(
        self, reported: Usage | None, awaits_tool: bool, owner: bytes
    ) -> tuple[CacheReport, dict[bytes, Pointer]]:
        """Corrects what we know by the provider's usage. Gives the call's report, and the records to store."""
        seen, before, usage = self.seen, self._before, reported or self._assumed_usage()
        if usage.lifetime_unsaid and self._sent.history > seen.rules.short:
            usage = replace(usage, cache_write=0, cache_write_1h=usage.cache_write + usage.cache_write_1h)
        with seen.memory.lock:
            miss = miss_of(seen, usage, self._rebase) if reported else None
            self._learn_of_host(usage, miss)
            self._learn_of_person(usage, awaits_tool)
            was_kept = seen.is_steady and before.without_us.is_warm(seen.at) if seen.before else bool(seen.ttls)
            call, sent, ours = self._billed_call(usage)
            plain, line = seen.shadows.call(call, seen.shared, before, ours)
            gain = plain.cost - model.cost(seen.rules, usage)
            gains = credit(call, sent, before, plain, ours, gain) if reported and plain.cost != ours.cost else {}
            self.prefix = self._prefix(call, line, awaits_tool)
            self._plan_refreshes(self.prefix)
            records = seen.remember(self.prefix, owner)
        lifetime = line.ours.lifetime if line.ours.tokens else 0
        without = plain.usage(usage) if gains else None
        return CacheReport(without, gains, miss, seen.pause, lifetime, self._actions(), was_kept), records

    # The request, in the numbers that a policy takes

    def _expected_call(self, messages: int) -> Call:
        seen, before, tokens = self.seen, self.seen.before, self.seen.expected_tokens
        head = seen.shared.tokens or seen.shared_chars // 4
        may_mark = self.chosen.marks and seen.rules.needs_marks and seen.may_use(MARKS) and not seen.route.lengthens
        marks_history = may_mark and levers.history_wants_mark(seen, messages)
        marks_head = may_mark and levers.head_wants_mark(seen, head)
        # A lifetime that the client states stays, and none may rise along the prompt.
        ttls = {*seen.ttls} | ({""} if marks_history or marks_head else set())
        is_bare = "" in ttls and ttls <= {"", seen.rules.marking.long_ttl} and not seen.route.lengthens
        return Call(
            seen.rules,
            Prompt(seen.at, tokens, head, before.prompt if before and seen.is_steady else 0),
            self._asked(min(before.client_cached, tokens - 1) if before else 0),
            marks_head,
            tokens if marks_history else 0,
            self.chosen.lifetime and is_bare and seen.rules.long > 0 and seen.may_use(LIFETIME),
        )

    def _asked(self, cached: int) -> Marks:
        """`cached` is how many tokens the client's marks, or a gateway's, cover."""
        seen, ttls = self.seen, self.seen.ttls
        head = seen.lifetime_of(ttls[0]) if seen.marks_head else 0
        has_more = len(ttls) > 1 if seen.marks_head else bool(ttls or cached)
        return Marks(head, seen.lifetime_of(ttls[-1] if ttls else ""), cached) if has_more else Marks(head)

    def _choice(self, is_rewritten: bool) -> Marks:
        seen, history = self.seen, model.NOTHING if is_rewritten else self._before.ours
        return seen.shadows.policy.marks(self._call, seen.shared.seen_at, seen.shared.ours, history)

    @property
    def _marks_head(self) -> bool:
        return self._sent.head > 0 and not self._call.asked.head

    @property
    def _marks_history(self) -> bool:
        return self._sent.tokens > self._call.asked.tokens

    @property
    def _lengthens_head(self) -> bool:
        return self._sent.head > max(self._call.asked.head, self.seen.rules.short)

    @property
    def _lengthens_history(self) -> bool:
        return self._sent.history > max(self._call.asked.history, self.seen.rules.short)

    # The reply

    def _assumed_usage(self) -> Usage:
        """For a reply that has none, as a Chat stream may: the cache did as it was asked."""
        seen = self.seen
        prompt = max((seen.text.chars + seen.chars) // 4, self._before.tokens, 1)
        if seen.client_mark in (None, IN_HEAD) and not self._marks_history:
            return Usage(prompt)
        read = seen.source.cached.tokens if seen.source and seen.is_warm else 0
        return Usage(0, read, prompt - read, lifetime_unsaid=True)

    def _learn_of_host(self, usage: Usage, miss: Miss | None) -> None:
        """Notices a gateway that lengthens marks, or no longer does, and refreshes that keep nothing."""
        seen, route, short, cached = self.seen, self.seen.route, self.seen.rules.short, self._before.ours
        is_asked_for = max(self._sent.head, self._sent.history) > short and not route.lengthens
        outlived = seen.source and cached.lifetime <= short < (seen.at - cached.used_at) / _OUTLIVED
        was_hit = seen.source and miss is None and usage.cache_read >= cached.tokens > seen.source.head_tokens
        wrote_short = usage.cache_write and not usage.lifetime_unsaid and seen.rules.needs_marks
        is_lost = miss is not None and miss.cause == "unknown" and seen.pause >= short
        if (outlived and was_hit) or (usage.cache_write_1h and not usage.cache_write and not is_asked_for):
            route.lengthens = True
        elif wrote_short or is_lost:
            route.lengthens = False
        route.has_cache |= usage.prompt > usage.input
        if self._before.refreshed and seen.is_warm:
            route.failed_refreshes = 0 if was_hit else route.failed_refreshes + is_lost

    def _learn_of_person(self, usage: Usage, awaits_tool: bool) -> None:
        seen, rules = self.seen, self.seen.rules
        seen.habits.tool_called_at = seen.at if awaits_tool else 0
        is_late = max(seen.pause, seen.at - seen.shared.seen_at) > rules.short / 2  # else it is a probe, or a count
        if self._is_refresh and is_late and usage.cache_read:
            seen.shadows.own.self_refreshed_at = seen.at
        if not (seen.is_first or seen.shadows.own.is_helper):
            idle = seen.at - self._before.ours.used_at if self._before.refreshed else seen.pause
            seen.habits.note_call(idle >= rules.short, idle >= max(rules.long, rules.short))

    def _billed_call(self, usage: Usage) -> tuple[Call, Marks, Bill]:
        """The call, our marks and their bill, as the provider's usage shows them to have been."""
        seen, rules, before, expected = self.seen, self.seen.rules, self.seen.before, self._call
        cached = client_cached = usage.prompt - usage.input
        if seen.route.has_cache and not rules.needs_marks and usage.prompt >= rules.minimum:
            cached = client_cached = usage.prompt  # few such providers report a write
        if self._marks_head or self._marks_history:
            client_cached = min(before.client_cached, cached) if before else 0
        asked = self._asked(client_cached)
        sent = asked if self._sent == expected.asked else structs.replace(self._sent, tokens=cached)
        if rules.needs_marks and usage.cache_write and not usage.cache_write_1h and sent.history > rules.short:
            is_clients = sent == asked
            sent = structs.replace(sent, history=rules.short)  # whatever was asked for
            asked = sent if is_clients else asked

        # A policy that had kept the cache warm would not have aged the history now.
        is_aged_as_cold = self._rebase == AGED and not self._before.ours.is_warm(seen.at)
        kept = 0 if self._rebase and not is_aged_as_cold else expected.prompt.kept
        head = self._shared_tokens(usage, sent, kept) if sent.head or expected.may_mark_head else 0
        prompt = Prompt(seen.at, usage.prompt, head, kept, min(seen.shared.least_read, usage.cache_read))
        rules = replace(rules, minimum=0) if 0 < cached < rules.minimum else rules
        prompt = model.fitted(prompt, bill(rules, prompt, sent, seen.shared.ours, self._before.ours), usage)
        reach = cached if self._marks_history else kept if seen.has_loose_end else usage.prompt
        call = structs.replace(expected, rules=rules, prompt=prompt, asked=asked, may_mark=expected.may_mark and reach)
        return call, sent, bill(rules, prompt, sent, seen.shared.ours, self._before.ours)

    def _shared_tokens(self, usage: Usage, sent: Marks, kept: int) -> int:
        """Of the head. The usage shows them when nothing else is cached, or is read."""
        seen, shared = self.seen, self.seen.shared
        is_cold = not (kept and self._before.ours.is_warm(seen.at)) and (seen.is_first or seen.before)
        if sent.head and not sent.history:
            shared.tokens = usage.prompt - usage.input or shared.tokens
        elif is_cold and shared.ours.is_warm(seen.at):
            shared.tokens = usage.cache_read or shared.tokens
        elif is_cold and sent.head > sent.history and not usage.cache_read:
            shared.tokens = usage.cache_write_1h or shared.tokens
        if not shared.tokens:
            shared.tokens = round(self._head_tokens(usage.prompt) * seen.shared_chars / max(seen.text.chars, 1))
        if is_cold and not (shared.ours.is_warm(seen.at) or self._marks_head):
            shared.least_read = min(usage.cache_read, shared.tokens)
        return min(shared.tokens, usage.prompt)

    def _head_tokens(self, tokens: int) -> int:
        """Of all the tools and the system prompt, in a prompt of so many."""
        seen = self.seen
        if seen.before:
            return min(seen.before.head_tokens, tokens)
        share = seen.text.chars / max(seen.text.chars + seen.chars, 1)
        return round(max(tokens * share, tokens - seen.chars / 3 if seen.is_first else 0))

    def _prefix(self, call: Call, line: Line, awaits_tool: bool) -> Prefix:
        seen, before, hashes = self.seen, self.seen.before, self.seen.hashes
        stem = seen.turn_starts[-1] if seen.turn_starts else 0
        began_at = before.began_at if before else seen.at
        prefix = Prefix(seen.head, hashes[-1], len(hashes) - 1, (stem, hashes[stem]), seen.at, began_at, line)
        prefix.head_tokens, prefix.client_mark = self._head_tokens(line.tokens), seen.client_mark
        prefix.client_cached = call.asked.tokens or (call.prompt.head if call.asked.head else 0)
        prefix.was_steady, prefix.had_reminder, prefix.awaits_tool = seen.is_steady, seen.has_reminder, awaits_tool
        prefix.asked_with = before.asked_with if before and before.awaits_tool else line.tokens
        return prefix

    def _plan_refreshes(self, prefix: Prefix) -> None:
        seen, route = self.seen, self.seen.route
        if route.failed_refreshes > _MOST_FAILED_REFRESHES:
            route.refused_until[REFRESHES], route.failed_refreshes = seen.at + REFUSAL_SECONDS, 0
        if route.refused(REFRESHES) > seen.at:
            self.no_refresh = self.no_refresh or "this host has refused them, or they did not keep its cache"
        elif seen.at - seen.shadows.own.self_refreshed_at < _SELF_REFRESH_SECONDS:
            self.no_refresh = self.no_refresh or "the client sends its own"
        if self.chosen.keep_warm and not (self.no_refresh or seen.compacts):
            seen.shadows.pause(seen.rules, prefix.line, prefix.awaits_tool, self.chosen.max_refreshes)

    def _actions(self) -> list[str]:
        seen, actions = self.seen, []
        if self._marks_head:
            actions.append("Added a cache mark after the system prompt and tools.")
        if self._marks_history:
            actions.append("Added a cache mark near the conversation's end.")
        if self._lengthens_head or self._lengthens_history:
            what = "the prompt" if self._lengthens_history else "the tools and the system prompt"
            actions.append(f"Asked to cache {what} for {duration(seen.rules.long)}.")
        if self._before.refreshed and seen.is_warm:
            actions.append(f"Refreshes that kept the cache warm since the call before: {self._before.refreshed}.")
        if self.chosen.keep_warm and self.no_refresh and seen.rules.needs_marks:
            actions.append(f"No refresh: {self.no_refresh}.")
        return actions
