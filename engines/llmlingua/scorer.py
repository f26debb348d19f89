"""The proxy's end of the model's process.

The model runs apart so that loading it never holds the interpreter's lock, a crash or a hang costs one block, and all
its memory comes back when it has been idle. There is one such process, and it scores one text at a time.
"""

import atexit
import json
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from tersewire import system
from tersewire.engines.llmlingua.shelf import ModelFiles

IDLE_SECONDS = 600.0
RETRY_SECONDS = 300.0  # after a failure
HUNG_SECONDS = 120.0
_GLANCE_SECONDS = 0.2

type TimeLeft = Callable[[], float]  # in seconds; it drops to 0 at once when the whole request's time is up


class Unavailable(Exception):
    """The model gave no answer. The one argument is the reason for the skip."""


class _Worker:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        self.error = ""
        self.failed_at = 0.0
        self._loaded = False
        self._owes_since: float | None = time.monotonic()  # None while it waits for a job
        self._messages: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tersewire.engines.llmlingua.worker", files.graph, files.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **system.APART,
        )
        threading.Thread(target=self._listen, name="llmlingua", daemon=True).start()

    def margins(self, words: Sequence[str], rate: float, time_left: TimeLeft) -> list[float]:
        # It may still be loading, or finishing a window that an earlier caller could not wait for.
        while self._owes_since is not None:
            if self._receive(time_left) is None:
                raise Unavailable("model_busy" if self._loaded else "model_loading")
        self._owes_since = time.monotonic()
        job = {"words": words, "rate": rate, "seconds": time_left()}
        assert self._process.stdin
        with suppress(OSError):  # if it has died, the listener says so
            self._process.stdin.write(json.dumps(job).encode() + b"\n")
            self._process.stdin.flush()
        margins: list[float] = []
        while (message := self._receive(time_left)) and "margins" in message:
            margins += message["margins"]
        return margins

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _receive(self, time_left: TimeLeft) -> dict[str, Any] | None:
        message = None
        for seconds in _glances(time_left):
            with suppress(queue.Empty):
                message = self._messages.get(timeout=seconds)
                break
        if message is None:
            if self._owes_since is None or time.monotonic() - self._owes_since < HUNG_SECONDS:
                return None
            message = {"error": "its process stopped answering"}
        if "error" in message:
            self.error, self.failed_at = message["error"], time.monotonic()
            self.stop()
            raise Unavailable("model_failed")
        if "margins" not in message:
            self._loaded, self._owes_since = True, None
        return message

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines, suppress(ValueError):
            for line in lines:
                self._messages.put(json.loads(line))
        self._messages.put({"error": "its process ended"})


class Scorer:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._worker: _Worker | None = None
        self._idle_timer: threading.Timer | None = None
        atexit.register(self.unload)

    def margins(self, files: ModelFiles, words: Sequence[str], rate: float, time_left: TimeLeft) -> list[float]:
        """The margins of as many of the first words as there was time for. Raises Unavailable."""
        if not any(self._turn.acquire(timeout=seconds) for seconds in _glances(time_left)):
            raise Unavailable("model_busy")
        try:
            worker = self._worker_for(files)
            if worker.error:
                raise Unavailable("model_failed")
            return worker.margins(words, rate, time_left)
        finally:
            self._turn.release()

    def load(self, files: ModelFiles) -> None:
        """Starts the model's process, without waiting for it."""
        if self._turn.acquire(blocking=False):
            try:
                self._worker_for(files)
            finally:
                self._turn.release()

    def unload(self) -> None:
        with self._turn:
            self._stop_worker()

    def error(self, files: ModelFiles) -> str:
        """Why this model last failed, if it did."""
        worker = self._worker
        return worker.error if worker and worker.files == files else ""

    def _worker_for(self, files: ModelFiles) -> _Worker:
        old = self._worker
        if old and (old.files != files or (old.error and time.monotonic() - old.failed_at > RETRY_SECONDS)):
            self._stop_worker()
        self._worker = self._worker or _Worker(files)
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = threading.Timer(IDLE_SECONDS, self.unload)
        self._idle_timer.daemon = True
        self._idle_timer.start()
        return self._worker

    def _stop_worker(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None


def _glances(time_left: TimeLeft) -> Iterator[float]:
    """Short waits that add up to the time left."""
    while (seconds := time_left()) > 0:
        yield min(seconds, _GLANCE_SECONDS)
    yield 0
