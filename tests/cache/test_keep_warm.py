"""Refreshes, and hosts that refuse our marks, through real proxies."""

import base64
import dataclasses
import hashlib
import json
import re
import subprocess
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import httpx2
import pytest

from support.accounts import claude_headers
from support.caching import MarkedCache, marks
from support.model import Refuse, Say
from support.proxy import environment, eventually
from tersewire.addon.store import open_store

DUE = 287  # seconds after a call began: its refresh has come due, and its cache has not lapsed
NAMES = "ada", "bob"
TOOL_CALL = Say(calls=[("bash", {"command": "make"})])


def refreshes(provider):
    return [seen for seen in provider.seen if seen.body["max_tokens"] == 0]


@pytest.fixture
def wait(clock, provider):
    def wait(chat, *others, seconds=DUE):
        """Until so long after the last call or refresh began. Gives the refreshes that then came."""
        before = len(refreshes(provider))
        clock.pass_(max(round(chat.began + seconds - clock.now), 0), chat.proxy, *others)
        chat.began = clock.now
        time.sleep(0.4)
        return refreshes(provider)[before:]

    return wait


@pytest.fixture
def refreshed(clock, provider):
    def refreshed(chat):
        """Gives the refresh that must come, once the proxy has read its answer."""
        before, own = len(refreshes(provider)), own_calls(chat.proxy)
        clock.pass_(round(chat.began + DUE - clock.now), chat.proxy)
        chat.began = clock.now
        eventually(lambda: own_calls(chat.proxy) > own)
        return refreshes(provider)[before]

    return refreshed


def own_calls(proxy):
    return proxy.api("GET", "/api/context/analytics?since=all").json()["total"]["ownCalls"]


def test_a_refresh_repeats_the_request_and_the_next_call_reads_the_cache(warming, chat_through, refreshed, clock):
    chat = chat_through(warming, thinking={"type": "adaptive"}, stream=True)
    chat.say()
    last = chat.say()
    for _ in range(2):
        refresh = refreshed(chat)
        assert refresh.body == {key: value for key, value in last.body.items() if key != "stream"} | {"max_tokens": 0}
        assert (refresh.headers["x-api-key"], refresh.bill.read) == ("sk-ant-api03-test", last.bill.prompt)
    clock.pass_(60)
    assert chat.say().bill.read == last.bill.prompt
    levers = eventually(lambda: warming.api("GET", "/api/context/analytics?since=1h").json()["levers"])
    assert levers["refreshes"]["tokens"] == pytest.approx(last.bill.prompt * (1.25 - 0.05 - 2 * 0.05), abs=3)
    assert not any(b"sk-ant-api03-test" in path.read_bytes() for path in warming.data_dir.rglob("*") if path.is_file())


def test_a_refresh_for_an_alias_is_priced_as_the_model_behind_it(warming, chat_through, refreshed, provider):
    provider.otherwise = lambda seen: dataclasses.replace(provider.turn(seen, Say("Done.")), model="claude-opus-5-5")
    chat = chat_through(warming, model="team-coder")
    chat.say()
    chat.say()
    refreshed(chat)
    refresh, call, *_ = warming.api("GET", "/api/context/calls").json()["calls"]
    assert (refresh["own"], refresh["model"]) == (True, call["model"]) and 0 < refresh["cost"] < call["cost"]


def test_a_subscription_login_is_never_refreshed(warming, chat_through, wait):
    (chat := chat_through(warming, headers={"authorization": "Bearer sk-ant-oat01-test"})).say()
    assert wait(chat) == []


def test_no_refresh_goes_out_unless_asked_for(serve, chat_through, wait, clock, provider):
    provider.cache, proxy = MarkedCache(clock), serve(launcher=clock.launcher)
    (chat := chat_through(proxy)).say()
    assert wait(chat) == []


