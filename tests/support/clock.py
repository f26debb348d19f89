"""Pauses that take no time: `serve(launcher=clock.launcher)`, then `clock.pass_(600)`.

Run as a script, it is `tersewire` with its clocks set ahead by the size of a file, a second for each byte.
"""

import os
import socket
import sys
import time


class Clock:
    def __init__(self, folder):
        self._file = folder / "seconds-ahead"
        self._file.touch()
        self.launcher = sys.executable, "-P", __file__, str(self._file)

    @property
    def now(self):
        return time.time() + self._file.stat().st_size

    def pass_(self, seconds, *proxies):
        """The proxies that are named run the timers that have come due."""
        os.truncate(self._file, self._file.stat().st_size + seconds)
        for proxy in proxies:
            socket.create_connection(("127.0.0.1", proxy.port)).close()


if __name__ == "__main__":
    ahead = os.open(sys.argv.pop(1), os.O_RDONLY)
    for name in ("time", "monotonic"):
        setattr(time, name, lambda real=getattr(time, name): real() + os.fstat(ahead).st_size)  # noqa: B008

    from tersewire.addon.cli.main import main

    main()
