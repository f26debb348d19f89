"""Old history becomes summaries or pages, in rare batches, through a real proxy."""

import copy
import json
import re

import pytest

from support.caching import MarkedCache
from support.clock import Clock
from support.model import Refuse, Say
from support.proxy import Proxy, tersewire
from support.talk import BODY, BOUND_MODEL, URL, Talk, long_log, plain_report, source_file
from tersewire.engines.markers import RETRIEVE_TOOL, ccr_marker, content_hash

AGED = "[COMPRESSED:aging"
IMAGE_NOTICE = "[COMPRESSED:aging 1 old image omitted]"
COMPACT = "Your task is to create a detailed summary of the conversation so far."


def work(talk, runs=8, idle=6):
    outputs = [plain_report(seed) for seed in range(1, runs + 1)]
    for number, output in enumerate(outputs):
        talk.run(f"./report {number}", output)
    for number in range(idle):
        talk.run(f"touch {number}", "ok")
    return outputs


def fetched(talk, text):
    talk.provider.script(Say(calls=[(RETRIEVE_TOOL, {"hash": content_hash(text)})], thinks=talk.thinks))
    return talk.finish()[-1]


@pytest.fixture
def talk(proxy, provider):
    talk = Talk(proxy, provider)
    talk.headers["x_omniroute_compression"] = "aggressive"
    yield talk
    assert provider.violations == []


def test_finished_runs_age_in_rare_batches_that_hold_and_resolve_after_a_restart(serve, provider):
    talk = Talk(serve("--mode", "aggressive"), provider)
    outputs = work(talk, runs=12, idle=10)
    results = talk.finish()
    assert 1 <= len(provider.rewrites()) <= 3
    assert results[0].startswith(AGED)
    assert ccr_marker(outputs[0]) in results[0]
    assert sum(map(len, results)) < sum(map(len, outputs)) / 2
    assert provider.last.history[0].text == talk.messages[0]["content"]
    assert all(seen.tools == provider.last.tools for seen in provider.seen)

    talk.proxy.restart("--mode", "stacked")
    assert talk.finish() == results
    assert fetched(talk, outputs[0]) == outputs[0]
    assert provider.violations == []


def test_a_short_conversation_does_not_repay_a_batch(talk, provider):
    work(talk, runs=5, idle=0)
    talk.finish()
    assert provider.rewrites() == []


def test_a_retrieved_original_never_ages(talk, provider):
    original = plain_report(99)
    talk.use(f"mcp__tersewire__{RETRIEVE_TOOL}", {"hash": content_hash(original)}, original)
    work(talk)
    results = talk.finish()
    assert results[0] == original
    assert results[1].startswith(AGED)


def test_no_back_reference_is_left_pointing_at_text_that_has_gone(talk, provider):
    source = source_file("till", 30)
    talk.read("till.py", source)
    talk.run("cat till.py", source)
    assert "[dedup:ref" in talk.finish()[1]
    work(talk)
    results = talk.finish()
    assert results[0].startswith(AGED)
    assert results[1] == source


def test_without_tools_an_old_reply_ages_with_a_plain_notice(proxy, provider):
    talk = Talk(proxy, provider)
    talk.headers["x_omniroute_compression"] = "aggressive"
    del talk.body["tools"]
    for number in range(16):
        provider.script(Say(plain_report(number + 1) if number < 6 else "Yes."))
        talk.send()
        talk.messages.append({"role": "user", "content": f"Question {number}?"})
    sent = provider.last.raw.decode()
    assert re.search(r"\[COMPRESSED:aging \d+ of \d+ lines omitted\]", sent)
    assert "CCR" not in sent
    assert "tools" not in provider.last.body


