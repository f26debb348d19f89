import json
import re
import socket
import time
from contextlib import closing

import pytest

from support.proxy import KEY, tersewire
from tersewire.addon.control import limits, sign_in
from tersewire.addon.control.app import endpoints
from tersewire.addon.store.keys import READ, WRITE

SETTINGS = "/api/settings/compression"


def test_every_route_but_four_needs_a_key_with_its_scope(control, new_key):
    lacking = {READ: new_key(WRITE), WRITE: new_key(READ)}
    assert {each.path for each in endpoints() if not each.scope_needed} == {
        "/healthz",
        "/readyz",
        "/api/openapi.json",
        "/api/settings/schema",
    }
    for each in endpoints():
        path = re.sub(r"\{\w+\}", "x", each.path)
        if not each.scope_needed:
            assert control.api(each.method, path, key=None).status_code == 200
            continue
        keys = None, "tw_wrong", lacking[each.scope_needed]
        assert [control.api(each.method, path, key=key).status_code for key in keys] == [401, 401, 403], path
    assert all(each.scope_needed == WRITE for each in endpoints() if each.method in ("PUT", "PATCH", "DELETE"))


@pytest.mark.parametrize("path", [SETTINGS, "/api/mcp/stream", "/api/mcp/sse", "/dashboard"])
@pytest.mark.parametrize(
    "headers",
    [
        {"host": "evil.example"},
        {"host": "localhost.evil.example"},
        {"origin": "http://evil.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_a_key(control, path, headers):
    assert control.api("GET", path, headers=headers).status_code == 403


def test_the_ports_own_origin_is_admitted(control):
    assert control.api("GET", SETTINGS, headers={"origin": control.control_url}).status_code == 200


def test_a_key_is_stored_hashed_and_stops_when_revoked(control):
    made = tersewire("keys", "create", "ci", "--scope", READ, "--data-dir", control.data_dir)
    secret, key_id = made.stdout.strip(), re.search(r"Key (\w+)", made.stderr)[1]
    assert control.api("GET", SETTINGS, key=None, headers={"x-api-key": secret}).status_code == 200
    assert not any(secret.encode() in file.read_bytes() for file in control.data_dir.glob("tersewire.db*"))
    assert key_id in tersewire("keys", "list", "--data-dir", control.data_dir).stdout
    tersewire("keys", "revoke", key_id, "--data-dir", control.data_dir, check=True)
    assert control.api("GET", SETTINGS, key=secret).status_code == 401


def test_the_printed_link_signs_in_until_it_expires(control, monkeypatch):
    link = tersewire("dashboard", "--no-open", "--data-dir", control.data_dir).stdout.strip()
    assert link.startswith(f"{control.control_url}/dashboard#token=") and KEY not in link
    assert control.api("GET", SETTINGS, key=link.partition("=")[2]).status_code == 200
    monkeypatch.setattr(sign_in, "TOKEN_SECONDS", -1)
    expired = sign_in.sign_in_url(control.data_dir, "").partition("=")[2]
    prolonged = re.sub(r"\.\d+\.", f".{int(time.time()) + 999}.", expired)
    assert [control.api("GET", SETTINGS, key=token).status_code for token in (expired, prolonged)] == [401, 401]


@pytest.mark.parametrize("path", ["/api/compression/preview", "/api/mcp/stream"])
def test_a_body_over_the_limit_is_refused_before_it_is_sent(control, path):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n"
    head += "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
    with closing(socket.create_connection(("127.0.0.1", int(control.control_url.rpartition(":")[2])), 60)) as link:
        link.sendall(f"{head}Content-Length: {limits.MAX_BODY_BYTES + 1}\r\n\r\n".encode())
        assert link.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "not JSON"),
        (b"\xff\xfe\xfd", "not JSON"),
        (b'{"cacheMinutes": NaN}', "finite"),
        (b"[" * 101 + b"]" * 101, "nested"),
        (b"[" * 100_000, "nested"),
        (json.dumps([0] * (limits.MAX_VALUES + 1)).encode(), "values at most"),
        (b"[]", "keys with values"),
    ],
    ids=range(7),
)
def test_a_bad_body_gets_a_message_that_names_the_cause(control, body, cause):
    reply = control.api("PUT", SETTINGS, content=body)
    assert reply.status_code == 400 and cause in reply.json()["error"]


def test_one_keys_flood_is_slowed_and_leaves_the_others_alone(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(limits, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    rate = limits.RateLimit()
    assert sum(rate.allows("a") for _ in range(2 * limits.BURST)) == limits.BURST
    assert rate.allows("b")
    now[0] += 1
    assert sum(rate.allows("a") for _ in range(limits.BURST)) == limits.REQUESTS_PER_SECOND


def test_the_dashboard_is_under_a_strict_policy_and_serves_only_its_own_files(control):
    page = control.api("GET", "/dashboard/compression/exclusions", key=None)
    assert "default-src 'none'" in page.headers["content-security-policy"] and "<title>Tersewire" in page.text
    for name in ("__init__.py", "%2e%2e/app.py"):
        assert control.api("GET", f"/dashboard/static/{name}", key=None).status_code == 404
