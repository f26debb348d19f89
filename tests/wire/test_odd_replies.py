"""Replies of unusual shapes while our tool is offered: the client gets all that is its own, and nothing of ours."""

import json
import threading
import uuid
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect
from websockets.sync.server import serve as serve_websockets

from support.dialects import Responses, Turn
from support.model import Say
from support.provider import Raw
from support.talk import Talk, json_output, long_log
from tersewire.engines.markers import RETRIEVE_TOOL, content_hash

CUTTING = {"x-omniroute-compression": "rtk"}
WANTED = {"hash": content_hash(long_log()), "mode": "head", "n": 1}
OURS = {"type": "tool_use", "id": "toolu_ours", "name": RETRIEVE_TOOL, "input": WANTED}


def streamed(*events):
    return Raw(lambda handler: [handler.start_stream(), *map(handler.send_event, events), handler.send_chunk(b"")])


def events_of(response):
    assert response.status_code == 200, response.text
    return [json.loads(line[5:]) for line in response.text.splitlines() if line.startswith("data: {")]


def block(index, content, *deltas, **ending):
    yield {"type": "content_block_start", "index": index, "content_block": content}
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index, **ending}


def message(*events, stop):
    start = {"type": "message_start", "message": {"id": "msg_1", "role": "assistant", "content": []}}
    return streamed(start, *events, {"type": "message_delta", "delta": {"stop_reason": stop}}, {"type": "message_stop"})


@pytest.fixture
def talk(proxy, provider):
    talk = Talk(proxy, provider)
    talk.headers = dict(CUTTING)
    talk.run("./worker", long_log())
    return talk


@pytest.mark.parametrize("stop", ["max_tokens", "refusal", "schema_enforcement_failed"])
@pytest.mark.parametrize("streams", [True, False])
def test_a_retrieve_call_that_is_cut_short(talk, provider, stop, streams):
    talk.body["stream"] = streams
    provider.script(Say("Looking.", [(RETRIEVE_TOOL, WANTED)], extra={"stop_reason": stop}))
    response = talk.post()
    assert f'"{stop}"' in response.text
    assert RETRIEVE_TOOL not in response.text
    assert len(provider.seen) == 2


@pytest.mark.parametrize("broken", [OURS, {"type": "text", "text": "Half"}], ids=["ours", "theirs"])
def test_a_fallback_block_takes_the_index_of_an_incomplete_one(talk, provider, broken):
    talk.body["stream"] = True
    blocks = (
        *block(0, broken, incomplete=True),
        *block(0, {"type": "fallback"}),
        *block(1, {"type": "text", "text": "A"}),
    )
    provider.script(message(*blocks, stop="end_turn"))
    starts = [
        (each["index"], each["content_block"]["type"]) for each in events_of(talk.post()) if "content_block" in each
    ]
    assert starts == [(0, "text")] * (broken is not OURS) + [(0, "fallback"), (1, "text")]
    assert len(provider.seen) == 2


def test_a_compaction_before_a_retrieval_goes_back_whole_and_once(talk, provider):
    whole = {"type": "compaction", "content": "So far.", "encrypted_content": "opaque"}
    empty = dict.fromkeys(whole) | {"type": "compaction"}
    provider.script(message(*block(0, empty, whole | {"type": "compaction_delta"}), *block(1, OURS), stop="tool_use"))
    assert talk.proxy.post("/v1/messages", talk.body | {"stream": True}, **CUTTING).status_code == 200
    talk.messages += [{"role": "assistant", "content": [whole, {"type": "text", "text": "Done."}]}]
    talk.messages += [{"role": "user", "content": "Go on."}]
    talk.send()
    for seen in provider.seen[-2:]:
        blocks = [
            each for sent in seen.body["messages"] if isinstance(sent["content"], list) for each in sent["content"]
        ]
        assert [each for each in blocks if each["type"] == "compaction"] == [whole]
    assert provider.rewrites() == []


def test_a_token_serves_only_the_request_that_it_belongs_to(talk, provider):
    talk.body |= {"resumption": {"type": "enabled", "token": "t"}, "fallback_credit_token": "c"}
    provider.script(Say(calls=[(RETRIEVE_TOOL, WANTED)]))
    talk.send()
    first, second = (seen.body for seen in provider.seen[-2:])
    assert (first["resumption"]["token"], first["fallback_credit_token"]) == ("t", "c")
    assert (second["resumption"], second.get("fallback_credit_token")) == ({"type": "enabled"}, None)

    body = {
        "contents": [{"role": "user", "parts": [{"text": str(uuid.uuid4())}]}],
        "tools": [{"functionDeclarations": [{"name": "bash"}]}],
        "continuationToken": "t",
    }
    provider.script(Say(calls=[(RETRIEVE_TOOL, WANTED)]))
    assert talk.proxy.post("/v1beta/models/gemini-3-pro:generateContent", body, **CUTTING).status_code == 200
    assert [seen.body.get("continuationToken") for seen in provider.seen[-2:]] == ["t", None]