@pytest.mark.parametrize(
    ("options", "settings", "count"),
    [([], {}, 1), (["--no-keep-warm"], {"keepWarm": True}, 0), ([], {"keepWarm": False}, 0)],
)
def test_run_refreshes_unless_told_not_to(chat_through, clock, provider, tmp_path, options, settings, count):
    provider.cache = MarkedCache(clock)
    (tmp_path / "settings.yaml").write_text(json.dumps({"cache": settings}))
    options = [*options, "--config", tmp_path / "settings.yaml", "--data-dir", tmp_path / "data"]
    agent = "sh", "-c", 'echo "$ANTHROPIC_BASE_URL"; read _'
    command = [*clock.launcher, "run", *options, "--upstream", provider.url, "--", *agent]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment(), text=True, **pipes) as process:
        url = httpx2.URL(process.stdout.readline().strip())

        def post(path, body, **headers):
            return httpx2.post(url.join(path), json=body, headers=headers, trust_env=False, timeout=60)

        (chat := chat_through(proxy := SimpleNamespace(post=post, port=url.port))).say()
        clock.pass_(round(chat.began + DUE - clock.now), proxy)
        eventually(lambda: len(refreshes(provider)) == count)
        time.sleep(0.4)
        clock.pass_(60)
        chat.say()
        said = process.communicate("\n", timeout=90)[1]
    assert len(refreshes(provider)) == said.count("--no-keep-warm stops them") == count
    assert len(re.findall(r"1 refresh cost .*\$.* and saved \$0.02", said)) == count


def test_a_thinking_budget_gets_no_refresh_and_the_reason_is_shown(warming, chat_through, wait):
    (chat := chat_through(warming, thinking={"type": "enabled", "budget_tokens": 2000})).say()
    assert wait(chat) == []
    assert "budget_tokens" in warming.log


@pytest.mark.parametrize(("asked", "named"), [("deepseek-chat", "deepseek-chat"), ("claude-opus-5-1", "qwen3-coder")])
def test_another_makers_model_is_never_refreshed(warming, chat_through, wait, provider, asked, named):
    provider.script(Say("Done.", extra={"model": named}))
    (chat := chat_through(warming, model=asked)).say()
    assert wait(chat) == []


def test_a_reply_that_names_a_plans_limits_is_never_refreshed(warming, chat_through, wait, provider):
    provider.more_headers = lambda: claude_headers(50, time.time() + 9000)
    (chat := chat_through(warming)).say()
    assert wait(chat) == []


def test_a_side_call_under_another_system_prompt_has_its_own_clock(warming, chat_through, refreshed, clock):
    chat = chat_through(warming)
    chat.say()
    main = chat.say()
    began = chat.began
    clock.pass_(200)
    chat.system, chat.messages = f"Give this a title. {chat.system}", chat.messages[:-1]
    chat.post(chat.request())
    chat.began = began
    assert refreshed(chat).body["system"] == main.body["system"]


def test_a_refresh_is_timed_from_the_start_of_a_slow_call(warming, chat_through, refreshed, clock, provider):
    provider.script(lambda _seen: clock.pass_(90) or Say("Done."))
    (chat := chat_through(warming)).say()
    assert refreshed(chat).bill.read


def test_a_machine_that_slept_past_the_expiry_sends_none(warming, chat_through, wait):
    (chat := chat_through(warming)).say()
    assert wait(chat, seconds=310) == []


def test_a_run_of_one_off_calls_is_not_all_refreshed(warming, chat_through, refreshed, provider):
    system = chat_through(warming).system
    for _ in range(6):
        (chat := chat_through(warming, system=system)).say()
    refreshed(chat)
    assert len(refreshes(provider)) == 1


def test_a_tool_call_that_is_open_gets_more_refreshes(warming, chat_through, refreshed, wait, provider):
    for reply, count in ((Say("Done."), 1), (TOOL_CALL, 6)):
        provider.script(reply)
        (chat := chat_through(warming, model="claude-opus-4-6")).say()
        for _ in range(count):
            refreshed(chat)
        assert wait(chat) == []


