"""Windows. `posix` has the same names, and says what each is for."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

assert sys.platform == "win32"

import pywintypes
import win32api
import win32con
import win32job
import win32process
import win32security

from tersewire.system.batch_files import command_line

if TYPE_CHECKING:
    import psutil

APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}

_SYSTEM, _ADMINISTRATORS, _WHOEVER_OWNS_IT = "S-1-5-18", "S-1-5-32-544", "S-1-3-4"
_ACCESS_LIST = win32security.DACL_SECURITY_INFORMATION


@cache
def this_user() -> str:
    return _user_of(win32api.GetCurrentProcess())


def user_of_process(process: "psutil.Process") -> str:
    """By its SID. A name would have to be asked of the company's directory, which may be out of reach."""
    with _as_os_error():
        return _user_of(win32api.OpenProcess(win32con.PROCESS_QUERY_LIMITED_INFORMATION, False, process.pid))


def close_to_others(path: Path) -> None:
    """Administrators keep their access, as root does."""
    allowed = (this_user(), _SYSTEM, _ADMINISTRATORS)
    with _as_os_error(path):
        found = win32security.GetNamedSecurityInfo(str(path), win32security.SE_FILE_OBJECT, _ACCESS_LIST)
        if (entries := found.GetSecurityDescriptorDacl()) is not None:  # no list at all lets everyone in
            named = {win32security.ConvertSidToStringSid(entries.GetAce(at)[-1]) for at in range(entries.GetAceCount())}
            if named <= {*allowed, _WHOEVER_OWNS_IT}:
                return
        inherited = "OICI" if path.is_dir() else ""
        wanted = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            "D:P" + "".join(f"(A;{inherited};FA;;;{each})" for each in allowed), win32security.SDDL_REVISION_1
        )
        alone = _ACCESS_LIST | win32security.PROTECTED_DACL_SECURITY_INFORMATION
        win32security.SetNamedSecurityInfo(
            str(path), win32security.SE_FILE_OBJECT, alone, None, None, wanted.GetSecurityDescriptorDacl(), None
        )


def find_program(name: str, path: str | None = None) -> str | None:
    """Left to itself, Windows would look first in the working folder, which is someone's repository."""
    folders = (os.environ.get("PATH", "") if path is None else path).split(os.pathsep)
    places = (
        [name]
        if Path(name).name != name
        else [str(Path(each.strip('"')).absolute() / name) for each in folders if each]
    )
    return next(filter(None, map(shutil.which, places)), None)


def for_popen(command: Sequence[str]) -> list[str] | str:
    if not (program := find_program(command[0])):
        raise FileNotFoundError(command[0])
    return command_line(program, command[1:], find_program)


def lower_priority(niceness: int) -> None:
    if niceness:
        win32process.SetPriorityClass(win32api.GetCurrentProcess(), win32process.BELOW_NORMAL_PRIORITY_CLASS)


def allow_many_files() -> None:
    """Sockets have no such limit here."""


def on_stop(at_once: Callable[[], object], gently: Callable[[], object]) -> None:
    """Ctrl-Break stands in for SIGTERM."""
    import asyncio

    loop = asyncio.get_running_loop()
    signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(at_once))
    signal.signal(signal.SIGBREAK, lambda *_: loop.call_soon_threadsafe(gently))


async def run_child(command: Sequence[str], environ: Mapping[str, str]) -> int:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    for number in (signal.SIGINT, signal.SIGBREAK):  # the console sends these to the child too, and they are its own
        signal.signal(number, lambda *_: None)
    variables = {name.upper(): value for name, value in environ.items()}  # names have no case here
    with ThreadPoolExecutor(1) as waiter, _ended_if_we_die():
        child = subprocess.Popen(for_popen(command), env=variables, close_fds=False)
        return await asyncio.wrap_future(waiter.submit(child.wait))


def exit_like(status: int) -> NoReturn:
    sys.exit(status - 2**32 if status >= 2**31 else status)  # Python wants Ctrl-C's 0xC000013A with a sign


@contextmanager
def _ended_if_we_die() -> Iterator[None]:
    """Whatever we start meanwhile joins a job, which Windows ends when our handle to it closes."""
    job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
    limits = win32job.QueryInformationJobObject(job, kind)

    def limit(flags: int) -> None:
        limits["BasicLimitInformation"]["LimitFlags"] = flags | win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK
        win32job.SetInformationJobObject(job, kind, limits)

    limit(win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
    with suppress(pywintypes.error):  # a job that we are in already may forbid it
        win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())
    try:
        yield
    finally:
        limit(0)  # what the agent left running, such as a browser, stays


def _user_of(process: Any) -> str:
    token = win32security.OpenProcessToken(process, win32security.TOKEN_QUERY)
    return win32security.ConvertSidToStringSid(win32security.GetTokenInformation(token, win32security.TokenUser)[0])


@contextmanager
def _as_os_error(path: Path | None = None) -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, path and str(path), error.winerror) from error
