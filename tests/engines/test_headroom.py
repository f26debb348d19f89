import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.pipelines import only, sent
from tersewire.engines.headroom import decode

awkward = st.sampled_from(
    [
        "",
        " ",
        "-",
        "a b",
        "a|b",
        'a"b',
        "a\nb",
        "a;",
        "$1",
        "k=v",
        "a.b",
        "null",
        "1.10",
        "[8 rows]",
        "é",
        "\ud800",
        "; where",
    ]
)
strings = awkward | st.text(max_size=4) | st.just("a-long.value/that-1234-many.rows/share")
scalars = st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats(allow_nan=False) | strings
keys = st.sampled_from(["id", "name", "n"]) | awkward


@st.composite
def tables(draw, values):
    columns = draw(st.dictionaries(keys, st.lists(values, min_size=1, max_size=3), min_size=1, max_size=4))
    random = draw(st.randoms(use_true_random=True))
    rows = [
        {key: random.choice(choices) for key, choices in columns.items() if random.random() < 0.93}
        for _ in range(draw(st.integers(2, 10)))
    ]
    return {f"k{n}": row for n, row in enumerate(rows)} if draw(st.booleans()) else rows


values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3) | tables(inner),
    max_leaves=8,
)


def spelled(text):
    return json.loads(text, parse_int=lambda n: ("number", n), parse_float=lambda n: ("number", n))


@settings(max_examples=80)
@given(tables(values), st.booleans())
def test_tables_decode_to_the_same_values(table, is_nested):
    text = json.dumps({"data": table, "more": [table]} if is_nested else table, indent=1)
    assert spelled(decode(sent(text, "curl api", only("headroom", minRows=2)))) == spelled(text)


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_big_integers_spellings_and_kinds_of_nothing_survive(mode):
    notes = ['"note": null', '"note": ""', '"other": 1', '"note": "a | b, c"'] * 3
    text = "[" + ",\n".join(f'{{"id": {2**63 + n}, "price": {n}.10, {note}}}' for n, note in enumerate(notes)) + "]"
    table = sent(text, "curl api", mode)
    assert table.startswith("[12 rows] id price note")
    assert spelled(decode(table)) == spelled(text)


@pytest.mark.parametrize("rows", [1, 12])
@pytest.mark.parametrize("spelling", ["Jos\\u00e9", "José", "\\u003cb\\u003E", "a\\/b", "a\u00a0b", "\\\\", '\\"'])
def test_a_string_keeps_its_spelling(spelling, rows):
    text = "[" + ",\n  ".join(f'{{\n    "id": {n},\n    "{spelling}": "{spelling}{n}"}}' for n in range(rows)) + "]"
    shown = sent(text, "curl api", only("headroom"))
    assert shown != text and shown.count(spelling) >= rows + 1
    assert decode(shown) == "".join(text.replace("\n", "").split(" "))


@pytest.mark.parametrize("around", ["Save this:\n\n```json\n{}\n```\n", "Save this:\n<pre>\n{}\n</pre>"])
def test_json_in_a_documents_code_block_stays_exact(around):
    assert sent(around.format(ROWS), "curl -s docs/seed") == around.format(ROWS)


@pytest.mark.parametrize("command", ["jq --indent 4 . a.json", "jq --tab .rows a.json", "curl api | jq --indent 4 ."])
def test_json_whose_layout_was_asked_for_stays(command):
    assert sent(ROWS, command) == ROWS


def test_json_lines_become_a_table_and_the_text_around_them_stays():
    rows = "\n".join(json.dumps({"event": f"e{n}", "milliseconds": n}, separators=(",", ":")) for n in range(20))
    table = sent(f"starting\n{rows}\ndone", "./events", only("headroom"))
    assert "[20 rows of JSON lines]" in table
    assert decode(table) == f"starting\n{rows}\ndone"


def test_json_that_was_cut_short_loses_only_space():
    text = "\n".join(json.dumps([{"id": n, "name": "a b"} for n in range(9)], indent=2).split("\n")[:20])
    assert sent(text, "curl api | head -20", only("headroom")) == "".join(text.split()).replace("ab", "a b")


@pytest.mark.parametrize("text", ['{"a": 1, "a": 2}', "[" * 5000 + "]" * 5000, '{"a": nope}'], ids=range(3))
def test_json_that_cannot_be_held_exactly_is_left_alone(text):
    assert sent(text, "curl api", only("headroom")) == text


def test_a_json_file_stays_exact():
    text = json.dumps([{"id": n} for n in range(300)], indent=2)
    assert sent(text, "cat data.json", "rtk") == text


ROWS = json.dumps([{"id": n, "name": f"n{n}"} for n in range(12)], indent=2)


@pytest.mark.parametrize(
    "command", ["hg cat data.json", "svn cat ^/data", "curl file:///data.json", "az storage blob download -n a.json"]
)
def test_rows_stay_exact_if_the_command_shows_a_file(command):
    assert sent(ROWS, command) == ROWS != sent(ROWS, "./report")


def test_values_that_a_test_compares_stay_exact():
    text = f"FAIL\nexpected:\n{ROWS}\ngot:\n{ROWS.replace('  ', '    ')}\n"
    assert sent(text, "./check") == text


def test_a_byte_order_mark_stays():
    assert sent(f"\ufeff{ROWS}", "curl api").startswith("\ufeff[12 rows]")


def test_json_lines_that_a_blank_line_parts_are_two_tables():
    lines = "\n".join(json.dumps({"event": f"e{n}", "milliseconds": n}) for n in range(9))
    assert sent(f"{lines}\n\n{lines}", "curl a; echo; curl b").count("[9 rows of JSON lines]") == 2


def test_numbers_that_python_would_spell_otherwise_are_not_its_rows():
    text = "(1.50, 0x10)\n" * 20
    assert sent(text, "./plot") == text
