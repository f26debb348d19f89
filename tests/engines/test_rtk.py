import json
import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.pipelines import compressed, numbered, only, sent
from support.talk import Talk, long_log
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.masking import redact
from tersewire.engines.pipeline import compress
from tersewire.engines.rtk import ENGINE, RtkConfig, raw_output
from tersewire.engines.rtk.library import purge_raw_output

RUN = "=== test session starts ===\n{}=== 20 passed in 0.10s ===\n".format
PASSES = RUN("".join(f"tests/test_tax.py::test_rate_{n} PASSED [ 10%]\n" for n in range(20)))
COUNT = RUN("tests/test_tax.py: 20 passed\n")
TEMPTING = [
    *("  },", "trailing  ", "crlf\r", "\x1b[31mred\x1b[0m", "", "=" * 40, "a.py:3: error: x", "src/a/b.py", "7\tseven"),
    *("a.py::test_a PASSED", '  {"id": 1,  "n": 1.10},', "[", "]", '- button "Go" [ref=e1]', "a    1    2"),
]
files = st.lists(st.tuples(st.sampled_from(TEMPTING), st.integers(1, 60))).map(
    lambda runs: "\n".join(["first", *(line for line, times in runs for _ in range(times)), "last"])
)
READS = [
    "cat data.json",
    "cd x && sed -n '1,900p' a.py",
    "git show HEAD:a.py",
    "pytest; cat a.py",
    "head -900 a | tail -800",
]


@given(files, st.sampled_from([*READS, Call("read_file", {"path": "a.py"})]), st.sampled_from(["stacked", "rtk"]))
def test_a_file_stays_exact(text, call, mode):
    assert sent(text, call, mode) == text


@given(
    files, st.sampled_from(["nl -ba a.py", Call("Read", {"file_path": "a.py"})]), st.sampled_from(["stacked", "rtk"])
)
def test_a_numbered_file_keeps_each_line_under_its_number(text, call, mode):
    shown = sent(numbered(text), call, mode).split("\n")
    for number, (line, got) in enumerate(zip(text.split("\n"), shown, strict=True), 1):
        assert got in (f"{number}\t{line}", numbered(line, number)) or got == line == ""


@pytest.mark.parametrize(
    ("call", "wrap"),
    [
        ("cd app && CI=1 uv run pytest -v 2>&1 | tail -50", "Exit code 1\n{}".format),
        (Call("shell", {"command": ["bash", "-lc", "python -m pytest"]}), "Wall time: 1 seconds\nOutput:\n{}".format),
        (
            Call("run_shell_command", {"command": "pytest"}),
            "<untrusted_context>\nOutput: {}</untrusted_context>".format,
        ),
        (
            Call("exec", {"input": 'text(await tools.exec_command({cmd: "pytest -v"}))'}),
            lambda text: json.dumps({"chunk_id": "a1", "exit_code": 0, "output": text}),
        ),
        ("make check", str),
        (None, str),
    ],
)
def test_the_output_is_filtered_inside_each_clients_wrapper(call, wrap):
    assert sent(wrap(PASSES), call) == wrap(COUNT)


def test_without_a_command_only_what_is_recognised_changes():
    assert ENGINE.apply("src/app.py:1:import os\nsrc/app.py:2:import re\nsrc/app.py:3:import io\n") == (
        "src/app.py\n1:import os\n2:import re\n3:import io\n"
    )
    assert ENGINE.apply(long_log()) == long_log()
    assert sent(PASSES, Call("run_tests")) == COUNT
    assert sent(f"Notes\n{PASSES}", Call("fetch_notes"), "rtk") == f"Notes\n{PASSES}"


@pytest.mark.parametrize(
    "config", [{"disabledFilters": ["test-pytest"]}, {"enabledFilters": ["make"]}, {"applyToToolResults": False}]
)
def test_a_filter_can_be_turned_off(config):
    assert sent(PASSES, "pytest", only("rtk", **config)) == PASSES


