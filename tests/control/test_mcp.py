import json
import time
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from support.proxy import KEY, TERSEWIRE, environment, tersewire
from support.talk import Talk, json_output, long_log
from tersewire.addon.control.mcp_server.tools import TOOLS
from tersewire.addon.store.keys import CONNECT, READ, WRITE

pytestmark = pytest.mark.anyio

STREAM = "/api/mcp/stream"
ACCEPT = {"accept": "application/json, text/event-stream"}
HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}},
}
PING = {"jsonrpc": "2.0", "id": 2, "method": "ping"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Caller:
    def __init__(self, client):
        self.client, self.used = client, set()

    async def __call__(self, tool, **arguments):
        """The result, or the text of a tool error."""
        self.used.add(f"omniroute_{tool}")
        result = await self.client.call_tool(f"omniroute_{tool}", arguments)
        return result.content[0].text if result.is_error else json.loads(result.content[0].text)


@asynccontextmanager
async def connected(proxy, key=KEY, over="stream"):
    headers = {"authorization": f"Bearer {key}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=90) as http:
        if over == "stdio":
            arguments = ["--mcp", "--data-dir", str(proxy.data_dir)]
            transport = stdio_client(
                StdioServerParameters(command=TERSEWIRE, args=arguments, env=environment(OMNIROUTE_API_KEY=key))
            )
        elif over == "sse":
            transport = sse_client(
                f"{proxy.control_url}/api/mcp/sse",
                headers,
                timeout=90,
                httpx_client_factory=lambda **options: httpx2.AsyncClient(trust_env=False, **options),
            )
        else:
            transport = streamable_http_client(proxy.control_url + STREAM, http_client=http)
        async with Client(transport, **({"mode": "legacy"} if over == "stream with a session" else {})) as client:
            yield Caller(client)


@pytest.mark.parametrize("over", ["stream", "stream with a session", "sse", "stdio"])
async def test_all_eleven_tools(control, provider, new_key, over):
    talk = Talk(control, provider)
    talk.run("curl api/orders", json_output())
    talk.finish()
    control.api("GET", "/api/context/calls")
    text = "one\ntwo é\nthree\n"
    async with connected(control, new_key(), over) as call:
        listed = {tool.name for tool in (await call.client.list_tools()).tools}
        status = await call("compression_status")
        assert (status["enabled"], status["strategy"]) == (True, "stacked")
        assert status["analytics"]["tokensSaved"] > 0 and status["cacheStats"]["hits"] > 0

        configured = await call("compression_configure", strategy="lite", maxTokens=9000, targetRatio=0.2)
        assert configured["settings"]["maxTokens"] == 9000 and configured["warnings"] == ["targetRatio has no effect."]
        assert control.api("GET", "/api/settings/compression").json()["defaultMode"] == "lite"
        chosen = (await call("set_compression_engine", engine="rtk", rtkIntensity="aggressive"))["settings"]
        assert (chosen["defaultMode"], chosen["rtkConfig"]["intensity"]) == ("rtk", "aggressive")
        assert [combo["id"] for combo in (await call("list_compression_combos"))["combos"]] == ["default-caveman"]
        assert (await call("compression_combo_stats", comboId="nobody-used-it"))["combo"]["count"] == 0

        digest = (await call("ccr_store", content=text, ttlSeconds=60))["reference"]["hash"]
        assert (await call("ccr_retrieve", hash=digest))["content"] == text
        assert (await call("ccr_retrieve", hash=digest, mode="grep", pattern="^tw"))["content"] == "two é"
        assert (await call("ccr_inspect", hash=digest))["metadata"]["retrievalCount"] == 2
        assert [entry["reference"]["uri"] for entry in (await call("ccr_list"))["entries"]] == [f"ccr://{digest}"]
        assert (await call("ccr_stats"))["bytes"] == len(text.encode())
        assert await call("ccr_delete", hash=digest) == {"deleted": True}
        assert not (await call("ccr_retrieve", hash=digest))["found"]
        assert call.used == listed == set(TOOLS) and len(listed) == 11


async def test_one_key_cannot_read_list_or_delete_anothers_blocks(control, new_key):
    her_key, his_key = new_key(), new_key()
    async with connected(control, her_key) as hers, connected(control, his_key, "sse") as his:
        digest = (await hers("ccr_store", content="her secret plan"))["reference"]["hash"]
        assert not (await his("ccr_retrieve", hash=digest))["found"]
        assert await his("ccr_inspect", hash=digest) == {"found": False}
        assert (await his("ccr_list"))["total"] == (await his("ccr_stats"))["entries"] == 0
        assert await his("ccr_delete", hash=digest) == {"deleted": False}
        assert control.api("GET", f"/api/context/ccr/{digest}", key=his_key).status_code == 404
        assert control.api("DELETE", f"/api/context/ccr/{digest}", key=his_key).json() == {"deleted": False}
        assert control.api("GET", f"/api/context/ccr/{digest}", key=her_key).json()["content"] == "her secret plan"


async def test_what_the_proxy_cut_belongs_to_the_local_principal_and_stays_while_cited(control, provider, new_key):
    talk, rows = Talk(control, provider), json_output(rows=400)
    talk.headers["x_omniroute_compression"] = "ionizer"
    talk.run("curl api/orders", rows)
    marker = talk.finish()[0].rpartition("[CCR")[2]
    async with connected(control, new_key(principal="local")) as own, connected(control, new_key()) as stranger:
        assert (await own("ccr_retrieve", hash=marker))["content"] == rows
        assert not (await stranger("ccr_retrieve", hash=marker))["found"]
        assert (await own("ccr_delete", hash=marker))["reason"] == "cited"


async def test_a_missing_scope_and_a_wrong_argument_are_tool_errors(control, new_key):
    async with connected(control, new_key(READ, CONNECT)) as call:
        assert "Missing: write:compression" in await call("ccr_store", content=long_log())
        assert "Missing: write:compression" in await call("compression_configure", enabled=False)
        assert "did you mean 'limit'" in await call("ccr_list", limt=3)
        assert "did you mean 'omniroute_ccr_list'" in await call("ccr_lists")
        assert "not a period" in await call("compression_combo_stats", since="soon")
        assert (await call("compression_status"))["analytics"]["totalRequests"] == 0  # none of the calls is this key's


@pytest.mark.parametrize("path", [STREAM, "/api/mcp/sse"])
def test_connecting_needs_a_key_with_its_scope(control, new_key, path):
    keys = None, new_key(READ, WRITE)
    assert [control.api("POST", path, key, json=HELLO, headers=ACCEPT).status_code for key in keys] == [401, 403]


def test_stdio_refuses_a_wrong_key_at_its_start(control):
    ran = tersewire("mcp", "--data-dir", control.data_dir, env={"OMNIROUTE_API_KEY": "tw_wrong"}, input="")
    assert ran.returncode == 1 and "is not a key of this data folder" in ran.stderr


def session_of(proxy, key=KEY):
    opened = proxy.api("POST", STREAM, key, json=HELLO, headers=ACCEPT)
    return ACCEPT | {"mcp-session-id": opened.headers["mcp-session-id"]}


def test_a_session_belongs_to_the_key_that_opened_it(control, new_key):
    session = session_of(control)
    assert control.api("POST", STREAM, new_key(), json=PING, headers=session).status_code == 404
    assert control.api("POST", STREAM, json=PING, headers=session).status_code == 200


def test_an_idle_session_is_reaped(serve):
    proxy = serve(env={"OMNIROUTE_MCP_SESSION_IDLE_MS": 100})
    session = session_of(proxy)
    for _ in range(100):
        time.sleep(0.3)
        if (reply := proxy.api("POST", STREAM, json=PING, headers=session)).status_code != 200:
            break
    assert reply.status_code == 404 and "Unknown Mcp-Session-Id" in reply.text
    proxy.stop()
    assert "Traceback" not in proxy.log
