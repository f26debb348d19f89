"""The tools of the known clients, and a guess at the others from their names and arguments."""

import json
import re
import shlex
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from tersewire.engines.blocks import Call, Kind, Runs, ToolKind, ToolKinds, no_tool_kinds
from tersewire.engines.classify.origin import Origin, read_of
from tersewire.engines.classify.programs import origin_of_command
from tersewire.engines.markers import is_retrieve_tool
from tersewire.engines.recent import for_recent_texts

_PATH_KEYS = ("file_path", "filePath", "path", "absolute_path", "target_file", "notebook_path", "filename", "file")
_COMMAND_KEYS = ("command", "cmd", "commandLine", "CommandLine")

_EDITOR = {"editor", "edit", "multiedit", "replace", "patch", "write", "insert"}
_EDITOR_COMMANDS = ("view", "create", "str_replace", "insert", "undo_edit")
_READ = {"read", "view", "open", "cat", "goto", "scroll"}
_FILE = {"file", "files", "contents", "source", "symbol", "snippet", "blob", "notebook", "code"}
_SEARCH = {"grep", "rg", "ripgrep"}
_LIST = {"glob", "ls", "dir", "directory", "tree"}
_SHELL = {"bash", "shell", "terminal", "stdin", "powershell"}
_PROSE = {"task", "agent", "webfetch", "websearch", "web_fetch", "web_search", "google_web_search", "think"}

_MAX_PATH_CHARS = 1000
_FILE_NAME = re.compile(
    r"(?:[\w:~@. -]*+[/\\])*+"
    r"(?:[\w.-]*\.(?!(?:com|org|net|io|dev|ai)$)[a-z][a-z\d]{0,5}|[A-Z][a-z]+file|README|LICENSE)"
)

_JS_TOOL = re.compile(r"\btools\.(\w+)\s*\(")
_JS_COMMAND = re.compile(r"""\b(?:cmd|command)["']?\s*:\s*(?P<q>["'`])((?:(?!(?P=q))[^\\]|\\.)*+)(?P=q)""", re.DOTALL)


def origin_of(call: Call | None, tool_kinds: ToolKinds = no_tool_kinds) -> Origin:
    if call is None:
        return Origin(Kind.OTHER)
    if is_retrieve_tool(call.name):
        return Origin(Kind.RETRIEVED)
    if stated := tool_kinds(call.name):
        return _as_stated(stated, call.arguments)
    script = call.arguments.get("input")
    if isinstance(script, str) and call.name.endswith("exec"):
        return _of_javascript(script)
    if command := _command(call.arguments):
        return origin_of_command(command)
    if isinstance(proxied := call.arguments.get("tool_name"), str):  # a router in front of other tools
        inner = call.arguments.get("params") or call.arguments.get("arguments")
        return _of_name(proxied, inner if isinstance(inner, dict) else {})
    return _of_name(call.name, call.arguments)


def _as_stated(kind: ToolKind, arguments: Mapping[str, Any]) -> Origin:
    if isinstance(kind, Runs):
        return origin_of_command(kind.command)
    texts = [value for value in arguments.values() if isinstance(value, str)]
    only = texts[0] if len(texts) == 1 else ""
    if kind == "read":
        return read_of([path] if (path := path_of(arguments) or only) else [])
    command = _command(arguments) or only
    return origin_of_command(command) if command else Origin(Kind.OUTPUT)


def is_report(call: Call) -> bool:
    """Whether the result is what a sub-agent wrote."""
    return bool(_words(call.name) & {"agent", "task"})


def is_edit(call: Call) -> bool:
    """Whether the call changes a file through an editing tool or a patch."""
    if _words(call.name) & _EDITOR and path_of(call.arguments):
        return call.arguments.get("command") != "view"
    return any(isinstance(value, str) and "*** Begin Patch" in value for value in call.arguments.values())


def path_of(arguments: Mapping[str, Any]) -> str:
    return next((path for key in _PATH_KEYS if isinstance(path := arguments.get(key), str)), "")


