"""Takes each call's record from the event loop, and prices and stores it on a thread of its own."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from tersewire.addon.access.budgets import Overrun, overruns
from tersewire.addon.bill import capture, prices, tokens, wording
from tersewire.addon.bill.batch import Batch
from tersewire.addon.bill.measures import Measure, Measurer
from tersewire.addon.bill.outgrown import Outgrown
from tersewire.addon.bill.price_table import Query
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.child_process import ChildProcess
from tersewire.addon.store import Store, StoreError
from tersewire.addon.store.amounts import DAY, HOUR, Figures

if TYPE_CHECKING:
    from tersewire.addon.settings import LiveSettings

MAX_QUEUED_CALLS = 5000
MAX_QUEUED_CHARS = 8_000_000  # past it, no text is kept
BATCH_SECONDS = 0.5
EXIT_WAIT_SECONDS = 8.0
COUNTER_IDLE_SECONDS = 30
_COUNTER_NICENESS = 10  # gives way to the proxy and the agent, yet still answers on a busy machine
_RETRY_SECONDS = 30  # after the store or a look-up of prices failed
_FIRST_TIDY_SECONDS, _TIDY_SECONDS = 2, 60
_BUDGET_SECONDS = 2

logger = logging.getLogger(__name__)


class Accountant:
    def __init__(self, store: Store, settings: "LiveSettings") -> None:
        self._store, self._settings = store, settings

        self._lock = threading.Lock()  # guards this group
        self._measurer = Measurer()
        self._queue: list[Measure] = []
        self._queued_chars = 0
        self._waiting: list[threading.Event] = []

        self._wake = threading.Event()
        self._closed = self._out_of_time = False
        self._captures = settings.current().capture.enabled
        self._totals = Figures()
        self._overruns: dict[tuple[str, str], Overrun] = {}
        self._levers: dict[str, tuple[float, float]] = {}  # tokens and dollars
        self._failed_steps = 0
        self._failed_calls: Counter[str] = Counter()  # by status
        self._outgrown = Outgrown()

        # The vocabulary and the price table take 90 MB, so neither is loaded here, nor stays loaded there.
        self._counter, self._price_finder = ChildProcess(_COUNTER_NICENESS), ChildProcess()
        prices.load(store.data_dir)

        # The rest is the thread's alone. The times are monotonic.
        self._batch = Batch(settings)
        self._stored_faults: Counter[str] = Counter()
        self._look_up_after = self._write_after = self._budgets_after = 0.0
        self._tidy_after = time.monotonic() + _FIRST_TIDY_SECONDS
        self._wake.set()
        self._thread = threading.Thread(target=self._work, name="accountant", daemon=True)
        self._thread.start()

    def record(self, call: CallRecord) -> None:
        """Reads what is new in the call and queues that, so it may be called on the event loop."""
        with self._lock:
            if len(self._queue) >= MAX_QUEUED_CALLS:
                self._store.faults.report("analytics_overloaded", "calls came faster than they could be recorded")
                return
            measure = self._measurer.measure(call, self._captures)
            if self._queued_chars + (chars := sum(map(capture.chars_in, measure.blocks))) > MAX_QUEUED_CHARS:
                measure.blocks, chars = [], 0
            self._queue.append(measure)
            self._queued_chars += chars

    def over_budget(self, principal: str, project: str) -> Overrun | None:
        """From memory, so it may be called on the event loop."""
        return self._overruns.get(("person", principal.casefold())) or self._overruns.get(
            ("project", project.casefold())
        )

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
            return self._counter.map(tokens.count, texts)
        except OSError as error:
            self._store.faults.report("token_counter_failed", str(error))
            return list(map(tokens.estimate, texts))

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
        return wording.exit_line(self._totals, self._levers, self._failed_calls, faults) + self._outgrown.warning()

    def close(self) -> None:
        self._flush_for_exit()
        self._closed = True
        self._wake.set()
        self._thread.join(EXIT_WAIT_SECONDS)

    def _flush_for_exit(self) -> None:
        """A slow look-up must neither hold up the exit nor lose the calls: they go in without a price."""
        if not self.flush(EXIT_WAIT_SECONDS):
            self._out_of_time = True
            self._price_finder.kill()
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
                with suppress(StoreError):  # the store has counted it as a fault
                    self._check_budgets(at_once=bool(waiting or queue))
                    self._tidy()
            except Exception as error:
                logger.exception("Some calls were not recorded")
                self._batch.clear()
                self._store.faults.report("analytics_failed", repr(error))
            for done in waiting:
                done.set()
            self._counter.stop(COUNTER_IDLE_SECONDS)
        self._counter.stop()

    def _account_for(self, queue: list[Measure]) -> None:
        self._captures = self._settings.current().capture.enabled
        self._learn_prices({query for measure in queue for query in prices.queries_for(measure.call)})
        for measure in queue:
            estimate = self._batch.add(measure, self._captures)
            self._totals += estimate.figures
            self._outgrown.note(measure.call, measure.trail.prompt_before)
            self._failed_steps += sum(kind == "step_failed" for kind, _ in measure.steps)
            if measure.call.failed and not measure.call.own:
                self._failed_calls = self._failed_calls + Counter([str(measure.call.status)])
            for lever, gain in measure.call.cache.gains.items():
                count, saved = self._levers.get(lever, (0, 0))
                self._levers = self._levers | {lever: (count + gain, saved + gain * estimate.price.input / 1e6)}
            time.sleep(0)  # a request that wants the GIL would otherwise wait 5 ms for it

    def _learn_prices(self, queries: set[Query]) -> None:
        if self._out_of_time or time.monotonic() < self._look_up_after:
            return
        try:
            if prices.learn(queries, self._price_finder.map):
                prices.save(self._store.data_dir)
        except OSError as error:
            self._look_up_after = time.monotonic() + _RETRY_SECONDS
            self._store.faults.report("price_look_up_failed", str(error))
        finally:
            self._price_finder.stop()

    def _write(self, at_once: bool) -> None:
        for kind, (count, detail) in self._store.faults.snapshot().items():
            if new := count - self._stored_faults[kind]:
                self._batch.add_fault(time.time(), kind, new, detail)
                self._stored_faults[kind] = count
        if self._batch and (at_once or time.monotonic() >= self._write_after):
            try:
                self._store.figures.add(self._batch.additions())
            except StoreError:
                self._batch.lighten(MAX_QUEUED_CALLS)
                self._write_after = time.monotonic() + _RETRY_SECONDS
            else:
                self._batch.clear()
                self._write_after = 0.0

    def _check_budgets(self, at_once: bool) -> None:
        if at_once or time.monotonic() >= self._budgets_after:
            self._budgets_after, known = time.monotonic() + _BUDGET_SECONDS, self._overruns
            self._overruns = overruns(self._store.figures, self._settings.current().budgets, time.time())
            for key in self._overruns.keys() - known.keys():
                self._store.faults.report("over_budget", self._overruns[key].message)

    def _tidy(self) -> None:
        if time.monotonic() >= max(self._tidy_after, self._write_after):
            self._tidy_after = time.monotonic() + _TIDY_SECONDS
            tidy(self._store, self._settings, time.time())


def tidy(store: Store, settings: "LiveSettings", now: float) -> None:
    """Deletes the calls and texts that the settings no longer keep. Raises StoreError."""
    kept, oldest = settings.current().capture, now - settings.current().retention.calls_days * DAY
    room = kept.max_megabytes * 1e6 if kept.enabled else 0
    store.figures.tidy(now, oldest, max(oldest, now - kept.hours * HOUR), room)
