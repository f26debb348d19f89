"""The figures of calls that really pass through the proxy."""

from support.talk import TOOLS, Talk, json_output, source_file
from tersewire.addon.conversation.workload import MOST_CHARS_IN_PROCESS


def latest_call(proxy):
    (listed,) = proxy.api("GET", "/api/context/calls?limit=1").json()["calls"]
    return proxy.api("GET", f"/api/context/calls/{listed['id']}").json()


def test_a_result_large_enough_for_the_child_process_is_credited_to_its_engine(proxy, provider):
    talk = Talk(proxy, provider)
    talk.run("curl api/orders", json_output(rows=MOST_CHARS_IN_PROCESS // 60))
    for _ in range(2):
        talk.finish()
        engines = latest_call(proxy)["engines"]
        assert engines["headroom"] > 1000 and "earlier" not in engines


def test_a_call_that_is_left_alone_still_has_its_spend_and_its_context(proxy, provider):
    idle = {"name": "mcp__idle__search", "description": "Searches. " * 200, "input_schema": {"type": "object"}}
    talk = Talk(proxy, provider, system="Be brief. " * 100, tools=[*TOOLS, idle])
    talk.headers = {"x-omniroute-compression": "off"}
    talk.read("shop.py", source_file(functions=40))
    talk.finish()
    call = latest_call(proxy)
    context = call["context"]
    assert context["results"]["Read"] > context["tools"]["idle"] > context["system"] > context["tools"][""] > 0
    parts = (sum(part.values()) if isinstance(part, dict) else part for part in context.values())
    assert sum(parts) == call["tokensAfter"]
    assert round(sum(call["spend"].values()), 6) == call["cost"] > 0
