"""`--keep-warm`: sends a paused conversation's last request again, with no output, just before its cache lapses.

The request and its key are held in memory alone, so refreshes end with the process.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from tersewire.addon.bill.records import CacheReport, CallRecord
from tersewire.addon.cache import policy
from tersewire.addon.cache.counterfactual import cost
from tersewire.addon.cache.habits import DAY, REFRESHES, Habits
from tersewire.addon.cache.heads import fingerprint
from tersewire.addon.cache.memory import CacheMemory
from tersewire.addon.cache.prefixes import CacheTrail, Prefix
from tersewire.addon.cache.situation import Situation
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import StoreError
from tersewire.addon.store.ledger import Entry, Pointer
from tersewire.addon.wire.usage import Usage

_TOO_LATE_SECONDS = 2  # before the expiry; a refresh that arrives after it is billed as a write
_MOST_WATCHES, _MOST_BYTES = 200, 64 * 2**20
_MOST_FIRST_CALLS = 1  # with the same head, besides the newest
_MOST_OUTPUT = 16  # tokens; more means that the host ran the model after all


@dataclass(slots=True, eq=False)
class Watch:
    """A prefix that may be worth keeping warm."""

    seen: Situation
    prefix: Prefix
    record: CallRecord  # of a refresh, but for its time and its usage
    token_dollars: float  # the price of one plain input token
    send: Callable[[], Awaitable[tuple[int, Usage | None]]]  # one refresh; gives status 0 if no reply came
    is_allowed: Callable[[], bool]  # whether the person's own call would still be let through
    size: int  # bytes that `send` holds
    session: bytes = b""  # the client's own name for it, if it gives one
    planned: int | None = None  # how many refreshes this pause is worth


class Refresher:
    """Use it on one event loop."""

    def __init__(self, memory: CacheMemory, settings: LiveSettings, record: Callable[[CallRecord], None]) -> None:
        self._memory, self._store, self._settings, self._record = memory, settings.store, settings, record
        self._tasks: dict[Watch, asyncio.Task[None]] = {}
        self._told: set[str] = set()

    def decline(self, reason: str) -> None:
        """Tells the user, once, why some requests get no refresh."""
        if reason not in self._told:
            self._told.add(reason)
            self._store.faults.report("refresh_impossible", f"a cache is not kept warm, because {reason}")

    def watch(self, watch: Watch) -> None:
        seen = watch.seen
        compacted = seen.habits.latest.trail if seen.follows_compaction else b""
        for other in list(self._tasks):
            if other.prefix.is_continued or (other.seen.trail_key == compacted and other.session == watch.session):
                self._tasks.pop(other).cancel()
        # A run of one-off calls looks like as many conversations that have just begun.
        alike = [each for each in self._tasks if each.seen.is_first and each.seen.shared_key == seen.shared_key]
        for other in alike[:-_MOST_FIRST_CALLS] if seen.is_first else ():
            self._tasks.pop(other).cancel()
        while len(self._tasks) >= _MOST_WATCHES or sum(each.size for each in self._tasks) > _MOST_BYTES:
            self._tasks.pop(next(iter(self._tasks))).cancel()
        self._tasks[watch] = asyncio.create_task(self._keep_warm(watch))

    def close(self) -> None:
        while self._tasks:
            self._tasks.popitem()[1].cancel()

    async def _keep_warm(self, watch: Watch) -> None:
        try:
            while True:
                await asyncio.sleep(watch.prefix.until - policy.REFRESH_LEAD_SECONDS - time.time())
                if not (watch.is_allowed() and await asyncio.to_thread(self._claim, watch)):
                    return
                # A timer stands still while the machine sleeps, so it may have fired long after the expiry.
                if (at := time.time()) > watch.prefix.until - _TOO_LATE_SECONDS or watch.prefix.is_continued:
                    return
                # A refresh that has left is paid for, so it is accounted for even if the user returns meanwhile.
                if not await asyncio.shield(self._refresh(watch, at)):
                    return
        except StoreError:  # with no claim, another replica might refresh too
            return
        except Exception as error:
            self._store.faults.report("refresh_failed", f"a refresh ended in {type(error).__name__}")
        finally:
            self._tasks.pop(watch, None)

    async def _refresh(self, watch: Watch, at: float) -> bool:
        """Says whether more may follow."""
        status, usage = await watch.send()
        was_read = usage is not None and usage.cache_read > 0 and not (usage.cache_write or usage.cache_write_1h)
        is_taken = status == 200 and usage is not None and usage.output <= _MOST_OUTPUT
        spent = cost(usage, watch.seen.rules) if usage else 0
        report = CacheReport(gains={REFRESHES: -spent} if spent else {}, lifetime_seconds=watch.prefix.lifetime)
        self._record(replace(watch.record, at=at, status=status, usages=[usage] if usage else [], cache=report))
        if not (is_taken and was_read):
            what = "found the cache gone" if is_taken else f"was refused ({status or 'no reply'})"
            detail = f"a refresh for {watch.record.provider} ({watch.record.model}) {what}, so no more were sent"
            self._store.faults.report("refresh_stopped", detail)
        if status in (401, 403):
            for other in [each for each in self._tasks if each.seen.habits_key == watch.seen.habits_key]:
                self._tasks.pop(other).cancel()
        is_unsupported = not is_taken and status in (200, 400, 422)
        await asyncio.to_thread(self._note, watch, at, spent, is_taken and was_read, is_unsupported)
        return is_taken and was_read

    def _recalled(self, watch: Watch) -> tuple[Habits, CacheTrail, Prefix | None]:
        """Another replica may have served the conversation since. The prefix is None if that has gone on."""
        seen, ours = watch.seen, watch.prefix
        found = self._store.ledger.read({}, [seen.habits_key, seen.trail_key])
        stored = {key: pointer.value for key, pointer in found.pointers.items()}
        with self._memory.lock:
            trail = self._memory.record(CacheTrail, seen.trail_key, stored)
            same = (each for each in trail.prefixes if (each.head, each.called_at) == (ours.head, ours.called_at))
            prefix = next((each for each in same if not each.is_continued), None)
            return self._memory.record(Habits, seen.habits_key, stored), trail, prefix

    def _claim(self, watch: Watch) -> bool:
        """Whether the next refresh is worth its cost, within the limits, and ours to send. It blocks."""
        habits, trail, prefix = self._recalled(watch)
        settings, seen, now = self._settings.current(), watch.seen, time.time()
        if prefix is None or not (settings.enabled and settings.cache.keep_warm):
            return False
        watch.prefix, rules = prefix, seen.rules
        with self._memory.lock:
            if max(habits.account(REFRESHES).resting_until, habits.route(seen.prompt.route).refused(REFRESHES)) > now:
                return False
            kind = habits.kinds.get(seen.kind_key, seen.kind)
            silences = [*habits.silences(kind), *trail.pauses, *(() if kind.is_helper else policy.USUAL_SILENCES)]
            spent_today = habits.refresh_dollars if habits.refresh_day == now // DAY else 0
        if watch.planned is None:
            most = settings.cache.max_refreshes
            watch.planned = policy.refreshes_worth_sending(silences, prefix.lifetime, rules, most)
        price = prefix.cached * rules.read + prefix.prompt - prefix.cached
        if prefix.refreshes >= watch.planned:
            return False
        if spent_today + price * watch.token_dollars > settings.cache.max_refresh_dollars:
            self._store.faults.report("refresh_limit", "refreshes have reached cache.maxRefreshDollars for today")
            return False
        key = fingerprint("cache refresh", seen.trail_key, prefix.tip, f"{prefix.head} {prefix.until:.0f}")
        return self._store.ledger.claim(key, bytes.fromhex(watch.record.conversation))

    def _note(self, watch: Watch, at: float, spent: float, is_renewed: bool, is_unsupported: bool) -> None:
        """It blocks."""
        seen, memory = watch.seen, self._memory
        habits, trail, prefix = self._recalled(watch)
        with memory.lock:
            habits.settle(REFRESHES, -spent, watch.prefix.refreshes == 0, at, self._store.faults)
            earlier = habits.refresh_dollars if habits.refresh_day == at // DAY else 0
            habits.refresh_day, habits.refresh_dollars = int(at // DAY), earlier + spent * watch.token_dollars
            if is_unsupported:
                habits.route(seen.prompt.route).refused_until[REFRESHES] = at + DAY
            records = memory.encoded(seen.habits_key, habits, at)
            if prefix and is_renewed:
                watch.prefix, prefix.used_at, prefix.refreshes = prefix, at, prefix.refreshes + 1
                records |= memory.encoded(seen.trail_key, trail, at)
            elif is_renewed:
                watch.prefix.is_continued = True
        owner = bytes.fromhex(watch.record.conversation)
        pointers = {key: Pointer(owner, value, final=False) for key, value in records.items()}
        with suppress(StoreError):
            self._store.ledger.write(Entry(watch.record.principal, pointers=pointers))
