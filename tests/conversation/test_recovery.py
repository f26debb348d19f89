"""A conversation with bound thinking goes on, whatever happened to its stream or to our store."""

import json
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from support.dialects import Anthropic
from support.model import Refuse, Say
from support.provider import Raw
from support.talk import BOUND_MODEL, Talk, json_output, long_log
from tersewire.engines.markers import RETRIEVE_TOOL, content_hash

BOUND = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."


def begun(proxy, provider, mode="stacked"):
    talk = Talk(proxy, provider, BOUND_MODEL, thinks=True)
    talk.headers["x-omniroute-compression"] = mode
    talk.run("curl localhost/orders", json_output())
    return talk


def kinds(proxy):
    return {fault["kind"]: fault["detail"] for fault in proxy.stats()["faults"]}


def thinking_in(seen):
    return [item for item in seen.history if item.kind == "thinking"]


def break_after_thinking(talk, provider, how, blocks=1):
    """The reply breaks off after so many thinking blocks, and the client keeps them, as on Esc."""
    kept, has_heard = [], threading.Event()

    def stalling(seen):
        events = list(Anthropic().events(provider.turn(seen, Say("Never heard.", thinks=True))))[:5]

        def write(handler):
            handler.start_stream()
            for event in events:
                handler.send_event(event)
            has_heard.wait(60)
            handler.reset()

        return Raw(write)

    provider.script(stalling)
    body = {**talk.body, "stream": True}
    with talk.proxy.http.stream("POST", f"{talk.proxy.url}/v1/messages", json=body, headers=talk.headers) as response:
        for line in response.iter_lines():
            if "signature_delta" in line:
                signature = json.loads(line[5:])["delta"]["signature"]
                kept.append({"type": "thinking", "thinking": "Hm.", "signature": signature})
            if len(kept) == blocks:
                how()
                break
    has_heard.set()
    talk.messages += [{"role": "assistant", "content": kept}, {"role": "user", "content": "No, stop."}]


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_a_stream_that_breaks_after_its_thinking(serve, provider, mode):
    proxy = serve()
    talk = begun(proxy, provider, mode)
    for how in (lambda: None, proxy.restart):
        break_after_thinking(talk, provider, how)
        assert "[30 rows]" in talk.finish()[0]
    assert provider.violations == provider.rewrites() == []


def test_a_stream_that_breaks_in_a_later_round_keeps_its_hidden_one(proxy, provider):
    talk = begun(proxy, provider, "rtk")
    talk.run("./worker", long_log())
    provider.script(Say(calls=[(RETRIEVE_TOOL, {"hash": content_hash(long_log())})], thinks=True))
    break_after_thinking(talk, provider, lambda: None, blocks=2)
    assert talk.finish()[-1] == long_log()
    assert provider.violations == provider.rewrites() == []


def test_a_call_repeated_without_us_after_our_reply_goes_on_as_the_client_wrote_it(proxy, provider):
    talk = begun(proxy, provider)
    provider.script(Say("Unheard.", thinks=True), Say("Done.", thinks=True))
    talk.post()
    direct = proxy.http.post(f"{provider.url}/v1/messages", json=talk.body).json()
    talk.messages += [{"role": "assistant", "content": direct["content"]}, {"role": "user", "content": "More."}]
    assert talk.finish() == [json_output()]
    assert provider.violations == []


def test_with_a_new_data_folder(serve, provider):
    proxy = serve()
    same, cutting, other_mode, mid_round = talks = [
        begun(proxy, provider, m) for m in ("stacked", "rtk", *["stacked"] * 2)
    ]
    sent = [talk.finish() for talk in talks]
    mid_round.run("true", "ok")
    proxy.stop()
    shutil.rmtree(proxy.data_dir)
    proxy.start()

    for talk, before in zip((same, cutting), sent, strict=False):
        assert talk.finish() == before
        assert len(thinking_in(provider.last)) == 2
    for talk in (other_mode, mid_round):
        talk.headers["x-omniroute-compression"] = "lite"
        talk.finish()
        assert thinking_in(provider.last) == []

    refused = len(provider.violations)
    proxy.restart()
    for talk, thoughts in zip(talks, (3, 3, 1, 1), strict=True):
        talk.finish()
        assert len(thinking_in(provider.last)) == thoughts
    assert len(provider.violations) == refused


