"""Each cause of a miss, as the API of a real proxy gives it."""

import pytest

from support.proxy import eventually
from tersewire.addon.wire.usage import Usage


def latest_call(proxy, clock):
    """Of those from the last minute."""
    calls = proxy.api("GET", "/api/context/calls?limit=1").json()["calls"]
    return calls and calls[0]["at"] > clock.now - 60 and proxy.api("GET", f"/api/context/calls/{calls[0]['id']}").json()


@pytest.fixture
def miss_after(warming, chat_through, clock, provider):
    def miss_after(change, tokens=2000):
        # On a login, so that no refresh hides a lapse.
        chat = chat_through(warming, headers={"authorization": "Bearer sk-ant-oat01-test"})
        chat.system += "\nToday is Monday.\nBe brief."
        chat.say()
        before = chat.say()
        clock.pass_(100)
        change(chat)
        after = chat.say(tokens)
        miss = eventually(lambda: latest_call(warming, clock))["cacheMiss"]
        assert miss is None or miss["tokens"] == min(before.bill.prompt, after.bill.prompt) - after.bill.read
        return miss and (miss["cause"], miss["difference"])

    return miss_after


def test_expired(miss_after, clock):
    assert miss_after(lambda chat: clock.pass_(500)) == ("expired", "10 minutes passed, and the cache lasts 5 minutes.")


def test_model_changed(miss_after):
    found = miss_after(lambda chat: chat.body.update(model="claude-opus-4-6"))
    assert found == ("model_changed", "The model went from claude-opus-5-5 to claude-opus-4-6.")


def test_tools_changed(miss_after):
    tool = {"name": "mcp__jira__search", "input_schema": {"type": "object"}}
    found = miss_after(lambda chat: chat.body["tools"].append(tool))
    assert found == ("tools_changed", "The tool mcp__jira__search came.")


def test_system_changed(miss_after):
    found = miss_after(lambda chat: setattr(chat, "system", chat.system.replace("Monday", "Tuesday")))
    assert found == (
        "system_changed",
        'A line of the system prompt went from "Today is Monday." to "Today is Tuesday.".',
    )


@pytest.mark.parametrize("edited", [0, 2])
def test_messages_changed(miss_after, edited):
    cause, difference = miss_after(
        lambda chat: chat.messages[edited]["content"][0].update(text="Rather do this. " * 900)
    )
    assert cause == "messages_changed"
    assert difference.startswith(f"The history first differs at message {edited + 1}, in what the user sent, which")


def test_settings_changed(miss_after):
    found = miss_after(lambda chat: chat.body.update(thinking={"type": "adaptive"}))
    assert found == ("settings_changed", 'The field thinking went from unset to {"type": "adaptive"}.')


def test_unknown(miss_after, provider):
    assert miss_after(lambda chat: provider.cache.entries.clear())[0] == "unknown"


def test_much_new_text_after_a_full_hit_is_no_miss(miss_after):
    assert miss_after(lambda chat: None, tokens=25_000) is None


def test_a_deferred_tool_and_a_new_billing_header_change_nothing(user):
    chat = user.chat()
    for number in range(3):
        chat.body["tools"].append({"name": f"later_{number}", "input_schema": {}, "defer_loading": True})
        chat.messages.append({"role": "user", "content": [{"type": "text", "text": f"Step {number}."}]})
        body = chat.request()
        body["system"].insert(0, {"type": "text", "text": f"x-anthropic-billing-header: cch={number}"})
        call = user.post(body)
        chat.messages.append({"role": "assistant", "content": [{"type": "text", "text": "Done."}]})
    assert call.outlook.cached == call.bill.read > 0


def test_a_side_call_that_branches_off_the_end_causes_no_miss(user):
    chat = user.chat()
    for _ in range(4):
        chat.say()
        chat.say()
        del chat.messages[-2:]
    assert not any(call.report.miss for call in user.calls)
    assert all(call.outlook.cached == call.bill.read for call in user.calls)


@pytest.mark.parametrize(
    ("reads", "causes"), [((0, 7936, 7936, 0), [None, None, None, "routing"]), ((0,) * 4, [None] * 4)]
)
def test_a_provider_that_caches_unasked_misses_only_once_it_has_shown_a_cache(user, reads, causes):
    body, found = {"model": "gpt-5", "messages": [{"role": "user", "content": "Begin."}]}, []
    for turn, read in enumerate(reads):
        rewrite = user.rewrite(body, "api.openai.com/v1/chat/completions")
        body["messages"] += [{"role": "assistant", "content": f"Step {turn}."}, {"role": "user", "content": "Go on."}]
        user.answer(rewrite, Usage(8000 + 100 * turn - read, read), body["messages"][-2:-1])
        found.append(rewrite.record.cache.miss and rewrite.record.cache.miss.cause)
    assert found == causes


@pytest.mark.parametrize(
    ("cause", "model", "read", "pause", "key"),
    [
        ("reasoning_dropped", "gpt-5.5", 20_000, 10, "a"),
        ("routing", "gpt-5.5", 3000, 10, "a"),
        ("routing", "gpt-5.6-sol", 20_000, 10, "a"),
        ("evicted", "gpt-5.5", 3000, 400, "a"),
        ("key_changed", "gpt-5.5", 0, 10, "fork"),
        ("unknown", "local-model", 3000, 10, "a"),
    ],
)
def test_the_causes_that_are_openais_own(user, cause, model, read, pause, key):
    body = {"model": model, "prompt_cache_key": "a", "input": [{"role": "user", "content": "Begin."}]}
    call = {"type": "function_call", "call_id": "c", "name": "shell", "arguments": "{}"}
    for usage, reply, then in (
        (Usage(20_000), call, {"type": "function_call_output", "call_id": "c", "output": "ok"}),
        (Usage(10_000, 20_000), {"role": "assistant", "content": "Done."}, {"role": "user", "content": "Go on."}),
    ):
        user.answer(user.rewrite(body, "api.openai.com/v1/responses"), usage, [reply])
        body["input"] += [reply, then]
    user.now += pause
    rewrite = user.rewrite(body | {"prompt_cache_key": key}, "api.openai.com/v1/responses")
    user.answer(rewrite, Usage(31_000 - read, read), [])
    assert (rewrite.record.cache.miss.cause, rewrite.record.cache.miss.tokens) == (cause, 30_000 - read)


def test_a_conversation_that_opens_like_an_earlier_one_has_missed_nothing(user):
    chat = user.chat()
    chat.say()
    user.now += 1800
    chat.messages.pop()
    report = user.post(chat.request()).report
    assert (report.miss, report.pause_seconds) == (None, 0)
