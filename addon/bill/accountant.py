"""Takes each call's record from the event loop. A thread of its own has them priced, and stores the sums."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from tersewire.addon.access.budgets import Overrun, Spending
from tersewire.addon.bill import limits, prices, tokens
from tersewire.addon.bill.clerk import Clerk
from tersewire.addon.bill.outgrown import Outgrown
from tersewire.addon.bill.price_table import Query, Schedule, look_up_all
from tersewire.addon.bill.records import CallRecord, News
from tersewire.addon.bill.status import Board
from tersewire.addon.bill.tab import Tab
from tersewire.addon.store import Store, StoreError
from tersewire.addon.store.amounts import DAY, HOUR, Figures, Tally
from tersewire.addon.store.figures import EVERYONE, Batch
from tersewire.addon.store.keys import OWNER
from tersewire.child_process import ChildProcess

if TYPE_CHECKING:
    from tersewire.addon.settings import LiveSettings

MAX_QUEUED_CALLS = 5000
BATCH_SECONDS, _BATCH_SECONDS_UNDER_BUDGETS = 0.5, 0.1
_MOST_WAITS, _STEADY_CALLS = 3, 4  # so many calls in one wait earn another, since a batch costs as much as 20 calls
EXIT_WAIT_SECONDS = 8.0
LOOK_UP_SECONDS = 60  # of prices, which is slow only once
_NICENESS = 10  # a child gives way to the proxy and the agent, yet still answers on a busy machine
_RETRY_SECONDS = 30  # after the store or a look-up of prices failed
_FIRST_TIDY_SECONDS, _TIDY_SECONDS = 2, 60
_BUDGET_SECONDS = 2
_MAX_DETAIL_CHARS = 500

logger = logging.getLogger(__name__)


class Accountant:
    def __init__(self, store: Store, settings: "LiveSettings") -> None:
        self._store, self._settings = store, settings

        self._lock = threading.Lock()  # guards this group
        self._news = News()
        self._queue: list[CallRecord] = []
        self._waiting: list[threading.Event] = []
        self.tab = Tab()

        self._wake = threading.Event()
        self._closed = False
        self._spending, self._outgrown = Spending(store), Outgrown()

        # The vocabulary and the price table take 90 MB, so neither is loaded here, nor stays loaded there.
        self._counter, self._price_finder = ChildProcess(_NICENESS), ChildProcess(_NICENESS, idle_seconds=0)
        prices.load(store.data_dir)

        # The rest is the thread's alone. The times are monotonic.
        self._clerk, self._board = Clerk(self._start_over), Board(store.data_dir)
        self._unwritten: list[Batch] = []  # one that the store refused, and one of all that came since
        self._stored_faults: Counter[str] = Counter()
        self._look_up_after = self._write_after = self._budgets_after = 0.0
        self._tidy_after = time.monotonic() + _FIRST_TIDY_SECONDS
        self._wake.set()
        self._thread = threading.Thread(target=self._work, name="accountant", daemon=True)
        self._thread.start()

    def record(self, call: CallRecord) -> None:
        """Queues what is new in the call, so it may be called on the event loop."""
        with self._lock:
            self.tab.warn_of_overage(call)
            if len(self._queue) < MAX_QUEUED_CALLS:
                self._queue.append(self._news.of(call))
            else:
                self._store.faults.report("analytics_overloaded", "calls came faster than they could be recorded")

    def over_budget(self, principal: str, project: str) -> Overrun | None:
        """From memory, so it may be called on the event loop."""
        return self.tab.overrun() or self._spending.overrun(principal, project)

    def flush(self, timeout: float = 60) -> bool:
        """Waits until all that was recorded is priced and stored, or the store has refused it."""
        done = threading.Event()
        with self._lock:
            self._waiting.append(done)
        self._wake.set()
        return not self._thread.is_alive() or done.wait(timeout)

    def count(self, texts: Sequence[str]) -> list[int]:
        """Each text's o200k tokens, without loading the vocabulary into this process. It blocks."""
        try:
            return self._counter.submit(tokens.count_each, texts).result() if texts else []
        except OSError as error:
            self._store.faults.report("token_counter_failed", str(error))
            return list(map(tokens.estimate, texts))

    def totals(self) -> Figures:
        """Of this process's calls."""
        self.flush()
        return self.tab.total

    def summary(self) -> str:
        """The line that `run` prints at its end."""
        self._flush_for_exit()
        faults = {kind: count for kind, (count, _) in self._store.faults.snapshot().items()}
        now, used = time.time(), []
        with suppress(StoreError):
            for principal in self.tab.subscribers:
                used += limits.stored(self._store.figures, principal, now)
        with self._lock:
            return self.tab.last_line(used, faults, now) + self._outgrown.warning()

    def close(self) -> None:
        self._clerk.hurry()
        self._flush_for_exit()
        self._closed = True
        self._wake.set()
        self._thread.join(EXIT_WAIT_SECONDS)
        self._clerk.hurry(at_any_cost=True)
        self._counter.stop()

    def _flush_for_exit(self) -> None:
        """A child that hangs must neither hold up the exit nor lose the calls."""
        if not self.flush(EXIT_WAIT_SECONDS):
            self.flush(LOOK_UP_SECONDS if self._price_finder.is_running else 0)
            self._clerk.hurry(at_any_cost=True)
            self.flush(EXIT_WAIT_SECONDS)

    def _work(self) -> None:
        while not self._closed:
            self._wait_for_a_batch()
            with self._lock:
                queue, waiting, self._queue, self._waiting = self._queue, self._waiting, [], []
            try:
                self._write(self._account_for(queue) if queue else Batch(), at_once=bool(waiting or queue))
                self._check_budgets(at_once=bool(waiting or queue))
                self._post_status(queue)
                self._tidy()
                self._clerk.rest()
            except Exception as error:
                logger.exception("Some calls were not recorded")
                self._unwritten.clear()
                self._store.faults.report("analytics_failed", type(error).__name__)
            for done in waiting:
                done.set()

    def _wait_for_a_batch(self) -> None:
        budgets = self._settings.current().budgets
        for _ in range(_MOST_WAITS):
            queued = len(self._queue)
            is_asked = self._wake.wait(
                _BATCH_SECONDS_UNDER_BUDGETS if budgets.people or budgets.projects else BATCH_SECONDS
            )
            if is_asked or len(self._queue) < queued + _STEADY_CALLS:
                break
        self._wake.clear()

    def _account_for(self, queue: list[CallRecord]) -> Batch:
        self._learn_prices({query for call in queue for query in prices.queries_for(call)})
        calls = [(call, prices.tariffs_for(self._settings, call)) for call in queue]
        batch, each_call, errors = self._clerk.post(calls, self._settings.current().capture.enabled)
        for error in errors:
            self._store.faults.report("analytics_failed", error)
        for call, figures in zip(queue, each_call, strict=True):
            self._spending.count(call.principal, call.project, call.model, figures, call.subscription)
            self._outgrown.note(call, figures.tokens_before)
        with self._lock:
            self.tab.add(batch, zip(queue, each_call, strict=True))
        return batch

    def _start_over(self, why: str) -> None:
        self._store.faults.report("accounting_child_failed", why)
        with self._lock:
            self._news = News()

    def _learn_prices(self, queries: set[Query]) -> None:
        def ask(new: list[Query]) -> list[Schedule]:
            return self._price_finder.submit(look_up_all, new).result(LOOK_UP_SECONDS)

        if time.monotonic() < self._look_up_after:
            return
        try:
            if prices.learn(queries, ask):
                prices.save(self._store.data_dir)
        except OSError as error:
            self._price_finder.stop()
            self._look_up_after = time.monotonic() + _RETRY_SECONDS
            self._store.faults.report("price_look_up_failed", str(error) or "it took too long")

    def _write(self, batch: Batch, at_once: bool) -> None:
        for kind, (count, detail) in self._store.faults.snapshot().items():
            if new := count - self._stored_faults[kind]:
                batch.add_tally(EVERYONE, "fault", kind, Tally(new, 0, 0, time.time(), detail[:_MAX_DETAIL_CHARS]))
                self._stored_faults[kind] = count
        if len(self._unwritten) > 1:
            self._unwritten[-1].absorb(batch)
        elif batch:
            self._unwritten.append(batch)
        try:
            while self._unwritten and (at_once or time.monotonic() >= self._write_after):
                self._store.figures.add(self._unwritten[0], self._settings.current().capture.hours * HOUR)
                self._unwritten, self._write_after = self._unwritten[1:], 0.0
        except StoreError:  # the store has counted it as a fault
            self._unwritten[-1].lighten(MAX_QUEUED_CALLS)
            self._write_after = time.monotonic() + _RETRY_SECONDS

    def _check_budgets(self, at_once: bool) -> None:
        if at_once or time.monotonic() >= self._budgets_after:
            self._budgets_after = time.monotonic() + _BUDGET_SECONDS
            self._spending.check(self._settings.current().budgets, all_is_stored=not self._unwritten)

    def _post_status(self, queue: list[CallRecord]) -> None:
        if own := [call for call in queue if call.principal == OWNER.principal]:
            midnight = datetime.now().replace(hour=0, minute=0, second=0).timestamp()
            self._board.note(own)
            with suppress(StoreError):
                today = self._store.figures.totals(OWNER.principal, int(midnight // HOUR * HOUR), ("all",))
                self._board.save(today["all"][""].bill_after, time.time())

    def _tidy(self) -> None:
        if time.monotonic() >= max(self._tidy_after, self._write_after):
            self._tidy_after = time.monotonic() + _TIDY_SECONDS
            with suppress(StoreError):
                tidy(self._store, self._settings, time.time())


def tidy(store: Store, settings: "LiveSettings", now: float) -> None:
    """Deletes the calls and texts that the settings no longer keep. Raises StoreError."""
    kept, oldest = settings.current().capture, now - settings.current().retention.calls_days * DAY
    room = kept.max_megabytes * 1e6 if kept.enabled else 0
    store.figures.tidy(now, oldest, max(oldest, now - kept.hours * HOUR), room)
