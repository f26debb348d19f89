"""Marks and lifetimes, and their accounts against a second cache that is billed without us."""

import copy
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.caching import MarkedCache, blocks
from tersewire.addon.bill.model import cost
from tersewire.addon.cache.simulation import Recorded, Simulation
from tersewire.addon.settings.model import CacheLevers
from tersewire.addon.wire.cache_rules import rules_for
from tersewire.addon.wire.transcript import Reply
from tersewire.addon.wire.usage import Usage

HOUR = {"type": "ephemeral", "ttl": "1h"}
LONG_TEXT = "word and more " * 2000 + "end."


def with_a_habit_of_pausing(user):
    """Enough of it for the hour to have been clearly cheaper."""
    for _ in range(2):
        with_pauses(user, user.chat(system=LONG_TEXT), *[10] * 8)
        user.now += 86_400


def with_pauses(user, chat, *minutes):
    """A first call, and one after each pause."""
    calls = [chat.say()]
    for pause in minutes:
        user.now += 60 * pause
        calls.append(chat.say())
    return calls


def test_a_conversation_with_no_mark_gets_one_from_its_second_call(user):
    first, *rest = with_pauses(user, user.chat(mark=None), *[0] * 9)
    assert not first.changed
    assert all(call.lifetimes == ["5m", "5m"] and "cache_control" in blocks(call.sent)[-1] for call in rest)
    assert user.saved > 0.5 * user.plain.cost
    assert user.claimed == pytest.approx(user.saved)


def test_unrelated_one_off_prompts_get_no_mark(user):
    assert not any(user.chat(mark=None).say().changed for _ in range(5))


def test_one_off_calls_that_share_a_long_system_prompt_get_a_mark_there(user):
    first, second, third = (user.chat(mark=None, system=LONG_TEXT).say() for _ in range(3))
    assert not first.changed
    assert "cache_control" in second.sent["system"][0] and second.lifetimes == ["5m"]
    assert third.bill.read > 7000
    assert user.claimed == pytest.approx(user.saved)


def test_a_prompt_too_short_to_cache_goes_out_as_it_came(user):
    chat = user.chat(mark=None, system="Be brief.")
    assert not any(chat.say(20).changed for _ in range(3))


def test_work_with_no_pauses_never_pays_for_an_hour(user):
    for _ in range(4):
        assert not any(call.changed for call in with_pauses(user, user.chat(system=LONG_TEXT), *[0] * 5))


def test_marks_that_stopped_moving_count_as_warm_and_get_one_after_them(user_with):
    for levers in ({}, {"marks": False}):
        user = user_with(cache=levers)
        chat = user.chat()
        chat.marked_message = 0
        first, *_, last = with_pauses(user, chat, *[0] * 6)
        assert last.outlook.cached >= first.bill.prompt
        assert len(last.lifetimes) == (2 if levers else 3)
        assert user.claimed == pytest.approx(user.saved)


def test_four_marks_get_no_fifth(user):
    chat = user.chat()
    chat.marked_message = 0
    for tool in chat.body["tools"]:
        tool["cache_control"] = {"type": "ephemeral"}
    assert not any(call.changed for call in with_pauses(user, chat, 0, 0, 0))


def test_a_turn_of_many_blocks_keeps_the_cache_in_sight(user):
    chat = user.chat(mark=None)
    *_, before = with_pauses(user, chat, 0)
    chat.messages[-1]["content"] += [{"type": "text", "text": f"Step {number}."} for number in range(25)]
    assert chat.say().bill.read == before.bill.prompt


def test_a_prompt_that_never_repeats_gets_no_mark(user):
    chat = user.chat(mark=None)
    for second in range(5):
        chat.system = f"It is {second} past. {LONG_TEXT}"
        assert not chat.say().changed


def test_one_change_of_the_system_prompt_does_not_stop_the_marks(user):
    chat = user.chat(mark=None)
    with_pauses(user, chat, 0, 0)
    chat.system += "Be brief."
    assert chat.say().bill.prompt == chat.say().bill.read


