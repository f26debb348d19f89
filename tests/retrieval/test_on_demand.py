"""Tools on demand, through a real proxy."""

import copy
import json
import re
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.agents import AGENTS, DELTA_AGENTS
from support.caching import MarkedCache
from support.clock import Clock
from support.model import Refuse, Say
from support.proxy import Proxy, eventually, tersewire
from support.talk import BOUND_MODEL, TOOLS, Talk, long_log, new_program
from tersewire.addon.retrieval import loader
from tersewire.addon.wire.transcript import CALL, Part, Tool

LOAD = "tersewire_load_tools"
KINDS = {"anthropic": AGENTS["anthropic"], "responses": AGENTS["responses"], **DELTA_AGENTS}


def server(name, size=600):
    schema = {"type": "object", "properties": {"id": {"type": "integer"}}}
    names = (
        f"{name}_{verb}_{noun}"
        for verb in ("create", "close", "list", "label", "assign")
        for noun in ("issue", "sprint", "board", "comment")
    )
    return [
        {"name": each, "description": f"{each}.{' and' * (size // 4 - 6)}", "input_schema": schema} for each in names
    ]


def mcp_tools():
    return [*server("tracker"), *server("wiki")]


def load(*names, text=""):
    return Say(text, [(LOAD, {"names": list(names)})], thinks=True)


def use(name, text=""):
    return Say(text, [(name, {"id": 7})], thinks=True)


@pytest.fixture(scope="module")
def _shared(tmp_path_factory, _running_provider):
    proxy = Proxy(tmp_path_factory.mktemp("on-demand") / "data", "--tools-on-demand", upstream=_running_provider.url)
    yield proxy
    proxy.kill()


@pytest.fixture
def proxy(_shared, provider):
    yield _shared
    assert "Traceback" not in _shared.log


def talk(proxy, provider, tools=None, model=BOUND_MODEL, **fields):
    """Of an agent of its own, whose habits no other test has formed."""
    own = {"name": "_".join(["run", *("read" if bit == "1" else "file" for bit in f"{uuid.uuid4().int % 2**24:b}")])}
    listed = [*copy.deepcopy(TOOLS), own | {"input_schema": {}}, *(mcp_tools() if tools is None else tools)]
    return Talk(proxy, provider, model, thinks=True, tools=listed, **fields)


def load_and_use(chat, name):
    chat.provider.script(load(name))
    chat.use(name, {"id": 7}, "It is done.")


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize("kind", KINDS)
def test_the_client_sees_only_its_own_tools_and_the_history_only_grows(proxy, provider, kind, streams):
    agent, server_name = KINDS[kind](proxy.url, streams), f"{kind}{streams}"
    agent.more_tools = [*server(server_name), *server("wiki")]
    first, second = f"{server_name}_close_issue", f"{server_name}_list_board"
    provider.script(load(first, text="One moment."), use(first))
    (call,) = agent.ask().calls
    assert call[1:] == (first, {"id": 7})
    assert sorted(provider.last.tool_names) == ["bash", LOAD]
    assert [seen.loaded for seen in provider.seen] == [[], [first]]

    agent.give(call, "Closed.")
    provider.script(Say(calls=[(LOAD, {"names": [second]}), ("bash", {"command": "ls"})], thinks=True), use(second))
    (call,) = agent.ask().calls
    agent.give(call, "app.py")
    (call,) = agent.ask().calls
    agent.give(call, "Three boards.")
    assert agent.ask().text == "Done."
    assert provider.last.loaded == [first, second]
    assert not re.search(f"{LOAD}|namespace", str(agent.history))
    assert (provider.violations, provider.rewrites()) == ([], [])


def test_the_cache_and_bound_thinking_survive_a_restart_and_a_replica(serve, provider, tmp_path):
    provider.cache, proxy = MarkedCache(Clock(tmp_path), minimum=0), serve("--tools-on-demand")
    chat = talk(proxy, provider)
    chat.body["tools"][-1]["cache_control"] = {"type": "ephemeral"}
    load_and_use(chat, "wiki_list_board")
    proxy.kill()
    chat.proxy = serve()  # which has the option off
    load_and_use(chat, "tracker_close_issue")
    chat.finish()
    assert (provider.violations, provider.rewrites()) == ([], [])
    assert provider.last.loaded == ["wiki_list_board", "tracker_close_issue"]
    assert provider.last.bill.read == provider.seen[-2].bill.prompt
    assert [
        tool["name"] for tool in provider.last.body["tools"] if "cache_control" in tool
    ] == provider.last.tool_names[-1:]


