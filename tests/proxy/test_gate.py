"""Who may use a proxy on one machine."""

import base64
import hashlib
import json
import re
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import pytest
from click.testing import CliRunner

from support.network import NOBODY, needs_root
from support.proxy import Proxy, eventually, free_port, tersewire
from support.samples import CHAT
from support.talk import BODY, CURL, URL
from tersewire.addon.cli.main import main


def new_key(proxy, *arguments):
    """Its secret and its id."""
    made = CliRunner().invoke(main, ["keys", "create", *arguments, "--data-dir", str(proxy.data_dir)])
    return made.stdout.strip(), re.search(r"Key (\w+)", made.stderr)[1]


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def as_nobody(*arguments):
    command = [*CURL, "-k", "-w", "\n%{http_code} %{http_connect}", *arguments]
    done = subprocess.run(command, user=NOBODY, cwd="/", env={"PATH": "/usr/bin"}, capture_output=True, text=True)
    return done.stdout.splitlines()[-1]


def tunnel(port, login):
    link = socket.create_connection(("127.0.0.1", port), 30)
    link.sendall(f"CONNECT api.anthropic.com:443 HTTP/1.1\r\nProxy-Authorization: {login}\r\n\r\n".encode())
    return link, int(link.recv(999).split()[1])


@pytest.fixture(scope="module")
def _gated(tmp_path_factory, _running_provider):
    """One proxy in reverse, regular and SOCKS mode."""
    regular, socks = free_port(), free_port()
    modes = f"reverse:{_running_provider.url}", f"regular@{regular}", f"socks5@{socks}"
    options = [*(f"--set=mode={mode}" for mode in modes), "--set=ignore_hosts=unread.example"]
    proxy = Proxy(tmp_path_factory.mktemp("gate") / "data", *options, env=_running_provider.as_outer_proxy())
    proxy.regular, proxy.socks, proxy.key = regular, socks, new_key(proxy, "ada")[0]
    yield proxy
    proxy.kill()


@pytest.fixture
def gated(_gated, provider):
    return _gated


@needs_root
def test_another_user_of_the_machine_needs_a_key(gated, provider):
    regular = "-x", f"127.0.0.1:{gated.regular}"
    assert as_nobody(f"{gated.url}/v1/messages") == "401 000"
    assert as_nobody(*regular, URL) == "000 407"
    assert as_nobody(*regular, f"{provider.url}/v1/messages") == "407 000"
    assert as_nobody("--socks5", f"127.0.0.1:{gated.socks}", f"{provider.url}/v1/messages") == "000 000"
    assert as_nobody("-H", "host: unread.example", f"{gated.url}/v1/messages") == "000 000"
    assert (provider.seen, provider.tunnels) == ([], [])
    assert as_nobody("-H", f"x-tersewire-key: {gated.key}", f"{gated.url}/v1/messages") == "200 000"
    assert as_nobody(*regular, "-U", f"ada:{gated.key}", URL) == "200 200"
    assert as_nobody(*regular, "-U", f"ada:{gated.key}", f"{provider.url}/v1/messages") == "403 000"


def test_the_owner_needs_nothing(gated, provider):
    assert gated.post("/v1/messages", BODY).status_code == 200
    for way in (("-x", f"127.0.0.1:{gated.regular}"), ("--socks5", f"127.0.0.1:{gated.socks}")):
        assert b"Done." in subprocess.check_output(
            [*CURL, *way, f"{provider.url}/v1/messages"], env={"PATH": "/usr/bin"}
        )


@pytest.mark.parametrize("way", ["x-tersewire-key", "proxy-authorization", "path", "x-api-key"])
def test_a_key_names_its_person_and_goes_no_further(gated, provider, way):
    headers = {"authorization": "Bearer sk-theirs", "x-tersewire-project": "caf%C3%A9"}
    if way != "path":
        headers[way] = basic("", gated.key) if way == "proxy-authorization" else gated.key
    prefix = f"/{gated.key}" if way == "path" else ""
    assert gated.post(f"{prefix}/v1/chat/completions", CHAT, **headers).status_code == 200
    assert (provider.last.path, provider.last.headers["authorization"]) == ("/v1/chat/completions", "Bearer sk-theirs")
    assert not re.search("tw_|tersewire|proxy-", str(provider.last.headers))
    assert gated.post(f"{prefix}/.well-known/tersewire", b"", **headers).json()["person"] == "ada"


