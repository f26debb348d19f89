"""Each real agent fixes a bug under `tersewire run`, steered by a script that sees only what we sent."""

import json
import re
import subprocess
import sys
from functools import partial

import pytest
from clients.conftest import APP, PATH
from clients.steering import CLIENTS, CODEX, PROMPT, follow

from support.caching import MarkedCache
from support.clock import Clock
from support.dialects import Item
from support.model import Say
from support.proxy import tersewire
from support.talk import BOUND_MODEL, plain_report

WINGS = ("east", "west")
RETRIEVE = "omniroute_ccr_retrieve"


def fix_the_bug(client, path, retrieval, is_off):
    """Yields each call of the model, and is sent the request that holds its result."""
    read = client.read or (lambda path: client.shell(f"cat {path}"))
    assert "test_app.py" in client.result((yield client.shell("ls -la")))
    first_read = client.result((yield read(path)))
    seen = yield client.shell(f"{sys.executable} -B -m unittest -v")
    assert "13 != 7" in client.result(seen)
    assert ("test_plain_40" in client.result(seen)) == is_off
    if retrieval:
        arguments = {"hash": re.search(r"CCR retrieve hash=(\w+)", seen.results[-1])[1]}
        if retrieval == "mcp" and "ToolSearch" in seen.tool_names:
            seen = yield "ToolSearch", {"query": f"select:mcp__tersewire__{RETRIEVE}"}
        names = [tool.get("name", "") for tool in seen.body.get("tools", [])]
        name = next(n for n in names if n.endswith(f"_{RETRIEVE}")) if retrieval == "mcp" else RETRIEVE
        assert retrieval == "mcp" or RETRIEVE in seen.tool_names
        assert "priced basket 2775 for" in (yield name, arguments).results[-1]
    second_read = client.result((yield read(path)))
    assert is_off or ("shop_step_7" in second_read) != client.has_tools  # a file in a message stays
    old = re.search(r" {4}return price \+ \w+", first_read)[0]
    yield client.edit(path, old, old.replace("+", "-"))


AGENTS = ("claude", "codex", "gemini", "opencode")
CASES = [
    *(
        (name, mode, "proxy" * (mode == "rtk" and "login" not in name and client.has_tools))
        for name, client in CLIENTS.items()
        for mode in ("off", "stacked", "rtk")
    ),
    *((name, "rtk", "mcp") for name in ("claude", "opencode")),
]


@pytest.mark.parametrize(("name", "mode", "retrieval"), CASES)
def test_the_agent_fixes_the_bug(run, project, provider, name, mode, retrieval):
    steer(run, project, provider, name, mode, retrieval)


@pytest.mark.parametrize("name", [*AGENTS, "copilot", "qwen", "mini"])
def test_its_calls_go_to_the_upstream(run, tmp_path, monkeypatch, project, provider, name):
    (gemini := tmp_path / "home" / ".gemini").mkdir()
    (gemini / "settings.json").write_text(json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}}))
    monkeypatch.setattr(CLIENTS["codex"], "command", [*CODEX, "-c", "hide_agent_reasoning=true"])  # beside our own -c
    turns = steer(partial(run, options=("--upstream", provider.url)), project, provider, name, "stacked", "")
    assert {seen.headers["host"] for seen in turns} == {f"127.0.0.1:{provider.port}"}
    assert all(seen.path.removeprefix("/compatible-mode").startswith("/v1") for seen in turns)


@pytest.mark.parametrize("name", AGENTS)
def test_it_works_through_a_teams_server(run, serve, tmp_path, project, provider, name):
    server = serve("--behind-tls", upstream=None, data_dir=tmp_path / "server", env=provider.as_outer_proxy())
    key = tersewire("keys", "create", "ada", "--data-dir", server.data_dir).stdout.strip()

    def through_server(mode, command, variables):
        return run(mode, command, variables | {"TERSEWIRE_KEY": key}, options=("--server", server.url))

    turns = steer(through_server, project, provider, name, "stacked", "")
    assert key not in str([seen.headers for seen in provider.seen])
    assert server.stats()["total"]["count"] >= len(turns)


def test_cline_does_not_hand_its_work_to_a_hub_that_began_without_us(run, tmp_path, provider):
    bare = {"env": {"HOME": str(tmp_path / "home"), "PATH": PATH}, "cwd": tmp_path, "check": True, "timeout": 240}
    subprocess.run(["cline", "hub", "start"], **bare)
    try:
        line = run("stacked", ["cline", "--act", *CLIENTS["cline"].command[1:]], CLIENTS["cline"].variables)
    finally:
        subprocess.run(["cline", "hub", "stop"], **bare)
    assert "on 1 call" in line


def steer(run, project, provider, name, mode, retrieval):
    """Gives the requests of the agent's turns."""
    client, provider.takes_websockets = CLIENTS[name], name != "codex-http"
    turns, failures = follow(provider, client, fix_the_bug(client, str(project / "app.py"), retrieval, mode == "off"))
    if retrieval == "mcp":
        line = run(mode, client.command + client.with_mcp, client.variables | client.mcp_variables)
    else:
        line = run(mode, client.command, client.variables)
    assert failures == []
    assert (project / "app.py").read_text() == APP.replace("price + discount", "price - discount")
    assert provider.rewrites(turns) == []
    assert "login" not in name or RETRIEVE not in turns[-1].tool_names  # a subscription's tools stay its own
    print(f"{sum(len(seen.raw) for seen in turns):,} bytes in {len(turns)} requests. {line}")
    return turns


