"""Threads for what must not run on the event loop.

The standard pool joins its threads at exit, so one engine that hangs would keep the process alive.
"""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any


class Workers:
    def __init__(self, most_threads: int) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any]]] = SimpleQueue()
        self._idle = threading.Semaphore(0)
        self._room = most_threads

    def run[T](self, job: Callable[[], T]) -> asyncio.Future[T]:
        """Call it on the event loop."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((job, future))
        if not self._idle.acquire(blocking=False) and self._room > 0:
            self._room -= 1
            threading.Thread(target=self._work, name="worker", daemon=True).start()
        return future

    def make_up_for(self, stalled: asyncio.Future[Any]) -> None:
        """Allows one more thread for as long as this job holds its own, which may be for ever."""
        self._room += 1
        stalled.add_done_callback(self._take_back_room)

    def _take_back_room(self, stalled: asyncio.Future[Any]) -> None:
        self._room -= 1
        stalled.exception()  # or asyncio would log that nobody asked for it

    def _work(self) -> None:
        while True:
            self._do(*self._jobs.get())

    def _do(self, job: Callable[[], Any], future: asyncio.Future[Any]) -> None:
        try:
            settle, outcome = future.set_result, job()
        except BaseException as error:
            settle, outcome = future.set_exception, error if isinstance(error, Exception) else RuntimeError(repr(error))
        self._idle.release()  # first, or the next job would find no thread idle and start another
        with suppress(RuntimeError):  # the loop has closed
            future.get_loop().call_soon_threadsafe(lambda: future.cancelled() or settle(outcome))
