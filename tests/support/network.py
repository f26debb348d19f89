"""Two machines on one kernel: network namespaces of the test's own, with no way out of them."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tersewire.system import this_user

SERVER, LAPTOP = "192.0.2.1", "192.0.2.2"  # reserved for examples
NOBODY = 65534
needs_root = pytest.mark.skipif(this_user() != "0", reason="needs to act as another user")
needs_namespaces = pytest.mark.skipif(
    not shutil.which("ip") or subprocess.call("unshare -n true 2>/dev/null", shell=True) != 0,
    reason="needs root and iproute2",
)


class Machine:
    def __init__(self):
        with _staying():
            os.unshare(os.CLONE_NEWNET)
            self.descriptor = _this_namespace()
        self.ip("link set lo up")

    @contextmanager
    def entered(self):
        """Sockets, threads and processes that this thread starts meanwhile are on this machine."""
        with _staying():
            os.setns(self.descriptor, os.CLONE_NEWNET)
            yield

    def ip(self, *commands):
        with self.entered():
            for command in commands:
                subprocess.run(["ip", *command.split()], check=True)


@contextmanager
def two_machines():
    with ExitStack() as stack:
        server, laptop = Machine(), Machine()
        for machine in (server, laptop):
            stack.callback(os.close, machine.descriptor)
        server.ip(f"link add wire type veth peer name wire netns /proc/{os.getpid()}/fd/{laptop.descriptor}")
        for machine, address in ((server, SERVER), (laptop, LAPTOP)):
            machine.ip(f"address add {address}/24 dev wire", "link set wire up")
        yield server, laptop


def _this_namespace():
    return os.open("/proc/thread-self/ns/net", os.O_RDONLY)


@contextmanager
def _staying():
    home = _this_namespace()
    try:
        yield
    finally:
        os.setns(home, os.CLONE_NEWNET)
        os.close(home)
