"""Requests of shapes that the providers' SDKs allow, through a real proxy."""

import pytest

from support.talk import BOUND_MODEL, TOOLS, Talk, json_output, long_log, source_file
from tersewire.addon.wire.endpoints import ANTHROPIC
from tersewire.engines.markers import RETRIEVE_TOOL


@pytest.fixture
def talk(proxy, provider):
    talk = Talk(proxy, provider, BOUND_MODEL, thinks=True)
    talk.run("curl localhost/orders", json_output())
    return talk


def sent_result(provider, at=2):
    return provider.last.body["messages"][at]["content"][0]["content"]


def post_unchecked(talk):
    """To a path on which the mock does not read the body."""
    assert talk.proxy.post("/v1/messages/count_tokens", talk.body).status_code == 200


def test_a_system_message_with_no_content(talk, provider):
    talk.messages.append({"role": "system", "output_config": {"effort": "low"}})
    post_unchecked(talk)
    assert "[30 rows]" in sent_result(provider)


@pytest.mark.parametrize(
    "tool", [{"type": "computer_toolset_20260801"}, {"type": "mcp_toolset", "mcp_server_name": "a"}]
)
def test_a_tool_with_no_name(talk, provider, tool):
    talk.body["tools"] = [*TOOLS, tool]
    post_unchecked(talk)
    assert "[30 rows]" in sent_result(provider)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda body: body["messages"].append({"role": "novelty", "content": "x"}),
        lambda body: body["messages"].append(7),
        lambda body: body["messages"][2]["content"].append({"no": "type"}),
        lambda body: body.update(tool_choice="a string"),
    ],
)
def test_a_request_that_we_can_only_partly_read_still_gets_the_text_that_we_sent(talk, provider, spoil):
    (sent,) = talk.finish()
    talk.run("curl localhost/users", json_output("user"))
    spoil(talk.body)
    post_unchecked(talk)
    assert (sent_result(provider), sent_result(provider, 6)) == (sent, json_output("user"))


@pytest.mark.parametrize(
    "field",
    [
        {"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}},
        {"transforms": ["middle-out"]},
        {"plugins": [{"id": "context-compression"}]},
        {"truncation": "auto"},
        {"truncate_prompt_tokens": 8000},
    ],
    ids=lambda field: next(iter(field)),
)
def test_references_are_withdrawn_once_their_targets_may_be_dropped(proxy, provider, field):
    talk = Talk(proxy, provider)
    talk.read("/app/shop.py", source_file())
    talk.run("cat /app/shop.py", source_file())
    assert "[dedup:ref" in talk.finish()[1]
    talk.body |= field
    talk.run("cat  /app/shop.py", source_file())
    assert talk.finish() == [source_file()] * 3


@pytest.mark.parametrize(("status", "is_error"), [("failed", True), ("completed", False), ("running", False)])
def test_a_failed_status_is_an_error(status, is_error):
    result = {"type": "tool_result", "tool_use_id": "a", "content": "No.", "status": status}
    assert [part.is_error for part in ANTHROPIC.parts([{"role": "user", "content": [result]}])] == [is_error]


def test_a_result_that_code_will_parse_is_neither_changed_nor_pointed_at(proxy, provider):
    talk = Talk(proxy, provider)
    for command, output in (("curl localhost/orders", json_output()), ("cat shop.py", source_file())):
        talk.run(command, output)
        talk.messages[-2]["content"][-1]["caller"] = {"type": "code_execution_20260120", "tool_id": "srvtoolu_1"}
    talk.run("cat shop.py", source_file())
    assert talk.finish() == [json_output(), source_file(), source_file()]


def test_a_subscription_login_gets_no_tool_of_ours(proxy, provider):
    talk = Talk(proxy, provider)
    talk.headers = {"x-omniroute-compression": "rtk", "authorization": "Bearer sk-ant-oat01-dummy"}
    talk.run("./worker", long_log())
    (cut,) = talk.finish()
    assert RETRIEVE_TOOL not in provider.last.tool_names
    assert "omitted" in cut
    assert "CCR" not in cut


@pytest.mark.parametrize("pattern", ["mcp__mail__*", "Mail"])
def test_hidden_tools(proxy, serve, provider, pattern):
    def tool(name):
        return {"name": name, "input_schema": {"type": "object"}}

    tools = [*TOOLS, tool("mcp__mail__send"), tool("mcp__mail__list") | {"cache_control": {"type": "ephemeral"}}]
    hiding = serve(settings={"hiddenTools": [pattern]})
    new, begun = Talk(hiding, provider, tools=tools), Talk(proxy, provider, tools=tools)
    new.finish()
    assert provider.last.tool_names == ["Bash", "Read"]
    assert "cache_control" in provider.last.tools[-1]

    new.body["tool_choice"] = {"type": "tool", "name": "mcp__mail__send"}
    new.use("mcp__mail__send", {}, "Sent.")
    assert provider.last.tool_names == ["Bash", "Read", "mcp__mail__send"]
    del new.body["tool_choice"]
    new.finish()
    assert provider.last.tool_names == ["Bash", "Read", "mcp__mail__send"]

    begun.finish()
    begun.proxy = hiding
    begun.finish()
    assert len(provider.last.tools) == 4
