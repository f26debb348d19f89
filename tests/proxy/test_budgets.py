import json

import anthropic
import openai
import pytest
from google import genai
from websockets.sync.client import connect

from support.proxy import Proxy, eventually
from support.samples import CHAT, CONVERSE, RESPONSES
from support.talk import BODY

FROZEN = {"x-tersewire-project": "frozen"}


@pytest.fixture(scope="module")
def _budgeted(tmp_path_factory, _running_provider):
    proxy = Proxy(tmp_path_factory.mktemp("budgets") / "data", upstream=_running_provider.url)
    yield proxy
    proxy.kill()


@pytest.fixture
def budget(_budgeted, provider):
    def budget(status, **budgets):
        """Sets them, and waits until a call for the frozen project shows it."""
        budgets = {"people": {}, "projects": {"frozen": 0}, **budgets}
        _budgeted.api("PUT", "/api/settings/compression", json={"budgets": budgets}).raise_for_status()

        def holds():
            _budgeted.api("GET", "/api/context/analytics")  # which makes the proxy count at once
            reply = _budgeted.post("/v1/messages", BODY, **FROZEN)
            return "x-tersewire-budget" in reply.headers and reply.status_code == status

        eventually(holds)
        provider.forget()
        return _budgeted

    return budget


def test_a_spent_budget_warns_and_the_call_goes_on(budget):
    proxy = budget(200)
    reply = proxy.post("/v1/messages", BODY, **FROZEN)
    assert "Done." in reply.text and "project frozen" in reply.headers["x-tersewire-budget"]
    assert "x-tersewire-budget" not in proxy.post("/v1/messages", BODY).headers


def test_each_sdk_reads_the_refusal_as_its_providers(budget, provider):
    proxy = budget(402, refuse=True)
    options = {"api_key": "dummy", "default_headers": FROZEN}
    with pytest.raises(anthropic.APIStatusError, match="monthly budget") as refusal:
        anthropic.Anthropic(base_url=proxy.url, **options).messages.create(max_tokens=9, **BODY)
    assert refusal.value.body["error"]["type"] == "billing_error"
    with pytest.raises(openai.RateLimitError, match="monthly budget") as refusal:
        openai.OpenAI(base_url=f"{proxy.url}/v1", **options).chat.completions.create(**CHAT)
    assert (refusal.value.code, refusal.value.request.headers["x-stainless-retry-count"]) == ("insufficient_quota", "0")
    google = genai.Client(api_key="dummy", http_options={"base_url": proxy.url, "headers": FROZEN})
    with pytest.raises(genai.errors.ClientError, match="monthly budget"):
        google.models.generate_content(model="gemini-3-pro", contents="Hello")
    assert "monthly budget" in proxy.post("/model/m/converse", CONVERSE, **FROZEN).json()["message"]
    assert provider.seen == []
    assert proxy.post("/v1/messages/count_tokens", BODY, **FROZEN).status_code == 200


def test_an_open_websocket_does_not_outlast_the_budget(budget, provider):
    url = budget(200).url.replace("http", "ws") + "/v1/responses"
    with connect(url, proxy=None, additional_headers=FROZEN) as link:
        budget(402, refuse=True)
        link.send(json.dumps({"type": "response.create", **RESPONSES}))
        assert json.loads(link.recv(60))["error"]["code"] == "insufficient_quota"
    assert provider.seen == []
