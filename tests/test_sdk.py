"""The Python API, under the official SDKs and a framework."""

import asyncio
import json
import subprocess
import sys
import threading

import anthropic
import httpx2
import openai
import pytest
from google import genai
from pydantic_ai import Agent
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from support.agents import AGENTS, DELTA_AGENTS
from support.model import Refuse, Say
from support.proxy import environment, free_port, tersewire
from support.talk import BODY, json_output, long_log, new_program
from tersewire.engines.markers import RETRIEVE_TOOL, content_hash
from tersewire.sdk import SettingsError, Tersewire

KINDS = {**AGENTS, "deltas": DELTA_AGENTS["deltas"], "thread": DELTA_AGENTS["thread"]}
CURL = ("bash", {"command": "curl localhost/orders"})


@pytest.fixture(scope="module")
def cutting(tmp_path_factory):
    with Tersewire("rtk", data_dir=tmp_path_factory.mktemp("sdk")) as ours:
        yield ours


def agent_on(ours, kind, provider, streams):
    agent, http = kind(provider.url, streams), httpx2.Client(transport=ours.transport(httpx2.Client(trust_env=False)))
    if kind is AGENTS["gemini"]:
        agent.client = genai.Client(api_key="dummy", http_options={"base_url": provider.url, "httpx_client": http})
    else:
        agent.client = agent.client.with_options(http_client=http)
    return agent


def async_http(ours):
    return httpx2.AsyncClient(transport=ours.async_transport(httpx2.AsyncClient(trust_env=False)))


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_each_sdk_sends_less_and_sees_no_retrieval(cutting, provider, kind, streams):
    agent = agent_on(cutting, kind, provider, streams)
    for call, output in ((CURL, json_output()), (("bash", {"command": new_program()}), long_log())):
        provider.script(Say(calls=[call], thinks=True))
        agent.give(agent.ask().calls[0], output)
    provider.script(Say(calls=[(RETRIEVE_TOOL, {"hash": content_hash(long_log())})], thinks=True), Say("Found it."))
    assert agent.ask().text == "Found it."
    agent.say("Go on.")
    agent.ask()
    table, cut, retrieved = provider.last.results
    assert ("[30 rows]" in table, "[CCR retrieve" in cut, retrieved) == (True, True, long_log())
    assert provider.violations == provider.rewrites() == []


def test_the_async_sdks_stream(cutting, provider):
    async def main():
        http, question = async_http(cutting), [{"role": "user", "content": "Hello."}]
        claude = anthropic.AsyncAnthropic(base_url=provider.url, api_key="dummy", http_client=http)
        async with claude.messages.stream(**BODY, max_tokens=9) as stream:
            yield await stream.get_final_text(), "[30 rows]" in provider.last.results[0]
        gpt = openai.AsyncOpenAI(base_url=f"{provider.url}/v1", api_key="dummy", http_client=http)
        tools = [{"type": "function", "function": {"name": "bash"}}]
        chunks = await gpt.chat.completions.create(model="gpt-5.5", messages=question, tools=tools, stream=True)
        said = "".join([choice.delta.content or "" async for chunk in chunks for choice in chunk.choices])
        yield said, RETRIEVE_TOOL in provider.last.tool_names
        gemini = genai.Client(api_key="dummy", http_options={"base_url": provider.url, "httpx_async_client": http})
        config = {"tools": [{"function_declarations": [{"name": "bash"}]}]}
        chunks = await gemini.aio.models.generate_content_stream(model="gemini-3-pro", contents="Hi.", config=config)
        yield "".join([chunk.text async for chunk in chunks]), RETRIEVE_TOOL in provider.last.tool_names

    async def all_of(results):
        return [each async for each in results]

    assert asyncio.run(all_of(main())) == [("Done.", True)] * 3


def test_a_framework(cutting, provider):
    backend = AnthropicProvider(base_url=provider.url, api_key="dummy", http_client=async_http(cutting))
    agent = Agent(AnthropicModel("claude-opus-5-5", provider=backend))

    @agent.tool_plain
    def list_orders() -> dict:
        return {"orders": json.loads(json_output())}

    async def main():
        async with agent.run_stream("List the orders.") as run:
            return await run.get_output()

    provider.script(Say(calls=[("list_orders", {})]), Say("There are thirty."))
    assert asyncio.run(main()) == "There are thirty."
    assert "[30 rows]" in provider.last.results[0]


def test_events_pass_at_once_errors_are_the_providers_and_a_400_is_remedied(tmp_path, provider):
    arrived, waited, url = threading.Event(), [], f"{provider.url}/v1/messages"
    with Tersewire(data_dir=tmp_path, project="shop") as ours:
        http = httpx2.Client(transport=ours.transport(httpx2.Client(trust_env=False)))
        provider.between_events = lambda _event: waited.append(arrived.wait(30))
        with http.stream("POST", url, json=BODY | {"stream": True}) as response:
            for _ in response.iter_lines():
                arrived.set()
        assert waited[0] is True
        assert "tokens=" in response.headers["x-omniroute-compression"]
        provider.script(Refuse(429, "Slow down."), Refuse(400))
        assert http.post(url, json=BODY).json()["error"]["message"] == "Slow down."
        assert http.post(url, json=BODY).status_code == 200
        assert provider.last.results == [json_output()]
        assert http.get(f"{provider.url}/hello").status_code == 200
        with pytest.raises(httpx2.ConnectError):
            http.post(f"http://127.0.0.1:{free_port()}/v1/messages", json=BODY)
        assert "4 calls" in ours.summary()
    assert list(json.loads(tersewire("stats", "--json", "--data-dir", tmp_path).stdout)["byProject"]) == ["shop"]


def test_it_loads_no_mitmproxy_survives_a_fork_and_stores_its_figures_at_exit(tmp_path, provider):
    program = f"""
import os, sys, httpx2
from tersewire.sdk import Tersewire
ours = Tersewire(data_dir={str(tmp_path)!r})
if child := os.fork():
    os.waitpid(child, 0)
assert httpx2.Client(transport=ours.transport()).post("{provider.url}/v1/messages", json={BODY!r}).status_code == 200
assert "mitmproxy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], env=environment(), check=True, timeout=120)
    assert ["[30 rows]" in seen.results[0] for seen in provider.seen] == [True, True]
    assert json.loads(tersewire("stats", "--json", "--data-dir", tmp_path).stdout)["totalRequests"] == 2


def test_one_result(cutting, tmp_path):
    cut = cutting.compress(long_log(), command=new_program())
    assert ("omitted" in cut, "CCR" in cut) == (True, False)
    assert cutting.compress(json_output(), tool="read_file", arguments={"path": "orders.json"}) == json_output()
    assert cutting.compress(json_output(), tool="read_file", arguments='{"path": "orders.json"}') == json_output()
    with pytest.raises(TypeError, match="as a str, not as list"):
        cutting.compress([json_output()])
    with pytest.raises(SettingsError, match="rtk"):
        Tersewire("rtkk", data_dir=tmp_path)