def test_the_user_is_told_what_a_recovery_did_and_cost(serve, provider):
    proxy = serve()
    talk = begun(proxy, provider)
    talk.finish()
    talk.body["system"] = "The client changed this, which would be a 400 without us too."
    talk.finish()
    told = kinds(proxy)["thinking_dropped"]
    assert "that of finished turns was dropped" in told
    assert "paid in full for" in told


def test_where_an_open_round_needs_its_thinking_the_provider_is_let_drop_it(proxy, provider):
    talk = begun(proxy, provider)
    talk.headers["anthropic-beta"] = "another"

    def strict(seen):
        asked = seen.body.get("thinking", {}).get("block_binding") == {"prefix_mismatch_behavior": "drop_block"}
        allowed = seen.headers["anthropic-beta"] == "another,thinking-binding-controls-2026-08-01"
        return Say("Done.") if asked and allowed else Refuse(400, BOUND)

    provider.otherwise = strict
    with provider.lenient():
        talk.send()
        talk.messages.append({"role": "user", "content": "Go on."})
        tries = len(provider.seen)
        talk.send()
    assert len(provider.seen) == tries + 1


@pytest.mark.parametrize("error", ["Your credit balance is too low.", "Invalid API key: API_KEY_INVALID"])
def test_a_400_that_no_other_text_would_mend_is_not_sent_twice(proxy, provider, error):
    talk = begun(proxy, provider)
    provider.script(Refuse(400, error))
    assert talk.post().json()["error"]["message"] == error
    assert len(provider.seen) == 2


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_second_try_that_breaks_off_is_a_failure_to_repeat_and_not_the_400(proxy, provider, has_begun):
    def breaking(handler):
        if has_begun:
            handler.start_stream()
            handler.send_event({"type": "ping"})
        handler.reset()

    talk = begun(proxy, provider)
    provider.script(Refuse(400), Raw(breaking))
    assert talk.post().status_code == 502
    assert talk.post().status_code == 200


def test_after_two_refusals_a_conversation_is_left_alone(proxy, provider):
    talk = Talk(proxy, provider)
    for name in "abc":
        talk.run("curl localhost", json_output(name))
        provider.script(*[Refuse(400)] * (name != "c"))
        talk.finish()
    assert provider.last.raw == talk.response.request.content


def database(proxy):
    return closing(sqlite3.connect(proxy.data_dir / "tersewire.db", isolation_level=None, timeout=60))


def test_what_a_lock_kept_from_the_store_is_stored_later(serve, provider):
    proxy = serve()
    talk = begun(proxy, provider)
    talk.finish()
    for name, end in (("stop", proxy.stop), ("kill", proxy.kill)):
        with database(proxy) as other:
            other.execute("BEGIN IMMEDIATE")
            talk.run("curl localhost", json_output(name))
            assert talk.finish()[-1] == json_output(name)
            if name == "kill":
                end()
        end()
        proxy.start()
    talk.run("curl localhost", json_output("user"))
    assert "[30 rows]" in talk.finish()[-1]
    assert provider.violations == provider.rewrites() == []
    assert not list(proxy.data_dir.glob("unsaved-*"))


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE shared_values SET value = 7",
        "UPDATE shared_values SET value = CAST('[1]' AS BLOB)",
        "UPDATE ledger SET value = 7, shared = NULL",
        "UPDATE pointers SET value = 7",
    ],
)
def test_a_conversation_goes_on_when_stored_values_have_another_type(serve, provider, damage):
    proxy = serve()
    talk = begun(proxy, provider, "rtk")
    talk.run("./worker", long_log())
    provider.script(Say("Look.", calls=[(RETRIEVE_TOOL, {"hash": content_hash(long_log())})], thinks=True))
    talk.finish()
    proxy.stop()
    with database(proxy) as db:
        db.execute(damage)
    proxy.start()
    talk.run("curl localhost", json_output("user"))
    assert "[30 rows]" in talk.finish()[-1]
    assert "rewriter_failed" not in kinds(proxy)


def test_a_damaged_value_costs_no_other_row(serve, provider):
    proxy = serve()
    talk = begun(proxy, provider)
    talk.run("curl localhost", json_output("user"))
    before = talk.finish()
    assert "[30 rows]" in before[1]
    proxy.stop()
    with database(proxy) as db:
        db.execute("UPDATE shared_values SET value = substr(value, 1, 50)")
    proxy.start()
    assert talk.finish() == before
    assert provider.violations == []
    assert "ledger_damaged" in kinds(proxy)
