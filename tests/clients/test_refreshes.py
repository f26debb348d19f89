"""A pause is kept warm once: by us, or by an agent that can do it itself."""

import json
import sys

import pytest
from clients.steering import AIDER, ANTHROPIC_KEY, CLIENTS, follow

from support.caching import MarkedCache
from support.clock import Clock
from support.model import Say
from support.talk import source_file

PAUSE = """import os, pathlib, socket, sys, time
port, clock = int(os.environ["HTTPS_PROXY"].rpartition(":")[2]), sys.argv[1]
for step in sys.argv[2:]:
    if step == "ping":  # the agent's own timers keep real time, so they are set short
        pathlib.Path("pinged").unlink(missing_ok=True)
        deadline = time.time() + 60
        while not os.path.exists("pinged") and time.time() < deadline:
            time.sleep(0.1)
        time.sleep(2)
        continue
    os.truncate(clock, os.path.getsize(clock) + int(step))
    socket.create_connection(("127.0.0.1", port)).close()  # wakes the proxy's timers
    time.sleep(0.3)
"""
PAST_A_REFRESH = f"265 {'1 ' * 12}210"


@pytest.fixture
def clock(tmp_path, project, provider):
    (project / "pause.py").write_text(PAUSE)
    clock = Clock(tmp_path)
    provider.cache = MarkedCache(clock)
    return clock


def pause(clock, steps):
    return f"{sys.executable} pause.py {clock.launcher[-1]} {steps}"


def refreshes(provider, max_tokens=0):
    """Ours ask for no token, and an agent's for one."""
    return [seen for seen in provider.seen if seen.body and seen.body.get("max_tokens") == max_tokens]


@pytest.mark.parametrize("name", ["claude", "claude-deltas", "pi", "cline"])
def test_the_cache_is_kept_warm_while_a_command_runs(run, provider, clock, name):
    client = CLIENTS[name]
    commands = "ls -la", "cat app.py", "cat test_app.py", pause(clock, PAST_A_REFRESH)
    turns, _ = follow(provider, client, (client.shell(command) for command in commands))
    line = run("stacked", client.command, client.variables, launcher=clock.launcher)
    (refresh,) = refreshes(provider)
    assert ("thread" in turns[-2].body, "thread" in refresh.body) == (name in ("claude-deltas", "pi"), False)
    assert refresh.history == turns[-2].history
    assert refresh.bill.read == turns[-2].bill.prompt == turns[-1].bill.read
    assert "1 refresh cost" in line
    print(line)


def test_pi_gets_none_once_it_has_sent_its_own(run, tmp_path, project, provider, clock):
    (project / "AGENTS.md").write_text(source_file(functions=900))  # it refreshes only what is worth 5 cents
    (settings := tmp_path / "home/.pi/agent").mkdir(parents=True)
    overrides = {"claude-sonnet-4-6": {"promptCache": {"short": 30}}}  # so it refreshes after 20 seconds
    (settings / "models.json").write_text(json.dumps({"providers": {"anthropic": {"modelOverrides": overrides}}}))
    client = CLIENTS["pi"]
    commands = "ls -la", pause(clock, "200 ping"), pause(clock, PAST_A_REFRESH)
    turns, _ = follow(provider, client, (client.shell(command) for command in commands))
    script = provider.otherwise

    def model(seen):
        if seen.body["max_tokens"] != 1:
            return script(seen)
        (project / "pinged").touch()
        return Say("A")

    provider.otherwise = model
    run("stacked", client.command, client.variables, launcher=clock.launcher)
    assert refreshes(provider) == []
    assert refreshes(provider, 1)[0].bill.read == turns[1].bill.prompt  # it got the text that its thread holds


@pytest.mark.parametrize("pings", ["no", "a flag", "its settings"])
def test_aider_gets_none_if_it_sends_its_own(run, project, provider, clock, pings):
    """Its own come after 295 seconds, and ours after 275. What only its settings say, we learn from the first."""
    (project / "app.py").write_text(source_file(functions=900))  # or too much of its prompt is uncached for a refresh
    options = ["--cache-keepalive-pings", "1"] * (pings == "a flag")
    variables, steps = {}, PAST_A_REFRESH
    if pings == "its settings":
        (project / ".aider.conf.yml").write_text("cache-keepalive-pings: 9\n")
        variables, steps = {"AIDER_CACHE_KEEPALIVE_DELAY": "15"}, "200 ping 30 " + "5 " * 12
    provider.otherwise = lambda seen: (seen.body["max_tokens"] == 1 and (project / "pinged").touch()) or Say("Yes.")
    typed = f"Is it right?\n/run {pause(clock, steps)}\nIs it still?\n"
    command = [*AIDER, "--cache-prompts", *options]
    run("stacked", command, ANTHROPIC_KEY | variables, launcher=clock.launcher, typed=typed)
    assert len(refreshes(provider)) == (pings == "no")
    assert bool(refreshes(provider, 1)) == (pings == "its settings")
