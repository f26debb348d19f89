"""Sends a paused conversation's last request again, with no output, just before its cache lapses.

The request and its key are held in memory alone, so refreshes end with the process.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from tersewire.addon.bill.model import cost
from tersewire.addon.bill.records import CacheReport, CallRecord
from tersewire.addon.cache.habits import Habits
from tersewire.addon.cache.memory import CacheMemory, CacheTrail, Prefix
from tersewire.addon.cache.policies import REFRESHES
from tersewire.addon.cache.situation import Situation
from tersewire.addon.cache.threads import Threads
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import StoreError
from tersewire.addon.store.amounts import DAY
from tersewire.addon.store.ledger import Entry, fingerprint
from tersewire.addon.wire.usage import Usage

_TOO_LATE_SECONDS = 2  # before the expiry; a refresh that arrives after it is billed as a write
_LONGEST_SLEEP = 10  # a timer stands still while the machine sleeps, so we look at the clock this often
_MOST_WATCHES, _MOST_BYTES = 200, 64 * 2**20
_MOST_OUTPUT = 16  # tokens; more means that the host ran the model after all


@dataclass(slots=True, eq=False)
class Watch:
    """A pause in which some policy would refresh. If ours would not, it only keeps the shadow bills."""

    seen: Situation
    prefix: Prefix
    record: CallRecord  # of a refresh, but for its time and its usage
    token_dollars: float  # the price of one plain input token
    send: Callable[[], Awaitable[tuple[int, Usage | None]]]  # one refresh; gives status 0 if no reply came
    is_allowed: Callable[[], bool]  # whether the person's own call would still be let through
    size: int  # bytes that `send` holds

    @property
    def dollars(self) -> float:
        """Of one refresh."""
        cached = self.prefix.cached.tokens
        return (cached * self.seen.rules.read + self.prefix.prompt - cached) * self.token_dollars


class Refresher:
    """Use it on one event loop."""

    def __init__(self, memory: CacheMemory, settings: LiveSettings, record: Callable[[CallRecord], None]) -> None:
        self._memory, self._store, self._settings, self._record = memory, settings.store, settings, record
        self._tasks: dict[Watch, asyncio.Task[None]] = {}
        self.threads = Threads()

    def note_call(self, seen: Situation) -> None:
        """Ends the refreshes of the conversations that this call shows to be over."""
        mine = [each for each in self._tasks if each.seen.habits_key == seen.habits_key]
        over = [each for each in mine if each.prefix.line.is_over]
        if seen.is_first:  # its agent has left the one that it was last in: for a new task, or by a compaction
            agent = seen.kind_key, seen.head.model, seen.head.tools
            over += [
                each for each in mine if (each.seen.kind_key, each.seen.head.model, each.seen.head.tools) == agent
            ][-1:]
        elif (
            before := seen.before
        ) and before.awaits_tool:  # a sub-agent that began and finished meanwhile has reported
            others = (each for each in mine if each.seen.kind_key != seen.kind_key and not each.prefix.awaits_tool)
            over += [each for each in others if each.prefix.began_at > before.called_at]
        for watch in over:
            self._end(watch)

    def watch(self, watch: Watch) -> None:
        while len(self._tasks) >= _MOST_WATCHES or sum(each.size for each in self._tasks) > _MOST_BYTES:
            self._end(next(iter(self._tasks)))
        self._tasks[watch] = asyncio.create_task(self._keep_warm(watch))

    def close(self) -> None:
        while self._tasks:
            self._tasks.popitem()[1].cancel()

    def _end(self, watch: Watch) -> None:
        watch.prefix.line.end()
        if task := self._tasks.pop(watch, None):
            task.cancel()

    async def _keep_warm(self, watch: Watch) -> None:
        try:
            while (due := watch.prefix.line.next_refresh) < math.inf:
                if due > time.time():
                    await asyncio.sleep(min(due - time.time(), _LONGEST_SLEEP))
                elif await asyncio.to_thread(self._claim, watch, watch.is_allowed()) and _is_due(watch.prefix):
                    # A refresh that has left is paid for, so it is accounted for even if the user returns meanwhile.
                    await asyncio.shield(self._refresh(watch, time.time()))
        except StoreError:  # with no claim, another replica might refresh too
            return
        except Exception as error:
            self._store.faults.report("refresh_failed", f"a refresh ended in {type(error).__name__}")
        finally:
            self._tasks.pop(watch, None)

    async def _refresh(self, watch: Watch, at: float) -> None:
        status, usage = await watch.send()
        was_read = usage is not None and usage.cache_read > 0 and not (usage.cache_write or usage.cache_write_1h)
        is_taken = status == 200 and usage is not None and usage.output <= _MOST_OUTPUT
        spent = cost(watch.seen.rules, usage) if usage else 0
        report = CacheReport(gains={REFRESHES: -spent} if spent else {}, lifetime_seconds=watch.prefix.cached.lifetime)
        self._record(replace(watch.record, at=at, status=status, usages=[usage] if usage else [], cache=report))
        if not (is_taken and was_read):
            what = "found the cache gone" if is_taken else f"was refused ({status or 'no reply'})"
            detail = f"a refresh for {watch.record.provider} ({watch.record.model}) {what}, so no more were sent"
            self._store.faults.report("refresh_stopped", detail)
        if status in (401, 403):
            for other in [each for each in self._tasks if each.seen.habits_key == watch.seen.habits_key]:
                self._end(other)
        await asyncio.to_thread(self._note, watch, at, spent, status, is_taken and was_read)

    # The rest blocks.

    def _recalled(self, watch: Watch) -> tuple[Habits, CacheTrail]:
        """Another replica may have served the conversation since."""
        seen, ours = watch.seen, watch.prefix
        stored = self._store.ledger.read({}, [seen.habits_key, seen.trail_key]).pointers
        with self._memory.lock:
            trail = self._memory.record(CacheTrail, seen.trail_key, stored)
            same = (each for each in trail.latest if (each.head, each.called_at) == (ours.head, ours.called_at))
            if (prefix := next(same, None)) and not ours.line.is_over:
                watch.prefix = prefix
            else:
                ours.line.end()
            return self._memory.record(Habits, seen.habits_key, stored), trail

    def _claim(self, watch: Watch, is_allowed: bool) -> bool:
        """Brings the shadow bills up to date. Says whether a refresh is due, within the limits, and ours to send."""
        habits, trail = self._recalled(watch)
        settings, seen, prefix, now = self._settings.current(), watch.seen, watch.prefix, time.time()
        with self._memory.lock:
            shadows = habits.shadows(seen.kind_key, seen.rules.long)
            shadows.wait(seen.rules, habits.head(seen.shared_key), prefix.line, now)
            is_refused = habits.route(seen.route_name).refused(REFRESHES) > now
            is_allowed &= shadows.own.self_refreshed_at <= prefix.called_at  # else its client has taken this pause over
        if _is_due(prefix) and is_allowed and settings.enabled and settings.cache.keep_warm and not is_refused:
            key = fingerprint("cache refresh", seen.trail_key, prefix.tip, f"{prefix.head} {prefix.cached.until:.0f}")
            if self._is_first_to(watch, key) and self._reserve(watch, habits, settings.cache.max_refresh_dollars):
                return True
        if prefix.line.our_next_refresh <= now:
            prefix.line.planned = 0
        self._save(watch, habits, trail)
        return False

    def _reserve(self, watch: Watch, habits: Habits, most_dollars: float) -> bool:
        """A day's refreshes are numbered. A number that another process took counts as one refresh like this."""
        day = int(time.time() // DAY)
        while True:
            with self._memory.lock:
                if habits.refresh_day != day:
                    habits.refresh_day, habits.refresh_count, habits.refresh_dollars = day, 0, 0
                if habits.refresh_dollars + watch.dollars > most_dollars:
                    self._store.faults.report(
                        "refresh_limit", "refreshes have reached cache.maxRefreshDollars for today"
                    )
                    return False
                habits.refresh_count = number = habits.refresh_count + 1
                habits.refresh_dollars += watch.dollars
            if self._is_first_to(watch, fingerprint("refresh number", watch.seen.habits_key, f"{day} {number}")):
                return True

    def _is_first_to(self, watch: Watch, key: bytes) -> bool:
        return self._store.ledger.claim(key, bytes.fromhex(watch.record.conversation))

    def _note(self, watch: Watch, at: float, spent: float, status: int, is_renewed: bool) -> None:
        habits, trail = self._recalled(watch)
        seen, line = watch.seen, watch.prefix.line
        with self._memory.lock:
            habits.refresh_dollars += spent * watch.token_dollars - watch.dollars
            route = habits.route(seen.route_name)
            if is_renewed:
                line.note_refresh(seen.rules, at, habits.head(seen.shared_key))
            else:
                line.end()
                route.failed_refreshes += status == 200
            if status in (400, 422):
                route.refused_until[REFRESHES] = at + DAY
        self._save(watch, habits, trail)

    def _save(self, watch: Watch, habits: Habits, trail: CacheTrail) -> None:
        records: dict[bytes, Habits | CacheTrail] = {watch.seen.habits_key: habits}
        with self._memory.lock:
            if not watch.prefix.line.is_over:
                records[watch.seen.trail_key] = trail
            pointers = self._memory.to_store(records, bytes.fromhex(watch.record.conversation), time.time())
        with suppress(StoreError):
            self._store.ledger.write(Entry(watch.record.principal, pointers=pointers))


def _is_due(prefix: Prefix) -> bool:
    return prefix.line.our_next_refresh <= time.time() < prefix.cached.until - _TOO_LATE_SECONDS