def test_a_compaction_ends_the_refreshes_of_the_history_that_it_replaces(warming, chat_through, wait):
    (chat := chat_through(warming)).say()
    chat.messages.append({"role": "user", "content": [{"type": "text", "text": "Summarize this conversation."}]})
    chat.post(chat.request())
    assert wait(chat) == []


def test_a_conversation_that_its_agent_has_left_is_not_refreshed(warming, chat_through, refreshed, provider):
    (chat := chat_through(warming)).say()
    provider.script(TOOL_CALL)
    chat.say()
    chat.messages.clear()
    fresh = chat.say()
    refreshed(chat)
    assert [each.body["messages"] for each in refreshes(provider)] == [fresh.body["messages"]]


def test_a_sub_agent_that_has_reported_is_not_refreshed(warming, chat_through, refreshed, provider):
    provider.script(TOOL_CALL)
    (parent := chat_through(warming)).say()
    parent.messages[-1]["content"] = parent.response.json()["content"]
    chat_through(warming).say()
    report = {"type": "tool_result", "tool_use_id": parent.messages[-1]["content"][0]["id"], "content": "Done."}
    parent.messages.append({"role": "user", "content": [report]})
    parent.post(parent.request())
    refreshed(parent)
    assert [each.body["system"][0]["text"] for each in refreshes(provider)] == [parent.system]


def test_a_client_that_sends_its_own_refreshes_gets_none_of_ours(warming, chat_through, wait, clock):
    (chat := chat_through(warming)).say()
    clock.pass_(270)
    chat.post(chat.request() | {"messages": chat.request()["messages"][:-1], "max_tokens": 1})
    (later := chat_through(warming, system=chat.system)).say()
    assert wait(later) == []


def test_a_clients_refresh_of_a_shorter_prefix_ends_ours_in_the_same_pause(warming, chat_through, wait, clock):
    (chat := chat_through(warming)).say()
    opening = chat.request() | {"messages": chat.request()["messages"][:1], "max_tokens": 1}
    chat.say()
    began = chat.began
    clock.pass_(200)
    chat.post(opening)
    chat.began = began
    assert wait(chat) == []


@pytest.mark.parametrize("refreshes_itself", [False, True])
def test_a_thread_that_leaves_its_head_with_the_provider(
    warming, chat_through, refreshed, wait, clock, refreshes_itself
):
    (chat := chat_through(warming, thread={"type": "create"})).say()
    first, reply_id = chat.request(), chat.response.json()["id"]
    if refreshes_itself:
        del first["thread"]
        clock.pass_(270)
        chat.post(first | {"messages": first["messages"][:1], "max_tokens": 1})
    block = {"type": "text", "text": "Go on.", "cache_control": {"type": "ephemeral"}}
    thread = {"type": "continue", "previous_message_id": reply_id}
    messages = [{"role": "user", "content": [block]}]
    last = chat.post({"model": first["model"], "max_tokens": 99, "thread": thread, "messages": messages})
    if refreshes_itself:
        assert wait(chat) == []
    else:
        assert refreshed(chat).bill.read == last.bill.prompt


def test_a_probe_for_one_token_is_not_taken_for_a_refresh(warming, chat_through, refreshed):
    (chat := chat_through(warming)).say()
    chat.post(chat.request() | {"messages": chat.request()["messages"][:-1], "max_tokens": 1})
    chat.say()
    assert refreshed(chat).bill.read


def test_a_request_that_is_mostly_uncached_is_not_refreshed(warming, chat_through, wait):
    chat = chat_through(warming, mark=None)
    system = [{"type": "text", "text": f"{chat.system} {n}", "cache_control": {"type": "ephemeral"}} for n in "ab"]
    chat.post(chat.request() | {"system": system, "messages": [{"role": "user", "content": "Read this. " * 9000}]})
    assert wait(chat) == []


