"""`tersewire doctor --live`, against the strict mock as a sound provider and as faulty ones."""

import re
import subprocess

import pytest

from support.caching import MarkedCache
from support.clock import Clock
from support.model import Refuse, Say
from support.proxy import environment, tersewire

KEY, LOAD, WANTED = "sk-ant-api03-secret-of-the-test", "tersewire_load_tools", "fig_greenhouse_humidity"


def model(seen):
    if LOAD not in seen.tool_names or seen.results[-1:] == ["61 percent"]:
        return Say("OK", thinks="thinking" in seen.body)
    return Say(calls=[(WANTED, {"bed": 7}) if seen.loaded else (LOAD, {"names": [WANTED]})])


@pytest.fixture
def doctor(tmp_path, provider):
    """Answers its question, and lets each of its waits pass. Gives the status, the rows and all that it printed."""
    clock = Clock(tmp_path)
    provider.cache, provider.otherwise = MarkedCache(clock), model

    def run(**variables):
        variables = variables or {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": provider.url}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command, said = [*clock.launcher, "doctor", "--live"], ""
        with subprocess.Popen(command, env=environment(HOME=tmp_path, **variables), text=True, **pipes) as process:
            process.stdin.write("y\n")
            process.stdin.close()
            for line in process.stderr:
                said += line
                if wait := re.search(r"Waiting (\d+) seconds", line):
                    clock.pass_(int(wait[1]))
            table = process.stdout.read()
        assert not re.search(r"secret-of|127\.0\.0\.1|Traceback", said + table), said + table
        assert not (tmp_path / ".local").exists()
        return process.returncode, re.findall(r"\| (pass|FAIL|unclear) \|", table), said + table

    return run


def test_a_sound_provider_passes_at_about_the_stated_price(doctor, provider):
    status, rows, printed = doctor()
    assert (status, rows) == (0, ["pass"] * 5), printed
    assert "own text in its place was refused" in printed
    assert len(provider.violations) == 1
    stated, spent = map(float, re.findall(r"\$([\d.]*\d)", printed))
    assert stated / 4 < spent <= stated < 0.1


def test_a_provider_that_fails_each_check(doctor, provider):
    def without_marks_or_deferral(body):
        if body.get("tools"):
            body["tools"] = [tool | {"defer_loading": False} for tool in body["tools"]]
            return body
        return body | {"model": "another cache"} if body["max_tokens"] == 0 else body

    def drops_thinking(seen):
        provider.cache.minimum = 10**6 if seen.tools else 1024
        say = model(seen)
        say.extra = {"input_transformations": [{"type": "thinking_dropped"}]}
        return say

    provider.cache.gateway, provider.otherwise = without_marks_or_deferral, drops_thinking
    status, rows, printed = doctor()
    assert (status, rows) == (1, ["FAIL"] * 5), printed


def test_a_refusal_is_shown_though_the_safety_net_mends_it_and_holds_no_secret(doctor, provider):
    words = f"not for {KEY} of 0b1c2d3e-aaaa-bbbb-cccc-0123456789ab"
    provider.on_refresh = Refuse(400, words)
    provider.otherwise = lambda seen: Refuse(400, "bad defer_loading") if LOAD in seen.tool_names else Say("OK")
    status, rows, printed = doctor()
    assert (status, rows) == (1, ["unclear", "pass", "FAIL", "FAIL", "unclear"]), printed
    assert "HTTP 400: bad defer_loading" in printed
    assert "HTTP 400: not for ... of ..." in printed


def test_openai(doctor, provider):
    provider.cache = None
    status, rows, printed = doctor(OPENAI_API_KEY="sk-secret-of-the-test", OPENAI_BASE_URL=f"{provider.url}/v1/")
    assert (status, rows, provider.violations) == (0, ["pass"], []), printed


def test_a_shared_database_is_left_alone(doctor, provider):
    provider.cache = None
    status, rows, printed = doctor(
        OPENAI_API_KEY="sk-test", OPENAI_BASE_URL=f"{provider.url}/v1", TERSEWIRE_DATABASE_URL="can't be opened"
    )
    assert (status, rows) == (0, ["pass"]), printed


@pytest.mark.parametrize(
    ("key", "words"),
    [(KEY, "for about $0.0"), ("", "Set ANTHROPIC_API_KEY"), ("sk-ant-oat01-x", "subscription"), ("a\nb", "not hold")],
)
def test_nothing_is_sent_without_a_yes_and_an_api_key(provider, key, words):
    done = tersewire("doctor", "--live", env={"ANTHROPIC_API_KEY": key, "ANTHROPIC_BASE_URL": provider.url}, input="\n")
    assert (done.returncode, provider.seen) == (1, [])
    assert words in done.stderr
