"""Starts an agent under `tersewire run`, and without it if that fails: start.py OPTION... -- PROGRAM ARGUMENT...

`tersewire install` copies this file beside the wrappers. It must work when the package is broken or gone, so it needs
only the standard library.
"""

import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

PATIENCE_SECONDS = 30
NOT_STARTED = 0x54570001  # Windows can't replace a process, so there this exit code has the wrapper start the agent
# Kept from an agent, with or without the proxy, since it may print its environment into a prompt.
SECRET_VARIABLES = ("TERSEWIRE_KEY", "TERSEWIRE_DATABASE_URL", "TERSEWIRE_SEALING_KEY")


def main() -> None:
    agent = sys.argv[sys.argv.index("--") + 1 :]
    environ = dict(os.environ)
    if sys.platform != "win32":  # Python ignores these. The agent would inherit that, but not a handler.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, lambda *_: None)
    if _is_behind_tersewire():
        _become(agent, environ)
    has_started = threading.Event()

    def give_up(cause: str) -> None:
        if not has_started.is_set():
            cause = " ".join(cause.split()).rstrip(".")
            with suppress(OSError):
                print(f"Tersewire: can't start ({cause}), so {Path(agent[0]).stem} runs without it.", file=sys.stderr)
            _become(agent, {name: value for name, value in environ.items() if name not in SECRET_VARIABLES})

    watchdog = threading.Timer(PATIENCE_SECONDS, give_up, [f"it was not ready after {PATIENCE_SECONDS} seconds"])
    watchdog.daemon = True
    watchdog.start()
    try:
        from tersewire.addon import launch
        from tersewire.addon.cli.main import main as tersewire

        has_started = launch.agent_started
        tersewire(["run", *sys.argv[1:]], "tersewire", standalone_mode=False)
    except (Exception, KeyboardInterrupt) as error:
        if isinstance(error, KeyboardInterrupt) or isinstance(error.__cause__, KeyboardInterrupt):
            sys.exit(128 + signal.SIGINT)
        give_up(str(error) or type(error).__name__)
        raise
    except SystemExit as error:
        give_up(f"it ended with status {error.code}")
        raise


def _is_behind_tersewire() -> bool:
    """As an agent is that another started, or that runs in a shell with the exports of `tersewire env`."""
    pointed_at = " ".join(os.environ.get(name, "") + "/" for name in ("HTTPS_PROXY", "ANTHROPIC_BASE_URL"))
    for url in filter(None, map(os.environ.get, ("TERSEWIRE_RUN", "TERSEWIRE_PROXY"))):
        address = urlsplit(url)
        if address.hostname != "127.0.0.1" or f"{url}/" not in pointed_at:  # a team's, or behind a sandbox's own proxy
            return True
        with suppress(OSError), socket.create_connection((address.hostname, address.port), 1):
            return True
    return False  # A terminal or an editor may outlive the session that opened it.


def _become(agent: list[str], environ: dict[str, str]) -> NoReturn:
    if sys.platform == "win32":
        os._exit(NOT_STARTED)
    os.execvpe("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *agent], environ)


if __name__ == "__main__":
    main()
