"""Runs a command as if we weren't there: the terminal, signals and exit status are its own."""

import asyncio
import os
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)
_PASSED_ON = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGCONT)
_WATCHER = """
family() { echo "$1"; for each in $(pgrep -P "$1"); do family "$each"; done; }
read -r _
all=$(family "$1")
kill -TERM $all
kill -CONT $all
for _ in 1 2 3 4 5; do kill -0 "$1" || exit; sleep 1; done
kill -KILL "$1"
"""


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
    with _ended_if_we_die(child.pid):
        return await ended


def exit_like(status: int) -> NoReturn:
    """Dies of the child's signal, if one killed it: a shell ends a loop for that, but not for a code of 130."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status if status >= 0 else 128 - status)


@contextmanager
def _ended_if_we_die(pid: int) -> Iterator[None]:
    """After a `kill -9` of ours, each of the child's calls would be refused, and some agents retry for ever."""
    try:
        watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHER, "tersewire-watcher", str(pid)],
            stdin=subprocess.PIPE,  # which closes when we end, however we do
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError:
        yield
        return
    try:
        yield
    except BaseException:
        watcher.communicate()
        raise
    watcher.kill()
    watcher.communicate()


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