def test_marks_that_lose_stop_for_good_and_come_back_on_evidence(user):
    def run(*sizes):
        user.now += 30 * 86_400
        chat = user.chat(mark=None, system="Sort these.")
        return [chat.say(size).changed for size in sizes][-1]

    assert [run(1100, 9000) for _ in range(10)] == [True] * 8 + [False] * 2
    assert run(1100, 9000, *[10] * 5)


def test_a_reminder_that_moves_along_has_the_mark_go_before_it(user):
    chat, reminder = user.chat(mark=None), {"type": "text", "text": "Remember the format."}

    def post(body):
        body["messages"][-1]["content"].append(reminder)
        return user.post(body)

    chat.post = post
    *_, before, last = with_pauses(user, chat, *[0] * 7)
    assert "cache_control" in last.sent["messages"][-3]["content"][-1]
    assert last.bill.read == before.bill.read + before.bill.written["5m"] > 0.7 * last.bill.prompt
    assert user.saved > 0.3 * user.plain.cost
    assert user.claimed == pytest.approx(user.saved)


def test_the_mark_stays_before_a_reminder_when_the_files_move_too(user):
    def message(role, *texts):
        return said(role, [{"type": "text", "text": text} for text in texts])

    body, done = {"model": "claude-sonnet-4-5", "system": "Edit files. " * 500}, []
    for edits in range(6):  # each is a question, and then a request for an edit
        files, asked = [message("user", f"{edits} {LONG_TEXT}"), message("assistant", "Ok.")], []
        for text in (f"What is {edits}?", f"Change {edits}."):
            opening = [message("user", "An example."), message("assistant", "Its answer.")]
            messages = [*opening, *done, *files, *asked, message("user", text, "Remember the format.")]
            call = user.post(body | {"messages": messages})
            asked += [message("user", text), message("assistant", "Done.")]
        done += asked
    assert call.bill.read > 0.9 * call.bill.prompt
    assert user.saved > 0.2 * user.plain.cost


def test_a_system_message_at_the_end_takes_no_mark(user):
    chat = user.chat(mark=None)
    note = {"role": "system", "content": "Be brief.", "clear_at": "next_user_message"}
    chat.post = lambda body: user.post(body | {"messages": [*body["messages"], note]})
    *_, asked, last = with_pauses(user, chat, 0)[-1].sent["messages"]
    assert last == note
    assert "cache_control" in asked["content"][-1]


def test_a_lapse_brings_the_hour_for_the_head_alone(user):
    before, lapsed, again = with_pauses(user, user.chat(), 0, 10, 40)[1:]
    assert (before.lifetimes, lapsed.lifetimes, again.lifetimes) == (["5m", "5m"], ["1h", "5m"], ["1h", "5m"])
    assert again.bill.read == lapsed.bill.written["1h"] > 3000
    assert again.report.gains["lifetime"] > 0 > lapsed.report.gains["lifetime"]
    assert user.claimed == pytest.approx(user.saved)


def test_a_head_that_others_keep_cached_is_not_claimed_as_a_gain(user):
    chat = user.chat()
    for _ in range(4):
        for cache in (user.cache, user.plain):
            spent = cache.cost
            cache.charge({**chat.body, "system": [{"type": "text", "text": chat.system, **MARK}], "messages": []})
            cache.cost = spent
        chat.say()
        user.now += 600
    assert user.claimed == user.saved == 0


def test_pauses_of_over_an_hour_stop_the_hour(user):
    calls = with_pauses(user, user.chat(), *[90] * 7)
    assert [call.changed for call in calls] == [False, *[True] * 4, False, False, False]


