"""Advice holds only what is true and what this user can do, in their own unit."""

import pickle

import pytest

from tersewire.addon.bill import queries
from tersewire.addon.bill.books import Books
from tersewire.addon.bill.prices import Price
from tersewire.addon.bill.records import CacheReport, CallRecord, Miss, News, Piece
from tersewire.addon.wire.transcript import Tool
from tersewire.addon.wire.usage import Usage

TARIFFS = {("", ()): ((0, Price(4, 20, 0.4, 5, 8)),)}
HEAD = 20_000


class Person:
    """Each call brings one result, of four characters a token, and reads all before it from the cache."""

    def __init__(self, model="claude-opus-4-6", wire="anthropic", **labels):
        self.books, self.news, self.labels = Books(), News(), {"model": model, "wire": wire, **labels}
        self.pieces, self.calls = [], 0

    def call(self, tokens, tool="Read", arguments=(), usage=None, lifetime=300, miss=None, **fields):
        read = HEAD + sum(piece.chars for piece in self.pieces) // 4 if self.pieces else 0
        call = CallRecord(self.calls, "local", "anthropic", mode="off", status=200, **self.labels, **fields)
        call.first_fresh, call.previous_tip = len(self.pieces), b"%d" % self.calls if self.pieces else b""
        self.calls += 1
        self.pieces.append(Piece(b"%d" % self.calls, "result", 4 * tokens, tool, "", dict(arguments)))
        prompt = HEAD + sum(piece.chars for piece in self.pieces) // 4
        call.tip, call.pieces, call.system = b"%d" % self.calls, self.pieces, ["s" * 4 * HEAD]
        call.usages = [usage(prompt) if usage else Usage(0, read, prompt - read, 0, 100)]
        call.cache = CacheReport(lifetime_seconds=lifetime, miss=miss)
        self.books.add(self.news.of(call), TARIFFS)

    def advice(self, *more):
        found = queries.explanation(self.books.batch.total(), self.books.batch.by_kind(), *more)["advice"]
        return {item["kind"]: item for item in found}


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("Bash", {"command": "cd app && echo Testing && npm test"}, "npm test"),
        ("Bash", {"command": f"cat > notes <<EOF\n{'a line ' * 40}\nwhich is why\nEOF\ngo test ./..."}, "go test"),
        ("exec", {"input": 'await tools.exec_command({cmd: "git diff main"})'}, "git diff"),
        ("Bash", {"command": "git diff && ls"}, None),
        ("TaskOutput", {"task_id": "a59284b"}, None),
        ("exec_command", {"cmd": "sed -n '1,400p' src/app.py"}, None),
        ("exec_command", {"cmd": "nl -ba src/app.py | sed -n '1,400p'"}, None),
        ("write_stdin", {"session_id": 1, "chars": "yes\n"}, None),
    ],
)
def test_a_long_output_is_laid_only_to_a_command_that_printed_it_and_read_no_file(tool, arguments, named):
    (person := Person()).call(9000, tool, arguments)
    item = person.advice().get("flooding_command")
    assert (item and item["title"].split("`")[1]) == named


@pytest.mark.parametrize(
    ("tool", "arguments", "is_poll"),
    [
        ("write_stdin", {"session_id": 1, "chars": "", "yield_time_ms": 1000}, True),
        ("write_stdin", {"session_id": 1}, True),
        ("wait", {"cell_id": "9", "yield_time_ms": 1000}, True),
        ("exec", {"input": 'text(await tools.write_stdin({session_id:1,chars:"",yield_time_ms:1000}))'}, True),
        ("exec", {"input": 'text(await tools.write_stdin({session_id:1,chars:"q"}))'}, False),
        ("write_stdin", {"session_id": 1, "chars": "\x03"}, False),
        ("write_stdin", {"session_id": 1, "yield_time_ms": 300_000}, False),
    ],
)
def test_codexs_short_polls_cost_the_calls_that_asked(tool, arguments, is_poll):
    person = Person("gpt-5.4", "responses")
    for _ in range(2):
        person.call(0)
    for _ in range(5):
        person.call(0, tool, arguments)
    item = person.advice().get("polling")
    assert (item and item["cost"]) == (pytest.approx(5 * (HEAD * 0.4 + 100 * 20) / 1e6) if is_poll else None)
    assert not item or "yield_time_ms" in item["step"]


