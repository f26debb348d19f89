"""Any agent's results: tools of other names, output inside JSON or a message, Python's rows, pages."""

import ast
import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.pipelines import only, sent, steps_of
from support.talk import Talk, source_file
from tersewire.engines.blocks import Block, Call, Runs
from tersewire.engines.checks import estimate_tokens
from tersewire.engines.contract import Context
from tersewire.engines.headroom import decode
from tersewire.engines.history import Shown
from tersewire.engines.pipeline import compress

RUN = (
    "============================= test session starts ==============================\n"
    "platform linux -- Python 3.13.1, pytest-8.3.4, pluggy-1.5.0\nrootdir: /app\ncollected 40 items\n\n"
    + "".join(f"tests/test_shop.py::test_café_{n} PASSED{' ' * 30}[{n * 100 // 40:3}%]\n" for n in range(1, 41))
    + "\n============================== 40 passed in 0.12s ==============================\n"
)
BARE = sent(RUN, "pytest -v")
SHELL = Call("run", {"command": "pytest -v"})
HITS = "".join(f"src/shop/orders/totals.py:{n}:    total += {n}\n" for n in range(1, 30))


def test_the_bare_run_shrinks():
    assert len(BARE) < len(RUN) / 4


@pytest.mark.parametrize("call", [SHELL, Call("check_project")], ids=["a command", "no command"])
@pytest.mark.parametrize(
    ("write", "read"),
    [(json.dumps, json.loads), (lambda value: json.dumps(value, indent=2), json.loads), (str, ast.literal_eval)],
    ids=["json", "indented", "python"],
)
@pytest.mark.parametrize(
    "result",
    [
        lambda output: {"exit_code": 1, "stdout": output, "stderr": 'a "stdout": "b"'},
        lambda output: {"ok": False, "data": {"stdout": "", "stderr": output}},
        lambda output: [{"stdout": output, "outcome": {"exit_code": 0}}],
        lambda output: {"result": output},
    ],
)
def test_output_inside_a_result_is_filtered_like_bare_output(call, write, read, result):
    assert read(sent(write(result(RUN)), call)) == result(BARE)


def test_hits_inside_a_result_are_grouped_and_a_file_there_stays_exact():
    wrapped = json.dumps({"exit_code": 0, "stdout": HITS})
    assert json.loads(sent(wrapped, "grep -rn total src"))["stdout"] == sent(HITS, "grep -rn total src") != HITS
    wrapped = json.dumps({"exit_code": 0, "stdout": RUN}, indent=2)
    assert sent(wrapped, "cat run.txt") == wrapped


@pytest.mark.parametrize("call", ["curl -s api/files/1", "sqlite3 -json a.db 'select 1'", Call("get_record")])
@pytest.mark.parametrize("key", ["content", "output", "text"])
@pytest.mark.parametrize("stored", [json.dumps([{"id": n} for n in range(12)], indent=2), "\x1b[31mdown\x1b[0m\n" * 20])
def test_a_stored_string_is_a_value_and_no_output(call, key, stored):
    for record in ({"id": 1, key: stored}, [{"id": 1, key: stored}]):
        assert json.loads(sent(json.dumps(record), call)) == record


def test_output_inside_a_result_keeps_the_escapes_that_it_came_with():
    wrapped = json.dumps({"returncode": 0, "output": RUN.replace("/app", "/<é>")}).replace("<", "\\u003c")
    assert "rootdir: /\\u003c\\u00e9>" in sent(wrapped, SHELL) != wrapped


def test_each_of_clines_commands_has_its_own_filter():
    commands, outputs = ["pytest -v", "cat run.txt", "grep -rn total src"], [RUN, RUN, HITS]
    results = [{"query": query, "result": each, "success": True} for query, each in zip(commands, outputs, strict=True)]
    shown = json.loads(sent(json.dumps(results), Call("run_commands", {"commands": commands})))
    assert [each["result"] for each in shown] == [BARE, RUN, sent(HITS, commands[2])]


HEAD, TAIL = RUN[:1200], RUN[-1200:]
CUTS = {
    "Cline": lambda: sent(
        json.dumps([{"query": "pytest -v", "result": f"{HEAD}\n...[truncated 900 chars]...\n{TAIL}"}]),
        Call("run_commands", {"commands": ["pytest -v"]}),
    ),
    "mini-SWE-agent": lambda: sent(json.dumps({"returncode": 0, "output_head": HEAD, "output_tail": TAIL}), SHELL),
    "mini-SWE-agent in a message": lambda: message(
        f"<returncode>0</returncode>\n<warning>\nToo long.\n</warning><output_head>\n{HEAD}\n</output_head>\n"
        f"<elided_chars>\n900 characters elided\n</elided_chars>\n<output_tail>\n{TAIL}\n</output_tail>",
        ("assistant", "```bash\npytest -v\n```"),
    ),
}