@pytest.mark.parametrize("name", ["claude", "claude-deltas"])
def test_claude_codes_sub_agents_and_compaction(run, project, provider, name):
    client, read_by = CLIENTS[name], {}
    cat = client.shell("cat app.py")
    tasks = [("Agent", {"description": w, "prompt": f"Survey the {w}.", "run_in_background": False}) for w in WINGS]

    def model(seen):
        said = " ".join(item.text for item in seen.history if item.kind == "user")
        who = next((wing for wing in WINGS if f"Survey the {wing}." in said), "main")
        if "Keep it short" in said and "All was surveyed." not in said:
            return Say("<summary>All was surveyed.</summary>")
        who = "resumed" if "All was surveyed." in said else who
        plan = [[cat], [cat], tasks] if who == "main" else [[cat], [cat]]
        done = sum(item == Item("assistant", who) for item in seen.history)
        if done < len(plan):
            return Say(who, plan[done], thinks=True)
        read_by[who] = seen.results
        return Say("Surveyed.")  # no thinking: compaction keeps this reply, which the mock would then refuse

    provider.otherwise = model
    run("rtk", client.command, client.variables)
    for prompt in ("/compact Keep it short", "Go on."):
        run("rtk", ["claude", "--continue", "-p", prompt, *client.command[3:]], client.variables)
    assert sorted(read_by) == ["east", "main", "resumed", "west"]
    for first, second in (results[:2] for results in read_by.values()):
        assert APP.strip() in first
        assert "[dedup:ref" in second


def test_claude_code_goes_through_a_batch_and_its_compaction(run, tmp_path, project, provider):
    """Its cache is off, so that a new turn finds it cold without a pause."""
    client, path, turns = CLIENTS["claude"], str(project / "app.py"), []
    for number in range(1, 5):
        (project / f"report{number}").write_text(f"#!/bin/sh\ncat <<END\n{plain_report(number)}END\n")
    survey = [*(f"sh report{number}" for number in range(1, 5)), *(f"echo {number}" for number in range(4))]
    fix = [client.read(path), client.edit(path, "price + discount", "price - discount")]
    steps = [*map(client.shell, survey), None, "retrieve", *fix, None, None, None]

    def model(seen):
        if not seen.tools:
            return Say("Bug")
        turns.append(seen)
        if (step := steps.pop(0)) == "retrieve":
            step = RETRIEVE, {"hash": re.search(r"CCR retrieve hash=(\w+)", seen.results[0])[1]}
        # Compaction keeps the last reply, whose thinking the mock would then refuse.
        return Say("<summary>Next.</summary>", [step] if step else [], thinks=len(steps) > 2)

    provider.otherwise, provider.cache = model, MarkedCache(Clock(tmp_path))
    (settings := tmp_path / "settings.yaml").write_text("defaultMode: aggressive\ncache: {marks: false}\n")
    variables = client.variables | {"DISABLE_PROMPT_CACHING": "1", "ANTHROPIC_MODEL": BOUND_MODEL}
    for start in (["-p", "Survey it."], *(["--continue", "-p", each] for each in (PROMPT, "/compact", "Go on."))):
        run("", ["claude", *start, *client.command[3:]], variables, options=("--config", settings))

    assert steps == []
    assert (project / "app.py").read_text() == APP.replace("price + discount", "price - discount")
    before, batch, fetched = turns[len(survey) : len(survey) + 3]
    assert sum(item.kind == "thinking" for item in before.history) == len(survey)
    assert not any(item.kind == "thinking" for item in batch.history)
    assert all(result.startswith("[COMPRESSED:aging") for result in batch.results[:4])
    assert plain_report(1).strip() in fetched.results[-1]
    assert provider.rewrites(turns[:-1]) == [len(survey) + 1]
    assert turns[-2].results[:4] == batch.results[:4]


@pytest.mark.parametrize("model", [f"anthropic/{BOUND_MODEL}", "openai/gpt-5.5"])
def test_opencode_loads_a_real_servers_tools_on_demand(run, tmp_path, project, provider, model):
    graph, turns = tmp_path / "graph.jsonl", []
    servers = {
        "filesystem": {"command": ["mcp-server-filesystem", str(project)]},
        "memory": {"command": ["mcp-server-memory"], "environment": {"MEMORY_FILE_PATH": str(graph)}},
        "browser": {"command": ["playwright-mcp"]},
    }
    config = {"mcp": {name: {"type": "local", "timeout": 120_000, **server} for name, server in servers.items()}}

    def remember_the_size():
        yield "tersewire_load_tools", {"names": ["filesystem_get_file_info"]}
        size = re.search(r"size: (\d+)", (yield "filesystem_get_file_info", {"path": str(project / "app.py")}))[1]
        yield "tersewire_load_tools", {"names": ["create_entities"]}  # without its server's name
        entity = {"name": "app.py", "entityType": "file", "observations": [f"{size} bytes"]}
        yield "memory_create_entities", {"entities": [entity]}
        yield None

    def answer(seen):
        if not seen.tools:
            return Say("Size")
        turns.append(seen)
        call = steps.send(seen.results[-1] if seen.results else None)
        assert call is None or call[0] in [*seen.tool_names, *seen.loaded]
        return Say("Next.", [call] if call else [], thinks=True)

    steps, provider.otherwise = remember_the_size(), answer
    variables = {
        f"{model.partition('/')[0].upper()}_API_KEY": "sk-dummy",
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
    }
    line = run("", ["opencode", "run", "-m", model, "Remember the size of app.py."], variables, ["--tools-on-demand"])
    assert f"{len(APP)} bytes" in graph.read_text()
    assert (len(turns), provider.rewrites(turns)) == (5, [])
    assert {"bash", "read"} <= set(turns[-1].tool_names)
    assert not any(name.startswith(tuple(servers)) for name in turns[-1].tool_names)
    print(turns[-1].tool_names, line)
