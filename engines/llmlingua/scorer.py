"""The proxy's end of the model's process.

The model runs apart so that loading it never holds the interpreter's lock, a crash or a hang costs one block, and all
its memory comes back when it has been idle. There is one such process, and it scores one text at a time.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import partial

from tersewire.child_process import ChildProcess
from tersewire.engines.llmlingua import worker
from tersewire.engines.llmlingua.shelf import ModelFiles

IDLE_SECONDS = 600.0
RETRY_SECONDS = 300.0  # after a failure
HUNG_SECONDS = 120.0
_GLANCE_SECONDS = 0.2

type TimeLeft = Callable[[], float]  # in seconds; it drops to 0 at once when the whole request's time is up


class Unavailable(Exception):
    """The model gave no answer. The one argument is the reason for the skip."""


class Scorer:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._child = ChildProcess(idle_seconds=IDLE_SECONDS)
        self._files: ModelFiles | None = None
        self._job: Future[list[float]] | None = None  # one whose answer has not been taken
        self._is_loading = False
        self._error = ""
        self._changed_at = 0.0  # when that job was given, or that error came

    def margins(self, files: ModelFiles, words: Sequence[str], rate: float, time_left: TimeLeft) -> list[float]:
        """The margins of as many of the first words as there was time for. Raises Unavailable."""
        if not any(self._turn.acquire(timeout=seconds) for seconds in _glances(time_left)):
            raise Unavailable("model_busy")
        try:
            self._load(files)
            # It may still be loading, or finishing a window that an earlier caller could not wait for.
            if self._job and self._answer(time_left) is None:
                raise Unavailable("model_loading" if self._is_loading else "model_busy")
            margins: list[float] = []
            self._ask(partial(worker.begin, files.graph, files.folder, words, rate))
            while window := self._answer(time_left):
                margins += window
                took = time.monotonic() - self._changed_at
                if len(margins) < len(words) and time_left() > took:
                    self._ask(worker.go_on)
            return margins
        finally:
            self._turn.release()

    def load(self, files: ModelFiles) -> None:
        """Starts the model's process, without waiting for it. Raises Unavailable."""
        if self._turn.acquire(blocking=False):
            try:
                self._load(files)
            finally:
                self._turn.release()

    def error(self, files: ModelFiles) -> str:
        """Why this model last failed, if it did."""
        return self._error if files == self._files else ""

    def _load(self, files: ModelFiles) -> None:
        if self.error(files) and time.monotonic() < self._changed_at + RETRY_SECONDS:
            raise Unavailable("model_failed")
        if files != self._files or not (self._job or self._child.is_running):
            self._files, self._error, self._is_loading = files, "", True
            self._ask(partial(worker.begin, files.graph, files.folder, (), 1))

    def _ask(self, job: Callable[[], list[float]]) -> None:
        self._job, self._changed_at = self._child.submit(job), time.monotonic()

    def _answer(self, time_left: TimeLeft) -> list[float] | None:
        """None if there is no job, or its answer does not come in time."""
        if (job := self._job) is None:
            return None
        if not any(wait([job], seconds).done for seconds in _glances(time_left)):
            if time.monotonic() < self._changed_at + HUNG_SECONDS:
                return None
            self._child.stop()
        self._job, self._is_loading = None, False
        if error := job.exception():
            self._error, self._changed_at = str(error), time.monotonic()
            raise Unavailable("model_failed")
        return job.result()


def _glances(time_left: TimeLeft) -> Iterator[float]:
    """Short waits that add up to the time left."""
    while (seconds := time_left()) > 0:
        yield min(seconds, _GLANCE_SECONDS)
    yield 0
