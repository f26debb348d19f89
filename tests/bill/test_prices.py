"""From a provider's reply to dollars, at the prices that the price table gives for one fixed day."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from tersewire.addon.bill import prices
from tersewire.addon.bill.books import Books
from tersewire.addon.bill.records import CacheReport, CallRecord
from tersewire.addon.settings import Settings
from tersewire.addon.wire.endpoints import find

SETTINGS = SimpleNamespace(current=Settings)
MESSAGES, CHAT, RESPONSES = "/v1/messages", "/v1/chat/completions", "/v1/responses"
GEMINI, CONVERSE = "/v1beta/models/m:generateContent", "/model/m/converse"
ANTHROPIC, OPENAI, BEDROCK = "api.anthropic.com", "api.openai.com", "bedrock-runtime.us-east-1.amazonaws.com"
N = 100_000


def cost(host, path, model, usage, hour=12, lifetime=0, **reply):
    endpoint = find(host, path)
    empty = {"content": [], "choices": [], "candidates": [], "output": {"message": {}} if path == CONVERSE else []}
    read = endpoint.wire.reply({**empty, "usage": usage, "usageMetadata": usage, **reply}).usage
    at = datetime(2026, 11, 25, hour, tzinfo=UTC).timestamp()
    call = CallRecord(at, "local", endpoint.provider(model), model, endpoint.wire.name, "off", usages=[read])
    call.cache = CacheReport(lifetime_seconds=lifetime)
    prices.learn(prices.queries_for(call))
    figures = Books().add(call, prices.tariffs_for(SETTINGS, call)).figures
    assert figures.saved == pytest.approx(0)
    return pytest.approx(figures.bill_after) if figures.priced else None


def step(kind, tokens, **more):
    return {"type": kind, "input_tokens": tokens, **more}


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        ({"iterations": [step("compaction", 180_000), step("message", 1000)]}, 0.905),
        ({"iterations": [step("compaction", 180_000)]}, 0.905),
        ({"iterations": [step("message", 400), step("message", 600)]}, 0.005),
        ({"iterations": [step("message", 1000), step("advisor_message", N, model="claude-fable-5")]}, 1.005),
        ({"iterations": [step("message", 1000), step("fallback_message", 1000, model="claude-haiku-4-5")]}, 0.001),
        ({"server_tool_use": {"web_search_requests": 3, "web_fetch_requests": 2}}, 0.035),
        ({"inference_geo": "us"}, 0.0055),
        ({"speed": "standard", "service_tier": "standard", "inference_geo": "global", "iterations": 3}, 0.005),
    ],
)
def test_all_that_anthropic_bills_with_a_reply_is_priced(usage, dollars):
    assert cost(ANTHROPIC, MESSAGES, "claude-opus-4-6", {"input_tokens": 1000, **usage}) == dollars


@pytest.mark.parametrize(("ttl", "dollars"), [("ttl_12h_tokens", 1.00), ("ttl_30m_tokens", 0.50)])
def test_openais_writes_are_priced_by_their_lifetime(ttl, dollars):
    details = {"cache_write_tokens": N, "cache_write_tokens_details": {ttl: N}}
    assert cost(OPENAI, RESPONSES, "gpt-5.6", {"input_tokens": N, "input_tokens_details": details}) == dollars


def test_bedrocks_writes_are_priced_by_their_lifetime():
    def written(ttl):
        usage = {"cacheWriteInputTokens": N, "cacheDetails": [{"ttl": ttl, "inputTokens": N}]}
        return cost(BEDROCK, CONVERSE, "global.anthropic.claude-sonnet-4-5-20250929-v1:0", usage)

    assert (written("1h"), written("5m")) == (0.6, 0.375)


@pytest.mark.parametrize(
    ("details", "lifetime", "dollars"),
    [
        ({"cache_creation_tokens": N, "cache_creation_token_details": {"ephemeral_1h_input_tokens": N}}, 0, 0.6),
        ({"cache_creation_tokens": N, "cache_creation_token_details": {"ephemeral_5m_input_tokens": N}}, 3600, 0.375),
        ({"cache_creation_tokens": N}, 3600, 0.6),
        ({"cache_write_tokens": N}, 3600, 0.6),
        ({"cache_write_tokens": N}, 300, 0.375),
    ],
)
def test_a_gateways_writes_are_priced_by_the_reply_or_else_by_the_requests_marks(details, lifetime, dollars):
    usage = {"prompt_tokens": N, "prompt_tokens_details": details}
    assert cost("localhost", CHAT, "claude-sonnet-4-5", usage, lifetime=lifetime) == dollars


def test_speed_and_service_tier_are_priced():
    assert cost(ANTHROPIC, MESSAGES, "claude-opus-5-5", {"input_tokens": N, "speed": "fast"}) == 0.8
    tiers = [
        cost(OPENAI, CHAT, "gpt-5", {"prompt_tokens": N}, service_tier=tier) for tier in ("flex", "default", "priority")
    ]
    assert tiers == [0.0625, 0.125, 0.25]
    google = "generativelanguage.googleapis.com", GEMINI, "gemini-4-argon"
    assert cost(*google, {"promptTokenCount": N, "trafficType": "ON_DEMAND_FLEX"}) == 0.1


def test_a_streamed_chat_reply_keeps_its_service_tier():
    wire = find(OPENAI, CHAT).wire
    (assembler := wire.assembler()).feed({"service_tier": "flex", "choices": [], "usage": {"prompt_tokens": 1}})
    assert wire.reply(assembler.body()).usage.terms == (("service_tier", "flex"),)


def test_sound_is_priced_as_sound():
    usage = {"prompt_tokens": N, "prompt_tokens_details": {"audio_tokens": N // 2}}
    assert cost(OPENAI, CHAT, "gpt-audio", usage) == 0.125 + 1.6


def test_a_price_that_varies_by_the_hour_is_that_of_the_calls_hour():
    by_hour = [cost("api.deepseek.com", CHAT, "deepseek-r1", {"prompt_tokens": N}, hour) for hour in (12, 20)]
    assert by_hour == [0.055, 0.0135]


@pytest.mark.parametrize(
    ("host", "model", "dollars"),
    [
        ("api.z.ai", "glm-4.7", 0.06),
        ("localhost", "deepseek-r1", None),
        ("127.0.0.1", "gpt-oss-20b", None),
        ("llm.example.com", "anthropic/claude-sonnet-4-5", 0.3),
        (ANTHROPIC, "claude-sonnet-5-6", 0.2),
    ],
)
def test_a_model_has_its_hosts_price_or_its_makers_if_no_one_else_can_run_it(host, model, dollars):
    assert cost(host, CHAT, model, {"prompt_tokens": N}) == dollars


@pytest.mark.parametrize(("model", "read"), [("claude-opus-5-5", 0.05), ("claude-fable-5-1", 0.025), ("mine", 0.1)])
def test_the_levers_get_a_models_own_read_price(model, read):
    cost(ANTHROPIC, MESSAGES, model, {"input_tokens": 1})
    assert prices.cache_rules(SETTINGS, "anthropic", "anthropic", model).read == pytest.approx(read)
