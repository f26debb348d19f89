"""Counts tokens and looks up prices in a child process.

The vocabulary and the price table take 100 MB and a second to load. In a child they hold neither the proxy's memory
nor its GIL. The child ends when its input closes, so it never outlives the proxy.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from tersewire.addon.analytics import prices, tokens

type Answer = tuple[list[int], list[prices.Tariff]]

_NICENESS = 5  # gives way to the proxy and the agent, yet still answers on a busy machine


def answer(texts: Sequence[str], models: Sequence[tuple[str, str]]) -> Answer:
    """The tokens of each text, and the list price of each provider and model."""
    return [tokens.count(text) for text in texts], [prices.look_up(*model) for model in models]


class CounterProcess:
    """Started when it is first asked. `kill` may come from any thread; all else from one."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def answer(self, texts: Sequence[str], models: Sequence[tuple[str, str]]) -> Answer:
        """Raises OSError if the child can't start or has died."""
        # -P keeps the working folder, which is the user's project, off the import path. A session of its own keeps
        # the terminal's Ctrl-C away, for the last calls are counted after it.
        child = self._child = self._child or subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        assert child.stdin and child.stdout
        try:
            pickle.dump((texts, models), child.stdin)
            child.stdin.flush()
            answered: Answer = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.stop()
            raise OSError(f"the process that counts tokens ended with status {child.returncode}") from error
        return answered

    def kill(self) -> None:
        if child := self._child:
            child.kill()

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child.kill()
            with suppress(OSError), child:  # leaving it closes the pipes and reaps it
                pass
            child.wait()


def _serve() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
