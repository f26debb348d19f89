"""Runs functions in a child process, where they hold neither the proxy's memory nor its GIL.

The child ends when its input closes, so it never outlives the proxy.
"""

import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from tersewire import system

type _Process = subprocess.Popen[bytes]


class ChildProcess:
    """It starts with its first job, and ends when it has been idle. Safe to use from any thread."""

    def __init__(self, niceness: int = 0, idle_seconds: float = 30) -> None:
        self._niceness, self._idle_seconds = niceness, idle_seconds
        self._jobs: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._changed = threading.Condition()
        self._courier: threading.Thread | None = None
        self._process: _Process | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def submit[**P, R](self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        """Jobs run in order. `function` must be a module's own, and that module's state lasts as long as the child.

        The future raises OSError if the job raised or the child died. The next job then gets a new child.
        """
        future = Future[R]()
        with self._changed:
            self._jobs.append((partial(function, *args, **kwargs), future))
            self._changed.notify()
            if self._courier is None:
                self._courier = threading.Thread(target=self._carry_jobs, name="child process", daemon=True)
                self._courier.start()
        return future

    def stop(self) -> None:
        """Ends the child at once, and with it the job in hand."""
        with self._changed:
            process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            with suppress(OSError), process:  # leaving it closes the pipes
                pass

    def _carry_jobs(self) -> None:
        while True:
            with self._changed:
                if not self._changed.wait_for(lambda: self._jobs, self._idle_seconds):
                    self._courier = None
                    return self.stop()
            self._carry(*self._jobs.popleft())

    def _carry(self, job: Callable[[], Any], future: Future[Any]) -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            with self._changed:
                process = self._process = self._process or _start(self._niceness)
            assert process.stdin and process.stdout
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            answer, failure = pickle.load(process.stdout)
        except Exception as error:
            answer, failure = None, f"a child process gave no answer ({type(error).__name__})"
        if failure:
            self.stop()
            future.set_exception(OSError(failure))
        else:
            future.set_result(answer)


def _start(niceness: int) -> _Process:
    # -P keeps the working folder, which is the user's project, off the import path. Ctrl-C must not reach the child,
    # for the last calls are counted after it.
    command = [sys.executable, "-P", "-m", __name__, str(niceness)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, **system.APART)


def _serve(niceness: int) -> None:
    system.lower_priority(niceness)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # a library's `print` would garble them
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(_outcome(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


def _outcome(job: Callable[[], object]) -> tuple[object, str]:
    try:
        return job(), ""
    except Exception as error:
        return None, str(error) or type(error).__name__


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