def test_omniglyph_ages_old_results_into_pages(serve, provider, tmp_path):
    provider.cache = MarkedCache(Clock(tmp_path))
    proxy = serve("--mode", "omniglyph", settings={"omniglyph": {"profile": "balanced"}, "cache": {"marks": False}})
    talk = Talk(proxy, provider, "claude-fable-5")
    del talk.body["cache_control"]  # with no cache to lose, a batch pays at once
    outputs = work(talk, runs=10, idle=3)
    results = talk.finish()
    assert [part["type"] for part in provider.last.body["messages"][2]["content"][0]["content"]] == ["text", "image"]
    assert results[0].startswith("[omniglyph:")
    assert results[9] == outputs[9]
    assert fetched(talk, outputs[0]) == outputs[0]
    assert provider.violations == []


@pytest.fixture(scope="module")
def timed(tmp_path_factory, _running_provider):
    """A proxy whose clock the tests move. It leaves the cache's lifetime as the client set it."""
    clock = Clock(folder := tmp_path_factory.mktemp("aging"))
    options = {"settings": {"cache": {"lifetime": False}}, "launcher": clock.launcher}
    proxy = Proxy(folder / "data", upstream=_running_provider.url, **options)
    yield proxy, clock
    proxy.kill()


@pytest.fixture
def clock(timed, provider):
    provider.cache = MarkedCache(timed[1], read_price=0.05)
    return timed[1]


@pytest.fixture
def thinker(timed, clock, provider):
    """A conversation with a model that ties its thinking to the history. Every reply has thinking."""
    talk = Talk(timed[0], provider, BOUND_MODEL, thinks=True)
    talk.headers["x_omniroute_compression"] = "aggressive"
    yield talk
    assert provider.violations == []
    for seen in provider.seen:
        thinks = thinking_of(seen)
        assert thinks == sorted(thinks), "a gap"
        assert seen.history[-1].kind != "result" or thinks[-1], "an open round without its thinking"


def thinking_of(seen):
    return [each["content"][0]["type"] == "thinking" for each in seen.body["messages"] if each["role"] == "assistant"]


def aged_in(seen):
    return sum(result.startswith(AGED) for result in seen.results)


def finished_task(talk, runs=3):
    """Too little to repay a batch on a warm cache."""
    outputs = work(talk, runs, idle=4)
    talk.finish()
    return outputs


def test_a_new_turn_on_a_cold_cache_ages_all_that_is_due_and_drops_finished_thinking(thinker, clock, provider):
    outputs = finished_task(thinker)
    thinker.finish()
    assert provider.rewrites() == []
    before = provider.last.bill.prompt
    clock.pass_(400)
    thinker.run("ls", "a")
    assert aged_in(provider.last) == 3
    assert not any(thinking_of(provider.last))
    assert provider.last.bill.prompt < before / 2
    thinker.finish()
    assert thinking_of(provider.last)[-2:] == [False, True]
    assert len(provider.rewrites()) == 1
    assert fetched(thinker, outputs[0]) == outputs[0]


def test_nothing_ages_inside_an_open_tool_round(thinker, clock, provider):
    work(thinker)
    clock.pass_(400)
    thinker.run("ls", "a")
    thinker.messages[-1]["content"].append({"type": "text", "text": "Wait, use the other folder."})
    clock.pass_(400)
    thinker.finish()
    assert provider.rewrites() == []


def test_thinking_stays_if_nothing_ages(thinker, clock, provider):
    finished_task(thinker, runs=0)
    clock.pass_(400)
    thinker.finish()
    assert all(thinking_of(provider.last))


def test_dropped_thinking_stays_away_after_a_fork_a_change_of_mode_and_a_restart(thinker, clock, provider):
    finished_task(thinker)
    clock.pass_(400)
    thinker.finish()
    batch, fork = provider.last.history, copy.deepcopy(thinker.messages)
    for mode in ("stacked", "off", "aggressive"):
        thinker.headers["x_omniroute_compression"] = mode
        thinker.finish()
    thinker.proxy.restart(settings={"cache": {"lifetime": False}})
    thinker.finish()
    thinker.messages[:] = [*fork[:-1], {"role": "user", "content": "No, do it another way."}]
    thinker.finish()
    assert aged_in(provider.last) == 3
    assert [seen.history[: len(batch)] for seen in provider.seen[-5:]] == [batch] * 5


