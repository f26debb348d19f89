"""Linux and macOS."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    import psutil

APART: dict[str, Any] = {"process_group": 0}  # in a session of its own, Linux would ignore `nice`
DETACHED: dict[str, Any] = {"start_new_session": True}

_OPEN_FILES = (65_536, 10_240)  # macOS may refuse the first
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


def this_user() -> str:
    return str(os.geteuid())


def user_of_process(process: "psutil.Process") -> str:
    return str(process.uids().effective)


def close_to_others(path: Path) -> None:
    """Only its owner may then open the file, or enter the folder."""
    if path.stat().st_mode & 0o077:
        path.chmod(0o700 if path.is_dir() else 0o600)


def find_program(name: str, path: str | None = None) -> str | None:
    return shutil.which(name, path=path)


def for_popen(command: Sequence[str]) -> list[str] | str:
    """A command that a user typed, as Popen must be given it. Raises OSError if it can't be run."""
    return list(command)


def lower_priority(niceness: int) -> None:
    os.nice(niceness)


def allow_many_files() -> None:
    """A tunnel takes two, and macOS starts a program with 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in _OPEN_FILES:
        with suppress(ValueError, OSError):
            if soft != resource.RLIM_INFINITY:
                allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
            return


def on_stop(at_once: Callable[[], object], gently: Callable[[], object]) -> None:
    """Has the running loop call the first on Ctrl-C, and the second on SIGTERM."""
    import asyncio

    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGINT, at_once)
    loop.add_signal_handler(signal.SIGTERM, gently)


async def run_child(command: Sequence[str], environ: Mapping[str, str]) -> int:
    """Runs it as if we weren't there: the terminal and the signals are its own.

    Gives its exit code, or minus the signal that killed it. Raises OSError if it can't start.
    """
    import asyncio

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
    allow_many_files()  # only now, so that the child has the limit that it would have had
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
