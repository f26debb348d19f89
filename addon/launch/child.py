"""Runs a command as if we weren't there: the terminal, signals and exit status are its own."""

import asyncio
import os
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)
_PASSED_ON = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGCONT)


async def run_child(command: Sequence[str], environ: Mapping[str, str]) -> int:
    """Its exit code, or minus the signal that killed it. Raises OSError if it can't start."""
    loop = asyncio.get_running_loop()
    ended: asyncio.Future[int] = loop.create_future()

    def pass_on(number: signal.Signals) -> None:
        # The terminal has sent it to the child too, and to an agent a second Ctrl-C means "quit".
        if not ended.done() and not (number in _FROM_KEYBOARD and _in_foreground()):
            with suppress(ProcessLookupError):
                os.kill(child.pid, number)

    def wait() -> None:
        child.returncode = _wait_through_stops(child.pid)
        loop.call_soon_threadsafe(ended.set_result, child.returncode)

    for number in _PASSED_ON:
        if signal.getsignal(number) != signal.SIG_IGN:  # What nohup ignores, the child must inherit as ignored.
            loop.add_signal_handler(number, pass_on, number)
    child = subprocess.Popen(command, env=environ, close_fds=False)
    threading.Thread(target=wait, name="child", daemon=True).start()
    return await ended


def exit_like(status: int) -> NoReturn:
    """Dies of the child's signal, if one killed it: a shell ends a loop for that, but not for a code of 130."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status if status >= 0 else 128 - status)


def _wait_through_stops(pid: int) -> int:
    while os.WIFSTOPPED(status := os.waitpid(pid, os.WUNTRACED)[1]):
        if _in_foreground() or os.WSTOPSIG(status) in (signal.SIGTTIN, signal.SIGTTOU):
            # The shell watches us, not the child, and takes the terminal back only when we stop too.
            signal.raise_signal(signal.SIGSTOP)
    return os.waitstatus_to_exitcode(status)


def _in_foreground() -> bool:
    with suppress(OSError), Path(os.ctermid()).open("rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
