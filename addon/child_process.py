"""Runs functions in a child process, where they hold neither the proxy's memory nor its GIL.

The child ends when its input closes, so it never outlives the proxy.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress


class ChildProcess:
    """Started when it is first asked. Safe to use from any thread."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._child: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()
        self._used_at = 0.0

    def map[T, R](self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`function` must be a module's own. Raises OSError if the child can't start or has died."""
        if not items:
            return []
        with self._turn:
            child = self._child = self._child or _start(self._niceness)
            assert child.stdin and child.stdout
            try:
                pickle.dump((function, items), child.stdin)
                child.stdin.flush()
                answers: list[R] = pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                self._stop()
                raise OSError(f"a child process ended with status {child.returncode}") from error
            self._used_at = time.monotonic()
            return answers

    def kill(self) -> None:
        """Ends a `map` that another thread is waiting for."""
        if child := self._child:
            child.kill()

    def stop(self, idle_seconds: float = 0) -> None:
        with self._turn:
            if time.monotonic() >= self._used_at + idle_seconds:
                self._stop()

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()
            with suppress(OSError), child:  # leaving it closes the pipes
                pass
            child.wait()


def _start(niceness: int) -> "subprocess.Popen[bytes]":
    # -P keeps the working folder, which is the user's project, off the import path. A group of its own keeps the
    # terminal's Ctrl-C away, for the last calls are counted after it; in a session of its own, Linux ignores `nice`.
    command = [sys.executable, "-P", "-m", __name__, str(niceness)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=0)


def _serve() -> None:
    if hasattr(os, "nice"):
        os.nice(int(sys.argv[1]))
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, items = pickle.load(sys.stdin.buffer)
            pickle.dump([function(item) for item in items], sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
