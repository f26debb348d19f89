"""Why a bill is what it is: context, misses and advice, for one person or a team."""

import csv
import time
from io import StringIO

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tersewire.addon.bill import context, listings, prometheus, queries
from tersewire.addon.bill.listings import Listing
from tersewire.addon.bill.records import CacheReport, CallRecord, Change, Miss, News, Piece
from tersewire.addon.cli.main import main
from tersewire.addon.wire.transcript import Tool
from tersewire.addon.wire.usage import Usage

# A thousand plain tokens cost a dollar, and a token is four characters.
PRICES = {"*": {"input": 1000, "output": 5000, "cacheRead": 100, "cacheWrite": 1250}}
SECRET = "sk-ant-api03-" + "Ab1" * 20


def tool(name, tokens):
    return Tool(name, {"d": "x" * (4 * tokens - len('{"d":""}'))})


class Conversation:
    """Its preamble is 4,000 tokens. The cache is read unless a call is said to miss."""

    def __init__(self, parts, name="c1", at=None, **labels):
        self.parts, self.name, self.labels, self.at = parts, name, labels, at or time.time() - 7200
        self.pieces, self.prompt, self.turns = [], 0, 0

    def turn(self, tokens, tool_name="Bash", subject="ls", miss=None, pause=10, gains=(), **fields):
        first_fresh, self.turns, self.at = len(self.pieces), self.turns + 1, self.at + pause
        self.pieces += [
            Piece(b"c%d" % self.turns, "call", 0, tool_name, subject),
            Piece(b"r%d" % self.turns, "result", 4 * tokens, tool_name, subject, {"command": subject}),
        ]
        prompt = 4000 + sum(piece.chars for piece in self.pieces) // 4
        read = 0 if miss else min(self.prompt, prompt)
        call = CallRecord(self.at, "local", "anthropic", "claude-x", "anthropic", "off", conversation=self.name)
        call.tip, call.previous_tip = (f"{self.name}{n}".encode() for n in (self.turns, self.turns - 1))
        call.system, call.pieces, call.first_fresh = ["s" * 4000], self.pieces, first_fresh
        call.tools = [tool("Bash", 500), tool("mcp__idle__a", 2000), tool("mcp__busy__a", 500)]
        call.cache = CacheReport(None, dict(gains), miss and Miss(miss[0], self.prompt, miss[1]), pause, 300)
        call.status, call.usages, self.prompt = 200, [Usage(0, read, prompt - read, 0, 10)], prompt
        self.parts.accountant.record(replace(call, **self.labels, **fields))
        assert self.parts.accountant.flush()


@pytest.fixture
def parts(start):
    return start(prices=PRICES)


def latest(parts, **more):
    return listings.call(parts.store, listings.calls(parts.store, Listing())["calls"][0]["id"], **more)


def test_the_spend_adds_up_to_the_bill_and_so_does_the_context_to_its_input_part(parts):
    talk = Conversation(parts)
    talk.turn(1000)
    talk.turn(500, "Read")
    talk.turn(100, miss=("expired", ""), pause=4000)
    report = queries.analytics(parts.store)
    assert report["spend"] == {"reads": 0.5, "writes": 7, "misses": 6.875, "uncached": 0, "output": 0.15, "own": 0}
    assert sum(report["spend"].values()) == pytest.approx(report["total"]["bill"]["after"])
    assert sum(part["cost"] for part in report["context"]) == pytest.approx(0.5 + 7 + 6.875)
    assert report["cacheMisses"] == {"expired": {"count": 1, "tokens": 5500, "cost": 6.875}}
    assert {name: size for name, size in latest(parts)["context"].items() if size} == {
        "system": 1000,
        "tools": {"": 500, "idle": 2000, "busy": 500},
        "results": {"Bash": 1100, "Read": 500},
    }


@given(st.lists(st.tuples(st.sampled_from(["user", "call", "result", "image"]), st.integers(0, 20_000), st.booleans())))
def test_adding_up_only_the_new_pieces_gives_what_adding_up_all_would(steps):
    call, news, before, pieces = CallRecord(0, "", "", "", "", ""), News(), None, []
    for n, (source, chars, forks) in enumerate(steps):
        pieces = [*pieces[: len(pieces) - forks], Piece(b"%d" % n, source, chars, "Bash", "", {"command": "pytest -q"})]
        call.pieces, call.first_fresh, call.previous_tip, call.tip = pieces, len(pieces) - 1, call.tip, b"%d" % n
        before = context.fill(record := news.of(call), before)
        assert before == context.fill(call, None)
        assert forks or len(record.pieces) == 1


