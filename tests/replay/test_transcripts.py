"""Transcripts as Claude Code 2.1.38 to 2.1.358 and Codex 0.118 to 0.177 write them, found where they keep them."""

import json
import pickle
import time
from datetime import UTC, datetime
from itertools import count

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.talk import json_output, source_file
from tersewire.addon.cli.main import main
from tersewire.addon.replay import calls, sources, timeline
from tersewire.addon.replay.offline import Rehearsal
from tersewire.addon.replay.records import Records
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store

DAY = 86_400
START = int(time.time()) - 2 * DAY
SONNET = "claude-sonnet-4-5"  # $3 a million, 0.30 to read, 3.75 to write and 15 for output
NUMBERS = count()


def stamp(at):
    return datetime.fromtimestamp(at, UTC).isoformat()


class Claude:
    def __init__(self, at=START, folder="/work/shop", **shared):
        self.at, self.tip, self.cached, self.records = at, None, 0, []
        self.shared = {"cwd": folder, "sessionId": f"s{next(NUMBERS)}", **shared}

    def line(self, kind, **fields):
        parent, self.tip = self.tip, f"u{next(NUMBERS)}"
        shared = {"uuid": self.tip, "parentUuid": parent, "timestamp": stamp(self.at), **self.shared}
        self.records.append({"type": kind, **shared, **fields})
        return self

    def note(self, kind, **fields):
        self.records.append({"type": kind, **fields})
        return self

    def call(self, pause=10, said="Go on.", answer=None, long=False, hit=None, name=None, output=0, **fields):
        """20,000 tokens of prompt, then 1,000 more on each call."""
        self.at += pause
        prompt = self.cached + 1000 if self.cached else 20_000
        read = self.cached * (pause < (3600 if long else 300) if hit is None else hit)
        usage = {"cache_read_input_tokens": read, "cache_creation_input_tokens": prompt - read, "output_tokens": output}
        usage["cache_creation"] = {"ephemeral_1h_input_tokens": (prompt - read) * long}
        reply = {"id": name or f"msg_{next(NUMBERS)}", "model": SONNET, "content": answer or "Ok.", "usage": usage}
        self.cached = prompt
        return self.line("user", message={"content": said}).line("assistant", message=reply, **fields)

    def calls(self, number, pause=10, **how):
        for _ in range(number):
            self.call(pause, **how)
        return self

    def runs(self, command, output, **how):
        use = {"type": "tool_use", "id": f"toolu_{next(NUMBERS)}", "name": "Bash", "input": {"command": command}}
        self.call(answer=[use], **how)
        return self.call(said=[{"type": "tool_result", "tool_use_id": use["id"], "content": output}], **how)


class Codex:
    def __init__(self, at=START, model="gpt-5.4", **meta):
        self.at, self.id, self.records, self.total, self.limits = at, f"t{next(NUMBERS)}", [], 0, None
        self.line("session_meta", id=self.id, timestamp=stamp(at), cwd="/work/bank", **meta)
        self.line("turn_context", model=model, effort="medium")

    def line(self, kind, **payload):
        self.records.append({"timestamp": stamp(self.at), "type": kind, "payload": payload})
        return self

    def call(self, prompt, read=0, pause=10, speaks=False, recorded=False):
        self.at, self.total = self.at + pause, self.total + prompt
        if speaks or self.total == prompt:
            self.line("event_msg", type="task_started", started_at=self.at)
            self.line("response_item", type="message", role="user", content="Go on.")
        else:
            self.line("response_item", type="function_call_output", call_id="c", output="ok")
        self.line("response_item", type="reasoning").line("response_item", type="message", role="assistant", content="")
        usage = {"input_tokens": prompt, "cached_input_tokens": read}
        if recorded:
            self.line("token_usage_record", response_id=f"resp_{next(NUMBERS)}", usage=usage)
        info = {"total_token_usage": {"input_tokens": self.total}, "last_token_usage": usage}
        for _ in range(2):  # as whenever the limits move
            self.line("event_msg", type="token_count", info=info, rate_limits=self.limits)
        return self


class Home:
    def __init__(self, path):
        self.path = path

    def save(self, session, name=""):
        folder = ".codex/sessions/2026" if isinstance(session, Codex) else ".claude/projects/shop"
        file = self.path / folder / f"{name or next(NUMBERS)}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(json.dumps(record) + "\n" for record in session.records), "utf-8")
        return file

    def run(self, *arguments):
        return CliRunner().invoke(main, ["replay", *arguments, "--data-dir", str(self.path)], catch_exceptions=False)

    def report(self, *sessions, flags=()):
        for session in sessions:
            self.save(session)
        return json.loads(self.run("--json", *flags).stdout)


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return Home(tmp_path)


