"""The clouds, gateways and logins, each under its own host name and path."""

import base64
import json
import ssl

import httpx2
import pytest

from support.dialects import Anthropic, Turn, aws_frame
from support.provider import Raw
from support.proxy import Proxy, eventually, tersewire
from support.samples import CHAT, CONVERSE, GEMINI, RESPONSES
from support.talk import BODY, json_output

CLOUD_CLAUDE = {name: value for name, value in BODY.items() if name != "model"}
VERTEX = "us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/publishers"
BEDROCK = "bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0"


@pytest.fixture(scope="module")
def _regular(tmp_path_factory, _running_provider):
    proxy = Proxy(tmp_path_factory.mktemp("hosts") / "data", env=_running_provider.as_outer_proxy())
    trust = ssl.create_default_context(cafile=tersewire("cert", "path", "--data-dir", proxy.data_dir).stdout.strip())
    with httpx2.Client(proxy=proxy.url, verify=trust, trust_env=False, timeout=60) as client:
        yield proxy, client
    proxy.kill()


@pytest.mark.parametrize(
    ("url", "body"),
    [
        ("chatgpt.com/backend-api/codex/responses", RESPONSES),
        ("api.githubcopilot.com/chat/completions", CHAT),
        ("shop.openai.azure.com/openai/deployments/d/chat/completions?api-version=2025-01-01", CHAT),
        ("shop.openai.azure.com/openai/v1/responses", RESPONSES),
        ("openrouter.ai/api/v1/chat/completions", CHAT),
        ("jp.api.openai.com/v1/responses", RESPONSES),
        ("bedrock-mantle.us-east-1.api.aws/anthropic/v1/messages", BODY),
        ("aws-external-anthropic.eu-west-1.api.aws/v1/messages", BODY),
        ("claude.googleapis.com/v1/messages", BODY),
        ("api.deepseek.com/anthropic/v1/messages", BODY),
        ("cloudcode-pa.googleapis.com/v1internal:streamGenerateContent?alt=sse", {"model": "m", "request": GEMINI}),
        (f"{VERTEX}/google/models/gemini-3-pro:generateContent", GEMINI),
        (f"{VERTEX}/anthropic/models/claude-sonnet-4-5@20250929:streamRawPredict", CLOUD_CLAUDE),
        (f"{BEDROCK}/invoke", CLOUD_CLAUDE),
        (f"{BEDROCK}/converse", CONVERSE),
    ],
)
def test_only_the_result_changes(_regular, provider, url, body):
    _regular[1].post(f"https://{url}", json=body, headers={"authorization": "Bearer dummy"})
    sent = provider.seen[0].raw.decode()  # the mock answers some of these paths with a 404, which is tried again
    start = sent.index('"[30 rows]')
    _, end = json.JSONDecoder().raw_decode(sent, start)
    assert json.loads(sent[:start] + json.dumps(json_output()) + sent[end:]) == body


def test_usage_is_read_from_an_aws_event_stream(_regular, provider):
    proxy, client = _regular

    def framed(event):
        return aws_frame({"bytes": base64.b64encode(json.dumps(event).encode()).decode()})

    stream = b"".join(map(framed, Anthropic().events(Turn("id", "model", "Done.", [], "", 9000, 8765))))

    def write(handler):
        handler.start_stream("application/vnd.amazon.eventstream")
        for piece in (stream[:50], stream[50:], b""):
            handler.send_chunk(piece)

    provider.script(Raw(write))
    assert client.post(f"https://{BEDROCK}/invoke-with-response-stream", json=CLOUD_CLAUDE).content == stream
    bedrock = lambda: proxy.api("GET", "/api/context/analytics").json()["byProvider"].get("bedrock", {})  # noqa: E731
    assert eventually(lambda: bedrock().get("cacheReadTokens", 0) >= 8765)