def test_a_wrong_key_and_one_without_the_scope_are_refused(gated, provider):
    for key in (gated.key[:-4] + "AAAA", new_key(gated, "grafana", "--scope", "read:compression")[0]):
        reply = gated.post("/v1/messages", BODY, x_tersewire_key=key)
        assert reply.status_code == 401 and "unknown or revoked" in reply.json()["error"]["message"]
    assert provider.seen == []


def test_a_member_changes_no_setting_and_an_admin_does(gated):
    keys = gated.key, new_key(gated, "grace", "--admin")[0]
    assert [gated.api("PATCH", "/api/settings/compression", key, json={}).status_code for key in keys] == [403, 200]


def test_revoking_a_key_ends_its_open_connections(gated):
    key, key_id = new_key(gated, "bob")
    (bobs, status), (adas, _) = tunnel(gated.regular, basic("bob", key)), tunnel(gated.regular, f"Bearer {gated.key}")
    with bobs, adas:
        assert status == 200
        tersewire("keys", "revoke", key_id, "--data-dir", gated.data_dir, check=True)
        assert gated.post("/v1/messages", BODY, x_tersewire_key=key).status_code == 401
        assert bobs.recv(1) == b""
        adas.setblocking(False)
        with pytest.raises(BlockingIOError):
            adas.recv(1)


def test_a_password_leaves_the_providers_key_and_ends_with_its_line(serve, provider, tmp_path):
    lines = [f"{user}:{{SHA}}{base64.b64encode(hashlib.sha1(b'pw').digest()).decode()}\n" for user in "ab"]
    (users := tmp_path / "users").write_text("".join(lines))
    regular = free_port()
    modes = f"--set=mode=reverse:{provider.url}", f"--set=mode=regular@{regular}"
    proxy = serve(f"--set=proxyauth=@{users}", *modes, upstream=None)

    def call(user, password="pw"):
        headers = {"proxy_authorization": basic(user, password), "authorization": "Bearer sk-theirs"}
        return proxy.post("/v1/chat/completions", CHAT, **headers).status_code

    assert [call("a"), call("a", "wrong"), call("b")] == [200, 401, 200]
    assert provider.last.headers["authorization"] == "Bearer sk-theirs"
    link, status = tunnel(regular, basic("a", "pw"))
    with link:
        users.write_text(lines[1])
        assert (status, link.recv(1)) == (200, b"")
    assert [call("a"), call("b")] == [401, 200]


def test_sigterm_lets_a_stream_finish_and_readyz_says_so(serve, provider):
    proxy, began, go_on = serve(), threading.Event(), threading.Event()
    provider.between_events = lambda _event: (began.set(), go_on.wait(60))
    assert proxy.api("GET", "/readyz", key=None).json() == {"status": "ready"}
    with ThreadPoolExecutor(1) as pool, ExitStack() as stack:
        stack.callback(go_on.set)
        reply = pool.submit(proxy.post, "/v1/messages", json.dumps({**BODY, "stream": True}).encode())
        began.wait(60)
        proxy.process.terminate()
        eventually(lambda: proxy.api("GET", "/readyz", key=None).status_code == 503)
        with pytest.raises(httpx2.ConnectError):
            proxy.post("/v1/messages", BODY)
        go_on.set()
        assert "message_stop" in reply.result().text
    assert proxy.process.wait(60) == 0
    assert proxy.stats()["total"]["count"] == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--listen", "0.0.0.0"], "--tls-cert"),
        (["--set", "listen_host=0.0.0.0", "--set", "proxyauth=a:b"], "in the clear"),
        (["--listen", "0.0.0.0", "--behind-tls", "--set", "mode=socks5"], "loopback only"),
        (["--tls-cert", __file__], "as a certificate"),
        (["--ca", __file__], "cert create"),
    ],
)
def test_an_unsafe_start_is_refused_with_its_fix(tmp_path, options, cause):
    done = tersewire("serve", "--data-dir", tmp_path, "--port", 0, "--control-port", 0, *options)
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr
