"""Agents' background services, which keep the environment, and so the proxy, of the session that started them.

Where an agent has a flag to do without its service, `run` adds that. If it leaves processes behind all the same, a
second `run` takes over the port, with no terminal, and its command is a wait for their end.
"""

import pickle
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING

from tersewire import system
from tersewire.addon.launch import RUN_VARIABLE, output_of
from tersewire.recipes import Recipe

if TYPE_CHECKING:
    import psutil

    from tersewire.addon.launch.proxy import Launch
    from tersewire.addon.launch.team import Team

_THIS_MODULE = (sys.executable, "-P", "-m", "tersewire.addon.launch.background")
_HEIR = (sys.executable, "-P", "-m", "tersewire.addon.launch.wrapper")
_HELP_SECONDS, _ENDING_SECONDS, _GLANCE_SECONDS = 10, 0.5, 3


def in_own_process(command: Sequence[str], recipe: Recipe) -> Sequence[str]:
    """The command, with the flag that keeps the agent from its service, if this version of it has that."""
    flag, at = recipe.own_process_flag, recipe.position_in(command)
    if not flag or at is None:
        return command
    agent, arguments = command[: at + 1], command[at + 1 :]
    if {flag, *recipe.service_arguments} & {argument.partition("=")[0] for argument in arguments}:
        return command
    has_flag = flag.encode() in output_of(*agent, "--help", seconds=_HELP_SECONDS)
    return [*agent, flag, *arguments] if has_flag else command


def hand_over(launch: "Launch", port: int, recipe: Recipe, team: "Team | None") -> bool:
    """Call it once the port is free. Says whether the agent left anything that still needs the proxy."""
    if not recipe.commands:
        return False
    url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + _ENDING_SECONDS
    while (process := _left_behind(url, recipe.commands)) and time.monotonic() <= deadline:
        time.sleep(_ENDING_SECONDS / 5)
    if not process:
        return False
    # Nobody is there to read a page, or to come back to a warm cache. And flow files would be written over.
    options = [each for each in launch.mitmproxy_options if not each.startswith(("web_", "hardump", "save_stream"))]
    quiet = replace(launch, port=port, control_port=-1, web=False, keep_warm=False, mitmproxy_options=options)
    order = quiet, [*_THIS_MODULE, url, *recipe.commands], replace(recipe, upstream_arguments=(), commands=()), team
    nowhere = subprocess.DEVNULL
    with suppress(OSError):
        heir = subprocess.Popen(_HEIR, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, **system.DETACHED)
        assert heir.stdin
        with heir.stdin:
            pickle.dump(order, heir.stdin)
        return True
    return False


def _left_behind(url: str, commands: Sequence[str]) -> "psutil.Process | None":
    """A process of the agent itself. One of another program might last for weeks, and hold a proxy's memory."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            names = {re.split(r"[ .]", PurePath(word).name.lower())[0] for word in process.cmdline()[:2]}
            if names & {*commands} and process.environ().get(RUN_VARIABLE) == url:
                return process
    return None


def _wait(url: str, *commands: str) -> None:
    import psutil

    while process := _left_behind(url, commands):
        with suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_GLANCE_SECONDS)
        time.sleep(_ENDING_SECONDS)  # for a service that restarts itself


if __name__ == "__main__":
    _wait(*sys.argv[1:])