def test_a_refused_batch_is_taken_back_and_the_conversation_is_not_aged_again(thinker, clock, provider):
    finished_task(thinker)
    last_sent = provider.last.history
    clock.pass_(400)
    provider.script(Refuse(400, "The block is bound to a different conversation."))
    thinker.finish()
    assert aged_in(provider.seen[-2]) == 3
    assert provider.last.history[: len(last_sent)] == last_sent
    clock.pass_(400)
    thinker.finish()
    assert provider.last.history[: len(last_sent)] == last_sent


def test_a_cache_that_a_gateway_lengthened_is_still_warm_after_a_pause(thinker, clock, provider):
    provider.cache.gateway = lambda body: body | {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
    finished_task(thinker)
    clock.pass_(400)
    thinker.finish()
    assert provider.rewrites() == []


def test_an_hours_cache_is_aged_while_warm_once_this_users_conversations_prove_long(serve, provider):
    def is_aged_in_time(replies):
        talk = Talk(proxy, provider, BOUND_MODEL, thinks=True)
        talk.body["cache_control"]["ttl"] = "1h"
        for number in range(replies):
            talk.messages += {"role": "assistant", "content": "Yes."}, {"role": "user", "content": f"And {number}?"}
        talk.finish()
        finished_task(talk, runs=4)
        talk.finish()
        return aged_in(provider.last) > 0

    proxy = serve("--mode", "aggressive")
    assert not is_aged_in_time(0)
    for _ in range(2):
        is_aged_in_time(250)
    assert is_aged_in_time(0)


def test_old_screenshots_give_way_to_a_notice_but_not_the_latest_nor_a_persons(thinker, clock, provider):
    def image(number):
        return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": f"image{number}"}}

    def images_sent():
        return [int(number) for number in re.findall(r'"image(\d+)"', provider.last.raw.decode())]

    thinker.messages[0]["content"] = [{"type": "text", "text": thinker.messages[0]["content"]}, image(0)]
    thinker.read("design.png", [image(1)])
    for number in range(2, 7):
        thinker.use("browser_screenshot", {}, [{"type": "text", "text": "Taken."}, image(number)])
    finished_task(thinker, runs=0)
    clock.pass_(400)
    thinker.finish()
    assert images_sent() == [0, 1, 4, 5, 6]
    assert provider.last.raw.decode().count(IMAGE_NOTICE) == 2
    thinker.proxy.restart(settings={"cache": {"lifetime": False}})
    thinker.finish()
    assert images_sent() == [0, 1, 4, 5, 6]


def test_notes_that_a_tool_loaded_outlast_a_batch(thinker, clock, provider):
    notes = plain_report(50, lines=200)
    thinker.use("mcp__memory__read_graph", {}, notes)
    finished_task(thinker, runs=26)
    clock.pass_(400)
    assert thinker.finish()[0] == notes
    assert aged_in(provider.last) == 26


@pytest.mark.parametrize("mode", ["rtk", "aggressive", "ultra"])
def test_a_kind_of_cut_that_is_always_fetched_back_is_not_cut_for_a_while(timed, provider, mode):
    def sent_for(program, number):
        talk = Talk(proxy, provider)
        talk.headers["x_omniroute_compression"] = mode
        talk.run(f"./{program} {number}", output := long_log(f"{mode}{program}{number}"))
        if program == mode:
            provider.script(Say(calls=[(RETRIEVE_TOOL, {"hash": content_hash(output)})]))
        return "CCR retrieve" in talk.finish()[0]

    proxy, clock = timed
    assert [sent_for(mode, number) for number in range(4)] == [True, True, True, False]
    assert sent_for("other", 0)
    clock.pass_(10 * 86_400)
    assert sent_for(mode, 9)


def test_a_kind_of_old_text_that_is_always_fetched_back_no_longer_ages(serve, provider):
    def ages():
        talk = Talk(proxy, provider)
        del talk.body["cache_control"]
        outputs = work(talk, runs=3, idle=5)
        talk.finish()
        for output in outputs * bool(is_aged := aged_in(provider.last)):
            fetched(talk, output)
        return is_aged

    proxy = serve("--mode", "aggressive", settings={"cache": {"marks": False}})
    assert ages()
    assert not ages()


def test_a_history_that_has_outgrown_the_window_goes_on_through_its_compaction(thinker, clock, provider):
    provider.window = 45_000
    for task in range(3):
        clock.pass_(400)
        for number in range(4):
            thinker.run(f"./report {task} {number}", plain_report(10 * task + number + 1))
        finished_task(thinker, runs=0)
    assert len(json.dumps(thinker.messages)) > 1.5 * provider.window

    # A client may strip its history for this call, so that none of it is known to us.
    stripped = copy.deepcopy(thinker.messages[:-1])
    for message in stripped[1::2]:
        del message["content"][0]
    stripped[0]["content"] += " [image]"
    for history in (thinker.messages[:-1], stripped):
        provider.script(Say("<summary>Three tasks.</summary>"))
        body = thinker.body | {"messages": [*history, {"role": "user", "content": COMPACT}]}
        assert "Three tasks" in thinker.proxy.post("/v1/messages", body, **thinker.headers).text
    thinker.messages[:] = [{"role": "user", "content": "Summary: three tasks. Go on."}]
    assert thinker.finish() == []


def test_a_side_call_never_pays_for_a_batch_and_a_batchs_miss_is_named(serve, provider, tmp_path):
    provider.cache = MarkedCache(Clock(tmp_path))
    talk = Talk(serve("--mode", "aggressive"), provider, BOUND_MODEL, thinks=True)
    work(talk, runs=12, idle=12)
    talk.finish()
    side = copy.deepcopy(talk.body)
    side["messages"][-2]["content"][-1]["cache_control"] = side.pop("cache_control")
    side["messages"][-1]["content"] = "Guess what I will type next."
    assert talk.proxy.post("/v1/messages", side).status_code == 200
    assert provider.rewrites() == []
    talk.finish()
    assert aged_in(provider.last) == 12
    assert list(talk.proxy.stats()["cacheMisses"]) == ["aged"]


def test_a_compaction_that_fits_is_made_from_the_history_as_it_was(thinker, clock, provider):
    finished_task(thinker)
    clock.pass_(400)
    thinker.messages[-1]["content"] = COMPACT
    thinker.finish()
    assert provider.rewrites() == []


def test_run_warns_of_a_history_that_no_longer_fits_without_us_until_it_is_compacted(tmp_path, provider):
    def last_line(*bodies):
        command = ["curl", "-sSf"]
        for number, body in enumerate(bodies):
            (path := tmp_path / f"{number}.json").write_text(json.dumps(body))
            command += ["--next"] * number + ["-H", "content-type: application/json", "-d", f"@{path}", URL]
        arguments = "run", "--data-dir", tmp_path / "data", "--mode", "aggressive", "--", *command
        done = tersewire(*arguments, env=provider.as_outer_proxy())
        assert done.returncode == 0, done.stderr
        return done.stderr.splitlines()[-1]

    body = copy.deepcopy(BODY)
    body["messages"][1]["content"][0]["input"]["command"] = "./worker"
    body["messages"][2]["content"][0]["content"] = long_log(lines=12_000)
    assert re.search(r"Warning: .* only through Tersewire.* over the model's window of 200,000", last_line(body))
    more = [{"role": "assistant", "content": "Done."}, {"role": "user", "content": COMPACT}]
    assert "Warning" not in last_line(body, body | {"messages": body["messages"] + more})