def test_the_limits_and_thresholds_are_honoured():
    prose = "".join(f"{a}{b}{c} {c}{a} {b}{c}{a}{a}\n" for a in "ghijkl" for b in "mnopqr" for c in "stuvwxyz")
    assert sent(prose, steps=only("rtk", intensity="standard", maxLinesPerResult=30)).count("\n") == 31
    assert len(sent(prose, steps=only("rtk", maxCharsPerResult=500))) < 550
    assert sent(prose, steps=only("rtk", maxLinesPerResult=0)) == prose
    same = "waiting for the database to come up\n" * 4
    assert sent(same, "docker logs db", only("rtk")) == "waiting for the database to come up\n[line repeated 4x]\n"
    assert "repeated" not in sent(same, "docker logs db", only("rtk", deduplicateThreshold=5))
    alike = "".join(f"{n} rows copied\n" for n in range(5))
    assert sent(alike, steps=only("rtk", enableGrouping=True)) == "0 rows copied\n[rtk:grouped ×5]\n"


def message(role, text, **config):
    result = compress(Block(role, text), only("rtk", **config), Context())
    assert result.steps[0].status != "failed"
    return result.text


def test_messages_are_filtered_only_on_request():
    fenced = "Here:\n```\n{}```\nWhy?".format
    assert (
        message("user", fenced(PASSES))
        == message("user", fenced(PASSES), applyToAssistantMessages=True)
        == fenced(PASSES)
    )
    assert message("user", fenced(PASSES), applyToCodeBlocks=True) == fenced(COUNT)
    assert message("assistant", PASSES, applyToAssistantMessages=True) == COUNT


def test_comments_are_cut_on_request_but_not_from_strings():
    comment = "# a long comment that says little about what the code below it does\n"
    code = f'```python\n{comment}def f():\n    """Doc."""\n    return """\n{comment}"""\n```'
    options = {"applyToCodeBlocks": True, "stripCodeComments": True}
    stripped = message("user", code, **options)
    assert stripped == code.replace(comment, "", 1).removesuffix("```") + "# [1 line of comments omitted]\n```"
    assert "Doc." not in message("user", code, preserveDocstrings=False, **options)
    assert message("user", code, intensity="lossless", **options) == code


def pointers(folder, text, dry_run=False, **config):
    result = compressed(text, steps=only("rtk", **config), context=Context(data_dir=folder, dry_run=dry_run))
    return result.steps[0].details.get("rawOutputPointers", [])


@pytest.mark.parametrize(
    ("retention", "ending", "count"),
    [("never", "FAILED", 0), ("failures", "0 errors", 0), ("failures", "FAILED", 1), ("always", "done", 1)],
)
def test_raw_output_is_kept_as_set(tmp_path, retention, ending, count):
    assert pointers(tmp_path, long_log() + ending, dry_run=True, rawOutputRetention=retention) == []
    assert len(pointers(tmp_path, long_log() + ending, rawOutputRetention=retention)) == count
    assert purge_raw_output(tmp_path) == count


def test_raw_output_has_limits_of_size_number_and_age(tmp_path):
    config = {"rawOutputRetention": "always", "rawOutputMaxBytes": 1024, "rawOutputMaxFiles": 2}
    saved = [pointers(tmp_path, long_log(name), **config)[0] for name in ("é", "ü", "ö")]
    assert max(pointer["bytes"] for pointer in saved) <= 1024
    kept = sorted((tmp_path / "rtk/raw-output").iterdir())
    assert len(kept) == 2 and kept[0].stat().st_mode & 0o077 == 0
    os.utime(kept[0], (0, time.time() - 31 * 86_400))
    assert raw_output.read(kept[0].stem, tmp_path, RtkConfig(), "local") is None
    raw_output.sweep(tmp_path, RtkConfig())
    assert [path.exists() for path in kept] == [False, True]


