import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from support.talk import json_output, long_log
from tersewire.addon.bill import accountant, clerk, listings, prices, prometheus, queries, tokens
from tersewire.addon.bill.listings import Listing
from tersewire.addon.bill.records import CallRecord, Change, Decided, Piece
from tersewire.addon.cli.main import main
from tersewire.addon.store.amounts import DAY
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Block, Call
from tersewire.engines.pipeline import Compressed, StepReport

ORIGINAL, SENT = "quartz " * 999 + "quartz", "quartz"
SAVED = tokens.estimate(ORIGINAL) - tokens.estimate(SENT)
STEPS = StepReport("lite", "ran", "", ORIGINAL, SENT), StepReport("headroom", "skipped", "not_json")


def call(original=ORIGINAL, steps=STEPS, **fields):
    decided = Decided(Block("tool", original, Call("Bash", {"command": "make"})), Compressed(SENT, steps=steps))
    return CallRecord(
        **{
            "at": time.time(),
            "principal": "local",
            "provider": "anthropic",
            "model": "claude-sonnet-4-5",
            "wire": "anthropic",
            "mode": "stacked",
            "conversation": "c1",
            "status": 200,
            "changes": [Change(original.encode(errors="replace"), original, SENT, fresh=True)],
            "decided": [decided],
            "usages": [Usage(input=1000, output=10)],
            **fields,
        }
    )


def record(runtime, *calls):
    for each in calls:
        runtime.accountant.record(each)
    assert runtime.accountant.flush()
    return runtime.store


def stats(tmp_path, *arguments):
    return CliRunner().invoke(main, ["stats", "--data-dir", str(tmp_path / "data"), *arguments])


def holds(folder, text):
    return any(text in path.read_bytes() for path in folder.iterdir() if path.is_file())


def test_a_call_is_priced_at_the_list_price_and_reported_in_every_dimension(start):
    report = queries.analytics(record(start(), call(combo_id="mine")))
    assert report["totalTokensSaved"] == SAVED
    assert report["total"]["bill"]["saved"] == pytest.approx(SAVED * 3e-6)
    assert report["total"]["bill"]["after"] == pytest.approx(1000 * 3e-6 + 10 * 15e-6)
    names = {"byMode": "stacked", "byEngine": "lite", "byCompressionCombo": "mine", "byProvider": "anthropic"}
    for dimension, name in (names | {"byModel": "claude-sonnet-4-5", "byConversation": "c1"}).items():
        assert report[dimension][name]["tokensSaved"] == SAVED
    assert len(report["last24h"]) == 24
    assert sum(hour["count"] for hour in report["last24h"]) == 1
    assert {"engine": "headroom", "status": "skipped", "reason": "not_json", "count": 1} in report["steps"]


def test_an_unknown_model_shows_tokens_only(start, tmp_path):
    runtime = start()
    assert queries.analytics(record(runtime, call(model="home-made")))["total"]["bill"] is None
    for shown in runtime.accountant.summary(), stats(tmp_path).output:
        assert f"{SAVED:,} input tokens" in shown
        assert "$" not in shown


def test_the_most_specific_own_price_beats_the_list(start):
    runtime = start(prices={"*": {"input": 1, "output": 1}, "Anthropic/claude-*": {"input": 10, "output": 0}})
    assert queries.analytics(record(runtime, call()))["total"]["bill"]["saved"] == pytest.approx(SAVED * 1e-5)
    assert prices.cache_rules(runtime.settings, "anthropic", "anthropic", "claude-next").read == pytest.approx(0.1)


def test_faults_and_skips_are_there_after_the_process_ends(start, tmp_path):
    runtime = start()
    record(
        runtime, call(skip_reason="signed", changes=(), decided=()), call(steps=(StepReport("rtk", "failed", "Oops"),))
    )
    runtime.faults.report("provider_refused_rewrite", "400 from the provider")
    assert "the provider refused 1 request" in runtime.accountant.summary()
    runtime.accountant.close()
    shown = stats(tmp_path).output
    for part in "signed (1)", "provider_refused_rewrite, 1 time", "400 from the provider", "rtk: Oops":
        assert part in shown