def test_a_habit_of_pausing_brings_the_hour_though_each_lapse_ages_the_history(user_with):
    user = user_with(defaultMode="aggressive")
    chat = user.chat(system=LONG_TEXT)
    chat.say()
    for turn in range(72):
        call = {"type": "tool_use", "id": f"t{turn}", "name": "Bash", "input": {"command": f"make part{turn}"}}
        output = "\n".join(f"built {turn * line} of part {turn}, step {line}" for line in range(40))
        chat.messages[-1]["content"].append(call)
        chat.messages.append(
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": f"t{turn}", "content": output}]}
        )
        user.now += 600 * (turn >= 20 and turn % 4 == 0)
        user.post(chat.request())
        chat.messages.append({"role": "assistant", "content": [{"type": "text", "text": "Done."}]})
    assert "built 20 of part 1," not in json.dumps(user.calls[-1].sent)
    assert user.calls[-1].lifetimes == ["1h", "1h"]


def test_a_habit_of_pausing_brings_the_hour_but_not_for_a_sub_agent(user):
    with_a_habit_of_pausing(user)
    main = user.chat(system=LONG_TEXT)
    first, paused = with_pauses(user, main, 40)
    assert first.lifetimes == ["1h", "1h"]
    assert paused.bill.read == first.bill.prompt == paused.outlook.cached
    for _ in range(3):
        user.calls_tool = True
        main.say()
        user.calls_tool = False
        helper = user.chat(system=f"You search files. {LONG_TEXT}")
        assert not any(call.changed for call in with_pauses(user, helper, 0, 0))
    assert user.claimed == pytest.approx(user.saved)
    user.now += 86_400
    assert user.chat(system=f"Another agent. {LONG_TEXT}").say().lifetimes == ["1h", "1h"]


@pytest.mark.parametrize("ttl", ["5m", "1h"])
def test_a_lifetime_that_the_client_states_stays(user, ttl):
    chat = user.chat(mark={"type": "ephemeral", "ttl": ttl})
    assert not any(call.changed for call in with_pauses(user, chat, 10, 10, 10))


def test_lifetimes_never_rise_when_the_client_shortens_its_own(user):
    chat = user.chat(mark=HOUR)
    with_pauses(user, chat, 10, 10)
    chat.mark = None
    chat.body["tools"][-1]["cache_control"] = {"type": "ephemeral", "ttl": "5m"}
    assert with_pauses(user, chat, 10, 10)[-1].lifetimes == ["5m", "5m"]


def test_the_hour_stops_where_the_provider_does_not_honour_it(user):
    chat = user.chat()
    for _ in range(12):
        user.cache.entries.clear()
        user.now += 600
        chat.say()
    assert not any(call.changed for call in user.calls[9:])


def lengthening(body):
    for block in blocks(body):
        if "cache_control" in block:
            block["cache_control"] = HOUR
    return body


@pytest.mark.parametrize(
    ("mark", "gateway"), [({"type": "ephemeral"}, lengthening), (None, lambda body: body | {"cache_control": HOUR})]
)
def test_a_gateway_that_lengthens_or_adds_marks_is_seen_in_the_usage(user, mark, gateway):
    user.cache = MarkedCache(user, gateway=gateway)
    *_, before, paused = with_pauses(user, user.chat(mark=mark), 0, 6)
    assert (paused.outlook.cached, paused.outlook.rewrite) == (before.bill.prompt, 2)
    assert not any(call.changed or call.report.gains for call in user.calls)


@pytest.mark.parametrize(
    "chosen", [{"cache": {"marks": False, "lifetime": False}}, {"defaultMode": "off"}, {"exclusions": ["claude-*"]}]
)
def test_the_levers_can_be_turned_off_and_misses_are_still_explained(user_with, chosen):
    user = user_with(**chosen)
    with_pauses(user, user.chat(mark=None), 0, 0)
    assert with_pauses(user, user.chat(), 10, 10)[-1].report.miss.cause == "expired"
    assert not any(call.changed for call in user.calls)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.lists(st.sampled_from([0, 0, 0, 6, 30, 90]), max_size=8),
    st.sampled_from([None, {"type": "ephemeral"}, HOUR]),
    st.sampled_from([0, -1]),
)
def test_only_marks_change_and_no_gain_is_claimed_that_was_not_made(user_with, pauses, mark, marked_message):
    user = user_with()
    chat = user.chat(mark=mark)
    chat.marked_message = marked_message
    last = with_pauses(user, chat, *pauses)[-1]
    texts = [block.get("text") for block in blocks(chat.request())]
    assert [block.get("text") for block in blocks(last.sent)] == texts[:-1]
    assert user.claimed == pytest.approx(user.saved, abs=0.01 * user.plain.cost)


