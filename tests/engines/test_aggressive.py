import json
import re

import pytest

from support.talk import long_log, source_file
from tersewire.engines.aggressive.names import names_in
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.markers import ccr_marker
from tersewire.engines.pipeline import Step, compress


def run(command, text, redeemable=True, is_error=False, **config):
    block = Block("tool", text, Call("Bash", {"command": command}), is_error)
    return compress(block, [Step.of("aggressive", config)], Context(), redeemable)


def test_a_cut_says_how_much_went_and_has_a_marker_only_if_it_can_be_redeemed():
    result = run("./worker", long_log())
    shown = [line for line in result.text.split("\n") if line in long_log().split("\n")]
    omitted, total = map(int, re.search(r"(\d+) of (\d+) lines omitted", result.text).groups())
    assert total - omitted == len(list(filter(None, shown)))
    assert len(result.text) < 2048 * 4
    assert (result.cited, ccr_marker(long_log()) in result.text) == (long_log(), True)
    plain = run("./worker", long_log(), redeemable=False)
    assert (plain.cited, "CCR" in plain.text, "lines omitted" in plain.text) == (None, False, True)


@pytest.mark.parametrize(
    "rare",
    [
        ["10:03:00 INFO switched to the standby region"],
        ["数据库连接失败"],
        ["E   KeyError: 'id'", "E   assert 1 == 2", "E   TimeoutError"],
        ["ERROR collecting tests/test_a.py", "ImportError: no module named yaml"],
    ],
)
def test_rare_lines_and_each_failure_survive_among_thousands(rare):
    lines = long_log(lines=5000).split("\n")
    for number, line in enumerate(rare, 1):
        lines.insert(1200 * number, line)
    assert set(rare) <= set(run("./worker", "\n".join(lines)).text.split("\n"))


def test_a_search_keeps_every_file_and_each_hit_its_own_text():
    hits = [f"src/part{file}.py:{n}:    total += price * {file * n}" for file in range(30) for n in range(1, 40)]
    shown = [line for line in run("grep -rn price src", "\n".join(hits)).text.split("\n") if line.startswith("src/")]
    assert set(shown) < set(hits)
    assert len({line.partition(":")[0] for line in shown}) == 30


def test_json_keeps_its_ends_its_failed_rows_and_the_spelling_of_its_numbers():
    rows = [{"id": 2**60 + n, "price": "@", "state": "failed" if n == 250 else "open"} for n in range(500)]
    sample = run("curl -s http://api.test", json.dumps(rows).replace('"@"', "1.10")).text.split("\n")[0]
    kept = [row["id"] - 2**60 for row in json.loads(sample) if isinstance(row, dict)]
    assert kept == [0, 1, 2, 3, 4, 250, 498, 499]
    assert '"price":1.10' in sample
    assert "492 more items" in sample


def test_a_name_is_listed_whole_or_not_at_all():
    name = "part-" + "ab_" * 40 + "end"
    lines = [f"step {n} {'x' * 500} {name} job_{n}" for n in range(40)]
    listed = run("./worker", "\n".join(lines)).text.partition("Names in the omitted part: ")[2].split()
    assert "job_20" in listed
    assert set(listed) <= set(" ".join(lines).split())


@pytest.mark.parametrize(
    ("reason", "command", "text", "options"),
    [
        ("kept_until_old", "cat shop.py", source_file(functions=200), {}),
        ("strategy_disabled", "./worker", long_log(), {"toolStrategies": {"shellOutput": False}}),
        ("strategy_disabled", "./worker", long_log(), {"toolStrategies": {"errorMessage": False}, "is_error": True}),
        ("strategy_disabled", "grep -rn a .", "a.py:1:a\n" * 2000, {"toolStrategies": {"grepSearch": False}}),
        ("strategy_disabled", "curl -s http://api.test", json.dumps([1] * 9000), {"toolStrategies": {"json": False}}),
        ("below_max_tokens", "./worker", long_log(), {"maxTokensPerMessage": 10_000}),
        ("below_min_savings", "./worker", long_log(), {"minSavingsThreshold": 0.95}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_skip_has_its_reason(reason, command, text, options):
    assert run(command, text, **options).steps[0].reason == reason


def test_gutters_numbers_and_drawing_data_are_not_names():
    text = "src/shop.ts-260-export maxRetry\n261-useCache 2030-01-01T10 d='2v12a2' 9f3c2ab 0001_initial.py"
    assert list(names_in(text)) == ["shop.ts", "maxRetry", "useCache", "9f3c2ab", "0001_initial.py"]
