"""Refreshes, and hosts that refuse our marks, through real proxies."""

import base64
import hashlib
import time
from contextlib import closing, suppress

import httpx2
import pytest

from support.caching import MarkedCache, marks
from support.model import Refuse, Say
from support.proxy import eventually
from tersewire.addon.store import open_store

DUE = 287  # seconds after a call began: its refresh has come due, and its cache has not lapsed
NAMES = "ada", "bob"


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
    assert levers["refreshes"]["tokens"] == pytest.approx(last.bill.prompt * (1.25 - 0.1 - 2 * 0.1), abs=3)
    assert not any(b"sk-ant-api03-test" in path.read_bytes() for path in warming.data_dir.rglob("*") if path.is_file())


def test_a_refreshed_conversation_takes_the_hour_only_after_a_lapse(warming, chat_through, clock):
    chat = chat_through(warming)
    for pause, expected in ((0, "5m"), (0, "5m"), (2400, "1h")):
        clock.pass_(pause)
        assert set(marks(chat.say().body).values()) == {expected}


def test_a_subscription_login_is_never_refreshed(warming, chat_through, wait):
    (chat := chat_through(warming, headers={"authorization": "Bearer sk-ant-oat01-test"})).say()
    assert wait(chat) == []


def test_no_refresh_goes_out_unless_asked_for(serve, chat_through, wait, clock, provider):
    provider.cache, proxy = MarkedCache(clock), serve(launcher=clock.launcher)
    (chat := chat_through(proxy)).say()
    assert wait(chat) == []


def test_a_thinking_budget_gets_no_refresh_and_the_reason_is_shown(warming, chat_through, wait):
    (chat := chat_through(warming, thinking={"type": "enabled", "budget_tokens": 2000})).say()
    assert wait(chat) == []
    assert "budget_tokens" in warming.log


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
    assert len(refreshes(provider)) <= 2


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
    prices = {"claude-*": {"input": 10, "output": 50}}  # so a refresh of 5,000 tokens costs half a cent
    provider.cache = MarkedCache(clock)
    proxy = serve(launcher=clock.launcher, settings={"cache": limits, "prices": prices})
    for expected in (2, 1):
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
    proxy.restart()
    clock.pass_(600)
    chat.say()
    proxy.restart()
    clock.pass_(600)
    chat.say()
    assert [set(marks(seen.body).values()) for seen in provider.seen] == [{"5m"}, {"1h"}, {"5m"}, {"5m"}]


def test_a_host_that_takes_no_mark_gets_our_text_without_one(warming, chat_through, provider):
    provider.otherwise = lambda seen: Refuse(400, "Extra inputs") if marks(seen.body) else Say("Done.")
    chat = chat_through(warming, mark=None, model="claude-opus-4-8")
    for _ in range(4):
        chat.say()
    assert [len(marks(seen.body)) for seen in provider.seen] == [0, 1, 0, 0, 0]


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
