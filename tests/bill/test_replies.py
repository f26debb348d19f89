"""The bill of replies that are not the usual kind: stopped, failed, uncounted, or from a gateway."""

import json
import uuid
from contextlib import closing

import httpx2
import pytest

from tersewire.addon.bill import listings, prices, queries, tokens
from tersewire.addon.bill.accountant import Accountant
from tersewire.addon.bill.listings import Listing
from tersewire.addon.wire.frames import sse
from tersewire.sdk import Tersewire

MESSAGES, CHAT, RESPONSES = "/v1/messages", "/v1/chat/completions", "/v1/responses"
SONNET, N = "claude-sonnet-4-5", 100_000
SENTENCE = "The basket's total is wrong because the discount is added where it should be taken off. "
WRITTEN = 500 * tokens.estimate(SENTENCE)


class Host:
    """Answers each call with what it is given."""

    def __init__(self, folder, **settings):
        (folder / "settings.yaml").write_text(json.dumps(settings))
        self.tersewire = Tersewire(data_dir=folder, config=folder / "settings.yaml")
        self.store = self.tersewire._background.calls.store
        self.sent = []

    def call(self, url, model, reply, headers=(), stops_after=None, messages=None, **fields):
        def answer(request):
            self.sent.append(json.loads(request.read()))
            if isinstance(reply, dict):
                return httpx2.Response(200, json=reply, headers=headers)
            return httpx2.Response(200, content=map(sse, reply), headers={"content-type": "text/event-stream"})

        history = messages or [{"role": "user", "content": f"{uuid.uuid4()} {SENTENCE * 100}"}]
        body = {"model": model, "input" if url.endswith(RESPONSES) else "messages": history, **fields}
        transport = self.tersewire.transport(httpx2.Client(transport=httpx2.MockTransport(answer)))
        with httpx2.Client(transport=transport) as client, client.stream("POST", url, json=body) as response:
            for number, _ in enumerate(response.iter_raw()):
                if number == stops_after:
                    break
        self.summary = self.tersewire.summary()
        return listings.calls(self.store, Listing())["calls"][0]

    def close(self):
        self.tersewire.close()


@pytest.fixture
def host(tmp_path, monkeypatch, request):
    monkeypatch.setattr(Accountant, "_learn_prices", staticmethod(prices.learn))  # in this process, which is quicker
    with closing(Host(tmp_path, **getattr(request, "param", {}))) as host:
        yield host


def claude_events(*ending):
    message = {"id": "m", "model": f"{SONNET}-20250929", "usage": {"input_tokens": 1000, "output_tokens": 1}}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    yield from [{"type": "content_block_delta", "index": 0, "delta": {"text": SENTENCE}}] * 500
    yield from ending


def chat_events(*ending):
    return [*[{"model": "gpt-5.4", "choices": [{"delta": {"content": SENTENCE}}]}] * 500, *ending]


def responses_events(*ending):
    created = {"type": "response.created", "response": {"id": "r", "model": "gpt-5.4"}}
    return [created, *[{"type": "response.output_text.delta", "delta": SENTENCE}] * 500, *ending]


def chat_reply(model, **usage):
    message = {"role": "assistant", "content": "Done."}
    usage = {"prompt_tokens": N, **usage}
    return {"model": model, "choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}


def claude_reply(model):
    content = [{"type": "text", "text": "Done."}]
    return {"model": model, "content": content, "stop_reason": "end_turn", "usage": {"input_tokens": N}}


@pytest.mark.parametrize(
    ("url", "model", "events"),
    [
        (f"https://api.anthropic.com{MESSAGES}", SONNET, claude_events),
        (f"https://api.openai.com{CHAT}", "gpt-5.4", chat_events),
        (f"https://api.openai.com{RESPONSES}", "gpt-5.4", responses_events),
    ],
)
@pytest.mark.parametrize("host", [{}, {"defaultMode": "aggressive"}], indirect=True)
def test_a_stream_that_the_user_stops_is_billed_for_what_had_come(host, url, model, events):
    tools = [{"type": "function", "name": "f", "input_schema": {}, "function": {"name": "f"}}]
    call = host.call(url, model, events(*[{"type": "ping"}] * 100), stops_after=510, tools=tools)
    assert call["outputTokens"] == pytest.approx(WRITTEN, rel=0.1)
    assert call["spend"]["output"] == pytest.approx(call["outputTokens"] * 15e-6)
    assert (call["model"], call["status"], call["estimated"]) == (model, 200, 1)


def test_a_chat_stream_without_usage_is_counted_by_us_and_says_so(host):
    call = host.call(f"https://api.openai.com{CHAT}", "gpt-5.4", chat_events({"choices": [{"finish_reason": "stop"}]}))
    assert call["cost"] == pytest.approx(WRITTEN / 5 * 2.5e-6 + WRITTEN * 15e-6, rel=0.1)
    assert (call["measured"], call["estimated"]) == (0, 1)
    assert "cost of 1 call is an estimate" in host.summary


@pytest.mark.parametrize(
    ("path", "events", "status"),
    [
        (MESSAGES, claude_events({"type": "error", "error": {"type": "overloaded_error"}}), 529),
        (CHAT, chat_events({"error": {"code": 502, "message": "Provider disconnected"}}), 502),
        (CHAT, {"error": {"code": 429}}, 429),
        (RESPONSES, responses_events({"type": "error", "code": "rate_limit_exceeded"}), 429),
        (
            RESPONSES,
            responses_events({"type": "response.failed", "response": {"error": {"code": "server_error"}}}),
            500,
        ),
    ],
)
def test_an_error_after_a_200_is_a_failed_call(host, path, events, status):
    call = host.call(f"http://localhost{path}", SONNET, events)
    assert queries.analytics(host.store)["failedCalls"] == {str(status): 1}
    assert bool(call["cost"]) == (path == MESSAGES)  # only there had the provider counted the prompt


@pytest.mark.parametrize(
    ("asked", "named", "usage", "dollars"),
    [
        ("openrouter/auto", "anthropic/claude-sonnet-4.5", {}, 0.3),
        ("openrouter/auto", "anthropic/claude-sonnet-4.5", {"cost": 0.21}, 0.21),
        ("lab/unknown", "lab/unknown", {"cost": 0.07, "completion_tokens": 10}, 0.07),
        ("openai/gpt-5.4", "openai/gpt-5.4", {"cost": 0}, 0),
        ("x", "x", {"cost": 0.01, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}}, 0.21),
        ("x", "x", {"cost": 0.2, "is_byok": False, "cost_details": {"upstream_inference_cost": 0.2}}, 0.2),
        ("x", "x", {"cost_in_usd_ticks": 10**9}, 0.1),
        ("openai/gpt-5.4", "", {"cost": "a lot"}, 0.25),
        ("openai/gpt-5.4", "", {"cost": -1}, 0.25),
    ],
)
def test_a_gateways_own_word_on_the_cost_and_the_model_holds(host, asked, named, usage, dollars):
    call = host.call(f"https://openrouter.ai/api{CHAT}", asked, chat_reply(named, **usage))
    assert (call["cost"], call["model"], call["estimated"]) == (pytest.approx(dollars), named or asked, 0)
    assert sum(call["spend"].values()) == pytest.approx(dollars)


