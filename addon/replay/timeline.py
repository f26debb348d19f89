"""Reads files on every core, and gives their calls in the order of time, each once.

Files are taken in the order in which they began, so a call is due once no unread file can hold an earlier one. Memory
therefore holds only the conversations that overlap.
"""

import heapq
import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from queue import SimpleQueue

from cachetools import FIFOCache

from tersewire.addon.replay.calls import Call, Job, Reading, read
from tersewire.child_process import ChildProcess

type File = tuple[float, int, str]  # when it began, its size and its name

_BYTES_FOR_A_WORKER = 4 * 2**20  # less is read sooner than a process starts
_FILES_AHEAD = 16  # for each core
_IDS_REMEMBERED = 20_000  # a copy keeps its time, so it comes soon after the call itself


class Timeline:
    def __init__(self, files: Sequence[File]) -> None:
        self._files = files
        wanted = min(_cores(), len(files), sum(size for _, size, _ in files) // _BYTES_FOR_A_WORKER)
        self._workers = [ChildProcess() for _ in range(wanted - 1)]
        self._threads, self._idle = ThreadPoolExecutor(len(self._workers) or 1), SimpleQueue[ChildProcess]()
        for worker in self._workers:
            self._idle.put(worker)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()

    def calls(self, job: Job, on_file: Callable[[File, Reading], None]) -> Iterator[Call]:
        waiting: dict[str, Call] = {}
        order: list[tuple[float, int, str]] = []
        given, count = FIFOCache[str, None](_IDS_REMEMBERED), 0
        for number, reading in enumerate(self._readings(job)):
            on_file(self._files[number], reading)
            for call in (call for call in reading.calls if call.id not in given):
                if call.id not in waiting:
                    heapq.heappush(order, (call.at, count := count + 1, call.id))
                elif call.usage.output <= waiting[call.id].usage.output:  # else that one was written before its end
                    continue
                waiting[call.id] = call
            horizon = self._files[number + 1][0] if number + 1 < len(self._files) else math.inf
            while order and order[0][0] < horizon:
                given[name := heapq.heappop(order)[2]] = None
                yield waiting.pop(name)

    def _readings(self, job: Job) -> Iterator[Reading]:
        """In order. While the next one is not ready, this process takes a file too."""
        asked = (self._ask(job, file) for file in self._files)
        ahead = deque(islice(asked, _FILES_AHEAD * (len(self._workers) + 1)))
        while ahead:
            for place, ((_, size, name), future) in enumerate(list(ahead)):
                if ahead[0][1].done():
                    break
                if future.cancel():
                    ahead[place] = ahead[place][0], Future()
                    ahead[place][1].set_result(read(job, name, size))
            ahead.extend(islice(asked, 1))
            yield ahead.popleft()[1].result()

    def _ask(self, job: Job, file: File) -> tuple[File, Future[Reading]]:
        _, size, name = file
        return file, self._threads.submit(self._read_apart, job, name, size) if self._workers else Future()

    def _read_apart(self, job: Job, name: str, size: int) -> Reading:
        worker = self._idle.get()
        try:
            return worker.submit(read, job, name, size).result()
        except OSError as error:
            return Reading(problem=f"reading it failed ({error})")
        finally:
            self._idle.put(worker)


def _cores() -> int:
    return getattr(os, "process_cpu_count", os.cpu_count)() or 1