@pytest.mark.parametrize("client", CUTS)
def test_both_sides_of_a_clients_cut_are_laid_out_and_nothing_is_counted(client):
    shown = CUTS[client]()
    assert shown.count("%} PASSED") == 2 and "_2 5%, " in shown and "_39 97%, " in shown
    assert "py: " not in shown


def test_a_tool_of_any_name_is_filtered_unless_its_call_names_a_file():
    assert sent(RUN, Call("verify", {"suite": "unit"})) == BARE
    assert sent(RUN, Call("verify", {"key": "fixtures/last-run.txt"})) == RUN


def test_a_user_says_what_their_tools_are():
    kinds = {"sh": "shell", "load": "read", "find_totals": Runs("grep -rn total src"), "notes": Runs("cat a")}
    context = Context(tool_kinds=kinds.get)
    grouped = sent(HITS, "grep -rn total src")
    assert sent(HITS, Call("sh", {"line": "grep -rn total src"}), context=context) == grouped
    assert sent(HITS, Call("find_totals"), context=context) == grouped
    assert sent(RUN, Call("notes"), context=context) == RUN != sent(RUN, Call("notes"))
    assert sent(RUN, Call("load", {"id": "7"}), context=context) == RUN


def test_the_setting_for_tools_reaches_the_engines(serve, provider):
    talk = Talk(serve(settings={"toolKinds": {"B*": {"command": "grep -rn total src"}}}), provider)
    talk.run("./anything", HITS)
    assert talk.finish() == [sent(HITS, "grep -rn total src")]


def message(text, before=None):
    context = Context()
    context.history.entries += [Shown(Block(*before), before[1])] if before else []
    return compress(Block("user", text), steps_of("stacked"), context).text


DETAILS = "\n<environment_details>\n# Open tabs  \n\n\n\na.py\n</environment_details>"


@pytest.mark.parametrize(
    ("frame", "before"),
    [
        ("<returncode>0</returncode>\n<output>\n{}</output>", ("assistant", "Now:\n```bash\npytest -v\n```")),
        ("<returncode>0</returncode>\n<output>\n{}</output>", None),
        ("I ran this command:\n\npytest -v\n\nAnd got this output:\n\n{}", None),
        ("Output from pytest -v\n{0}\nOutput from pytest -v\n{0}", None),
        ("[execute_command for 'pytest -v'] Result:\nCommand executed.\nOutput:\n{}" + DETAILS, None),
        ("Command failed with exit code 1.\nOutput:\n{}", ("user", "[execute_command for 'pytest -v'] Result:")),
    ],
    ids=["mini-SWE-agent", "with no command", "aider", "aider's suggestions", "Cline", "Cline in two parts"],
)
def test_a_run_that_an_agent_puts_in_a_message_is_filtered(frame, before):
    assert message(frame.format(RUN), before) == frame.format(BARE)


@pytest.mark.parametrize(
    "text",
    [
        RUN,
        f"Why is this slow?  \n\n\n```\n{RUN}```",
        f"My agent sends:\n<returncode>0</returncode>\n<output>\n{RUN}</output>",
        f"I ran this command:\n\ncat run.txt\n\nAnd got this output:\n\n{RUN}",
        f"[read_file for 'run.txt'] Result:\n{RUN}",
    ],
    ids=["pasted", "fenced", "a quoted frame", "a file by a command", "a file by a tool"],
)
def test_what_a_person_pasted_and_files_stay_exact(text):
    assert message(text) == text


def test_words_after_a_run_stay_exact():
    words = "\nPlease   fix it,  \n\n\n\nand mind the spaces.  "
    assert message(f"I ran this command:\n\npytest -v\n\nAnd got this output:\n\n{RUN}{words}").endswith(words)


ORDERS = [
    {"id": n, "day": date(2026, 3, n + 1), "total": Decimal(f"{n}9.90"), "who": f"O'Neil {n}", "note": None}
    for n in range(20)
]


def test_python_rows_become_a_table_that_saves_as_much_as_jsons():
    table = sent(str(ORDERS), Call("query"))
    assert table.split("\n")[:3] == [
        "[Python list of dicts; day is date, total is Decimal]",
        "[20 rows] id day total who; unless stated: note=None",
        '0 2026-03-01 9.90 "O\'Neil 0"',
    ]
    as_json = json.dumps(ORDERS, default=str)
    assert (
        estimate_tokens(table) / estimate_tokens(str(ORDERS)) < len(sent(as_json, Call("query"))) / len(as_json) + 0.1
    )


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (str([tuple(row.values()) for row in ORDERS]), "[Python list of tuples; col1 is date, col2 is Decimal]\n"),
        ("".join(f"{row}\n" for row in ORDERS), "[Python lines of dicts;"),
        (str({"rows": ORDERS, "more": False}), "{'rows': [Python list of dicts;"),
    ],
    ids=["tuples", "a row a line", "inside a dict"],
)
def test_other_ways_to_print_rows(text, start):
    assert sent(text, "python report.py").startswith(start)


