"""Starting the proxy, and pointing programs at it."""

import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress

from tersewire import UserError, system
from tersewire.addon.control import DEFAULT_CONTROL_PORT

CONTROL_URL_VARIABLES = ("TERSEWIRE_BASE_URL", "OMNIROUTE_BASE_URL")
SERVER_VARIABLE, KEY_VARIABLE = "TERSEWIRE_SERVER", "TERSEWIRE_KEY"  # a team's proxy, and a person's key to it
RUN_VARIABLE = "TERSEWIRE_RUN"  # the URL of the `run` that a program was started under
DRAIN_SECONDS = 600  # how long SIGTERM waits for the replies under way

agent_started = threading.Event()  # until then, a wrapper may still start the agent without us


class LaunchError(UserError):
    """The proxy can't start as asked."""


class NoRoomError(LaunchError):
    """Not even the CA's files can be written."""


def output_of(*command: str, seconds: float) -> bytes:
    """Empty if the program is missing, fails, or takes longer."""
    with suppress(OSError, subprocess.SubprocessError):
        asked, nowhere = system.for_popen(command), subprocess.DEVNULL
        return subprocess.check_output(asked, stdin=nowhere, stderr=nowhere, timeout=seconds)
    return b""


def team_note(environ: Mapping[str, str]) -> str:
    """For the commands that show only this machine's figures."""
    if not environ.get(SERVER_VARIABLE):
        return ""
    return (
        f"{SERVER_VARIABLE} is set, so `run` sends your calls to your team's server. Their figures are not here, but "
        f"on its dashboard: usually at /dashboard on its port {DEFAULT_CONTROL_PORT}, where your key signs in."
    )