def test_it_works_beside_retrieval(proxy, provider):
    chat = talk(proxy, provider)
    chat.headers["x_omniroute_compression"] = "rtk"
    chat.run(new_program(), long_log())

    def both(seen):
        fetch = "omniroute_ccr_retrieve", {"hash": re.search(r"hash=(\w+)", seen.results[-1])[1]}
        return Say(calls=[fetch, (LOAD, {"names": ["wiki_list_board"]})], thinks=True)

    provider.script(both)
    chat.use("wiki_list_board", {}, "None.")
    assert long_log() in chat.finish()
    assert (provider.last.loaded, provider.violations, provider.rewrites()) == (["wiki_list_board"], [], [])


def test_a_server_that_leaves_unused_changes_nothing(proxy, provider):
    chat = talk(proxy, provider)
    load_and_use(chat, "tracker_close_issue")
    del chat.body["tools"][-20:]
    provider.script(load("wiki"))
    assert "no such tool" in chat.finish()[-1]
    assert (provider.violations, provider.rewrites()) == ([], [])


@pytest.mark.parametrize("kind", ["anthropic", "responses"])
def test_servers_that_come_and_go_and_a_call_without_tools(proxy, provider, kind):
    agent = KINDS[kind](proxy.url, True)
    agent.more_tools = mcp_tools()
    provider.script(Say(calls=[(LOAD, {"names": ["wiki_label_board", "tracker_label_board"]})]))
    provider.script(Say(calls=[("wiki_label_board", {})]))
    agent.give(agent.ask().calls[0], "Labelled.")
    agent.more_tools = [*server("tracker", size=700), *server("mail")]
    agent.ask()
    assert provider.last.loaded == ["tracker_label_board"]
    assert " and" * 160 in next(item.text for item in provider.last.history if item.kind == "loaded")
    assert {"mail_list_board", "tracker_list_board"} & set(provider.last.tool_names) == {"mail_list_board"}

    agent.say("Sum it up.")
    if kind == "anthropic":
        agent.create(agent.history, tools=[])
    else:
        agent.respond(agent.request() | {"tools": []})
    assert (provider.last.tools, provider.last.loaded, provider.violations) == ([], [], [])


@pytest.mark.parametrize("servers", [("tracker", "wiki", "mail"), ("tracker",)])
def test_under_bound_thinking_a_change_of_servers_costs_the_thinking_and_no_more(proxy, provider, servers):
    """Without us the provider would refuse it."""
    chat = talk(proxy, provider)
    load_and_use(chat, "wiki_close_issue")
    chat.body["tools"][3:] = [tool for name in servers for tool in server(name)]
    load_and_use(chat, "tracker_close_issue")
    refusals = len(provider.violations)
    chat.finish()
    assert (len(provider.violations), provider.last.loaded[-1]) == (refusals, "tracker_close_issue")
    assert "tracker_close_issue" not in provider.last.tool_names
    assert provider.rewrites(provider.seen[-3:]) == []


def test_a_client_that_names_the_items_of_a_reply_in_place_of_repeating_them(proxy, provider):
    agent = KINDS["responses"](proxy.url, True)
    agent.more_tools = mcp_tools()
    for name in ("wiki_close_issue", "wiki_close_board"):
        provider.script(load(name, text="One moment."), use(name))
        output = agent.respond(agent.request() | {"store": True}).output
        agent.history += [{"type": "item_reference", "id": item.id} for item in output]
        agent.give([output[-1].call_id], "Closed.")
    agent.ask()
    assert (len(provider.last.loaded), provider.violations, provider.rewrites()) == (2, [], [])


