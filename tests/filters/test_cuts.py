import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.pipelines import only, sent
from tersewire.filters.templates import reports_trouble, templates_of, troubled_templates

ODD_LINES = [
    "10:00:00 INFO switching to the standby region",
    "10:00:00 INFO 数据库连接失败",
    "10:00:00 ERROR job 2500: certificate expired",
]


def log(count=5000):
    return [f"10:{n // 100:02}:{n % 60:02} INFO job {n} done in {n % 90 + 10}ms" for n in range(count)]


@pytest.mark.parametrize("odd", ODD_LINES)
@pytest.mark.parametrize("intensity", ["minimal", "standard", "aggressive"])
@pytest.mark.parametrize("command", ["./worker", "cat worker.log"])
def test_one_odd_line_among_5000_stays(odd, intensity, command):
    lines = log()
    lines.insert(2500, odd)
    result = sent("\n".join(lines), command, only("rtk", intensity=intensity))
    assert odd in result.split("\n")
    assert len(result) < 2000


def test_one_odd_status_stays():
    lines = [f'10.0.0.{n % 200} "GET /cart" {500 if n == 700 else 200} 512' for n in range(2000)]
    assert lines[700] in sent("\n".join(lines), "tail -n 2000 access.log", "rtk")


def test_each_distinct_error_stays_past_the_limit_of_lines():
    words = [f"{a}{b}{c}" for a in "ghijk" for b in "lmnop" for c in "qrstuvwx"]
    errors = [f"ERROR table {word} is locked" for word in words]
    result = sent("\n".join(line for error in errors for line in (error, *log(20))), "cat db.log", "rtk")
    assert [error for error in errors if error not in result] == []


@given(st.lists(st.tuples(st.sampled_from([*ODD_LINES, "job {} done  ", "\tat step {}", "x{}\r"]), st.integers(1, 90))))
def test_a_log_file_loses_only_whole_lines_and_counts_them(runs):
    lines = ["start", *(line.format(n) for line, times in runs for n in range(times)), "end"]
    at = 0
    for line in sent("\n".join(lines), "cat app.log", only("rtk", intensity="aggressive")).split("\n"):
        notice = re.fullmatch(r"\[(\d+) (?:similar )?lines? omitted.*\]", line)
        assert notice or line == lines[at]
        at += int(notice[1]) if notice else 1
    assert at == len(lines)


def test_the_default_cuts_no_log():
    text = "\n".join(log())
    assert sent(text, "cat worker.log") == text
    assert sent(text, "./worker") == text


@pytest.mark.parametrize("line", ["KeyError", "E   assert 1", "  ✕ pays", "500error", "ОШИБКА", "took 5s, timed out"])
def test_trouble_is_found_among_many_unlike_lines(line):
    lines = [f"{a}{b}{c} is well" for a in "ghijk" for b in "lmnop" for c in "qrstuvwx"]
    lines.insert(150, line)
    assert reports_trouble(line)
    assert troubled_templates(lines, templates_of(lines)) == set(templates_of([line]))


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_three_failures_keep_three_reasons(mode):
    reasons = ["KeyError: 'CH'", "assert 2.94 == 2.95", "Failed: DID NOT RAISE"]
    passes = "".join(f"tests/test_tax.py::test_rate_{n} PASSED [ 10%]\n" for n in range(400))
    reports = "".join(
        f"______ test_{n} ______\n\n>       check()\nE       {reason}\n\ntests/test_tax.py:{n}: Error\n"
        for n, reason in enumerate(reasons)
    )
    result = sent(
        f"{passes}====== FAILURES ======\n{reports}====== 3 failed, 400 passed in 1.0s ======\n", "pytest -v", mode
    )
    assert [fact for fact in (*reasons, "3 failed, 400 passed", "tests/test_tax.py:2") if fact not in result] == []
    assert "test_rate_7" not in result


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
def test_a_jest_suite_that_does_not_compile_stays_beside_one_that_passes(mode):
    ticks = "".join(f"  ✓ adds item {n} (1 ms)\n" for n in range(300))
    failure = "FAIL tax.test.js\n  ● Test suite failed to run\n\n    SyntaxError: Unexpected token (3:9)\n"
    end = f"{failure}\nTest Suites: 1 failed, 1 passed, 2 total\nTests:       300 passed, 300 total\n"
    assert sent(f"PASS cart.test.js\n{ticks}{end}", "npm test", mode) == f"PASS cart.test.js\n  ✓ 300 passed\n{end}"


def test_a_short_table_and_unfinished_json_are_not_sampled():
    table = "".join(f"{n} loss 0.{97 - n}\n" for n in range(30))
    assert sent(table, "./train", "rtk") == table
    records = "[\n" + "".join(f'  {{\n    "id": {n},\n    "total": {n * 7}\n  }},\n' for n in range(200))
    assert "omitted" not in sent(records, "./export | head -801", "rtk")