def test_litellm_gives_both_in_headers(host):
    headers = {"x-litellm-model-name": f"anthropic/{SONNET}"}
    assert host.call(f"http://localhost{CHAT}", "team-coder", chat_reply("team-coder"), headers)["cost"] == 0.3
    headers["x-litellm-response-cost"] = "0.27"
    assert host.call(f"http://localhost{CHAT}", "team-coder", chat_reply("team-coder"), headers)["cost"] == 0.27


@pytest.mark.parametrize("host", [{"prices": {"team-coder": {"input": 1, "output": 1}}}], indirect=True)
def test_the_users_own_price_for_an_alias_comes_first(host):
    assert host.call(f"http://localhost{CHAT}", "team-coder", chat_reply(SONNET, cost=9))["cost"] == 0.1


def test_an_alias_gets_cache_marks_once_a_reply_has_named_its_model(host):
    history = [{"role": "user", "content": SENTENCE * 500}]
    for _ in range(3):
        host.call(f"http://localhost{CHAT}", "team-coder", chat_reply(SONNET), messages=history)
        history = [*history, {"role": "assistant", "content": "Done."}, {"role": "user", "content": "Go on."}]
    assert ["cache_control" in json.dumps(body) for body in host.sent] == [False, True, True]


def test_one_fallback_to_another_model_does_not_end_the_cache_marks(host):
    history = [{"role": "user", "content": SENTENCE * 500}]
    for answered_by in SONNET, "gpt-5.4", SONNET, SONNET:
        host.call(f"https://openrouter.ai/api{CHAT}", SONNET, chat_reply(answered_by), messages=history)
        history = [*history, {"role": "assistant", "content": "Done."}, {"role": "user", "content": "Go on."}]
    assert ["cache_control" in json.dumps(body) for body in host.sent] == [False, True, False, True]


def test_a_local_server_is_not_billed_as_the_model_that_it_was_asked_for(host):
    call = host.call(f"http://localhost{MESSAGES}", "claude-opus-5-5", claude_reply("qwen3-coder:30b"))
    assert (call["model"], call["cost"]) == ("qwen3-coder:30b", None)


@pytest.mark.parametrize(
    ("url", "model", "dollars"),
    [
        (f"https://eu.api.openai.com{CHAT}", "gpt-5.4", 0.275),
        (f"https://eu.api.openai.com{CHAT}", "gpt-5", 0.125),
        (f"https://us-east5-aiplatform.googleapis.com/anthropic/models/{SONNET}@20250929:rawPredict", SONNET, 0.33),
        (f"https://aiplatform.googleapis.com/anthropic/models/{SONNET}@20250929:rawPredict", SONNET, 0.3),
        (f"https://bedrock.amazonaws.com/model/us.anthropic.{SONNET}-20250929-v1:0/invoke", SONNET, 0.33),
        (f"https://api.anthropic.com{MESSAGES}", "claude-mythos-5-1", 1),
    ],
)
def test_a_region_costs_a_tenth_more_on_recent_models(host, url, model, dollars):
    call = host.call(url, model, chat_reply(model) if CHAT in url else claude_reply(model))
    assert (call["cost"], call["estimated"]) == (pytest.approx(dollars), 0)


@pytest.mark.parametrize(("tier", "dollars", "estimated"), [("ultrafast", 6, 1), ("priority", 2, 0)])
def test_a_tier_that_the_table_lacks_costs_the_usual_multiple_and_is_an_estimate(host, tier, dollars, estimated):
    call = host.call(f"https://api.openai.com{CHAT}", "gpt-6-astra", chat_reply("") | {"service_tier": tier})
    assert (call["cost"], call["estimated"]) == (pytest.approx(dollars), estimated)
