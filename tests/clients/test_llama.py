"""A real model server, llama.cpp, reads what we send. Its own token counts say what was saved and what was cached."""

import json
import subprocess
from contextlib import suppress

import anthropic
import httpx2
import openai
import pytest
from clients.conftest import FOLDER

from support.proxy import environment, eventually, free_port
from support.talk import json_output

SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
OPENING = {"role": "user", "content": "List the open orders."}
RUNS = [(f"call_{name}", {"command": f"curl shop/{name}"}, json_output(name)) for name in ("order", "refund", "parcel")]


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [FOLDER / "llama/bin/llama-server", "-m", FOLDER / "tiny.gguf", "--port", str(port)]
    options = ["--parallel", "1", "--threads", "1", "--temp", "0", "--cache-ram", "0"]
    server = subprocess.Popen([*command, *options], env=environment(HOME=tmp_path_factory.mktemp("home")))

    def is_ready():
        assert server.poll() is None
        with suppress(httpx2.ConnectError):
            return httpx2.get(f"{url}/health", trust_env=False).is_success

    try:
        eventually(is_ready)
        yield url
    finally:
        server.kill()
        server.wait()


def chat(url, runs):
    """Each of these gives the reply's text, the tokens of the prompt, and how many of them were cached."""
    messages = [OPENING]
    for id, arguments, output in runs:
        call = {"id": id, "type": "function", "function": {"name": "bash", "arguments": json.dumps(arguments)}}
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": id, "content": output},
        ]
    tools = [{"type": "function", "function": {"name": "bash", "parameters": SCHEMA}}]
    *chunks, last = openai.OpenAI(base_url=f"{url}/v1", api_key="dummy").chat.completions.create(
        model="tiny", tools=tools, messages=messages, max_tokens=3, stream=True, stream_options={"include_usage": True}
    )
    text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    return text, last.usage.prompt_tokens, last.usage.prompt_tokens_details.cached_tokens


def responses(url, runs):
    items = [OPENING]
    for id, arguments, output in runs:
        items.append({"type": "function_call", "call_id": id, "name": "bash", "arguments": json.dumps(arguments)})
        items.append({"type": "function_call_output", "call_id": id, "output": output})
    tools = [{"type": "function", "name": "bash", "parameters": SCHEMA}]
    *_, last = openai.OpenAI(base_url=f"{url}/v1", api_key="dummy").responses.create(
        model="tiny", tools=tools, input=items, max_output_tokens=3, stream=True
    )
    usage = last.response.usage
    return last.response.output_text, usage.input_tokens, usage.input_tokens_details.cached_tokens


def messages(url, runs):
    history = [OPENING]
    for id, arguments, output in runs:
        history += [
            {"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": "bash", "input": arguments}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": output}]},
        ]
    client, tools = anthropic.Anthropic(base_url=url, api_key="dummy"), [{"name": "bash", "input_schema": SCHEMA}]
    with client.messages.stream(model="tiny", tools=tools, messages=history, max_tokens=3) as stream:
        reply = stream.get_final_message()
    cached = reply.usage.cache_read_input_tokens
    return reply.content[0].text, reply.usage.input_tokens + cached, cached


@pytest.mark.parametrize("ask", [chat, responses, messages])
def test_its_prompts_are_shorter_and_stay_cached(serve, llama, ask):
    _, without_us, _ = ask(llama, RUNS)
    proxy = serve(upstream=llama)
    texts, prompts, cached = zip(*(ask(proxy.url, RUNS[:count]) for count in (1, 2, 3)), strict=True)
    assert texts == ("kkk",) * 3
    assert prompts[-1] < without_us / 2
    assert all(read >= before for before, read in zip(prompts, cached[1:], strict=False))
    stats = proxy.stats()
    assert (stats["total"]["tokensAfter"], stats["total"]["cacheReadTokens"]) == (sum(prompts), sum(cached))
    assert (stats["faults"], stats["cacheMisses"]) == ([], {})
    print(f"The last prompt had {prompts[-1]:,} tokens, {cached[-1]:,} of them cached. Without us: {without_us:,}.")