def test_stats_takes_a_period_and_gives_json(start, tmp_path):
    record(start(), call(at=time.time() - 3 * DAY), call())
    assert "on 2 calls" in stats(tmp_path).output
    for since, count in ("24h", 1), (" 7D ", 2), ("2001-01-31", 2):
        assert json.loads(stats(tmp_path, "--json", "--since", since).output)["totalRequests"] == count
    wrong = stats(tmp_path, "--since", "soon")
    assert wrong.exit_code == 2
    assert "'soon' is not a period" in wrong.output


def test_stats_with_no_calls_says_how_to_begin(tmp_path):
    assert "tersewire run" in stats(tmp_path).output


def test_a_clients_names_stay_text(start, tmp_path):
    store = record(start(), call("\ud800" + ORIGINAL, model='[bold]"\x1b[2J\n\ud800'))
    assert "[bold]" in stats(tmp_path).output
    assert "\x1b" not in stats(tmp_path).output
    assert 'tersewire_calls_total{model="[bold]\\"\x1b[2J\\n\\\\ud800"} 1' in prometheus.exposition(store)
    assert listings.call(store, 1)["blocks"][0]["original"].startswith("\ud800")


def test_a_call_shows_each_block_beside_what_was_sent_to_its_principal_alone(start):
    store = record(start(), call(principal="ana"))
    (block,) = listings.call(store, 1, "ana")["blocks"]
    assert (block["original"], block["sent"], block["subject"]) == (ORIGINAL, SENT, "make")
    assert block["tokens"]["byEngine"] == {"lite": SAVED}
    assert listings.call(store, 1, "bo") is None
    assert listings.calls(store, Listing(), "bo")["calls"] == []


def test_credentials_in_kept_text_are_masked(start):
    key = "sk-ant-api03-" + "Ab1" * 20
    (block,) = listings.call(record(start(), call(f"{key}\n{ORIGINAL}")), 1)["blocks"]
    assert key not in block["original"]
    assert ORIGINAL in block["original"]


def test_no_text_is_kept_when_capture_is_off(start):
    found = listings.call(record(start(capture={"enabled": False}), call()), 1)
    assert (found["blocks"], found["tokensSaved"]) == (None, SAVED)


def test_purged_text_is_gone_from_the_files_and_the_figures_stay(start):
    store = record(start(), call())
    with store.database.read() as db:
        ((packed,),) = db.execute("SELECT blocks FROM call_texts")
    assert holds(store.data_dir, packed)
    assert store.erase(lambda it: it.figures.purge_texts()) == 1
    assert not holds(store.data_dir, packed)
    assert listings.call(store, 1)["tokensSaved"] == SAVED
    assert store.figures.purge() == 1
    assert queries.analytics(store, "all")["totalRequests"] == 0


def test_old_calls_and_hours_go_and_the_totals_do_not_change(start):
    runtime, now = start(), time.time()
    runtime.accountant._tidy_after = float("inf")
    ages = [days * DAY + hours * 3600 for days in (500, 100, 2, 0) for hours in range(10, 0, -1)]
    store = record(runtime, *(call(at=now - age) for age in ages))
    before = queries.analytics(store, "all")
    accountant.tidy(store, runtime.settings, now)
    after = queries.analytics(store, "all")
    assert (after["total"], after["steps"]) == (before["total"], before["steps"])
    assert listings.calls(store, Listing())["total"] == 20
    assert queries.kept_texts(store)["calls"] == 10
    assert min(store.figures.series("", 0, 3600)) > now - 32 * DAY


def test_the_oldest_text_goes_when_there_is_too_much(start):
    runtime = start(capture={"maxMegabytes": 0.001})
    store = record(runtime, *(call() for _ in range(10)))
    accountant.tidy(store, runtime.settings, time.time())
    assert 0 < queries.kept_texts(store)["bytes"] <= 1000
    assert listings.call(store, 10)["blocks"]


