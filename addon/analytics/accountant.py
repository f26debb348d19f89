"""Takes each call's record from the event loop, and prices and stores it on a thread of its own."""

import logging
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tersewire.addon.analytics import capture, prices, retention, wording
from tersewire.addon.analytics.counter import CounterProcess
from tersewire.addon.analytics.entries import Entries, Entry
from tersewire.addon.analytics.estimate import Estimator
from tersewire.addon.analytics.figures import Figures
from tersewire.addon.analytics.tables import Batch, Event, events_of
from tersewire.addon.records import CallRecord
from tersewire.addon.store.database import Store, StoreError

if TYPE_CHECKING:
    from tersewire.addon.settings import LiveSettings

MAX_QUEUED_CALLS = 5000
MAX_QUEUED_CHARS = 16_000_000  # past it, tokens are guessed from lengths and no text is kept
BATCH_SECONDS = 0.5
EXIT_WAIT_SECONDS = 5.0
COUNTER_IDLE_SECONDS = 180
_RETRY_SECONDS = 30  # after the store or the counter failed
_TIDY_SECONDS = 60

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Queued:
    entry: Entry
    events: Counter[Event]
    blocks: list[dict[str, Any]]


class Accountant:
    def __init__(self, store: Store, settings: "LiveSettings") -> None:
        self._store, self._settings = store, settings

        self._lock = threading.Lock()  # guards this group
        self._entries = Entries()
        self._queue: list[_Queued] = []
        self._queued_chars = 0
        self._waiting: list[threading.Event] = []

        self._wake = threading.Event()
        self._closed = self._out_of_time = False
        self._totals = Figures()
        self._failed_steps = 0

        # The rest is the thread's alone. The times are monotonic.
        self._counter, self._estimator, self._batch = CounterProcess(), Estimator(), Batch()
        self._stored_faults: Counter[str] = Counter()
        self._counter_used_at = self._count_after = self._write_after = self._tidy_after = 0.0
        self._thread = threading.Thread(target=self._work, name="accountant", daemon=True)
        self._thread.start()

    def record(self, call: CallRecord) -> None:
        """Only queues, so it may be called on the event loop."""
        with self._lock:
            if len(self._queue) >= MAX_QUEUED_CALLS:
                self._store.faults.report("analytics_overloaded", "calls came faster than they could be recorded")
                return
            entry = self._entries.make(call)
            blocks = capture.describe(entry) if self._settings.current().capture.enabled else []
            chars = sum(len(tally.sample) for tally in entry.uncounted) + sum(map(capture.chars_in, blocks))
            if self._queued_chars + chars > MAX_QUEUED_CHARS:
                blocks, chars = [], 0
                while entry.uncounted:
                    entry.uncounted.pop().settle()
            entry.call.decided = ()
            self._queue.append(_Queued(entry, events_of(call), blocks))
            self._queued_chars += chars

    def flush(self, timeout: float = 60) -> bool:
        """Waits until all that was recorded is priced and stored, or the store has refused it."""
        done = threading.Event()
        with self._lock:
            self._waiting.append(done)
        self._wake.set()
        return not self._thread.is_alive() or done.wait(timeout)

    def totals(self) -> Figures:
        """Of this process's calls."""
        self.flush()
        return self._totals

    def summary(self) -> str:
        """The line that `run` prints at its end."""
        self._flush_for_exit()
        faults = {kind: count for kind, (count, _) in self._store.faults.snapshot().items()}
        if self._failed_steps:
            faults["engine_failed"] = self._failed_steps
        return wording.exit_line(self._totals, faults)

    def close(self) -> None:
        self._flush_for_exit()
        self._closed = True
        self._wake.set()
        self._thread.join(EXIT_WAIT_SECONDS)

    def _flush_for_exit(self) -> None:
        """A counter that is slow must neither hold up the exit nor lose the calls: they go in uncounted."""
        if not self.flush(EXIT_WAIT_SECONDS):
            self._out_of_time = True
            self._counter.kill()
            self.flush(EXIT_WAIT_SECONDS)

    def _work(self) -> None:
        while not self._closed:
            self._wake.wait(BATCH_SECONDS)
            self._wake.clear()
            with self._lock:
                queue, waiting = self._queue, self._waiting
                self._queue, self._waiting, self._queued_chars = [], [], 0
            try:
                self._account_for(queue)
                self._write(at_once=bool(waiting or queue))
            except Exception as error:
                logger.exception("Some calls were not recorded")
                self._batch = Batch()
                self._store.faults.report("analytics_failed", repr(error))
            for done in waiting:
                done.set()
            if time.monotonic() > self._counter_used_at + COUNTER_IDLE_SECONDS:
                self._counter.stop()
        self._counter.stop()

    def _account_for(self, queue: list[_Queued]) -> None:
        self._count([queued.entry for queued in queue])
        for queued in queue:
            call = queued.entry.call
            estimate = self._estimator.estimate(
                queued.entry, prices.tariff_of(self._settings, call.provider, call.model)
            )
            self._totals += estimate.figures
            self._failed_steps += sum(count for (kind, _), count in queued.events.items() if kind == "step_failed")
            self._batch.add_call(call, estimate, capture.pack(queued.blocks) if queued.blocks else None)
            self._batch.add_events(call.at, queued.events)
            time.sleep(0)  # a request that wants the GIL would otherwise wait 5 ms for it

    def _count(self, entries: list[Entry]) -> None:
        tallies = [tally for entry in entries for tally in entry.uncounted]
        models = list({(e.call.provider, e.call.model) for e in entries if not e.call.subscription} - {*prices.listed})
        if (tallies or models) and not self._out_of_time and time.monotonic() >= self._count_after:
            try:
                counts, tariffs = self._counter.answer([tally.sample for tally in tallies], models)
            except OSError as error:
                self._count_after = time.monotonic() + _RETRY_SECONDS
                if not self._out_of_time:
                    self._store.faults.report("token_counter_failed", str(error))
            else:
                for tally, count in zip(tallies, counts, strict=True):
                    tally.settle(count)
                for model, tariff in zip(models, tariffs, strict=True):
                    prices.remember(*model, tariff)
            self._counter_used_at = time.monotonic()
        for tally in tallies:
            tally.settle()

    def _write(self, at_once: bool) -> None:
        for kind, (count, detail) in self._store.faults.snapshot().items():
            if new := count - self._stored_faults[kind]:
                self._batch.add_events(time.time(), {("fault", kind): new}, detail)
                self._stored_faults[kind] = count
        if self._batch and (at_once or time.monotonic() >= self._write_after):
            try:
                self._batch.write(self._store)
            except StoreError:  # the store has counted it as a fault
                self._batch.lighten(MAX_QUEUED_CALLS)
                self._write_after = time.monotonic() + _RETRY_SECONDS
                return
            self._batch, self._write_after = Batch(), 0.0
        if time.monotonic() >= max(self._tidy_after, self._write_after) and self._totals.calls:
            self._tidy_after = time.monotonic() + _TIDY_SECONDS
            with suppress(StoreError):
                retention.tidy(self._store, self._settings, time.time())
