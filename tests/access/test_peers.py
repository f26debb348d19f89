import os
import shutil
import socket
import subprocess
import sys

import pytest

from support.network import NOBODY, needs_root
from tersewire.addon.access import peers

LOOKUPS = [peers.by_netlink, peers.by_proc] * (sys.platform == "linux") + [peers.by_lsof] * bool(shutil.which("lsof"))


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
@pytest.mark.parametrize("lookup", LOOKUPS)
def test_our_own_connection_is_ours_until_it_is_closed(lookup, host):
    try:
        server = socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError:
        pytest.skip("no such address here")
    with server, socket.create_connection(target := server.getsockname()[:2]) as client, server.accept()[0]:
        source = client.getsockname()[:2]
        assert lookup(source, target) == os.geteuid()
        client.close()
        assert lookup(source, target) is None  # the kernel would now say root


@needs_root
@pytest.mark.parametrize("lookup", LOOKUPS)
def test_another_users_connection_is_theirs(lookup):
    with socket.create_server(("127.0.0.1", 0)) as server:
        target = server.getsockname()
        with subprocess.Popen(["curl", "-sm", "30", "--noproxy", "*", "{}:{}".format(*target)], user=NOBODY, cwd="/"):
            link, source = server.accept()
            with link:
                assert lookup(source, target) == NOBODY