def test_a_thread_is_refreshed_as_a_whole_history(warming, chat_through, refreshed, provider):
    chat, thread, said = chat_through(warming), {"type": "create"}, []
    for _ in range(6):
        chat.body["thread"], chat.messages = thread, []
        said.append(chat.say().body["messages"][0]["content"][0]["text"])
        thread = {"type": "continue", "previous_message_id": chat.response.json()["id"]}
    last, refresh = provider.last, refreshed(chat)
    assert "thread" not in refresh.body
    assert refresh.history == last.history
    assert [item.text for item in refresh.history[::2]] == said
    assert (refresh.bill.read, len(marks(refresh.body))) == (last.bill.prompt, 2)


def test_refreshes_that_are_billed_as_writes_are_given_up(warming, chat_through, refreshed, wait, provider):
    for _ in range(2):
        (chat := chat_through(warming, model="claude-sonnet-5-5")).say()
        provider.cache.entries.clear()
        refreshed(chat)
    (chat := chat_through(warming, model="claude-sonnet-5-5")).say()
    assert wait(chat) == []


def test_agents_that_pause_together_stay_under_the_limit(serve, chat_through, clock, provider):
    clock.pass_(86_400 - int(clock.now) % 86_400)
    prices = {"claude-*": {"input": 10, "output": 50, "cacheRead": 1}}
    settings = {"cache": {"keepWarm": True, "maxRefreshDollars": 0.02}, "prices": prices}
    provider.cache, first = MarkedCache(clock), serve(launcher=clock.launcher, settings=settings)
    proxies = first, serve(launcher=clock.launcher, settings=settings, data_dir=first.data_dir)
    for proxy in proxies * 5:
        chat_through(proxy).say()
    clock.pass_(DUE - 2, *proxies)
    eventually(lambda: clock.pass_(0, *proxies) or all("maxRefreshDollars" in proxy.log for proxy in proxies))
    assert len(eventually(lambda: len(refreshes(provider)) >= 3 and refreshes(provider))) == 3


def test_a_short_sleep_of_the_machine_does_not_end_them(warming, chat_through, clock, provider):
    (chat := chat_through(warming)).say()
    clock.sleep(120)
    clock.pass_(round(chat.began + DUE - clock.now), warming)
    assert eventually(lambda: [seen for seen in refreshes(provider) if seen.bill])[0].bill.read


def test_a_head_is_remembered_from_one_run_to_the_next(serve, chat_through, clock, provider):
    provider.cache, proxy = MarkedCache(clock), serve(launcher=clock.launcher)
    (first := chat_through(proxy, mark=None)).say()
    proxy.stop()
    proxy.start()
    assert chat_through(proxy, mark=None, system=first.system).say().bill.written["5m"] > 3000


def test_a_refusal_ends_the_refreshes(warming, chat_through, refreshed, wait, provider):
    (chat := chat_through(warming)).say()
    provider.on_refresh = Refuse(401, "invalid x-api-key")
    refreshed(chat)
    assert wait(chat) == []


def test_a_write_ends_the_refreshes(warming, chat_through, refreshed, wait, provider):
    (chat := chat_through(warming)).say()
    provider.cache.entries.clear()
    assert refreshed(chat).bill.written["5m"]
    assert wait(chat) == []


def test_silence_ends_at_the_limits_of_count_and_money(serve, chat_through, refreshed, wait, clock, provider):
    clock.pass_(86_400 - int(clock.now) % 86_400)
    limits = {"keepWarm": True, "maxRefreshes": 2, "maxRefreshDollars": 0.02}
    prices = {"claude-*": {"input": 10, "output": 50, "cacheRead": 1}}  # so a refresh of 5,000 tokens costs half a cent
    provider.cache = MarkedCache(clock)
    proxy = serve(launcher=clock.launcher, settings={"cache": limits, "prices": prices})
    for expected in (2, 1):
        provider.script(TOOL_CALL)
        (chat := chat_through(proxy)).say()
        for _ in range(expected):
            refreshed(chat)
        assert wait(chat) == []
    assert "maxRefreshDollars" in proxy.log


