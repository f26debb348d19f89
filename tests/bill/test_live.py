"""The figures of calls that really pass through the proxy."""

import json
import threading

import httpx2
import pytest
from websockets.sync.client import connect

from support.provider import Handler, Raw
from support.proxy import eventually
from support.talk import TOOLS, Talk, json_output, source_file
from tersewire.addon.conversation.workload import MOST_CHARS_IN_PROCESS


def latest_call(proxy):
    (listed,) = proxy.api("GET", "/api/context/calls?limit=1").json()["calls"]
    return proxy.api("GET", f"/api/context/calls/{listed['id']}").json()


def test_a_result_large_enough_for_the_child_process_is_credited_to_its_engine(proxy, provider):
    talk = Talk(proxy, provider)
    talk.run("curl api/orders", json_output(rows=MOST_CHARS_IN_PROCESS // 60))
    for _ in range(2):
        talk.finish()
        engines = latest_call(proxy)["engines"]
        assert engines["headroom"] > 1000 and "earlier" not in engines


def test_a_call_that_is_left_alone_still_has_its_spend_and_its_context(proxy, provider):
    idle = {"name": "mcp__idle__search", "description": "Searches. " * 200, "input_schema": {"type": "object"}}
    talk = Talk(proxy, provider, system="Be brief. " * 100, tools=[*TOOLS, idle])
    talk.headers = {"x-omniroute-compression": "off"}
    talk.read("shop.py", source_file(functions=40))
    talk.finish()
    call = latest_call(proxy)
    context = call["context"]
    assert context["results"]["Read"] > context["tools"]["idle"] > context["system"] > context["tools"][""] > 0
    parts = (sum(part.values()) if isinstance(part, dict) else part for part in context.values())
    assert sum(parts) == call["tokensAfter"]
    assert round(sum(call["spend"].values()), 6) == call["cost"] > 0


def stopped_call(proxy, model):
    def listed():
        return proxy.api("GET", f"/api/context/calls?model={model}").json()["calls"]

    eventually(listed)
    return listed()[0]


@pytest.mark.parametrize("mode", ["stacked", "aggressive"])
def test_a_stream_that_the_client_hangs_up_on_is_billed_for_what_had_come(proxy, provider, mode):
    has_left, model = threading.Event(), f"claude-stopped-in-{mode}"

    def write(handler):
        handler.start_stream()
        handler.send_event({"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}})
        handler.send_event({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}})
        for text in "word " * 10_000, "END":
            handler.send_event(
                {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}
            )
        has_left.wait(60)
        handler.reset()

    provider.script(Raw(write))
    body, headers = Talk(proxy, provider, model, stream=True).body, {"x-omniroute-compression": mode}
    with httpx2.stream("POST", f"{proxy.url}/v1/messages", json=body, headers=headers, trust_env=False) as response:
        assert any("END" in line for line in response.iter_lines())
    has_left.set()
    call = stopped_call(proxy, model)
    assert (call["outputTokens"], call["estimated"]) == (pytest.approx(10_000, rel=0.1), 1)


def test_so_is_one_on_a_websocket(proxy, monkeypatch):
    events = [{"type": "response.created", "response": {"id": "r"}}]
    events += [{"type": "response.output_text.delta", "delta": "word " * 10_000}]
    monkeypatch.setattr(Handler, "_answer_frame", lambda *_: events)
    with connect(proxy.url.replace("http", "ws") + "/v1/responses", proxy=None) as socket:
        socket.send(json.dumps({"type": "response.create", "model": "gpt-stopped", "input": "Write."}))
        assert [json.loads(socket.recv(60)) for _ in events] == events
    call = stopped_call(proxy, "gpt-stopped")
    assert (call["outputTokens"], call["status"]) == (pytest.approx(10_000, rel=0.1), 200)