def _command(arguments: Mapping[str, Any]) -> str:
    command = next((arguments[key] for key in _COMMAND_KEYS if arguments.get(key)), None)
    if command is None and isinstance(typed := arguments.get("chars"), str):  # Codex's write_stdin
        return typed.strip() if typed.strip().isprintable() or "\n" in typed.strip() else ""
    if command is None and isinstance(several := arguments.get("commands"), list):  # Cline's run_commands
        return "\n".join(several) if all(isinstance(each, str) for each in several) else ""
    if isinstance(command, list):
        return shlex.join(map(str, command))
    return command if isinstance(command, str) and command not in _EDITOR_COMMANDS else ""


@lru_cache(maxsize=256)
def _words(tool: str) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tool.rpartition("__")[2]).lower()))


def _of_name(name: str, arguments: Mapping[str, Any]) -> Origin:
    own_name = name.rpartition("__")[2]
    words, path = _words(name), path_of(arguments)
    if own_name.lower() in _PROSE:
        return Origin(Kind.PROSE)
    if "browser" in words or "snapshot" in words:
        return Origin(Kind.OTHER)
    if words & _SHELL or words == {"task", "output"}:
        return Origin(Kind.OUTPUT)
    if words & _SEARCH or ("search" in words and words & (_FILE | {"dir", "codebase"})):
        names_only = name == "Grep" and arguments.get("output_mode", "files_with_matches") == "files_with_matches"
        return Origin(Kind.LISTING) if names_only else Origin(Kind.SEARCH, numbered=arguments.get("-n") is not False)
    if words & _LIST or words == {"list"} or words == {"find"} or ("list" in words and words & {"files"}):
        return Origin(Kind.LISTING)
    if words & _EDITOR and (path or words & {"patch", "file"}) and arguments.get("command") != "view":
        return Origin(Kind.FILE, path)  # it may show the lines around the edit
    if words & _FILE or (words & _READ and (path or len(words) == 1)) or (path and words & (_EDITOR | {"get"})):
        # The read tools of pi, Gemini CLI and MCP servers print a file as it is, leading numbers and all.
        adds_numbers = name in ("Read", "View") or "filePath" in arguments or arguments.get("command") == "view"
        return read_of([path] if path else [], adds_numbers)
    return read_of([file]) if (file := _file_named(arguments)) else Origin(Kind.OTHER)


def _file_named(arguments: Mapping[str, Any]) -> str:
    """A tool that we don't know may print whichever file its call names."""
    for key, given in arguments.items():
        value = given[0] if isinstance(given, list) and given else given
        if not isinstance(value, str) or not 0 < len(value) < _MAX_PATH_CHARS or value.startswith(("http:", "https:")):
            continue
        if _words(key) & {"file", "files", "filename", "filepath"} or _FILE_NAME.fullmatch(value):
            return value
    return ""


@for_recent_texts
def _of_javascript(script: str) -> Origin:
    """Codex's `exec`, which calls the other tools from a script."""
    tools = _JS_TOOL.findall(script)
    commands = [js_string(literal) for _, literal in _JS_COMMAND.findall(script)]
    shell_calls = sum(tool in ("exec_command", "shell", "shell_command") for tool in tools)
    if not shell_calls:
        return _of_name(tools[0], {}) if len(set(tools)) == 1 else Origin(Kind.FILE)
    origin = origin_of_command("\n".join(commands))
    all_known = len(commands) >= shell_calls and not any("${" in command for command in commands)
    only_shell = shell_calls + tools.count("write_stdin") == len(tools)
    return origin if all_known and only_shell else replace(origin, kind=Kind.FILE, path="", numbered=False)


def js_string(literal: str) -> str:
    def unescape(escape: re.Match[str]) -> str:
        return str(json.loads(f'"{escape[0]}"')) if escape[1] else escape[0][1]

    return re.sub(r"\\(?:([nrt]|u[0-9a-fA-F]{4})|.)", unescape, literal, flags=re.DOTALL)