@pytest.mark.parametrize("capture", [True, False])
def test_a_misss_difference_is_masked_and_kept_only_with_the_captured_text(start, capture):
    parts = start(prices=PRICES, capture={"enabled": capture})
    talk = Conversation(parts)
    talk.turn(100)
    talk.turn(100, miss=("system_changed", f"came: use {SECRET}"))
    difference = "came: use [REDACTED]" if capture else None
    assert latest(parts)["cacheMiss"] == {
        "cause": "system_changed",
        "tokens": 4100,
        "cost": 5.125,
        "difference": difference,
    }
    assert latest(parts, reader="an admin")["cacheMiss"]["difference"] is None
    parts.store.figures.purge_texts(conversation="c1")
    assert latest(parts)["cacheMiss"]["difference"] is None


def test_a_block_costs_its_write_and_every_read_until_it_is_aged(parts):
    talk = Conversation(parts)
    talk.turn(2000, subject=f"curl -H {SECRET}")
    talk.turn(1000, "Read", "a.py")
    talk.turn(10)
    talk.pieces[1] = replace(talk.pieces[1], chars=40)
    talk.turn(10, miss=("aged", ""), rebased=True, changes=[Change(b"k", "a b " * 2000, "a", cause="aging")])
    shown = listings.conversation(parts.store, "c1")
    assert [(b["subject"], b["calls"], b["cost"]) for b in shown["dearestBlocks"]] == [
        ("curl -H [REDACTED]", 3, pytest.approx(2 * 1.45)),
        ("a.py", 3, pytest.approx(1.25 + 0.1 + 1.25)),
    ]
    assert [call["aged"] for call in shown["calls"]] == [False, False, False, True]
    assert sum(call["cost"] for call in shown["calls"]) == pytest.approx(shown["cost"])
    assert listings.conversation(parts.store, "c1", "someone else") is None


def test_a_call_shows_all_that_was_changed_whole_and_so_does_its_retry(parts):
    long = "line\n" * 30_000
    changes = [Change(b"t", "", "our tool", fresh=True, cause="added"), Change(b"r", long, long[5:], fresh=True)]
    for _ in range(2):
        Conversation(parts).turn(10, changes=changes)
        blocks = [(b["cause"], b["original"], b["sent"], b["clipped"]) for b in latest(parts)["blocks"]]
        assert blocks == [("added", "", "our tool", False), ("repeated", long, long[5:], False)]


def test_advice_names_each_cause_with_its_money_and_its_step_dearest_first(parts, tmp_path):
    talk = Conversation(parts, unsent_refreshes=2)
    talk.turn(3000, subject=f"cd app && /usr/bin/npm test -- --token {SECRET}")
    talk.turn(10, "mcp__busy__a")
    talk.turn(10, miss=("system_changed", "Now: 10:01 became Now: 10:02"))
    talk.turn(10, miss=("expired", ""), pause=600)
    talk.turn(10, miss=("expired", ""), pause=5000)
    advice = queries.analytics(parts.store)["advice"]
    assert [(item["kind"], item["cost"]) for item in advice] == [
        ("flooding_command", pytest.approx(3 * (4 * 1.25 + 0.1))),
        ("unused_server", pytest.approx(2 * (4 * 1.25 + 0.1))),
        ("time_in_system_prompt", pytest.approx(7.01 * 1.15)),
        ("keep_warm", pytest.approx(7.02 * (1.15 - 2 * 0.1) - 2 * 0.1 * (7.03 + 7.04))),
    ]
    assert "`npm test`" in advice[0]["title"]
    assert advice[1]["setting"] == {"hiddenTools": ["mcp__idle__*"]}
    assert [listings.calls(parts.store, Listing(**item["filter"]))["total"] for item in advice] == [5, 5, 1, 5]
    shown = CliRunner().invoke(main, ["stats", "--data-dir", str(tmp_path / "data")]).output
    for words in (
        "Paying again for cached text",
        "The cache lapsed",
        "MCP server idle",
        "--keep-warm",
        "Results of Bash",
    ):
        assert words in shown