def test_a_thread_that_leaves_its_tools_with_the_provider(proxy, provider):
    chat = talk(proxy, provider, thread={"type": "create"})
    chat.send()
    body = {"model": BOUND_MODEL, "max_tokens": 9, "messages": [{"role": "user", "content": "Close it."}]}
    body["thread"] = {"type": "continue", "previous_message_id": chat.response.json()["id"]}
    provider.script(load("tracker_close_issue"), use("tracker_close_issue"))
    assert LOAD not in proxy.post("/v1/messages", body).text
    assert '"tool_name":"tracker_close_issue"' in provider.last.raw.decode()


def test_a_chosen_tool_stays_loaded(proxy, provider):
    chat = talk(proxy, provider, model="claude-sonnet-4-5")
    chat.thinks = False
    chat.finish()
    chat.body["tool_choice"] = {"type": "tool", "name": "wiki_list_board"}
    chat.finish()
    assert provider.last.tool_names[-1] == "wiki_list_board"
    assert len(provider.last.tools) == 5


def test_a_tool_of_most_conversations_stays_loaded_until_it_is_no_longer(proxy, provider):
    tools, was_loaded = talk(proxy, provider).body["tools"], []
    for is_used in [True] * 3 + [False] * 4:
        chat = Talk(proxy, provider, tools=tools)
        chat.use("wiki_list_board" if is_used else "Read", {}, "Nothing.")
        was_loaded.append("wiki_list_board" in provider.last.tool_names)
        chat.finish()
    assert was_loaded == [False] * 3 + [True] * 3 + [False]
    assert provider.violations == []


LEFT_ALONE = {
    "too_small": {"tools": server("tracker")},
    "client_defers": {"tools": [*mcp_tools(), {"name": "later", "input_schema": {}, "defer_loading": True}]},
    "unsupported": {"model": "claude-sonnet-4-20250514"},
    "login": {},
}


@pytest.mark.parametrize("reason", LEFT_ALONE)
def test_where_nothing_changes(proxy, provider, reason):
    chat = talk(proxy, provider, **LEFT_ALONE[reason])
    chat.headers = {"authorization": "Bearer sk-ant-oat01-test"} if reason == "login" else {}
    chat.send()
    assert provider.last.body["tools"] == chat.body["tools"]
    eventually(lambda: reason in proxy.api("GET", "/api/context/analytics").json()["toolsLeftLoaded"])


def test_the_advice_and_then_stats_give_the_saving_less_the_rounds(serve, provider, tmp_path):
    bills, reports, settings = [], [], {"prices": {"*": {"input": 1000, "output": 1, "cacheRead": 100}}}
    for flags in ([], ["--tools-on-demand"]):
        provider.cache = MarkedCache(Clock(tmp_path), minimum=0)
        proxy = serve(*flags, data_dir=tmp_path / f"data{len(flags)}", settings=settings)
        chat = talk(proxy, provider, [*mcp_tools(), *server("mail")])
        chat.run("ls", "app.py")
        provider.script(*[load("wiki_list_board")] * len(flags))
        chat.use("wiki_list_board", {}, "None.")
        chat.finish()
        bills.append(provider.cache.cost / 1000)
        talk(proxy, provider, []).send()
        reports.append(proxy.stats())
    (advice,) = (item for item in reports[0]["advice"] if item["kind"] == "tools_on_demand")
    assert advice["cost"] == pytest.approx(bills[0] - bills[1], rel=0.1)
    # The mock's token is four characters, and ours is counted.
    assert reports[1]["total"]["bill"]["saved"] == pytest.approx(bills[0] - bills[1], rel=0.25)
    assert (reports[1]["total"]["retrievals"], reports[1]["spend"]["own"] > 0) == (1, True)
    assert "Tools not loaded on demand: too small (1)" in tersewire("stats", "--data-dir", proxy.data_dir).stdout


@pytest.mark.parametrize("words", ["tools.3.defer_loading: Extra inputs are not permitted", "Bad request"])
def test_a_host_that_refuses_the_list_gets_the_clients_own(proxy, provider, words):
    chat = talk(proxy, provider, model=f"{BOUND_MODEL}-{len(words)}x")
    provider.otherwise = lambda seen: Refuse(400, words) if b"defer_loading" in seen.raw else Say("Done.")
    chat.send()
    assert json.loads(provider.last.raw) == chat.body | {"messages": chat.messages[:1]}
    refused = len(provider.seen) - 1
    chat.messages.append({"role": "user", "content": "Go on."})
    chat.send()
    assert len(provider.seen) == refused + 2
    talk(proxy, provider, model=chat.body["model"]).send()
    assert (len(provider.seen) == refused + 3) == ("defer_loading" in words)