def chat(proxy, provider, *deltas, finish="tool_calls", headers=CUTTING):
    """The deltas that the client gets, and the model's message as a second round would repeat it."""
    chunks = [{"id": "c", "choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    usage = {"id": "c", "choices": [], "usage": {"prompt_tokens": 4321, "completion_tokens": 1}}
    provider.script(streamed(*chunks, {"id": "c", "choices": [{"index": 0, "finish_reason": finish}]}, usage, "[DONE]"))
    tools = [{"type": "function", "function": {"name": "bash"}}]
    body = {
        "model": "any",
        "stream": True,
        "tools": tools,
        "messages": [{"role": "user", "content": str(uuid.uuid4())}],
    }
    with provider.lenient():
        response = proxy.post("/v1/chat/completions", body, **headers)
    assert RETRIEVE_TOOL not in response.text
    shown = [choice.get("delta") or {} for event in events_of(response) for choice in event["choices"]]
    return shown, next((each for each in provider.last.body["messages"] if each["role"] == "assistant"), None)


def function(name, arguments):
    return {"index": 0, "id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


RETRIEVING = {"tool_calls": [function(RETRIEVE_TOOL, WANTED)]}


def test_two_calls_at_index_0(proxy, provider):
    theirs = function("bash", {"command": "ls"})
    shown, repeated = chat(proxy, provider, RETRIEVING, {"tool_calls": [theirs]})
    assert [call for delta in shown for call in delta.get("tool_calls", ())] == [theirs]
    assert repeated is None


def test_empty_reasoning_goes_back_as_it_came(proxy, provider):
    assert chat(proxy, provider, {"reasoning_content": ""}, RETRIEVING)[1]["reasoning_content"] == ""


def test_a_summary_and_encrypted_reasoning_at_index_0_stay_two(proxy, provider):
    summary, encrypted = (
        {"type": "reasoning.summary", "index": 0},
        {"type": "reasoning.encrypted", "index": 0, "data": "x"},
    )
    pieces = summary | {"summary": "So "}, summary | {"summary": "far."}, encrypted
    _, repeated = chat(proxy, provider, *({"reasoning_details": [piece]} for piece in pieces), RETRIEVING)
    assert repeated["reasoning_details"] == [summary | {"summary": "So far."}, encrypted]


def test_content_that_is_now_a_string_and_now_a_list(serve, provider):
    proxy, thought = serve(), {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    deltas = {"content": ""}, {"content": [thought]}, {"content": "Let me "}, {"content": "look."}
    _, repeated = chat(proxy, provider, *deltas, RETRIEVING)
    assert repeated["content"] == [thought, {"type": "text", "text": "Let me look."}]
    chat(proxy, provider, *deltas, finish="stop", headers={})
    report = proxy.stats()
    assert (report["faults"], report["total"]["inputTokens"] >= 2 * 4321) == ([], True)


@contextmanager
def sockets(serve, mode):
    """A client's socket and the provider's end of it, with the proxy between them."""
    ends, is_open, is_done = [], threading.Event(), threading.Event()
    with serve_websockets(lambda end: (ends.append(end), is_open.set(), is_done.wait()), "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        proxy = serve("--mode", mode, upstream=f"http://127.0.0.1:{server.socket.getsockname()[1]}")
        try:
            with connect(proxy.url.replace("http", "ws") + "/v1/responses", proxy=None) as client:
                assert is_open.wait(60)
                yield client, ends[0]
        finally:
            is_done.set()


def create(output, **fields):
    call = {"type": "function_call", "call_id": "a", "name": "bash", "arguments": '{"command": "curl localhost"}'}
    items = [
        {"role": "user", "content": "Go."},
        call,
        {"type": "function_call_output", "call_id": "a", "output": output},
    ]
    tools = [{"type": "function", "name": "bash"}]
    return json.dumps({"type": "response.create", "model": "gpt-5.5", "tools": tools, "input": items, **fields})


def answer(end, reply_id, text="", calls=(), **fields):
    for event in Responses().events(Turn(reply_id, "gpt-5.5", text, list(calls), "", 9, 0)):
        end.send(json.dumps(event | fields))


def heard(client, until="response.completed"):
    events = [json.loads(client.recv(60))]
    while events[-1]["type"] != until:
        events.append(json.loads(client.recv(60)))
    return events


def test_lanes_are_independent(serve):
    with sockets(serve, "stacked") as (client, provider):
        for lane in "ab":
            client.send(create(json_output(lane), stream_id=lane))
            assert "[30 rows]" in provider.recv(60)
        refusal = {"type": "error", "status": 400, "stream_id": "b", "error": {"message": "No."}}
        provider.send(json.dumps(refusal))
        assert json.loads(provider.recv(60)) == json.loads(create(json_output("b"), stream_id="b"))
        answer(provider, "resp_a", "Fine.", stream_id="a")
        provider.send(json.dumps(refusal))
        assert {event["stream_id"] for event in heard(client)} == {"a"}
        assert json.loads(client.recv(60)) == refusal


def test_a_steered_replys_successor_retrieves(serve):
    with sockets(serve, "rtk") as (client, provider):
        client.send(create(long_log()))
        provider.recv(60)
        provider.send(json.dumps({"type": "response.created", "response": {"id": "resp_1"}}))
        heard(client, "response.created")
        client.send(json.dumps({"type": "response.steer", "previous_response_id": "resp_1", "input": "Look first."}))
        assert json.loads(provider.recv(60))["type"] == "response.steer"
        ending = {"id": "resp_1", "output": [], "incomplete_details": {"reason": "steered"}}
        provider.send(json.dumps({"type": "response.incomplete", "response": ending}))
        answer(provider, "resp_2", calls=[("call_ours", RETRIEVE_TOOL, WANTED)])
        round_two = json.loads(provider.recv(60))
        assert round_two["previous_response_id"] == "resp_2"
        assert [item["output"] for item in round_two["input"]] == [long_log().partition("\n")[0]]
        answer(provider, "resp_3", "Found it.")
        events = json.dumps(heard(client))
    assert "Found it." in events
    assert RETRIEVE_TOOL not in events