def test_each_lever_has_its_account_in_the_report_and_the_last_line(parts):
    talk = Conversation(parts)
    talk.turn(10, gains={"lifetime": -500})
    talk.turn(10, gains={"lifetime": 2000, "refreshes": -100})
    assert {name: lever["saved"] for name, lever in queries.analytics(parts.store)["levers"].items()} == {
        "lifetime": 1.5,
        "refreshes": -0.1,
    }
    assert "a longer cache saved $1.50, refreshes cost $0.10" in parts.accountant.summary()


@pytest.fixture
def team(parts):
    Conversation(parts, "old", time.time() - 3 * 86_400, principal="ana", project="shop").turn(8000)
    Conversation(parts, "old", principal="ana", project="shop").turn(0)
    Conversation(parts, "dear", principal="bo", project='=cmd|"x";@A1', model="50%_off").turn(4000)
    return parts.store


def test_lists_sort_search_page_and_obey_the_period(team):
    def ids(**query):
        return [(each["id"], each["cost"]) for each in listings.conversations(team, Listing(**query))["conversations"]]

    assert ids(sort="cost") == [("old", 20.1), ("dear", 10.05)]
    assert ids(sort="cost", since="24h") == [("dear", 10.05), ("old", 5.05)]
    assert ids(sort="cost", order="asc", limit=1, offset=1) == ids(search=" SHOP ana") == [("old", 20.1)]
    assert ids(search="%_") == ids(person="bo") == ids(model="50%_off") == [("dear", 10.05)]
    assert ids(miss="any") == ids(spend="reads") == ids(engine="rtk") == ids(project="") == []
    page = listings.calls(team, Listing(sort="cost", limit=2))
    assert ([call["cost"] for call in page["calls"]], page["total"]) == ([15.05, 10.05], 3)


def test_a_member_sees_only_their_own_figures_totals_included(team):
    everyone, own = queries.analytics(team, "all"), queries.analytics(team, "all", "bo")
    assert {name: sums["cost"] for name, sums in everyone["byPerson"].items()} == {"ana": 20.1, "bo": 10.05}
    assert everyone["byProject"]["shop"]["cost"] == 20.1
    assert (own["totalRequests"], own["total"]["cost"]) == (1, 10.05)
    assert 'tersewire_person_spend_dollars_total{person="ana"} 20.1' in prometheus.exposition(team)
    asking_for_ana = listings.calls(team, Listing(person="ana"), "bo"), listings.conversations(team, Listing(), "bo")
    for shown in own, prometheus.exposition(team, "bo"), queries.spend_csv(team, "all", "bo"), asking_for_ana:
        assert "ana" not in str(shown) and "shop" not in str(shown)


def test_the_export_has_a_row_a_day_person_and_project_and_its_names_stay_text(team, tmp_path):
    shown = CliRunner().invoke(main, ["stats", "--csv", "--data-dir", str(tmp_path / "data")]).output
    assert [(row["person"], row["project"], float(row["cost"])) for row in csv.DictReader(StringIO(shown))] == [
        ("ana", "shop", 15.05),
        ("ana", "shop", 5.05),
        ("bo", "'=cmd|\"x\";'@A1", 10.05),
    ]


def test_a_budget_counts_this_months_spend_on_every_replica(start):
    budgets = {"people": {"*": 8, " Ana ": 100}, "projects": {"shop": 12}, "refuse": True}
    one, other = (start(prices=PRICES, budgets=budgets) for _ in range(2))
    Conversation(one, at=time.time() - 40 * 86_400, principal="bo").turn(9000)
    Conversation(one, at=time.time() - 10, principal="ana", project="shop").turn(4000)
    other.accountant.flush()
    assert other.accountant.over_budget("ana", "shop") is other.accountant.over_budget("bo", "") is None
    Conversation(one, at=time.time() - 10, principal="bo", project="Shop").turn(4000)
    other.accountant.flush()
    assert (
        other.accountant.over_budget("bo", "").message == "The person bo has spent $10.05 of a monthly budget of $8.00."
    )
    assert other.accountant.over_budget("ana", "shop").refuse
    assert other.accountant.over_budget("ana", "blog") is None