@pytest.mark.parametrize(("kind", "streams"), [("anthropic", True), ("anthropic", False), ("websocket", True)])
def test_a_host_that_refuses_only_the_load_is_asked_again_within_the_same_reply(serve, provider, kind, streams):
    agent = KINDS[kind](serve("--tools-on-demand").url, streams)
    agent.more_tools = mcp_tools()
    provider.script(use("bash"))
    agent.give(agent.ask().calls[0], "app.py")
    provider.script(load("wiki_list_board", text="One moment."), Refuse(400, "Bad request"), use("wiki_list_board"))
    (call,) = agent.ask().calls
    assert call[1] == "wiki_list_board"
    agent.give(call, "None.")
    assert agent.ask().text == "Done."
    assert len(provider.last.tools) == 41
    assert LOAD not in str([agent.history, provider.last.history])


def test_a_model_that_never_stops_loading_gets_all_the_tools(proxy, provider):
    chat = talk(proxy, provider, model=f"{BOUND_MODEL}-looping")
    provider.otherwise = lambda seen: load("wiki_list_board") if LOAD in seen.tool_names else use("wiki_list_board")
    assert [block["name"] for block in chat.send() if block["type"] == "tool_use"] == ["wiki_list_board"]
    assert (len(provider.seen), provider.last.body["tools"]) == (6, chat.body["tools"])


def test_a_refusal_that_nothing_mends_reaches_the_client(proxy, provider):
    agent = KINDS["anthropic"](proxy.url, True)
    agent.more_tools = mcp_tools()
    provider.script(load("wiki_list_board"))
    provider.otherwise = Refuse(400, "the schema is invalid")
    with pytest.raises(Exception, match="the schema is invalid"):
        agent.ask()


@pytest.mark.parametrize(
    ("names", "loaded"),
    [
        (["wiki_list_board", "wiki_list_board"], ["wiki_list_board"]),
        ("wiki_list_board, wiki_list_issue", ["wiki_list_board", "wiki_list_issue"]),
        (["close_issue"], ["wiki_close_issue", "tracker_close_issue"]),
        (["Tracker.closeIssue"], ["tracker_close_issue"]),
        (["Bash", "wiki_list_board"], ["wiki_list_board"]),
        (["Bash"], []),
        (["weather_forecast"], []),
        (None, []),
        ([{"a": 1}, 7], []),
    ],
)
def test_a_name_that_is_partial_or_no_name(names, loaded):
    assert answer_to(names) == loaded


@pytest.mark.parametrize("name", ["tracker_close_isue", "tracker_close_issues", "mcp__tracker__close_issue"])
def test_a_wrong_name_gets_the_nearest_first(name):
    assert answer_to([name])[0] == "tracker_close_issue"


@given(st.recursive(st.none() | st.text() | st.sampled_from(["wiki", "issue"]), st.lists, max_leaves=5))
def test_any_argument_loads_only_deferred_tools(names):
    assert set(answer_to(names)) <= {tool["name"] for tool in mcp_tools()}


def answer_to(names):
    call = Part(CALL, "assistant", LOAD, call_id="a", arguments={"names": names})
    text = loader.answer(call, [tool["name"] for tool in mcp_tools()], ["Bash"])
    assert text
    return loader.loaded_by(Part(CALL, "tool", text, call_id="a"))


@pytest.mark.parametrize(
    ("own", "others"),
    [
        ("bash edit glob grep read skill task todowrite webfetch write apply_patch", "git_git_status files_read_graph"),
        ("execute_command read_file replace_in_file ask_followup_question attempt_completion", "github__get_issue"),
        ("Bash ScheduleWakeup mcp__tersewire__omniroute_ccr_retrieve", "mcp__files__read_file"),
    ],
)
def test_an_agents_own_tools_are_told_from_a_servers(own, others):
    tools = [Tool(name, {"input_schema": {}}) for name in f"{own} {others}".split()]
    assert [tool.name for tool in loader.optional_tools(tools)] == others.split()
