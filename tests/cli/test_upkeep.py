"""`compress`, `doctor` and `purge`."""

import re
import socket
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from support.model import Refuse
from support.proxy import eventually
from support.talk import Talk, json_output, source_file
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.cli.doctor.history import FIXES
from tersewire.addon.cli.main import main
from tersewire.addon.control.parts import own_parts


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", {})

    def run(*arguments, input=None):
        arguments = [*map(str, arguments), "--data-dir", str(tmp_path / "data")]
        return CliRunner().invoke(main, arguments, input, catch_exceptions=False)

    return run


def test_compress_prints_what_the_proxy_sends(run, proxy, provider, tmp_path):
    talk = Talk(proxy, provider)
    talk.run("curl api", json_output())
    (tmp_path / "out").write_text(json_output())
    ran = run("compress", "out", "--command", "curl api", "--explain")
    assert [ran.stdout] == talk.finish() and "% fewer, by" in ran.stderr and "headroom: " in ran.stderr
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("content", [source_file().replace("\n", " \r\n").encode(), b"", b"\xff\x00\xfe"], ids=range(3))
def test_compress_leaves_a_file_that_was_read_exact(run, content):
    ran = run("compress", "--command", "cat shop.py", "--mode", "rtk", input=content)
    assert ran.stdout_bytes == content and "unchanged" in ran.stderr


def test_the_marker_that_compress_prints_resolves(run):
    cut = run("compress", "--command", "curl api", "--mode", "rtk", input=json_output(rows=400)).stdout
    assert run("retrieve", cut.rpartition("[CCR")[2]).stdout == json_output(rows=400)


def test_compress_names_the_nearest_mode(run):
    ran = run("compress", "--mode", "stakced", input="a")
    assert ran.exit_code == 1 and "did you mean 'stacked'" in ran.stderr


@pytest.mark.parametrize(
    ("path", "content", "words"),
    [
        ("s.yaml", "exclusions: [anthropic/*]", "which is excluded"),
        ("s.yaml", "comboOverrides: {anthropic/*: rtk}", "Mode rtk (as set for anthropic/"),
        (".rtk/filters.json", "[]", "it is not trusted"),
    ],
)
def test_compress_says_what_kept_it_from_the_usual(run, tmp_path, path, content, words):
    (tmp_path / ".rtk").mkdir()
    (tmp_path / "s.yaml").touch()
    (tmp_path / path).write_text(content)
    assert words in run("compress", "--command", "make", "--config", "s.yaml", input="done").stderr


FREE_PORTS = "--port", 0, "--control-port", 0


def test_doctor_passes_a_new_install_and_makes_nothing(run, tmp_path):
    ran = run("doctor", *FREE_PORTS)
    assert ran.exit_code == 0 and "All is well" in ran.stdout and "SigV4" in ran.stdout
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("path", "content", "words", "status"),
    [
        ("s.yaml", "defaultMod: rtk", "did you mean 'defaultMode'", 1),
        ("s.yaml", "stackedPipeline: [llmlingua]", "tersewire models pull", 1),
        ("s.yaml", "liveZone: {enabled: true}", "liveZone has no effect", 0),
        ("s.yaml", "rtkConfig: {enabledFilters: [pytest]}", "did you mean 'test-pytest'", 0),
        ("data/rtk/filters.json", "{", "filters.json", 0),
        ("data/rules/en/mine.json", "{", "mine.json", 1),
        ("data/tersewire.db", "not a database" * 99, "set aside", 1),
    ],
    ids=range(7),
)
def test_doctor_names_each_fault(run, tmp_path, path, content, words, status):
    (tmp_path / "s.yaml").touch()
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text(content)
    ran = run("doctor", "--config", "s.yaml", *FREE_PORTS)
    assert words in ran.stdout and ran.exit_code == status and "All is well" not in ran.stdout


def test_doctor_names_a_taken_port_and_what_went_wrong_lately(run, tmp_path):
    with own_parts(tmp_path / "data") as parts:
        for kind in ("provider_refused_rewrite", "thinking_dropped"):
            parts.store.faults.report(kind, "the detail")
        for reason in ("refused", "signed"):
            labels = "local", "anthropic", "claude-x", "anthropic", "off"
            call = CallRecord(time.time(), *labels, skip_reason=reason, conversation="abcdef1234", subscription=True)
            call.status = 200
            parts.accountant.record(call)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        shown = run("doctor", "--port", taken.getsockname()[1], "--control-port", 0).stdout
    for words in ("another --port", "provider_refused_rewrite", "thinking_dropped", "abcdef12 (claude-x", "SigV4 went"):
        assert words in shown
    assert shown.count("Fix: ") == 5


def test_purge_leaves_no_text_in_any_file_and_keeps_the_settings(run, serve, provider, tmp_path):
    def holders():
        return [
            file.name for file in (tmp_path / "data").rglob("*") if file.is_file() and b"quartz" in file.read_bytes()
        ]

    proxy = serve("--mode", "rtk", settings={"rtkConfig": {"rawOutputRetention": "always"}})
    talk = Talk(proxy, provider)
    talk.run("curl api", json_output("quartz", 400))
    talk.finish()
    eventually(lambda: proxy.api("GET", "/api/context/call-texts").json()["calls"] == 2)
    proxy.stop()
    run("keys", "create", "mine")
    assert run("purge", input="n\n").exit_code == 1 and holders()  # the raw output; the rest is sealed
    assert run("purge", "--only", "captures", "-y").stdout == "Deleted the text of 2 calls.\n"
    assert "2 calls" in run("stats").stdout
    assert "1 cut" in run("purge", input="y\n").stdout
    assert holders() == [] and "No calls" in run("stats").stdout and "mine" in run("keys", "list").stdout


def test_doctor_does_not_say_that_all_is_well_after_a_refused_conversation(run, serve, provider):
    talk = Talk(proxy := serve(), provider)
    talk.run("curl localhost/orders", json_output())
    provider.otherwise = lambda _seen: Refuse(400, "Invalid `signature` in `thinking` block")
    assert talk.post().status_code == 400
    proxy.stop()
    shown = run("doctor", *FREE_PORTS).stdout
    assert "refused with a 400" in shown and "All is well" not in shown


def test_doctor_has_a_fix_for_every_kind_of_fault():
    source = "".join(path.read_text() for path in (Path(__file__).parents[2] / "addon").rglob("*.py"))
    kinds = {
        *re.findall(r'(?:faults\.report|StoreError)\(\s*"(\w+)"', source),
        *re.findall(r'Remedy\.\w+: \("(\w+)"', source),
    }
    assert len(kinds) > 20 and kinds - FIXES.keys() == set()
