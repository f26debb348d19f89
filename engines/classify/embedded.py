"""Finds what commands printed inside a larger text: a tool's JSON result, or an agent's message as the user."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tersewire.engines.blocks import Block, Call, Kind, ToolKinds
from tersewire.engines.classify import classify
from tersewire.engines.history import History, Shown

_MIN_CHARS = 80
_MAX_STREAMS = 16  # more than that are the rows of some data
_MAX_LITERAL_CHARS = 2 * 1024 * 1024

_STREAM_KEY = r"stdout|stderr|output|result|content|text|logs?"
_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_PYTHON_STRING = r"""'(?:[^'\\\n]++|\\[\\'nrtxuU])*+'|"(?:[^"\\\n]++|\\[\\nrtxuU])*+\""""
_OPENS_OBJECT = re.compile(r"""\s*+(?:\[\s*+)?\{\s*+(["'])""")
_NAMES_STREAM = re.compile(rf"""["'](?:{_STREAM_KEY})["']\s*:\s*["']""")
# Every string is matched, so that none is entered by its closing quote.
_JSON_MEMBER = re.compile(rf'"({_STREAM_KEY})"\s*+:\s*+({_JSON_STRING})|{_JSON_STRING}?')
_PYTHON_MEMBER = re.compile(rf"'({_STREAM_KEY})': ({_PYTHON_STRING})|{_PYTHON_STRING}|['\"].*")
_SURROGATE = re.compile("[\ud800-\udfff]")

_CLINE_CALL = r"\[execute_command for '(?P<command>.{1,4000}?)'\] Result:"
_CLINE_RUN = (
    r"Command (?:executed|failed)[^\n]*+\n(?:Exit code:[^\n]*+\n)?Output:\n"
    r"(?P<output>.*?)(?=\n<environment_details>|\Z)"
)
# How each agent frames a run. Only a frame that opens the message counts: elsewhere a person may be quoting one.
_MINI_SWE_AGENT = re.compile(
    r"(?:Observation: )?<returncode>-?\d+</returncode>\n<output>\n(?P<output>.*)</output>", re.S
)
_AIDER = re.compile(
    r"\s*+I ran this command:\n\n(?P<command>.{1,4000}?)\n\nAnd got this output:\n\n(?P<output>.*)", re.S
)
_AIDER_SUGGESTED = re.compile(r"Output from (?P<command>[^\n]++)\n(?P<output>.*?)(?=\nOutput from |\Z)", re.S)
_CLINE = re.compile(rf"(?:{_CLINE_CALL}\n++)?{_CLINE_RUN}", re.S)
_CLINE_ALONE = re.compile(_CLINE_CALL + r"\s*", re.S)
_FENCED_COMMAND = re.compile(r"^```\w*(?:bash|sh)\w*[ \t]*\n(.*?)\n```", re.S | re.M)


@dataclass(frozen=True, slots=True)
class Embedded:
    """An output at `text[start:end]`, as a result of its own."""

    start: int
    end: int
    block: Block
    spell: Callable[[str], str] = str  # how text is written at that place


def outputs_in(block: Block, history: History, tool_kinds: ToolKinds) -> list[Embedded]:
    """`block` is classified. Files are left out: they stay exact, wherever they are."""
    if block.role == "user":
        found = _in_message(block.text, history)
    elif block.role == "tool" and block.kind not in (Kind.FILE, Kind.LOG_FILE, Kind.PROSE):
        found = _in_object(block)
    else:
        return []
    return [each for each in found if classify(each.block, tool_kinds)[0].kind is not Kind.FILE]


def _in_object(block: Block) -> list[Embedded]:
    text = block.text
    if not (opening := _OPENS_OBJECT.match(text)) or not _NAMES_STREAM.search(text):
        return []
    is_json = opening[1] == '"'
    if not is_json and len(text) > _MAX_LITERAL_CHARS:
        return []
    members = [
        member
        for member in (_JSON_MEMBER if is_json else _PYTHON_MEMBER).finditer(text)
        if member[1] and len(member[2]) >= _MIN_CHARS
    ]
    keys = [member[1] for member in members]
    if len(keys) > _MAX_STREAMS or 2 * sum(len(member[2]) for member in members) < len(text):
        return []
    if block.command and len(set(keys)) < len(keys):  # we can't tell which is whose
        return []
    try:
        outputs = [json.loads(member[2]) if is_json else ast.literal_eval(member[2]) for member in members]
    except (ValueError, SyntaxError):
        return []
    return [
        Embedded(*member.span(2), Block("tool", output, block.call, block.is_error), _as_json if is_json else repr)
        for member, output in zip(members, outputs, strict=True)
    ]


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=_SURROGATE.search(text) is not None)


def _in_message(text: str, history: History) -> list[Embedded]:
    return [
        Embedded(*run.span("output"), Block("tool", run["output"], Call("shell", {"command": command})))
        for run, command in _runs(text, history)
        if len(run["output"]) >= _MIN_CHARS
    ]


def _runs(text: str, history: History) -> Iterator[tuple[re.Match[str], str]]:
    if run := _MINI_SWE_AGENT.match(text):
        commands = _FENCED_COMMAND.findall(_last_said(history))
        yield run, commands[0] if len(commands) == 1 else ""
    elif run := _CLINE.match(text):
        call = run if run["command"] else _CLINE_ALONE.fullmatch(_last_said(history))
        yield run, call["command"] if call else ""
    elif run := _AIDER.match(text):
        yield run, run["command"]
    elif text.startswith("Output from "):
        yield from ((run, run["command"]) for run in _AIDER_SUGGESTED.finditer(text))


def _last_said(history: History) -> str:
    return last.block.text if history.entries and isinstance(last := history.entries[-1], Shown) else ""
