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
        self._asleep = self._file.with_suffix(".asleep")
        self._file.touch()
        self._asleep.touch()
        self.launcher = sys.executable, "-P", __file__, str(self._file)

    @property
    def now(self):
        return time.time() + self._file.stat().st_size + self._asleep.stat().st_size

    def sleep(self, seconds):
        """The machine does, so its monotonic clock stands still."""
        os.truncate(self._asleep, self._asleep.stat().st_size + seconds)

    def pass_(self, seconds, *proxies):
        """The proxies that are named run the timers that have come due."""
        os.truncate(self._file, self._file.stat().st_size + seconds)
        for proxy in proxies:
            socket.create_connection(("127.0.0.1", proxy.port)).close()


if __name__ == "__main__":
    ahead, asleep = (os.open(sys.argv[1] + suffix, os.O_RDONLY) for suffix in ("", ".asleep"))
    wall, steady = time.time, time.monotonic
    time.time = lambda: wall() + os.fstat(ahead).st_size + os.fstat(asleep).st_size
    time.monotonic = lambda: steady() + os.fstat(ahead).st_size
    del sys.argv[1]

    from tersewire.addon.cli.main import main

    main()
