"""One call's dealings with the provider's cache, from the request to the usage in its reply."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tersewire.addon.bill.records import CacheReport, Miss
from tersewire.addon.cache import levers
from tersewire.addon.cache.counterfactual import Counterfactual, cost, counterfactual
from tersewire.addon.cache.habits import DAY, LIFETIME, MARKS, NEVER, Activity
from tersewire.addon.cache.memory import CacheMemory, SharedHead
from tersewire.addon.cache.misses import duration, miss_of
from tersewire.addon.cache.outlook import Outlook
from tersewire.addon.cache.prefixes import Lengthened, Prefix
from tersewire.addon.cache.situation import Prompt, Situation
from tersewire.addon.faults import Faults
from tersewire.addon.settings.model import CacheLevers
from tersewire.addon.wire.cache_marks import AT_END, IN_HEAD, MOST_MARKS, Edits
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.usage import Usage

NO_LEVERS = CacheLevers(marks=False, lifetime=False)
REFUSAL_SECONDS = 30 * DAY

_OUTPUT_PRICE = 5
_SHORTEST_PAUSE = 240  # seconds; no cache lapses sooner
_OUTLIVED = 1.1  # lifetimes are minimums, so only a hit well past one shows a longer
_CONVERSATION_PATIENCE, _CONVERSATION_REST = 3, 3600
_MOST_MARKED = 4 * MOST_MARKS  # messages that are parsed to look for marks


class Visit:
    """Its methods raise one of MALFORMED for a body of the wrong shape."""

    def __init__(
        self,
        memory: CacheMemory,
        prompt: Prompt,
        stored: Mapping[bytes, bytes],
        chosen: CacheLevers,
        body: Json,
        marked: Sequence[int],
    ) -> None:
        """`marked` has the indexes of the messages of `body` that may hold a mark."""
        self.memory, self.chosen = memory, chosen if len(marked) <= _MOST_MARKED else NO_LEVERS
        marks = prompt.rules.marking.find(body, marked[-_MOST_MARKED:])
        with memory.lock:
            self.seen = Situation(prompt, marks, memory, stored)
            messages = len(body.get("messages") or ())
            self._place = levers.place_for_mark(self.seen, messages) if self.chosen.marks else None
        self._has_bare_marks = any(not mark.ttl for mark in marks)
        self.no_refresh = ""  # why, if refreshes are on and this request can't have any
        self.prefix: Prefix | None = None  # once the reply has come
        self._rebase = ""
        self._added: list[int] = []  # the message of each of our marks
        self._reach = Lengthened.NONE

    @property
    def is_refreshed(self) -> bool:
        return self.chosen.keep_warm and not self.no_refresh

    @property
    def lever_at_risk(self) -> str:
        """The one to blame if the host refuses this request's marks."""
        return LIFETIME if self._reach else MARKS

    def outlook(self, least_seconds: float = 0) -> Outlook:
        """`least_seconds` is how long the user says that the cache lasts."""
        seen, rules, before = self.seen, self.seen.rules, self.seen.before
        with self.memory.lock:
            adds = self._place == AT_END
            kept, rewritten = (self._lifetime(self._reach_for(each, adds)) for each in (False, True))
            lapse_share = seen.habits.lapses[rewritten > rules.short] / max(seen.habits.calls, 1)
        head = before.head_tokens if before else seen.prompt.text.chars // 4
        known = Outlook(before is not None, head=head, prompt=before.prompt if before else 0)
        if seen.client_mark is None and not adds and not (before and before.cached):
            return known
        if before is None:  # it may have been cached without us
            cached, until = (0 if seen.is_first else head + seen.prompt.chars // 4), seen.at + kept
        elif source := seen.source:
            until = max(source.until, source.used_at + least_seconds)
            cached = source.cached if seen.at < until else 0
        else:
            cached, until = 0, 0
        write, rewrite = (rules.write_long if each > rules.short else rules.write for each in (kept, rewritten))
        return replace(
            known,
            cached=cached,
            until=until,
            lifetime=kept,
            read=rules.read,
            write=write,
            rewrite=rewrite,
            lapse_share=lapse_share,
        )

    def mark(self, body: Json, marked: Sequence[int], rebase: str = "") -> bool:
        """Changes the outgoing body, and says if it did. `rebase` is the cause, if we changed text that was sent."""
        seen, edits, self._rebase = self.seen, Edits(), rebase
        if seen.source:
            seen.source.is_continued = True  # so that no refresh goes out while the model answers
        with self.memory.lock:
            reach = self._reach_for(bool(rebase), self._place is not None)
        if self._place is None and not reach:
            return False
        try:
            marks = seen.rules.marking.find(body, marked)
            added = [] if self._place is None else levers.add_marks(seen, self._place, body, marks, edits)
            reach = levers.lengthen(seen, marks + added, reach, edits)
        except BaseException:
            edits.undo()
            raise
        self._added, self._reach = [mark.message for mark in added], reach
        return bool(edits)

    def refused(self, lever: str) -> None:
        """The host took this request only without what the lever did to it."""
        with self.memory.lock:
            self.seen.route.refused_until[lever] = self.seen.at + REFUSAL_SECONDS

    def replied(self, reported: Usage | None, faults: Faults) -> tuple[CacheReport, dict[bytes, bytes]]:
        """Corrects what we know by the provider's usage. Gives the call's report, and the records to store."""
        seen, memory, usage = self.seen, self.memory, reported or self._assumed_usage()
        if usage.lifetime_unsaid and self._lifetime(self._reach) > seen.rules.short:
            usage = replace(usage, cache_write=0, cache_write_1h=usage.cache_write + usage.cache_write_1h)
        with memory.lock:
            miss = miss_of(seen, usage, self._rebase, memory) if reported else None
            self._watch_lifetime(usage, miss)
            self.prefix = prefix = self._prefix(usage)
            other = counterfactual(seen, prefix, usage) if reported else Counterfactual(None, {})
            self._keep_accounts(usage, other, faults)
            self._learn_habits(usage, miss)
            self._remember(prefix, usage)
            records = memory.encoded(seen.habits_key, seen.habits, seen.at)
            records |= memory.encoded(seen.trail_key, seen.trail, seen.at)
            if seen.opening and seen.opening.prefixes:
                records |= memory.encoded(seen.opening_key, seen.opening, seen.at)
        lifetime = prefix.lifetime if prefix.cached else 0
        report = CacheReport(other.without_levers, other.gains, miss, seen.pause, lifetime, self._actions())
        return report, records

    def _assumed_usage(self) -> Usage:
        """For a reply that has none, as a Chat stream may: the cache did as it was asked."""
        seen = self.seen
        prompt = max((seen.prompt.text.chars + seen.prompt.chars) // 4, seen.before.prompt if seen.before else 1)
        if seen.client_mark in (None, IN_HEAD) and self._added in ([], [IN_HEAD]):
            return Usage(prompt)
        read = seen.source.cached if seen.source and seen.is_warm else 0
        return Usage(0, read, prompt - read, lifetime_unsaid=True)

    def _reach_for(self, is_rewritten: bool, has_our_mark: bool) -> Lengthened:
        if not (self.chosen.lifetime and (self._has_bare_marks or has_our_mark)):
            return Lengthened.NONE
        return levers.reach_for(self.seen, is_rewritten, self.is_refreshed, has_our_mark)

    def _lifetime(self, reach: Lengthened) -> float:
        return self.seen.rules.long if reach is Lengthened.ALL else self.seen.client_lifetime

    def _watch_lifetime(self, usage: Usage, miss: Miss | None) -> None:
        """Notices a gateway that lengthens marks, or no longer does."""
        seen, source, short = self.seen, self.seen.source, self.seen.rules.short
        is_our_lifetime = self._reach or (seen.client_lifetime > short and not seen.route.lengthens)
        outlived = source and source.lifetime <= short < (seen.at - source.used_at) / _OUTLIVED
        was_hit = source and miss is None and usage.cache_read >= source.cached > source.head_tokens
        wrote_short = usage.cache_write and not usage.lifetime_unsaid and seen.rules.needs_marks
        if (outlived and was_hit) or (usage.cache_write_1h and not usage.cache_write and not is_our_lifetime):
            seen.route.lengthens, seen.client_lifetime = True, max(seen.rules.long or 3600, short)
        elif seen.route.lengthens and (wrote_short or (miss and miss.cause == "unknown" and seen.pause >= short)):
            seen.route.lengthens, seen.client_lifetime = False, short

    def _prefix(self, usage: Usage) -> Prefix:
        seen, before, prompt, rules = self.seen, self.seen.before, self.seen.prompt, self.seen.rules
        cached = usage.prompt - usage.input
        seen.route.has_cache |= cached > 0
        if seen.route.has_cache and not rules.needs_marks and usage.prompt >= rules.minimum:
            cached = usage.prompt  # few such providers report a write
        lifetime = self._lifetime(self._reach)
        if seen.is_warm and before and before.lifetime > lifetime and not usage.cache_write and not self._rebase:
            lifetime = before.lifetime
        elif rules.needs_marks and usage.cache_write and not usage.cache_write_1h and not seen.route.lengthens:
            lifetime = rules.short  # whatever was asked for
        prefix = Prefix(seen.head, prompt.hashes[-1], len(prompt.hashes) - 1, seen.at, seen.at, usage.prompt, cached)
        prefix.head_tokens, prefix.lifetime = self._head_tokens(usage), lifetime
        prefix.client_mark, prefix.is_marked, prefix.reach = seen.client_mark, bool(self._added), self._reach
        prefix.client_cached = cached if not self._added else min(before.client_cached, cached) if before else 0
        return prefix

    def _head_tokens(self, usage: Usage) -> int:
        seen, before, prompt = self.seen, self.seen.before, self.seen.prompt
        if self._added == [IN_HEAD] and usage.prompt > usage.input:
            return usage.prompt - usage.input
        if before:
            return min(before.head_tokens, usage.prompt)
        share = prompt.text.chars / max(prompt.text.chars + prompt.chars, 1)
        return round(max(usage.prompt * share, usage.prompt - prompt.chars / 3 if seen.is_first else 0))

    def _keep_accounts(self, usage: Usage, other: Counterfactual, faults: Faults) -> None:
        seen, trail = self.seen, self.seen.trail
        trail.plain_bill += cost(other.without_levers or usage, seen.rules) + usage.output * _OUTPUT_PRICE
        if seen.opening and seen.before:
            trail.plain_bill += seen.before.prompt * seen.rules.write
        trail.lifetime_gain += other.gains.get(LIFETIME, 0)
        for lever, gain in other.gains.items():
            is_bet = gain < 0 and (lever == MARKS or usage.cache_write_1h > usage.cache_read)
            seen.habits.settle(lever, gain, is_bet, seen.at, faults)
            if lever == MARKS:
                trail.marks.note(gain, is_bet)
                trail.marks.stop_if_losing(_CONVERSATION_PATIENCE, seen.at + _CONVERSATION_REST)

    def _learn_habits(self, usage: Usage, miss: Miss | None) -> None:
        seen, habits, trail = self.seen, self.seen.habits, self.seen.trail
        if seen.is_first:
            return
        habits.kind(seen.kind_key, seen.kind.is_helper)
        # A conversation's end can't be seen, so it is counted when the conversation begins.
        if not trail.calls or (miss and miss.cause.endswith("_changed") and miss.tokens > usage.cache_read):
            habits.note_silence(seen.kind_key, NEVER)
        if seen.pause >= _SHORTEST_PAUSE:
            habits.note_silence(seen.kind_key, seen.pause)
            trail.note_pause(seen.pause)
        if not seen.kind.is_helper:
            habits.note_call(seen.pause >= seen.rules.short, seen.pause >= max(seen.rules.long, seen.rules.short))
        habits.latest = Activity(seen.at, seen.head.tools, usage.prompt, seen.trail_key)
        trail.calls += 1

    def _remember(self, prefix: Prefix, usage: Usage) -> None:
        seen, memory, prompt, shared = self.seen, self.memory, self.seen.prompt, self.seen.shared
        if seen.source and seen.is_warm:
            seen.source.used_at = max(seen.source.used_at, seen.at)
        if seen.opening and seen.source:
            seen.trail.prefixes.append(seen.source)
        seen.trail.add(prefix, seen.source)
        memory.head_texts.put((prompt.principal, seen.head), prompt.text, prompt.text.chars + 500)
        if prompt.ending and not seen.is_first:
            memory.endings.put(prompt.ending, seen.trail_key, 1)
        memory.histories.put(seen.trail_key, prompt.hashes, len(prompt.hashes))

        was_warm = seen.is_warm or seen.head_is_warm(seen.rules.long if shared and shared.is_long else seen.rules.short)
        is_long = shared.is_long if shared and was_warm else bool(self._reach and (usage.cache_write_1h or was_warm))
        is_cached = shared.is_cached if shared and prefix.is_marked else prefix.client_cached > 0
        floor = shared.floor if shared and was_warm else usage.cache_read if shared else 0
        memory.shared_heads.put(seen.shared_key, SharedHead(seen.at, prefix.head_tokens, is_long, is_cached, floor), 1)

    def _actions(self) -> list[str]:
        seen, actions = self.seen, []
        if self._added:
            place = "after the system prompt and tools" if self._added == [IN_HEAD] else "near the conversation's end"
            actions.append(f"Added a cache mark {place}.")
        if self._reach:
            what = "the prompt" if self._reach is Lengthened.ALL else "the tools and the system prompt"
            actions.append(f"Asked to cache {what} for {duration(seen.rules.long)}.")
        if seen.before and seen.before.refreshes and seen.is_warm:
            actions.append(f"Refreshes that kept the cache warm since the call before: {seen.before.refreshes}.")
        if self.chosen.keep_warm and self.no_refresh:
            actions.append(f"No refresh: {self.no_refresh}.")
        return actions
