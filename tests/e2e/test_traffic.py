"""What passes changed, what passes untouched, and how replies come back."""

import gzip
import json
import threading

import pytest
from mitmproxy.net.encoding import encode_zstd

from support.agents import AGENTS, DELTA_AGENTS, ResponsesAgent, WebSocketAgent
from support.model import Refuse, Say
from support.provider import Raw
from support.talk import BOUND_MODEL, Talk, json_output, long_log, source_file

CURL = ("bash", {"command": "curl localhost/orders"})


def with_json_result(proxy, provider, **options):
    talk = Talk(proxy, provider, **options)
    talk.run("curl localhost/orders", json_output())
    return talk


@pytest.mark.parametrize("kind", [*AGENTS.values(), *DELTA_AGENTS.values()])
def test_each_format_is_made_smaller_and_stays_so(proxy, provider, kind):
    agent = kind(proxy.url, streams=True)
    for command, output in (
        ("curl localhost/orders", json_output()),
        ("cat shop.py", source_file()),
        ("sed -n 1,30p shop.py", "".join(source_file().splitlines(keepends=True)[:30])),
    ):
        provider.script(Say(calls=[("bash", {"command": command})], thinks=True))
        agent.give(agent.ask().calls[0], output)
    assert agent.ask().text == "Done."
    table, read, reread = provider.last.results
    assert "[30 rows]" in table
    assert read == source_file()
    assert "[dedup:ref" in reread
    assert provider.rewrites() == []
    assert provider.last.tool_names == ["bash"]


def test_after_a_fall_back_from_deltas_to_full_history_sent_text_is_the_same(proxy, provider):
    deltas, full = WebSocketAgent(proxy.url, True), ResponsesAgent(proxy.url, True)
    full.history = list(deltas.history)
    deltas.remember = lambda response: (full.remember(response), WebSocketAgent.remember(deltas, response))
    for name in ("order", "user"):
        provider.script(Say("Fetching.", [("bash", {"command": f"curl localhost/{name}s"})], thinks=True))
        call = deltas.ask().calls[0]
        for agent in (deltas, full):
            agent.give(call, json_output(name))
    deltas.ask()
    full.client = full.client.with_options(default_headers={"x-omniroute-compression": "lite"})
    full.say("Go on.")
    full.ask()
    assert all("[30 rows]" in result for result in provider.last.results)
    assert provider.rewrites() == []


@pytest.mark.parametrize(("name", "encode"), [("gzip", gzip.compress), ("zstd", encode_zstd)])
def test_compressed_bodies(proxy, provider, name, encode):
    talk = with_json_result(proxy, provider)
    assert proxy.post("/v1/messages", encode(json.dumps(talk.body).encode()), content_encoding=name).status_code == 200
    assert provider.last.headers["content-encoding"] == name
    assert "[30 rows]" in provider.last.results[0]


def test_a_result_is_compressed_alike_in_every_shape(proxy, provider):
    text, sent = {"type": "text", "text": json_output()}, set()
    for content in (json_output(), [text], [{**text, "cache_control": {"type": "ephemeral"}}]):
        talk = Talk(proxy, provider)
        talk.run("curl localhost/orders", content)
        sent.update(talk.finish())
    assert len(sent) == 1
    assert json_output() not in sent


def test_nothing_to_compress_means_the_same_bytes(proxy, provider):
    body = b'{ "model":"claude-sonnet-4-5",  "temperature": 1.0,\n"messages":[{"role":"user","content":"caf\\u00e9"}]}'
    proxy.post("/v1/messages", body)
    assert provider.last.raw == body


def test_a_rewrite_keeps_every_other_value_as_it_was_spelled(proxy, provider):
    talk = with_json_result(proxy, provider, novelty="@")
    odd = '[1.10,1e999,12345678901234567890123,"\\ud83d",null]'
    proxy.post("/v1/messages", json.dumps(talk.body).replace('"@"', odd).encode())
    assert "[30 rows]" in provider.last.results[0]
    assert odd.encode() in provider.last.raw


@pytest.mark.parametrize(
    ("path", "spoil", "headers"),
    [
        ("/v1/embeddings", bytes, {}),
        ("/v1/messages/batches", bytes, {}),
        ("/v1/messages", lambda body: body[:-9], {}),
        ("/v1/messages", lambda body: b"[" * 200_000, {}),
        ("/v1/messages", lambda body: b"\xff" + body, {}),
        ("/v1/messages", lambda body: b"", {}),
        ("/v1/messages", bytes, {"content_encoding": "gzip"}),
        ("/v1/messages", bytes, {"content_encoding": "novelty"}),
        ("/v1/messages", bytes, {"authorization": "AWS4-HMAC-SHA256 Credential=x, Signature=y"}),
        ("/v1/messages/count_tokens", lambda body: body.replace(b'"messages": [', b'"messages": [7, '), {}),
    ],
)
def test_what_we_cannot_handle_goes_out_byte_for_byte(proxy, provider, path, spoil, headers):
    body = spoil(json.dumps(with_json_result(proxy, provider).body).encode())
    proxy.post(path, body, **headers)
    assert provider.last.raw == body
    assert "Traceback" not in proxy.log


