import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from support.network import NOBODY, needs_root
from support.proxy import TERSEWIRE, environment
from support.talk import BODY, CURL, URL
from tersewire.system import sockets, this_user


def tersewire_with(lookup):
    """The command, on a system that has only this way to name a connection's user."""
    code = f"from tersewire.system import sockets; sockets.working_lookup = lambda: {lookup}; "
    return sys.executable, "-c", code + "from tersewire.addon.cli.main import main; main()"


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
@pytest.mark.parametrize("lookup", sockets.LOOKUPS)
def test_our_own_connection_is_ours_until_it_is_closed(lookup, host):
    try:
        server = socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError:
        pytest.skip("no such address here")
    with server, socket.create_connection(target := server.getsockname()[:2]) as client, server.accept()[0]:
        source = client.getsockname()[:2]
        client.send(b"?")
        assert lookup(source, target) == this_user()
        client.close()
        assert lookup(source, target) is None  # the kernel would now say root


@needs_root
@pytest.mark.parametrize("lookup", sockets.LOOKUPS)
def test_another_users_connection_is_not_ours(lookup):
    with socket.create_server(("127.0.0.1", 0)) as server:
        target = server.getsockname()
        with subprocess.Popen(["curl", "-sm", "30", "--noproxy", "*", "{}:{}".format(*target)], user=NOBODY, cwd="/"):
            link, source = server.accept()
            with link:
                assert lookup(source, target) in (str(NOBODY), *([None] if lookup is sockets.by_process else []))


@pytest.mark.parametrize(("lookup", "status"), [("None", 401), ("sockets.LOOKUPS[-1]", 200)])
def test_in_doubt_nobody_is_the_owner(serve, provider, lookup, status):
    proxy = serve(launcher=tersewire_with(lookup))
    assert proxy.post("/v1/messages", BODY).status_code == status
    assert len(provider.seen) == (status == 200)


def test_in_doubt_the_agent_runs_without_the_proxy(provider, tmp_path):
    command = [*tersewire_with("None"), "run", "--data-dir", tmp_path, "--", *CURL, URL]
    done = subprocess.run(command, env=environment(**provider.as_outer_proxy()), capture_output=True, text=True)
    assert "Done." in done.stdout
    assert done.stderr.endswith("curl runs without the proxy, so nothing is saved.\n")


def test_without_the_proxy_the_agent_still_gets_no_secret(tmp_path):
    command = [*tersewire_with("None"), "run", "--data-dir", tmp_path, "--", "env"]
    secrets = environment(TERSEWIRE_KEY="hush", TERSEWIRE_DATABASE_URL="hush", TERSEWIRE_SEALING_KEY="hush")
    shown = subprocess.check_output(command, env=secrets, text=True)
    assert "PATH=" in shown and "hush" not in shown


@pytest.mark.skipif(sys.platform == "win32", reason="has no such limit")
def test_a_macs_limit_of_open_files_drops_no_connection(serve):
    proxy = serve(launcher=("sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh", TERSEWIRE))
    with ExitStack() as stack:
        for _ in range(300):
            link = stack.enter_context(socket.create_connection(("127.0.0.1", proxy.port), 30))
            link.sendall(b"GET /.well-known/tersewire HTTP/1.1\r\nHost: a\r\n\r\n")
            assert link.recv(12) == b"HTTP/1.1 200"
