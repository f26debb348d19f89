"""What every call goes through, by any transport: rewriting under a deadline, and the record of its end."""

import asyncio
import logging
import threading
import time
from collections import Counter
from contextlib import suppress
from math import inf

from msgspec.structs import replace

from tersewire.addon.bill.accountant import Accountant
from tersewire.addon.cache.refresher import Refresher
from tersewire.addon.call.apart import CHILDREN, Children
from tersewire.addon.call.exchange import Exchange
from tersewire.addon.call.rewriter import Rewriter
from tersewire.addon.call.shelf import TooMuchUnseenError
from tersewire.addon.call.workers import Workers
from tersewire.addon.conversation.request import Deadline, Request, Rewrite
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.plan import Target
from tersewire.addon.store import Store, StoreError

# A request with more new bytes than this waits for one of a few threads, so that small ones never queue behind it.
MOST_UNSEEN_BYTES = 150_000
_THREADS, _THREADS_FOR_LARGE_WORK = 32, CHILDREN
_LONGEST_QUEUE_SECONDS = 120  # after that, only what was sent before is changed
_GRACE_SECONDS = 1.0  # for the step in hand to end once the engines' time is up
_LEDGER_ONLY_SECONDS = 20
_UPKEEP_SECONDS, _TIDY_SECONDS = 1, 600
_TIDY_WAIT_SECONDS = 2  # at the exit, so that old text expires under short runs too

logger = logging.getLogger(__name__)


class _GaveUpError(Exception):
    """The argument is the reason."""


class Calls:
    """Its methods belong on the event loop, and none of them raises."""

    def __init__(self, store: Store, settings: LiveSettings) -> None:
        self.store, self.settings, self.accountant = store, settings, Accountant(store, settings)
        self.rewriter = Rewriter(store, settings, backlog_folder=store.data_dir)
        self.refresher = Refresher(self.rewriter.caches, settings, self.accountant.record)
        self.workers, self._large_work = Workers(_THREADS), Workers(_THREADS_FOR_LARGE_WORK)
        self.children = Children(store.faults)
        self.count = self.watched = 0  # of calls to a provider; of those, the stamped ones that we left alone
        self._has_stopped = threading.Event()
        self._upkeep = [
            threading.Thread(target=job, name="upkeep", daemon=True) for job in (self._tidy, self._catch_up)
        ]
        self._stalled: Counter[str] = Counter()  # engines that have not come back, which no request waits for again

    def start(self) -> None:
        for thread in self._upkeep:
            thread.start()

    def warm_up(self) -> None:
        """Loads what the first calls would otherwise wait for. It blocks."""
        if any(step.engine.id == "rtk" for step in self.settings.plan(Target()).steps):
            from tersewire.filters import builtin

            builtin.warm_up()

    def stop(self) -> None:
        """Stores what is left, and closes the store."""
        self._has_stopped.set()
        self.refresher.close()
        self.children.stop()
        self.rewriter.ledger.close()
        self.accountant.close()
        self._upkeep[0].join(_TIDY_WAIT_SECONDS)
        self.store.close()

    async def open(self, request: Request) -> Exchange:
        began = time.perf_counter()
        if request.skip_reason in ("signed", "too_large"):
            rewrite = self.rewriter.untouched(request, request.skip_reason)
        else:
            rewrite = await self._rewrite(request)
        rewrite.record.added_ms = 1000 * (time.perf_counter() - began)
        return Exchange(self.rewriter, rewrite)

    def close(self, exchange: Exchange, status: int) -> None:
        if not exchange.rewrite.request.endpoint.only_counts:
            exchange.finish(status)
            self.count += 1
            self.watched += exchange.rewrite.is_only_watched
            self.accountant.record(exchange.rewrite.record)

    def _tidy(self) -> None:
        while True:
            with suppress(StoreError):  # the store has counted it
                current = self.settings.current()
                self.store.upkeep.tidy(current.retention_days, current.max_store_megabytes)
            if self._has_stopped.wait(_TIDY_SECONDS):
                return

    def _catch_up(self) -> None:
        self.settings.prewarm()
        if not self._has_stopped.wait(_UPKEEP_SECONDS):  # while the agent starts
            self.warm_up()
        while not self._has_stopped.wait(_UPKEEP_SECONDS):
            self.rewriter.ledger.flush()

    async def _rewrite(self, request: Request) -> Rewrite:
        workers, seconds = self.workers, self.settings.current().engine_timeout_seconds
        try:
            with suppress(TooMuchUnseenError):
                return await self._attempt(workers, request, seconds, MOST_UNSEEN_BYTES)
            workers = self._large_work
            return await self._attempt(workers, request, seconds)
        except _GaveUpError as reason:  # what was sent before must still be sent
            request = replace(request, skip_reason=str(reason))
        try:
            return await self._attempt(workers, request, _LEDGER_ONLY_SECONDS)
        except _GaveUpError as reason:
            return self.rewriter.untouched(request, str(reason))

    async def _attempt(self, workers: Workers, request: Request, seconds: float, most_unseen: float = inf) -> Rewrite:
        deadline, queued_at = Deadline(inf, self._stalled, most_unseen, self.children.compress), time.monotonic()

        def rewrite() -> Rewrite:
            deadline.ends_at = time.monotonic() + seconds
            waited_too_long = time.monotonic() > queued_at + _LONGEST_QUEUE_SECONDS
            skip_reason = request.skip_reason or ("overloaded" if waited_too_long else "")
            return self.rewriter.rewrite(replace(request, deadline=deadline, skip_reason=skip_reason))

        running = workers.run(rewrite)
        while not running.done() and (left := deadline.ends_at + _GRACE_SECONDS - time.monotonic()) > 0:
            await asyncio.wait([running], timeout=min(left, seconds + _GRACE_SECONDS))
        if not running.done():
            self._abandon(workers, running, deadline)
            raise _GaveUpError("timed_out")
        try:
            return running.result()
        except TooMuchUnseenError:
            raise
        except Exception as error:
            logger.exception("A request could not be rewritten")
            self.store.faults.report("rewriter_failed", type(error).__name__)
            raise _GaveUpError("failed") from None

    def _abandon(self, workers: Workers, running: asyncio.Future[Rewrite], deadline: Deadline) -> None:
        engine_id, deadline.abandoned = deadline.engine_id, True
        self._stalled[engine_id] += 1
        running.add_done_callback(lambda _done: self._stalled.subtract([engine_id]))
        workers.make_up_for(running)
        self.store.faults.report("timed_out", f"{engine_id or 'a rewrite'} did not finish in time")