@pytest.mark.parametrize(
    ("why", "labels", "lifetime", "tokens"),
    [
        ("unmarked", {}, 0, None),
        ("host", {}, 300, None),
        ("host", {"model": "some-model", "wire": "chat"}, 0, None),
        ("short", {}, 300, 2000),
        ("single", {}, 0, None),
    ],
)
def test_a_bill_of_uncached_input_is_told_why(why, labels, lifetime, tokens):
    person = Person(**labels)
    for _ in range(10):
        person.pieces = [] if why == "single" else person.pieces
        person.call(100, usage=lambda prompt: Usage(tokens or prompt, output=10), lifetime=lifetime)
    assert list(person.advice()) == [f"uncached_{why}"]


def test_a_few_short_calls_beside_a_working_cache_get_no_advice():
    person = Person()
    for _ in range(10):
        person.call(100)
    person.pieces = []
    person.call(100, usage=lambda _: Usage(2000))
    assert person.advice() == {}


def test_a_hidden_server_is_said_to_be_done():
    person, tools = Person(), [Tool("mcp__idle__search", {"description": "x" * 20_000})]
    for _ in range(3):
        person.call(100, tools=tools)
    before, after = (person.advice((), hidden)["unused_server"] for hidden in (["mcp__idle__a"], ["MCP__idle__*"]))
    assert (before["isDone"], before["setting"]) == (False, {"hiddenTools": ["mcp__idle__*"]})
    assert (after["isDone"], after["setting"], after["step"][:4]) == (True, None, "Done")


def test_tools_on_demand_are_advised_net_of_their_loads():
    person = Person()
    person.call(0, deferrable_chars=40_000)
    person.call(0, deferrable_chars=40_000, would_load=True)
    assert person.advice()["tools_on_demand"]["cost"] == pytest.approx((10_000 * 5 - 100 * 20) / 1e6)


def test_a_subscriber_is_advised_in_the_plans_unit_and_never_to_refresh():
    person = Person(subscription=True)
    person.call(9000, "Bash", {"command": "pytest"})
    person.call(0, usage=lambda prompt: Usage(cache_write=prompt), miss=Miss("expired", 29_000))
    (item,) = person.advice().values()
    assert (item["kind"], item["cost"], item["worth"]) == ("flooding_command", 0, "31% of your plan's use")
    limits = [{"window": "5h", "account": "a", "pctPerDollar": 100}]
    assert person.advice(limits)["flooding_command"]["worth"] == "8% of a 5-hour limit"


def long_conversation(calls_after, **labels):
    """It passes 200,000 tokens on its second call."""
    person = Person(**labels)
    for tokens in 170_000, 20_000, *[0] * calls_after:
        person.call(tokens)
    return person


@pytest.mark.parametrize(
    ("client", "setting"),
    [
        ("claude-cli", "`/autocompact 233000`"),
        ("codex_exec", "model_auto_compact_token_limit = 200000"),
        ("GeminiCLI-tui", "model.compressionThreshold to 0.2"),
        ("opencode", "limit.input to 220000"),
        ("python-httpx", "Compact a conversation"),
    ],
)
def test_compaction_is_advised_net_of_the_summary_with_the_agents_own_setting(client, setting):
    item = long_conversation(100, client=client).advice()["compaction"]
    summary = 5000 * 20 + HEAD * 0.4 + 20_000 * 5
    assert item["cost"] == pytest.approx((100 * 170_000 * 0.4 - summary) / 1e6)
    assert "200,000 tokens (1 more time)" in item["title"]
    assert setting in item["step"] and "A summary loses detail" in item["step"]


def test_compaction_is_not_advised_where_it_would_not_pay():
    assert long_conversation(3).advice() == {}
    assert "compaction" in long_conversation(10).advice()
    assert long_conversation(10, subscription=True).advice() == {}  # whose reads weigh next to nothing


def test_the_books_keep_neither_old_calls_nor_their_texts():
    person, sizes = Person(), []
    for _ in range(2):
        for _ in range(100):
            person.call(10, "Bash", {"command": "a private command"})
        person.books.take()
        sizes.append(len(packed := pickle.dumps(person.books)))
    assert sizes[1] < 1.1 * sizes[0] and b"private" not in packed