def test_it_finds_both_folders_and_takes_a_period_and_a_project(home, monkeypatch):
    assert "No transcripts are in" in home.run().stderr
    home.save(Claude(START - 40 * DAY).calls(4))
    assert "add --since all" in home.run().stderr
    assert home.report(Claude().calls(2), Codex().call(5000))["calls"] == 3
    assert home.run().stdout.startswith("3 calls in 2 files in the last 30 days")
    for flags, wanted in ("--since all", 7), ("--project SHOP", 2), ("--project /work/bank", 1), ("--project work", 3):
        assert home.report(flags=flags.split())["calls"] == wanted
    assert "No calls were found" in home.run("--project", "sho").stderr
    assert "not a period" in home.run("--since", "lately").stderr
    for variable, folder in ("CLAUDE_CONFIG_DIR", ".claude"), ("CODEX_HOME", ".codex"):
        monkeypatch.setenv(variable, str((home.path / folder).rename(home.path / variable)))
    assert home.report()["calls"] == 3


def test_a_key_gets_the_refreshes_of_run_and_the_next_step(home):
    report = home.report(Claude().calls(40, pause=400))
    prompts = sum(range(20_000, 60_000, 1000))
    assert report["total"]["cost"] == pytest.approx(prompts * 3.75 / 1e6)
    assert {cause: miss["count"] for cause, miss in report["cacheMisses"].items()} == {"expired": 39}
    played = report["modes"]["stacked"]
    assert played["ownCalls"] and played["levers"]["refreshes"]["saved"] > 0 and played["bill"]["savedPct"] > 60
    assert sum(lever["saved"] for lever in played["levers"].values()) == pytest.approx(played["bill"]["saved"], 0.001)
    shown = home.run().stdout
    assert shown.index("Where the money went") < shown.index("Refreshes") and shown.endswith("tersewire install\n")

    (config := home.path / "s.yaml").write_text("cache: {keepWarm: false}", "utf-8")
    assert home.report(flags=["--config", str(config)])["modes"]["stacked"]["ownCalls"] == 0


def test_nothing_is_refreshed_after_a_scripted_run_has_ended(home):
    assert home.report(Claude(entrypoint="sdk-cli").calls(3))["modes"]["stacked"]["ownCalls"] == 0
    assert home.report(Claude(entrypoint="cli").calls(3))["modes"]["stacked"]["ownCalls"] > 0


def test_a_gateway_that_caches_nothing_gets_no_lever(home):
    session = Claude().calls(10, pause=400)
    session.records = json.loads(json.dumps(session.records).replace("cache_creation_input_tokens", "input_tokens"))
    assert home.report(session)["modes"]["stacked"]["bill"]["saved"] == 0


def test_one_who_would_gain_little_is_told_so(home):
    home.save(Claude().calls(30))
    assert home.run().stdout.endswith("Tersewire would not have saved you much.\n")


@pytest.mark.parametrize("says_so", [True, False])
def test_a_login_is_promised_nothing_unless_a_mode_is_chosen(home, says_so):
    session = Claude().note("api-request-route", credential="login") if says_so else Claude()
    session.runs("curl api", json_output(), long=not says_so)
    name = session.shared["sessionId"]
    home.save(session, name)
    home.save(Claude(sessionId=name, isSidechain=True).runs("curl api", json_output()), f"{name}/subagents/agent-a")
    (payer,) = home.report()["modes"]["stacked"]["payers"]
    assert (payer["billing"], payer["count"], payer["onlyWatched"], payer["bill"]["saved"]) == ("plan", 4, True, 0)
    chosen = home.report(flags=["--mode", "stacked"])["modes"]["stacked"]
    assert chosen["bill"]["saved"] > 0 and chosen["ownCalls"] == 0


def test_a_gateways_one_id_is_six_calls_and_a_side_questions_copies_are_none(home):
    parent, aside = Claude().calls(6, name="same"), Claude(isSidechain=True)
    aside.records = [record | {"requestId": "another", "isSidechain": True} for record in parent.records]
    assert home.report(parent, aside)["calls"] == 6
    assert home.report(Claude().call(name="same", answer="Another session."))["calls"] == 7