def test_a_record_of_the_calls_plays_as_the_proxy_did(user):
    rules, simulation = rules_for("anthropic", "anthropic", "claude-sonnet-4-5"), Simulation(CacheLevers())
    for day, pauses in enumerate([(0, 7, 90), (0, 0), (10,) * 12, (0, 40), (200, 0)]):
        calls = with_pauses(user, user.chat(system=LONG_TEXT), *pauses)
        head = user.calls[2].bill.written["1h"]
        for number, call in enumerate(calls):
            played = simulation.play(Recorded(call.at, rules, call.plain, day, day if number else None, head))
            assert cost(rules, played.usage) == pytest.approx(call.bill.cost)
        user.now += 86_400
    assert calls[0].lifetimes == ["1h", "1h"]


def two_calls(user, url, first, more, pause=0, usage=Usage(8000)):  # noqa: B008
    key = "input" if "input" in first else "messages"
    user.answer(user.rewrite(first, url), usage, more[:1])
    user.now += pause
    second = copy.deepcopy(first)
    second[key] += more
    return json.loads(user.rewrite(second, url).body)


def said(role, text):
    return {"role": role, "content": text}


@pytest.mark.parametrize(
    ("url", "model"),
    [
        ("bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-4-5-20250929-v1:0/invoke", None),
        ("aiplatform.googleapis.com/v1/projects/p/publishers/anthropic/models/claude-opus-4-6:rawPredict", None),
        ("openrouter.ai/api/v1/chat/completions", "anthropic/claude-sonnet-4.5"),
        ("litellm.internal/v1/chat/completions", "bedrock/claude-opus-4-6"),
    ],
)
def test_a_host_of_claude_gets_the_mark_on_a_block(user, url, model):
    first = {"model": model, "messages": [said("user", LONG_TEXT)]}
    sent = two_calls(user, url, first, [said("assistant", "Done."), said("user", "Go on.")])
    assert sent["messages"][-1]["content"] == [
        {"type": "text", "text": "Go on.", "cache_control": {"type": "ephemeral"}}
    ]
    assert sent.keys() == first.keys()


CALL = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}
MARK = {"cache_control": {"type": "ephemeral"}}


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("litellm.internal", {"content": "3 files", **MARK}),
        ("openrouter.ai", {"content": [{"type": "text", "text": "3 files", **MARK}]}),
    ],
)
def test_a_result_on_chat_is_marked_where_its_gateway_takes_that(user, host, expected):
    first, result = (
        {"model": "claude-opus-4-5", "messages": [said("user", LONG_TEXT)]},
        {"role": "tool", "tool_call_id": "c"},
    )
    later = [{"role": "assistant", "tool_calls": [CALL]}, result | {"content": "3 files"}]
    assert two_calls(user, f"{host}/v1/chat/completions", first, later)["messages"][-1] == result | expected