def test_raw_output_is_read_only_by_the_principal_that_made_it(tmp_path):
    steps = only("rtk", rawOutputRetention="always")
    saved = compressed(long_log(), steps=steps, context=Context(data_dir=tmp_path, principal="../ann"))
    output_id = saved.steps[0].details["rawOutputPointers"][0]["id"]
    read = [raw_output.read(output_id, tmp_path, RtkConfig(), who) for who in ("../ann", "ann", "local")]
    assert read == [long_log(), None, None]
    assert purge_raw_output(tmp_path) == 1


def test_a_folder_that_cannot_be_written_costs_only_the_raw_output(tmp_path):
    (tmp_path / "rtk").write_text("")
    assert pointers(tmp_path, long_log(), rawOutputRetention="always") == []


@pytest.mark.parametrize(
    "line",
    [
        *("sk-ant-api03-{}", "ghp_{}", "x-api-key: {}", "Authorization: Basic {}", "curl -H 'bearer {}'", "--token {}"),
        *("AWS_SECRET_ACCESS_KEY={}", '{{"password": "two {}"}}', "postgres://shop:{}@db/shop", "?token={}&page=2"),
        *("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "eyJhbGciOiJIUzI1.eyJzdWIiOiIx.{}"),
    ],
)
def test_secrets_are_redacted(line):
    redacted = redact(f"before\n{line.format('Zq8Zq8Zq8Zq8Zq8Zq8Zq8')}\nafter")
    assert "Zq8" not in redacted
    assert redacted.startswith("before\n") and redacted.endswith("\nafter")


def test_the_routes_and_a_projects_filter_through_a_real_proxy(serve, provider, tmp_path):
    quiet = {"id": "quiet", "label": "Quiet", "category": "shell", "match": {"commands": ["^work"]}}
    (tmp_path / ".rtk").mkdir()
    (tmp_path / ".rtk/filters.json").write_text(json.dumps(quiet | {"rules": {"dropPatterns": ["INFO"]}}))
    proxy = serve(settings={"rtkConfig": {"rawOutputRetention": "always"}})
    catalogue = proxy.api("GET", "/api/context/rtk/filters").json()
    assert {each["source"] for each in catalogue["filters"]} == {"builtin"}
    assert [(each["source"], each["level"]) for each in catalogue["diagnostics"]] == [("project", "warning")]

    body = {"text": f"{PASSES}API_KEY=hunter2\n", "command": "pytest", "config": {"intensity": "lossless"}}
    trial = proxy.api("POST", "/api/context/rtk/test", json=body).json()
    assert (trial["detection"]["type"], trial["text"]) == ("test-pytest", f"{COUNT}API_KEY=hunter2\n")
    assert trial["compressed"] and trial["compressedTokens"] < trial["originalTokens"]
    address = f"/api/context/rtk/raw-output/{trial['rawOutputPointers'][0]['id']}"
    assert proxy.api("GET", address).text == f"{PASSES}API_KEY=[REDACTED]\n"
    assert proxy.api("GET", address, key="").status_code == 401
    assert proxy.api("GET", f"/api/context/rtk/raw-output/{'0' * 24}").status_code == 404
    assert proxy.api("POST", "/api/context/rtk/test", json={"text": "a", "config": {"level": 1}}).status_code == 400

    proxy.api("PUT", "/api/context/rtk/config", json={"trustProjectFilters": True}).raise_for_status()
    talk = Talk(proxy, provider)
    talk.run("work", f"{long_log()}finished")
    assert talk.finish() == ["finished\n[600 lines omitted by the filter quiet]"]


def test_a_cut_that_saves_less_than_its_marker_costs_is_not_made():
    text = f"rootdir: /srv/shop\nconfigfile: pyproject.toml\nplugins: xdist-3.9.0\n{PASSES}{'.' * 300}!\n"
    assert "omitted" in sent(text, "pytest", "rtk")
    assert sent(text, "pytest", "rtk", redeemable=True) == sent(text, "pytest")