def test_a_reply_whose_usage_grows_from_line_to_line_is_one_call(home):
    session = Claude().call(name="m")
    reply = session.records[-1]["message"]
    session.line("assistant", message=reply | {"usage": {"input_tokens": 30_000, "output_tokens": 9}})
    total = home.report(session)["total"]
    assert (total["count"], total["tokensBefore"], total["outputTokens"]) == (1, 30_000, 9)


def test_a_sub_agents_calls_in_progress_lines_count_once_with_their_whole_output(home):
    parent, helper = Claude().call(), Claude(isSidechain=True).calls(3, output=500)
    for record in json.loads(json.dumps(helper.records).replace('"output_tokens": 500', '"output_tokens": 1')):
        parent.line("progress", data={"type": "agent_progress", "agentId": "a", "message": record})
    assert home.report(parent)["calls"] == 4
    report = home.report(helper)
    assert (report["calls"], report["total"]["outputTokens"]) == (4, 1500)


def test_claude_codes_compaction_is_estimated_unless_it_has_a_file(home):
    session = Claude().calls(2)
    boundary = {"parentUuid": None, "logicalParentUuid": session.tip, "compactMetadata": {"preTokens": 22_000}}
    session.line("system", subtype="compact_boundary", **boundary)
    file = home.save(session.line("user", isCompactSummary=True, message={"content": "word " * 755}))
    cost = (21_000 * 0.3 + 1000 * 3 + 1000 * 15) / 1e6
    report = home.report()
    assert report["estimated"] == {"compactions": {"count": 1, "cost": pytest.approx(cost, 0.01)}}
    assert any("1 compaction" in note and "estimate" in note for note in report["notes"])
    home.save(Claude(isSidechain=True).call(), f"{file.stem}/subagents/agent-acompact-1")
    assert (home.report()["calls"], home.report()["estimated"]) == (3, {})


def test_the_shape_of_a_request_and_the_clients_own_total_are_used(home):
    session, idle = Claude(), {"name": "mcp__jira__find", "description": "Finds. " * 1000}
    for number, tools in enumerate([[idle]] * 3 + [[idle, {"name": "Bash"}]]):
        session.note("api-request-shape", shapeHash=str(number), shape={"system": [{"text": "Help."}], "tools": tools})
        session.note("api-request", id="r", shapeHash=str(number)).call(requestRef="r", hit=number < 3)
    report = home.report(session.note("cost-state", totalCostUSD=0.25, startTime=START * 1000))
    assert list(report["cacheMisses"]) == ["tools_changed"]
    assert "unused_server" in [item["kind"] for item in report["advice"]]
    assert any("own total is $0.25, where we count $0.18" in note for note in report["notes"])


def test_a_forked_threads_copies_are_not_paid_again(home):
    parent = Codex(START - 40 * DAY).call(10_000).call(11_000, 10_000)
    fork = Codex(forked_from_id=parent.id)
    fork.records += [record | {"timestamp": stamp(fork.at)} for record in parent.records]
    fork.total = parent.total
    report = home.report(parent, fork.call(12_000, speaks=True))
    assert (report["calls"], list(report["cacheMisses"])) == (1, ["key_changed"])
    assert home.report(flags=["--since", "all"])["calls"] == 3


def test_codex_is_priced_by_its_tier_and_pays_for_a_compaction(home):
    usual = home.report(Codex().call(100_000, recorded=True))["total"]["cost"]
    fast = Codex().line("event_msg", type="thread_settings_applied", thread_settings={"service_tier": "priority"})
    fast.call(100_000, recorded=True).line("token_usage_record", response_id="r", usage={"input_tokens": 100_000})
    report = home.report(fast.line("compacted", message="", compaction_response_id="r"))
    assert (report["calls"], report["estimated"], report["total"]["cost"]) == (3, {}, pytest.approx(5 * usual))
    unrecorded = Codex().call(100_000).line("compacted", message="")
    assert home.report(unrecorded)["estimated"]["compactions"]["count"] == 1


def test_calls_with_no_price_are_not_shown_as_free(home):
    home.save(Codex(model="house-model").call(20_000).call(21_000, 20_000).call(22_000, pause=4000))
    home.save(Claude().calls(3))
    shown = home.run().stdout
    (lapse,) = (line for line in shown.splitlines() if line.startswith("The cache lapsed"))
    assert lapse.endswith("21,000")
    assert "Codex with an API key: no text would have been shorter. With no price" in shown
    assert shown.endswith("much on the calls that have a price.\n")