def test_python_rows_in_a_file_stay():
    assert sent(str(ORDERS), "cat rows.py") == str(ORDERS)


columns = st.sampled_from(
    [
        st.text(max_size=5) | st.sampled_from(["None", "null", "1", "a'\"b", "]"]),
        st.integers() | st.floats() | st.booleans(),
        st.decimals(allow_nan=False),
        st.dates(),
        st.datetimes(timezones=st.sampled_from([None, UTC])),
        st.uuids(),
        st.dates() | st.just("2026-01-01") | st.just(timedelta(1)) | st.just(b"a"),
        st.lists(st.integers(), max_size=2) | st.tuples(st.integers()),
    ]
)


@given(
    st.tuples(columns, columns).flatmap(lambda kinds: st.lists(st.tuples(*(k | st.none() for k in kinds)), min_size=8))
)
def test_a_table_of_python_rows_gives_their_values_back(values):
    rows = [{"the_first_column": a, "the_second_column": b} for a, b in values]
    note, _, table = sent(str(rows), Call("query"), only("headroom")).partition("\n")
    names = {
        "datetime": __import__("datetime"),
        "Decimal": Decimal,
        "UUID": UUID,
        "inf": float("inf"),
        "nan": float("nan"),
    }
    readers = {"date": date.fromisoformat, "datetime": datetime.fromisoformat, "Decimal": Decimal, "UUID": UUID}
    readers["Python code"] = lambda code: eval(code, names)
    types = dict(said.split(" is ") for said in note[:-1].partition("; ")[2].split(", ") if said)
    for row, cells in zip(rows, ast.parse(decode(table), mode="eval").body.elts, strict=True):
        for key, cell in zip(cells.keys, cells.values, strict=True):
            value, code = (
                eval(compile(ast.Expression(cell), "", "eval"), names),
                ast.get_source_segment(decode(table), cell),
            )
            if types.get(key.value) == "Decimal" and value is not None:
                value = Decimal(value if isinstance(value, str) else code)
            elif key.value in types and isinstance(value, str):
                value = readers[types[key.value]](value)
            assert repr(value) == repr(row[key.value])


def test_python_keeps_its_spellings_and_a_string_that_looks_like_a_value_keeps_its_quotes():
    values = [None, "None", False, "False", "4:30\u202fPM", "\x1b[0m", "é", "nan", 1.5, "1.5"]
    rows = sent(str([{"number": n, "value": value} for n, value in enumerate(values)]), "python a.py").split("\n")[2:]
    expected = 'None "None" False "False" "4:30\\u202fPM" "\\x1b[0m" é "nan" 1.5 "1.5"'
    assert " ".join(row.partition(" ")[2] for row in rows) == expected
    assert sent(text := ascii([{"number": n, "value": "é"} for n in range(20)]), "python a.py") == text


PAGE = (
    "<!DOCTYPE html>\n<html><head><title>Prices</title><style>\n"
    + "p { margin: 0; }\n" * 200
    + f"</style><script>\n{source_file()}</script></head><body><h1>Plans</h1>"
    + "".join(
        f'<p class="plan">Plan {n} costs 10<sup>{n}</sup> &euro;: <a href="/buy/{n}">buy</a></p>' for n in range(200)
    )
    + "</body></html>"
)


@pytest.mark.parametrize("call", ["curl -s https://shop.test", Call("fetch", {"url": "https://shop.test/a.html"})])
def test_a_fetched_page_becomes_its_text_only_where_the_mode_cuts(call):
    assert sent(PAGE, call) == PAGE
    block = Block("tool", PAGE, Call("Bash", {"command": call}) if isinstance(call, str) else call)
    result = compress(block, steps_of("rtk"), Context(), redeemable=True)
    notice, text = result.text.split("\n", 1)
    assert "omitted; full: [CCR retrieve" in notice and result.cited == PAGE
    assert text.startswith("Prices\n\n# Plans")
    assert "Plan 150 costs 10^150^ €: [buy](/buy/150)" in text and "margin" not in text


def test_a_page_with_many_unclosed_tags_stays():
    page = PAGE.replace("</body>", "".join(f"<b id={n}>" for n in range(60)) + "</body>")
    assert sent(page, "curl -s https://shop.test", "rtk") == page
    assert sent(PAGE, "curl -s https://shop.test", "rtk") != PAGE


def test_a_page_that_is_a_file_stays():
    assert sent(PAGE, "cat index.html", "rtk") == PAGE
