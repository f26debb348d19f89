"""JSON that is somebody's text, and values that look like others, keep their spelling."""

import json

import pytest

from support.pipelines import sent

ROWS = json.dumps([{"id": n, "name": f"user{n}", "role": "member"} for n in range(10)], indent=2)
SETTINGS = json.dumps({f"key{n}": [n] for n in range(9)}, indent=4)


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("curl -s localhost/files/7 | jq -r .content", SETTINGS),
        ("sqlite3 app.db 'select body from files'", ROWS),
        ("redis-cli get seed", ROWS),
        ("node check.js", SETTINGS),
        ("curl -s localhost/jobs/7", json.dumps({"id": 7, "exit_code": 0, "stdout": ROWS}, separators=(",", ":"))),
        ("curl -s localhost/guide", f"Save this:\n\n[source,json]\n----\n{ROWS}\n----\n"),
        ("curl -s localhost/guide", f"1. Save this:\n\n    ```json\n{ROWS}\n    ```\n"),
        ("curl -s localhost/install", f"#!/bin/sh\ncat > seed.json <<'EOF'\n{ROWS}\nEOF\n"),
        ("curl -s localhost/seed", f'SEED = """\n{ROWS}\n"""\n'),
        ("python dump.py", ascii([{"id": n, "tags": ("café", n)} for n in range(9)])),
    ],
    ids=lambda each: each[:24],
)
def test_stored_text_stays_exact(command, text):
    assert sent(text, command) == text


@pytest.mark.parametrize(
    "command", ["sqlite3 -json app.db 'select * from users'", "curl -s localhost/users | jq .data"]
)
def test_rows_that_were_asked_for_as_json_are_data(command):
    assert sent(ROWS, command).startswith("[10 rows]")


@pytest.mark.parametrize("string", ["0x1F", "1_000", "nil", "'a'", "(1,)"])
def test_a_string_that_reads_as_another_value_keeps_its_quotes(string):
    rows = [{"id": n, "value": f"v{n}" if n else string} for n in range(9)]
    assert f'\n0 "{string}"\n1 v1\n' in sent(json.dumps(rows), "curl localhost")


def test_a_float_that_is_no_number_is_no_string_either():
    rows = [(n, value) for n, value in enumerate([float("nan"), "nan", float("-inf"), *range(40)])]
    assert '\n0 nan\n1 "nan"\n2 -inf\n' in sent(str(rows), "python dump.py")


def test_a_tree_of_names_that_start_with_a_digit_keeps_its_indentation():
    table = "  PID STAT COMMAND\n26071 Ss   0sh\n26072 S      0sh\n26074 S        7z\n26073 S      7z\n"
    assert sent(table, "ps -H") == table