def test_calls_made_while_the_store_is_locked_are_written_later(start, monkeypatch):
    runtime = start()
    store = record(runtime, call())
    monkeypatch.setattr("tersewire.addon.store.sqlite.OTHER_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(store.database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        record(runtime, call())
    report = queries.analytics(record(runtime))
    assert report["totalRequests"] == 2
    assert [fault["kind"] for fault in report["faults"]] == ["store_locked"]


@pytest.mark.parametrize("program", ["exit 1", "exec sleep 600"])
def test_a_call_whose_price_cannot_be_looked_up_is_kept_and_the_fault_is_shown(start, tmp_path, monkeypatch, program):
    (python := tmp_path / "python").write_text(f"#!/bin/sh\n{program}\n")
    python.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(accountant, "LOOK_UP_SECONDS", 1)
    books = start().accountant
    del books._learn_prices
    books.record(call(model="claude-never-asked"))
    assert "1 call, saved about" in books.summary()
    assert "price look up failed" in books.summary()


def turns(numbers):
    """Of one conversation, in which each call brings a block that is shortened."""
    for n in numbers:
        changes = [Change(b"%d" % each, ORIGINAL, SENT, fresh=each == n) for each in range(n + 1)]
        pieces = [Piece(b"%d" % each, "result", len(SENT)) for each in range(n + 1)]
        yield call(tip=b"%d" % n, previous_tip=b"%d" % (n - 1), changes=changes, pieces=pieces, first_fresh=n)


def test_the_books_move_to_a_child_while_calls_come_fast_and_come_back_whole(start, monkeypatch):
    runtime = start()
    child = runtime.accountant._clerk._child
    record(runtime, *turns(range(5)))
    assert not child.is_running
    record(runtime, *turns(range(5, 25)))
    runtime.accountant._clerk._started.result()
    record(runtime, *turns(range(25, 30)))
    assert child.is_running and runtime.accountant._clerk._books is None
    monkeypatch.setattr(clerk, "IDLE_SECONDS", -1)
    monkeypatch.setattr(clerk, "BUSY_SECONDS", -1)
    record(runtime)
    assert not child.is_running
    report = queries.analytics(record(runtime, *turns([30])))
    assert (report["totalRequests"], report["faults"]) == (31, [])
    assert report["byEngine"]["lite"]["tokensSaved"] == report["totalTokensSaved"] == SAVED * sum(range(32))


def test_no_call_is_lost_with_the_child(start):
    runtime = start()
    record(runtime, *turns(range(20)))
    runtime.accountant._clerk._started.result()
    record(runtime, *turns([20]))
    runtime.accountant._clerk._child.stop()
    record(runtime, *turns([21]))
    runtime.accountant.record(*turns([22]))
    runtime.accountant.close()
    report = queries.analytics(runtime.store)
    assert report["total"]["cost"] == pytest.approx(23 * (1000 * 3e-6 + 10 * 15e-6))
    assert listings.call(runtime.store, 23)["tokensSaved"] == 23 * SAVED
    assert [fault["kind"] for fault in report["faults"]] == ["accounting_child_failed"]


def test_the_proxy_loads_neither_vocabulary_nor_price_table_and_the_next_one_remembers_the_price(tmp_path):
    program = """
import sys, pathlib, time
from tersewire.addon.bill import accountant, clerk, prices, records
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import open_store
from tersewire.addon.wire.usage import Usage
settings = LiveSettings(store := open_store(pathlib.Path(sys.argv[1])))
store.keys.all()
books = accountant.Accountant(store, settings)
books.record(records.CallRecord(time.time(), "local", "anthropic", "claude-opus-5-5", "chat", "", usages=[Usage(9)]))
print(books.totals().priced, {"tiktoken", "genai_prices"} & {*sys.modules})
prices._latest.clear()
prices.load(store.data_dir)
print(prices.cache_rules(settings, "anthropic", "anthropic", "claude-opus-5-5").read)
"""
    shown = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)
    assert shown == "1 set()\n0.05\n"


def test_a_huge_run_of_one_character_can_be_counted():
    assert 0 < tokens.count(" " * 1_000_000) < 1_000_000


@pytest.mark.parametrize("text", [long_log(lines=300), json_output(), Path(tokens.__file__).read_text()], ids=range(3))
def test_an_estimate_is_near_the_count(text):
    assert tokens.estimate(text) == pytest.approx(tokens.count(text), rel=0.2)
