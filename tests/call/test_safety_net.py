"""A refusal that we may have caused never reaches the client. One that we did not cause is not paid for twice."""

import json
import uuid
from types import SimpleNamespace

import pytest

from support.caching import MarkedCache
from support.model import Refuse, Say
from support.provider import Raw
from support.talk import Talk, json_output

NO_CACHING = "You invoked an unsupported model or your request did not allow prompt caching."


def begun(proxy, provider, **fields):
    """Each has a model of its own, since what a host refused is remembered by model."""
    talk = Talk(proxy, provider, f"claude-sonnet-4-5-{uuid.uuid4().hex}", **fields)
    talk.run("curl localhost/orders", json_output())
    return talk


def go_on(talk, turns):
    """Each call brings a result that we would shorten."""
    for turn in range(turns):
        call = talk.send()[-1]
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": json_output(f"name{turn}")}
        talk.messages.append({"role": "user", "content": [result]})


def asks_for_more():
    return Say(calls=[("Bash", {"command": f"curl localhost/{uuid.uuid4().hex}"})])


@pytest.mark.parametrize("status", [400, 403, 404, 409, 422])
def test_a_host_that_refuses_our_text_gets_the_clients_and_is_soon_asked_no_more(proxy, provider, status):
    talk = begun(proxy, provider)
    provider.otherwise = lambda seen: Refuse(status, "Forbidden") if "rows]" in str(seen.results) else asks_for_more()
    go_on(talk, 6)
    assert provider.last.raw == talk.response.request.content
    assert len(provider.seen) == 1 + 6 + 2


def test_a_403_for_our_mark_is_tried_without_it_once(proxy, provider):
    talk = Talk(proxy, provider, f"claude-sonnet-4-5-{uuid.uuid4().hex}", system="You are an agent. " * 2000)
    del talk.body["cache_control"]
    provider.cache = MarkedCache(SimpleNamespace(now=0))
    provider.otherwise = lambda seen: Refuse(403, NO_CACHING) if b"cache_control" in seen.raw else asks_for_more()
    go_on(talk, 6)
    assert len(provider.seen) == 6 + 1
    assert "[30 rows]" in provider.last.results[-1]


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (401, "invalid x-api-key"),
        (401, "No."),
        (402, "Pay."),
        (403, "Your API key does not have permission to use the specified resource."),
        (403, "The security token included in the request is expired"),
        (404, "The model `gpt-9` does not exist"),
        (413, "Request exceeds the maximum size"),
        (429, "Slow down."),
    ],
)
def test_a_refusal_of_the_caller_is_sent_once_and_switches_nothing_off(proxy, provider, status, message):
    talk = begun(proxy, provider)
    provider.script(*[Refuse(status, message)] * 3)
    assert [talk.post().status_code for _ in range(3)] == [status] * 3
    assert len(provider.seen) == 1 + 3
    assert "[30 rows]" in talk.finish()[0]


def test_a_logins_limit_is_sent_once_although_we_changed_its_stamped_body(proxy, provider):
    def limit(handler):
        handler._start(429, {"retry-after": "60", "content-length": 2})
        handler.wfile.write(b"{}")

    talk = begun(proxy, provider, system="x-anthropic-billing-header: cch=1a61a;")
    talk.headers = {"authorization": "Bearer sk-ant-oat01-dummy", "x-omniroute-compression": "stacked"}
    provider.script(Raw(limit), Refuse(401, "OAuth token has expired."))
    assert [talk.post().status_code for _ in range(2)] == [429, 401]
    assert len(provider.seen) == 1 + 2
    assert "[30 rows]" in talk.finish()[0]


def test_a_refusal_that_the_clients_bytes_get_too_is_tried_once_and_not_on_every_turn(proxy, provider):
    talk = begun(proxy, provider)
    provider.otherwise = lambda _seen: Refuse(403, f"Forbidden (request req_{len(provider.seen)}a)")
    assert [talk.post().status_code for _ in range(4)] == [403] * 4
    assert len(provider.seen) == 1 + 4 + 1
    assert provider.seen[2].raw == json.dumps(talk.body).encode()

    assert "[30 rows]" in talk.finish()[0]
    provider.script(provider.otherwise, Say("Done."))  # after a call that went through, it may be ours again
    assert talk.post().status_code == 200
