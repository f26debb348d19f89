"""Whatever a release's manual offered, every later one offers. Add to surface.txt at a release; take nothing out."""

import inspect
import json
import re
import subprocess
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name

import pytest

from support.proxy import MITMDUMP, environment, tersewire

LINES = Path(__file__).with_name("surface.txt").read_text().splitlines()


def released(kind):
    names = {line.removeprefix(f"{kind} ") for line in LINES if line.startswith(f"{kind} ")}
    assert names
    return names


def flags(command, name=""):
    yield name.strip()
    yield from (f"{name} {flag}".strip() for param in command.params for flag in param.opts)
    for verb in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from flags(command.get_command(None, verb), f"{name} {verb}")


def test_commands_and_flags():
    (script,) = entry_points(group="console_scripts", name="tersewire")
    assert released("tersewire") - set(flags(script.load())) == set()


@pytest.mark.parametrize("line", sorted(released("python")))
def test_python_names(line):
    """A call in brackets must still be accepted; a name after a space must still be a field."""
    name, call, fields = re.fullmatch(r"([\w.:]+)(?:\((.*)\))? ?(.*)", line).groups()
    found = resolve_name(name)
    if call is not None:
        arguments = re.findall(r"\w+=?", call)
        named = {argument[:-1]: None for argument in arguments if argument.endswith("=")}
        inspect.signature(found).bind(*arguments[: len(arguments) - len(named)], **named)
    assert [field for field in fields.split() if not hasattr(found, field) and field not in found.__annotations__] == []


def test_engines():
    assert released("engine") - set(resolve_name("tersewire.engines.registry:ids")()) == set()


def test_mitmproxy_options(tmp_path):
    (script := tmp_path / "tersewire_addon.py").write_text(tersewire("script", check=True).stdout)
    shown = subprocess.check_output([MITMDUMP, "-s", script, "--options"], env=environment(HOME=tmp_path), text=True)
    assert released("option") - set(re.findall(r"^(\w+):", shown, re.MULTILINE)) == set()


def test_routes(proxy):
    def unnamed(route):
        return re.sub(r"\{\w+\}", "{}", route)

    paths = proxy.api("GET", "/api/openapi.json").json()["paths"]
    offered = {unnamed(f"{method.upper()} {path}") for path, methods in paths.items() for method in methods}
    assert set(map(unnamed, released("route"))) - offered == set()


def test_mcp_tools(proxy):
    def ask(method, headers, **parameters):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
        return proxy.api("POST", "/api/mcp/stream", json=message, headers=headers)

    headers, client = {"accept": "application/json, text/event-stream"}, {"name": "test", "version": "1"}
    hello = ask("initialize", headers, protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    session = {name: value for name, value in hello.headers.items() if name == "mcp-session-id"}
    tools = json.loads(re.search(r"\{.*\}", ask("tools/list", headers | session).text)[0])["result"]["tools"]
    offered = {f"{tool['name']} {name}".strip() for tool in tools for name in ("", *tool["inputSchema"]["properties"])}
    assert released("tool") - offered == set()
