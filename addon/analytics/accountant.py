"""Takes each call's record from the event loop, and prices and stores it on a thread of its own."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from tersewire.addon.analytics import capture, packing, prices, retention, tokens, wording
from tersewire.addon.analytics.entries import Entries, Entry, Tally
from tersewire.addon.analytics.estimate import Estimator
from tersewire.addon.analytics.figures import Figures
from tersewire.addon.analytics.records import CallRecord
from tersewire.addon.analytics.tables import Batch, Event, events_of
from tersewire.addon.child_process import ChildProcess
from tersewire.addon.store import Store, StoreError

if TYPE_CHECKING:
    from tersewire.addon.settings import LiveSettings

MAX_QUEUED_CALLS = 5000
MAX_QUEUED_CHARS = 16_000_000  # past it, tokens are guessed from lengths and no text is kept
BATCH_SECONDS = 0.5
EXIT_WAIT_SECONDS = 5.0
COUNTER_IDLE_SECONDS = 180
_COUNTER_NICENESS = 10  # gives way to the proxy and the agent, yet still answers on a busy machine
_RETRY_SECONDS = 30  # after the store or the counter failed
_FIRST_TIDY_SECONDS, _TIDY_SECONDS = 2, 60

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

        # The vocabulary and the price table take 90 MB and a second to load.
        self._counter = ChildProcess(_COUNTER_NICENESS)

        # The rest is the thread's alone. The times are monotonic.
        self._estimator, self._batch = Estimator(), Batch()
        self._stored_faults: Counter[str] = Counter()
        self._count_after = self._write_after = 0.0
        self._tidy_after = time.monotonic() + _FIRST_TIDY_SECONDS
        self._thread = threading.Thread(target=self._work, name="accountant", daemon=True)
        self._thread.start()

    def record(self, call: CallRecord) -> None:
        """Only queues, so it may be called on the event loop."""
        with self._lock:
            if len(self._queue) >= MAX_QUEUED_CALLS:
                self._store.faults.report("analytics_overloaded", "calls came faster than they could be recorded")
                return
            entry = self._entries.make(call)
            blocks = capture.describe(entry)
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

    def count(self, texts: Sequence[str]) -> list[int]:
        """Each text's o200k tokens, without loading the vocabulary into this process. It blocks."""
        tallies = [Tally(text) for text in texts]
        self._settle(tallies)
        return [tally.tokens for tally in tallies]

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
            self._store.faults.report("token_counter_failed", "it was too slow for the last calls before the exit")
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
                if queue:
                    self._account_for(queue)
                self._write(at_once=bool(waiting or queue))
            except Exception as error:
                logger.exception("Some calls were not recorded")
                self._batch = Batch()
                self._store.faults.report("analytics_failed", repr(error))
            for done in waiting:
                done.set()
            self._counter.stop(COUNTER_IDLE_SECONDS)
        self._counter.stop()

    def _account_for(self, queue: list[_Queued]) -> None:
        self._settle([tally for queued in queue for tally in queued.entry.uncounted])
        calls = [queued.entry.call for queued in queue]
        models = list({(call.provider, call.model) for call in calls if not call.subscription} - {*prices.listed})
        for model, tariff in zip(models, self._ask(prices.look_up, models), strict=False):
            prices.remember(model, tariff)
        kept = queue if self._settings.current().capture.enabled else []
        captured = {place: capture.counted(queued.blocks) for place, queued in enumerate(kept) if queued.blocks}
        texts = dict(zip(captured, self._ask(packing.pack, list(captured.values())), strict=False))

        for place, (queued, call) in enumerate(zip(queue, calls, strict=True)):
            tariff = prices.tariff_of(self._settings, call.provider, call.model)
            estimate = self._estimator.estimate(queued.entry, tariff)
            self._totals += estimate.figures
            self._failed_steps += sum(count for (kind, _), count in queued.events.items() if kind == "step_failed")
            self._batch.add_call(call, estimate, texts.get(place))
            self._batch.add_events(call.at, queued.events)
            time.sleep(0)  # a request that wants the GIL would otherwise wait 5 ms for it

    def _settle(self, tallies: list[Tally]) -> None:
        for tally, count in zip_longest(tallies, self._ask(tokens.count, [tally.sample for tally in tallies])):
            tally.settle(count)

    def _ask[T, R](self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Empty if the counter can't answer."""
        if self._out_of_time or time.monotonic() < self._count_after:
            return []
        try:
            return self._counter.map(function, items)
        except OSError as error:
            self._count_after = time.monotonic() + _RETRY_SECONDS
            if not self._out_of_time:
                self._store.faults.report("token_counter_failed", str(error))
            return []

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
        if time.monotonic() >= max(self._tidy_after, self._write_after) and self._store.path.exists():
            self._tidy_after = time.monotonic() + _TIDY_SECONDS
            with suppress(StoreError):
                retention.tidy(self._store, self._settings, time.time())