def test_no_block_is_emptied_or_merged(proxy, provider):
    talk = Talk(proxy, provider)
    for output in ("\x1b[0m\x1b[31m", "ok", "ok"):
        talk.run("make", output)
    assert talk.finish() == ["\x1b[0m\x1b[31m", "ok", "ok"]


def test_thinking_of_every_kind_is_untouched(proxy, provider):
    talk = with_json_result(proxy, provider)
    blocks = [{"type": "redacted_thinking", "data": "x  \n\n\n\ny"}, {"type": "novelty", "text": json_output()}]
    talk.messages[1]["content"][:0] = blocks
    talk.finish()
    assert provider.last.body["messages"][1] == talk.messages[1]


def test_our_header_is_answered_and_never_forwarded(proxy, provider):
    talk = with_json_result(proxy, provider)
    talk.headers["X-OmniRoute-Compression"] = "engine:headroom"
    talk.finish()
    assert "x-omniroute-compression" not in provider.last.headers
    assert "source=request-header; tokens=" in talk.response.headers["x-omniroute-compression"]


def test_status_and_headers_come_back_intact(proxy, provider):
    talk = with_json_result(proxy, provider)
    provider.script(Refuse(429, "slow down"))
    response = talk.post()
    assert (response.status_code, response.headers["request-id"]) == (429, "req_mock")
    assert response.json()["error"]["message"] == "slow down"


def test_the_first_event_arrives_before_the_second_is_sent(proxy, provider):
    talk, arrived, waited = with_json_result(proxy, provider), threading.Event(), []
    provider.between_events = lambda _event: waited.append(arrived.wait(30))
    with proxy.http.stream("POST", f"{proxy.url}/v1/messages", json={**talk.body, "stream": True}) as response:
        for _ in response.iter_lines():
            arrived.set()
    assert waited[0] is True


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_a_broken_stream_passes_as_it_is(proxy, provider, mode):
    chunks = [b'data: {"type": "content_block_delta"}\n\n', b"data: {oops\n\n", b"\xff\xfe", b"data: [1]\n\nhalf"]
    talk = Talk(proxy, provider, stream=True)
    talk.headers["x-omniroute-compression"] = mode
    provider.script(Raw(lambda handler: [handler.start_stream(), *map(handler.send_chunk, [*chunks, b""])]))
    assert talk.post().content == b"".join(chunks)


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
@pytest.mark.parametrize("midway", [False, True])
def test_a_reset_reaches_the_client_and_its_retry_sends_the_same(proxy, provider, mode, midway):
    talk = Talk(proxy, provider)
    talk.headers["x-omniroute-compression"] = mode
    talk.run("./worker", long_log())

    def reset(handler):
        if midway:
            handler.start_stream()
            handler.send_event({"type": "ping"})
        handler.reset()

    provider.script(Raw(reset))
    try:
        assert talk.post().status_code == 502
    except Exception as error:
        assert midway, error
        assert not isinstance(error, AssertionError)
    talk.finish()
    assert provider.seen[-2].raw == provider.last.raw


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_after_a_passing_400_that_history_stays_the_clients_and_later_blocks_are_compressed(serve, provider, mode):
    proxy = serve("--mode", mode)
    talk = with_json_result(proxy, provider)
    provider.script(Refuse(400))
    assert talk.finish() == [json_output()]
    assert provider.last.raw == talk.response.request.content
    proxy.restart("--mode", mode)
    talk.run("curl localhost/users", json_output("user"))
    old, new = talk.finish()
    assert old == json_output()
    assert "[30 rows]" in new


def test_a_refused_frame_is_resent(serve, provider):
    proxy = serve()
    agent = WebSocketAgent(proxy.url, True)
    provider.script(Say(calls=[CURL]), Refuse(400), Say(calls=[("bash", {"command": "curl localhost/users"})]))
    for name in ("order", "user"):
        agent.give(agent.ask().calls[0], json_output(name))
    agent.ask()
    assert provider.last.results[0] == json_output()
    assert "[30 rows]" in provider.last.results[1]
    assert [fault["kind"] for fault in proxy.stats()["faults"]] == ["provider_refused_rewrite"]


def test_a_400_of_the_clients_own_making_is_its_own(proxy, provider):
    talk = with_json_result(proxy, provider)
    provider.script(Refuse(400, "first"), Refuse(400, "second"))
    assert talk.post().json()["error"]["message"] == "first"
    assert "[30 rows]" in talk.finish()[0]


def test_thinking_that_the_provider_dropped_is_a_fault_only_if_its_prefix_was_the_cause(serve, provider):
    proxy = serve()
    talk = with_json_result(proxy, provider, model=BOUND_MODEL, thinks=True)
    for reason in ("prefix_binding_mismatch", "model_binding_mismatch", "organization_binding_mismatch"):
        provider.script(Say("Hm.", extra={"input_transformations": [{"type": "thinking_dropped", "reason": reason}]}))
        talk.send()
        talk.messages.append({"role": "user", "content": "Go on."})
    assert [(fault["kind"], fault["count"]) for fault in proxy.stats()["faults"]] == [("thinking_dropped", 1)]
