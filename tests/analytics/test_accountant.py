import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from click.testing import CliRunner

from tersewire.addon.analytics import accountant, prices, prometheus, queries, retention, tokens
from tersewire.addon.analytics.records import CallRecord, Change, Decided
from tersewire.addon.analytics.retention import DAY
from tersewire.addon.child_process import ChildProcess
from tersewire.addon.cli.main import main
from tersewire.addon.runtime import Runtime
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Block, Call
from tersewire.engines.pipeline import Compressed, StepReport

ORIGINAL, SENT = "quartz " * 999 + "quartz", "quartz"
SAVED = tokens.count(ORIGINAL) - tokens.count(SENT)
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


@pytest.fixture(scope="module")
def shared_counter():
    process = ChildProcess()
    yield process
    process.stop()


@pytest.fixture
def start(tmp_path, shared_counter):
    """Makes a runtime with these settings. All share one counter, which is slow to start."""
    started = []

    def start(**settings):
        (tmp_path / "settings.yaml").write_text(json.dumps(settings))
        started.append(Runtime(tmp_path / "data", tmp_path / "settings.yaml"))
        started[-1].accountant._counter.map = shared_counter.map
        return started[-1]

    yield start
    for runtime in started:
        runtime.close()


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
    assert prices.cache_multiples(runtime.settings, "anthropic", "claude-next") == pytest.approx((0.1, 1.25))


def test_faults_and_skips_are_there_after_the_process_ends(start, tmp_path):
    runtime = start()
    record(
        runtime, call(skip_reason="signed", changes=(), decided=()), call(steps=(StepReport("rtk", "failed", "Oops"),))
    )
    runtime.faults.report("provider_refused_rewrite", "400 from the provider")
    assert "the provider refused 1 request" in runtime.accountant.summary()
    runtime.close()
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
    assert 'tersewire_calls_total{model="[bold]\\"\x1b[2J\\n?"} 1' in prometheus.exposition(store)
    assert queries.call(store, 1)["blocks"][0]["original"].startswith("\ud800")


def test_a_call_shows_each_block_beside_what_was_sent_to_its_principal_alone(start):
    store = record(start(), call(principal="ana"))
    (block,) = queries.call(store, 1, "ana")["blocks"]
    assert (block["original"], block["sent"], block["subject"]) == (ORIGINAL, SENT, "make")
    assert block["tokens"]["byEngine"] == {"lite": SAVED}
    assert queries.call(store, 1, "bo") is None
    assert queries.calls(store, principal="bo") == []


def test_credentials_in_kept_text_are_masked(start):
    key = "sk-ant-api03-" + "Ab1" * 20
    (block,) = queries.call(record(start(), call(f"{key}\n{ORIGINAL}")), 1)["blocks"]
    assert key not in block["original"]
    assert ORIGINAL in block["original"]


def test_no_text_is_kept_when_capture_is_off(start):
    found = queries.call(record(start(capture={"enabled": False}), call()), 1)
    assert (found["blocks"], found["tokensSaved"]) == (None, SAVED)


def test_purged_text_is_gone_from_the_files_and_the_figures_stay(start):
    store = record(start(), call())
    with store.read() as db:
        (packed,) = db.execute("SELECT blocks FROM call_texts").fetchone()
    assert holds(store.data_dir, packed)
    assert retention.purge_texts(store) == 1
    assert not holds(store.data_dir, packed)
    assert queries.call(store, 1)["tokensSaved"] == SAVED
    assert retention.purge(store) == 1
    assert queries.analytics(store, "all")["totalRequests"] == 0


def test_old_rows_are_rolled_up_and_the_totals_do_not_change(start):
    runtime, now = start(), time.time()
    runtime.accountant._tidy_after = float("inf")
    ages = [days * DAY + hours * 3600 for days in (500, 100, 2, 0) for hours in range(10, 0, -1)]
    store = record(runtime, *(call(at=now - age) for age in ages))
    before = queries.analytics(store, "all")
    retention.tidy(store, runtime.settings, now)
    after = queries.analytics(store, "all")
    assert (after["total"], after["steps"]) == (before["total"], before["steps"])
    assert len(queries.calls(store)) == 20
    assert queries.kept_texts(store)["calls"] == 10
    with store.read() as db:
        assert db["usage_totals"].count_where("dimension = 'all' AND start < ?", [now - 50 * DAY]) <= 4


def test_the_oldest_text_goes_when_there_is_too_much(start):
    runtime = start(capture={"maxMegabytes": 0.001})
    store = record(runtime, *(call() for _ in range(10)))
    retention.tidy(store, runtime.settings, time.time())
    assert 0 < queries.kept_texts(store)["bytes"] <= 1000
    assert queries.call(store, 10)["blocks"]


def test_calls_made_while_the_store_is_locked_are_written_later(start):
    runtime = start()
    store = record(runtime, call())
    store._lock_wait = 0.01
    with closing(sqlite3.connect(store.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        record(runtime, call())
    report = queries.analytics(record(runtime))
    assert report["totalRequests"] == 2
    assert [fault["kind"] for fault in report["faults"]] == ["store_locked"]


def test_without_the_counter_tokens_are_guessed_and_the_fault_is_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    with closing(Runtime(tmp_path)) as runtime:
        report = queries.analytics(record(runtime, call()))
    assert report["totalTokensSaved"] == pytest.approx(len(ORIGINAL) / 3.8, abs=3)
    assert [fault["kind"] for fault in report["faults"]] == ["token_counter_failed"]


def test_a_counter_that_is_too_slow_for_the_exit_is_a_fault(tmp_path, monkeypatch):
    (slow := tmp_path / "python").write_text("#!/bin/sh\nexec sleep 600\n")
    slow.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(slow))
    monkeypatch.setattr(accountant, "EXIT_WAIT_SECONDS", 1)
    with closing(Runtime(tmp_path)) as runtime:
        runtime.accountant.record(call())
        assert "token counter failed" in runtime.accountant.summary().replace("_", " ")


def test_a_backlog_keeps_its_figures_but_not_its_text(start, monkeypatch):
    monkeypatch.setattr(accountant, "MAX_QUEUED_CHARS", 100)
    found = queries.call(record(start(), call()), 1)
    assert found["blocks"] is None
    assert found["tokensSaved"] > 1000


def test_the_proxy_loads_neither_the_vocabulary_nor_the_price_table(tmp_path):
    program = """
import sys, pathlib
from tersewire.addon.analytics.records import CallRecord
from tersewire.addon.wire.usage import Usage
from tersewire.addon.runtime import Runtime
accountant = Runtime(pathlib.Path(sys.argv[1])).accountant
accountant.record(CallRecord(1, "local", "openai", "gpt-5", "chat", "lite", status=200, usages=[Usage(9)]))
print(accountant.count(["hello world"]), accountant.totals().priced, {"tiktoken", "genai_prices"} & {*sys.modules})
"""
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True) == "[2] 1 set()\n"


def test_a_huge_run_of_one_character_can_be_counted():
    assert 0 < tokens.count(" " * 1_000_000) < 1_000_000