def test_codexs_limits_are_shown(home):
    session = Codex()
    session.limits = {"primary": {"used_percent": 12.0, "window_minutes": 300, "resets_at": START + 3600}}
    home.save(session.call(5000))
    shown = home.run().stdout
    assert "Codex on a plan" in shown and "12% of the 5-hour limit" in shown


@pytest.mark.parametrize(
    ("cause", "model", "read", "how"),
    [
        ("routing", "gpt-5.4", 3000, {}),
        ("routing", "gpt-5.6-sol", 20_000, {"speaks": True}),
        ("reasoning_dropped", "gpt-5.4", 20_000, {"speaks": True}),
        ("routing_or_tools", "gpt-5.4", 3000, {"speaks": True}),
        ("evicted", "gpt-5.4", 3000, {"pause": 400}),
        ("expired", "gpt-5.4", 3000, {"pause": 2000}),
        ("settings_changed", "gpt-5.4", 3000, {}),
        ("unknown", "local-model", 3000, {}),
    ],
)
def test_the_causes_of_codexs_misses(home, cause, model, read, how):
    session = Codex(model=model).call(20_000).call(30_000, 20_000)
    if cause == "settings_changed":
        session.line("turn_context", model=model, effort="high")
    misses = home.report(session.call(31_000, read, **how))["cacheMisses"]
    assert {name: miss["tokens"] for name, miss in misses.items()} == {cause: 30_000 - read}


def test_one_request_a_branch_gives_what_every_request_would(home):
    session = Claude().runs("cat app.py", source_file()).runs("curl api", json_output())
    fork = session.tip
    session.runs("cat app.py", source_file()).runs("curl api", json_output())
    session.tip = fork
    session.call(said="No, the other way.")
    file = home.save(session.runs("curl api", json_output()).runs("cat app.py", source_file()))

    def sent(how):
        with Rehearsal(LiveSettings(memory_store(home.path))) as rehearsal:
            records = how(Records(sources.read(file, 10**9)), rehearsal)
            return [[(each.sent, each.fresh) for each in record.changes] for record in records]

    at_once = sent(Records.shortened)
    assert at_once == sent(Records.one_by_one) and len(at_once[-1]) >= 2


def test_workers_give_the_figures_of_one_process(home, monkeypatch):
    sessions = [Claude(START + 100 * n).runs("curl api", json_output()).calls(3, pause=400) for n in range(40)]
    alone = home.report(*sessions, *sessions[:5], flags=["--since", "all"])
    here, read = [], calls.sources.read
    monkeypatch.setattr(timeline, "_BYTES_FOR_A_WORKER", 1)
    monkeypatch.setattr(timeline, "_cores", lambda: 3)
    monkeypatch.setattr(calls.sources, "read", lambda *file: here.append(file) or read(*file))
    assert home.report(flags=["--since", "all"]) == alone
    assert alone["calls"] == 200 and len(here) < 2 * 45


def test_a_worker_hands_over_only_the_calls_of_the_period(home):
    file = home.save(Claude().calls(300))
    reading = calls.read(calls.Job(home.path, None, since=START + 2985), str(file), file.stat().st_size)
    assert len(reading.calls) == 2 and len(pickle.dumps(reading)) < 10_000


def places(value):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, each in inner:
        yield value, key
        yield from places(each)


@settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_a_field_of_the_wrong_type_is_never_an_error(home, data):
    claude = Claude().note(
        "api-request-shape", shapeHash="h", shape={"system": [{"text": "A"}], "tools": [{"name": "B"}]}
    )
    claude.note("api-request", id="r", shapeHash="h", params={"thinking": {"type": "adaptive"}})
    claude.runs("curl api", json_output(), requestRef="r").line("system", subtype="compact_boundary")
    codex = Codex().call(5000, recorded=True).call(6000).line("compacted", message="")
    for session in (claude.note("cost-state", totalCostUSD=1.5, startTime=1), codex):
        for holder, key in data.draw(st.lists(st.sampled_from(list(places(session.records))), max_size=12)):
            holder[key] = data.draw(st.sampled_from([None, "", "\ud800", -1, 10**400, 1.5, True, [], [[]], {}, [{}]]))
        home.save(session, "only")
    assert "was not used" not in home.run("--since", "all").output