def test_claude_behind_a_responses_gateway_gets_a_mark(user):
    first, url = {"model": "claude-opus-4-5", "input": [said("user", LONG_TEXT)]}, "litellm.internal/v1/responses"
    call = {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": "c", "output": "3 files"}
    assert two_calls(user, url, first, [call, result])["input"][-1] == result | MARK
    sent = two_calls(user, url, first, [said("assistant", "Done."), said("user", "Go on.")])
    assert sent["input"][-1]["content"] == [{"type": "input_text", "text": "Go on.", **MARK}]


@pytest.mark.parametrize(
    ("model", "more"), [("claude-sonnet-4-5-20250929", {"ttl": "1h"}), ("claude-sonnet-4-20250514", {})]
)
def test_converse_gets_a_cache_point_and_an_hour_only_where_bedrock_has_one(user, model, more):
    url = f"bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.{model}-v1:0/converse"
    first = {"system": [{"text": LONG_TEXT}], "messages": [said("user", [{"text": "Begin."}])]}
    later = [said("assistant", [{"text": "Done."}]), said("user", [{"text": "Go on."}])]
    sent = two_calls(user, url, first, later, pause=600)
    assert sent["system"][-1] == {"cachePoint": {"type": "default", **more}}
    assert sent["messages"][-1]["content"] == [{"text": "Go on."}, {"cachePoint": {"type": "default"}}]


@pytest.mark.parametrize(
    ("url", "model"),
    [
        ("api.openai.com/v1/chat/completions", "gpt-5.6"),
        ("api.deepseek.com/anthropic/v1/messages", "deepseek-chat"),
        ("api.githubcopilot.com/chat/completions", "claude-sonnet-4.5"),
    ],
)
def test_other_models_and_hosts_get_no_mark(user, url, model):
    first = {"model": model, "messages": [said("user", LONG_TEXT)]}
    sent = two_calls(user, url, first, [said("assistant", "Done."), said("user", "Go on.")], pause=2400)
    assert sent["messages"][-1] == said("user", "Go on.")


@pytest.mark.parametrize(
    ("url", "model", "own", "expected"),
    [
        ("api.openai.com/v1/responses", "gpt-5.6", None, {"ttl": "12h"}),
        ("api.openai.com/v1/responses", "gpt-5.6", {"ttl": "30m"}, {"ttl": "30m"}),
        ("api.openai.com/v1/responses", "gpt-5.5", None, None),
        ("api.openai.com/v1/responses/compact", "gpt-5.6", None, None),
        ("chatgpt.com/backend-api/codex/responses", "gpt-5.6", None, None),
    ],
)
def test_openai_is_asked_for_twelve_hours_where_pauses_make_that_pay(user, url, model, own, expected):
    body = {"model": model, "input": [said("user", LONG_TEXT)], "prompt_cache_options": own}
    for turn in range(12):
        rewrite = user.rewrite(body, "api.openai.com/v1/responses")
        is_long = (json.loads(rewrite.body)["prompt_cache_options"] or {}).get("ttl") == "12h"
        body["input"] += [said("assistant", f"Done {turn}."), said("user", "Go on.")]
        user.answer(rewrite, Usage(cache_write_1h=8000) if is_long else Usage(cache_write=8000), body["input"][-2:-1])
        user.now += 3600
        if is_long:
            break
    assert json.loads(user.rewrite(body, url).body)["prompt_cache_options"] == expected


def test_a_thread_of_deltas_is_followed_through_its_pauses(user):
    with_a_habit_of_pausing(user)
    body, reports = {"model": "claude-sonnet-4-5", "system": LONG_TEXT, "thread": {"type": "create"}}, []
    for turn, usage in enumerate((Usage(0, 0, 0, 8000), Usage(0, 8000, 0, 100), Usage(0, 0, 0, 8200))):
        block = {"type": "text", "text": f"Step {turn}.", "cache_control": {"type": "ephemeral"}}
        rewrite = user.rewrite(body | {"messages": [said("user", [block])]})
        user.rehearsal.note_reply(rewrite, Reply(f"msg_{turn}", [said("assistant", "Done.")], usage))
        body["thread"] = {"type": "continue", "previous_message_id": f"msg_{turn}"}
        user.now += 600 + 3600 * turn
        reports.append(rewrite.record.cache)
    assert [each.lifetime_seconds for each in reports] == [3600] * 3
    assert (reports[1].miss, reports[1].without_levers, reports[2].miss.cause) == (None, Usage(0, 0, 8100), "expired")


def test_a_chat_stream_with_no_usage_still_gets_its_mark(user):
    first = {"model": "claude-sonnet-4-5", "messages": [said("user", LONG_TEXT)]}
    later = [said("assistant", "Done."), said("user", "Go on.")]
    sent = two_calls(user, "litellm.internal/v1/chat/completions", first, later, usage=None)
    assert "cache_control" in sent["messages"][-1]["content"][0]