def test_of_two_replicas_one_refreshes(warming, serve, chat_through, wait, clock, provider):
    other = serve("--keep-warm", data_dir=warming.data_dir, launcher=clock.launcher)
    chat = chat_through(warming)
    for chat.proxy in (warming, other, warming, other):
        last = chat.say()
    chat.proxy, chat.messages = warming, chat.messages[:-1]
    chat.post(chat.request())
    wait(chat, other)
    assert [each.body["messages"] for each in eventually(lambda: refreshes(provider))] == [last.body["messages"]]


def test_refused_marks_are_taken_back_and_remembered_across_a_restart(serve, chat_through, clock, provider):
    provider.cache, proxy = MarkedCache(clock), serve(launcher=clock.launcher)
    provider.otherwise = lambda seen: Refuse(400, "unknown field ttl") if b'"ttl"' in seen.raw else Say("Done.")
    chat = chat_through(proxy)
    chat.say()
    proxy.stop()
    proxy.start()
    clock.pass_(600)
    chat.say()
    proxy.stop()
    proxy.start()
    clock.pass_(600)
    chat.say()
    assert [set(marks(seen.body).values()) for seen in provider.seen] == [{"5m"}, {"1h", "5m"}, {"5m"}, {"5m"}]


@pytest.mark.parametrize(("status", "model"), [(400, "claude-opus-4-8"), (403, "claude-3-haiku")])
def test_a_host_that_takes_no_mark_gets_our_text_without_one(warming, chat_through, provider, status, model):
    provider.otherwise = lambda seen: Refuse(status, "No prompt caching") if marks(seen.body) else Say("Done.")
    chat = chat_through(warming, mark=None, model=model)
    for _ in range(4):
        chat.say()
    assert [len(marks(seen.body)) for seen in provider.seen] == [0, 2, 0, 0, 0]


@pytest.mark.parametrize("end", ["key", "password", "people", "projects"])
def test_refreshes_end_with_the_persons_access(serve, chat_through, wait, clock, provider, tmp_path, end):
    lines = {name: f"{name}:{{SHA}}{base64.b64encode(hashlib.sha1(b'pw').digest()).decode()}\n" for name in NAMES}
    (users := tmp_path / "users").write_text("".join(lines.values()))
    provider.cache = MarkedCache(clock)
    proxy = serve("--keep-warm", f"--set=proxyauth=@{users}", launcher=clock.launcher)
    with closing(open_store(proxy.data_dir)) as store:
        keys, chats = {name: store.keys.create(name, principal=name) for name in NAMES}, []
        for name in NAMES:
            shown = {"x-tersewire-key": f"{name}:pw" if end == "password" else keys[name][1]}
            chats.append(
                chat_through(proxy, shown | {"x-api-key": f"sk-ant-api03-{name}", "x-tersewire-project": name})
            )
            chats[-1].say()
        if end == "key":
            store.keys.revoke(keys["ada"][0].id)
        elif end == "password":
            users.write_text(lines["bob"])
        else:
            proxy.api("PUT", "/api/settings/compression", json={"budgets": {end: {"ada": 0}, "refuse": True}})
    ada = chats[0]
    shown = {"x-tersewire-key": "ada:pw" if end == "password" else keys["ada"][1], "x-tersewire-project": "ada"}

    def is_refused():
        with suppress(httpx2.TransportError):  # a call under way is cut off when its key ends
            return proxy.post("/v1/messages", b"{", connection="close", **shown).status_code in (401, 402)

    eventually(is_refused)
    provider.seen.clear()
    wait(ada)
    assert [each.headers["x-api-key"] for each in eventually(lambda: refreshes(provider))] == ["sk-ant-api03-bob"]
