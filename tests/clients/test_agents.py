"""Each real agent fixes a bug under `tersewire run`, steered by a script that sees only what we sent."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from support.model import Say
from support.proxy import TERSEWIRE, tersewire
from support.talk import source_file

BIN = Path(os.environ.get("CLIENTS_DIR", "")) / "node_modules" / ".bin"
PROMPT = "Make the tests pass."
RETRIEVE = "omniroute_ccr_retrieve"
APP = source_file() + "def total(price, discount):\n    return price + discount\n"
TESTS = """import unittest, app
class Total(unittest.TestCase):
    def test_discount(self):
        for n in range(300):
            print(f"INFO priced basket {n * 37} for till {n % 7}")
        self.assertEqual(app.total(10, 3), 7)
for n in range(80):
    setattr(Total, f"test_plain_{n}", lambda self, n=n: self.assertEqual(app.total(n, 0), n))
"""


def patch(path, old, new):
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"


def script_call(tool, argument):
    return "exec", f"text(await tools.{tool}({json.dumps(argument)}));"


@dataclass
class Client:
    command: list
    variables: dict
    shell: object
    edit: object
    read: object = None
    with_mcp: list = field(default_factory=list)  # more arguments, or
    mcp_variables: dict = field(default_factory=dict)


ANTHROPIC_KEY = {"ANTHROPIC_API_KEY": "sk-ant-dummy"}
CLAUDE = {
    "command": ["claude", "-p", PROMPT, "--allowedTools", "Bash", "Read", "Edit", "mcp__tersewire"],
    "shell": lambda command: ("Bash", {"command": command}),
    "read": lambda path: ("Read", {"file_path": path}),
    "edit": lambda path, old, new: ("Edit", {"file_path": path, "old_string": old, "new_string": new}),
    "with_mcp": ["--mcp-config", json.dumps({"mcpServers": {"tersewire": {"command": TERSEWIRE, "args": ["mcp"]}}})],
}
CODEX = ["codex", "exec", "-s", "danger-full-access", PROMPT]
CODEX_SCRIPTS = {
    "command": CODEX,
    "variables": {"CODEX_API_KEY": "sk-dummy"},
    "shell": lambda command: script_call("exec_command", {"cmd": command}),
    "edit": lambda *change: script_call("apply_patch", patch(*change)),
}
CLIENTS = {
    "claude": Client(variables=ANTHROPIC_KEY, **CLAUDE),
    "claude-deltas": Client(variables={**ANTHROPIC_KEY, "CLAUDE_CODE_TETHER_LIVE": "1"}, **CLAUDE),
    "claude-login-gzip": Client(
        variables={"CLAUDE_CODE_OAUTH_TOKEN": "sk-ant-oat01-dummy", "CLAUDE_CODE_GZIP_REQUEST_BODIES": "1"}, **CLAUDE
    ),
    "codex": Client(**CODEX_SCRIPTS),
    "codex-http": Client(**CODEX_SCRIPTS),
    "codex-gpt-5.5": Client(
        [*CODEX, "-m", "gpt-5.5"],
        {"CODEX_API_KEY": "sk-dummy"},
        shell=lambda command: ("exec_command", {"cmd": command}),
        edit=lambda *change: ("apply_patch", patch(*change)),
    ),
    "gemini": Client(
        ["gemini", "--skip-trust", "--yolo", "-m", "gemini-3.8-flash", "-p", PROMPT],
        {"GEMINI_API_KEY": "dummy"},
        shell=lambda command: ("run_shell_command", {"command": command}),
        read=lambda path: ("read_file", {"file_path": path}),
        edit=lambda path, old, new: (
            "replace",
            {"file_path": path, "old_string": old, "new_string": new, "instruction": "Subtract."},
        ),
    ),
    "opencode": Client(
        ["opencode", "run", "-m", "anthropic/claude-sonnet-4-5", PROMPT],
        ANTHROPIC_KEY,
        shell=lambda command: ("bash", {"command": command}),
        read=lambda path: ("read", {"filePath": path}),
        edit=lambda path, old, new: ("edit", {"filePath": path, "oldString": old, "newString": new}),
        mcp_variables={
            "OPENCODE_CONFIG_CONTENT": json.dumps(
                {"mcp": {"tersewire": {"type": "local", "command": [TERSEWIRE, "mcp"]}}}
            )
        },
    ),
}


def fix_the_bug(client, path, retrieval, is_off):
    """Yields each call of the model, and is sent the request that holds its result."""
    read = client.read or (lambda path: client.shell(f"cat {path}"))
    assert "test_app.py" in (yield client.shell("ls -la")).results[-1]
    first_read = (yield read(path)).results[-1]
    seen = yield client.shell(f"{sys.executable} -B -m unittest -v")
    assert "13 != 7" in seen.results[-1]
    assert ("test_plain_40" in seen.results[-1]) == is_off
    if retrieval:
        arguments = {"hash": re.search(r"CCR retrieve hash=(\w+)", seen.results[-1])[1]}
        if retrieval == "mcp" and "ToolSearch" in seen.tool_names:
            seen = yield "ToolSearch", {"query": f"select:mcp__tersewire__{RETRIEVE}"}
        names = [tool.get("name", "") for tool in seen.body.get("tools", [])]
        name = next(n for n in names if n.endswith(f"_{RETRIEVE}")) if retrieval == "mcp" else RETRIEVE
        assert retrieval == "mcp" or RETRIEVE in seen.tool_names
        assert "priced basket 5550 for" in (yield name, arguments).results[-1]
    assert is_off or "shop_step_7" not in (yield read(path)).results[-1]
    old = re.search(r" {4}return price \+ \w+", first_read)[0]
    yield client.edit(path, old, old.replace("+", "-"))


CASES = [
    *((name, mode, "proxy" * (mode == "rtk")) for name in CLIENTS for mode in ("off", "stacked", "rtk")),
    *((name, "rtk", "mcp") for name in ("claude", "opencode")),
]


@pytest.mark.parametrize(("name", "mode", "retrieval"), CASES)
def test_the_agent_fixes_the_bug(tmp_path, provider, name, mode, retrieval):
    client, project, home = CLIENTS[name], tmp_path / "shop", tmp_path / "home"
    home.mkdir()
    subprocess.run(["git", "init", "-q", project], check=True)
    (project / "app.py").write_text(APP)
    (project / "test_app.py").write_text(TESTS)
    steps, turns, failures = fix_the_bug(client, str(project / "app.py"), retrieval, mode == "off"), [], []

    def model(seen):
        if seen.body.get("generate") is False or not seen.tools:  # a warm-up, or a title
            return Say("Bug" * (not seen.tools))
        turns.append(seen)
        try:
            return Say("Next.", [steps.send(seen if len(turns) > 1 else None)], thinks=True)
        except StopIteration:
            return Say("Fixed.")
        except Exception as error:
            failures.append((error, seen.results[-1]))
            return Say("Stuck.")

    provider.otherwise, provider.takes_websockets = model, name != "codex-http"
    variables = {"HOME": home, "PATH": f"{BIN}:/usr/bin:/bin", **provider.as_outer_proxy(), **client.variables}
    command = client.command + client.with_mcp * (retrieval == "mcp")
    done = tersewire(
        *("run", "--data-dir", tmp_path / "data", "--mode", mode, "--", *command),
        env=variables | (client.mcp_variables if retrieval == "mcp" else {}),
        cwd=project,
        stdin=subprocess.DEVNULL,
        timeout=240,
    )
    assert (provider.violations, failures, done.returncode) == ([], [], 0), done.stderr
    assert (project / "app.py").read_text() == APP.replace("price + discount", "price - discount"), done.stderr
    assert provider.rewrites(turns) == []
    assert "Faults" not in done.stderr

    version = subprocess.run([BIN / command[0], "--version"], env=variables, text=True, capture_output=True).stdout
    sent = sum(len(seen.raw) for seen in turns)
    print(f"{version.strip()}: {sent:,} bytes in {len(turns)} requests. {done.stderr.splitlines()[-1]}")
