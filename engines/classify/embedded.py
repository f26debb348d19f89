"""Finds what commands printed inside a larger text: a tool's JSON result, or an agent's message as the user."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from tersewire.engines.blocks import Block, Call, Kind, ToolKinds
from tersewire.engines.classify import classify
from tersewire.engines.classify.tools import origin_of
from tersewire.filters.builtin import command_that_printed

_MIN_CHARS = 80
_MAX_STREAMS = 16  # more than that are the rows of some data
_MAX_LITERAL_CHARS = 2 * 1024 * 1024

_STREAM_KEY = r"stdout|stderr|output(?:_head|_tail)?|result|content|text|logs?"
_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_PYTHON_STRING = r"""'(?:[^'\\\n]++|\\[\\'nrtxuU])*+'|"(?:[^"\\\n]++|\\[\\nrtxuU])*+\""""
_OPENS_OBJECT = re.compile(r"""\s*+(?:\[\s*+)?\{\s*+(["'])""")
_NAMES_STREAM = re.compile(rf"""["'](?:{_STREAM_KEY})["']\s*:\s*["']""")
# Every string is matched, so that none is entered by its closing quote.
_JSON_MEMBER = re.compile(rf'"(query|{_STREAM_KEY})"\s*+:\s*+({_JSON_STRING})|{_JSON_STRING}?')
_PYTHON_MEMBER = re.compile(rf"'({_STREAM_KEY})': ({_PYTHON_STRING})|{_PYTHON_STRING}|['\"].*")
_OF_A_RUN = re.compile(r"""["'](?:stdout|stderr|exit_?(?:code|status)|return_?code)["']\s*:""", re.IGNORECASE)
_OF_A_RECORD = re.compile(r"""["'](?:id|uuid|url|name|\w+_at)["']\s*:""")
_OF_MCP = re.compile(r"""["']type["']\s*:\s*["']text["']""")
_OPTIONAL_ESCAPE = re.compile(r"\\\\|(\\/|\\u(?i:d[89ab]\w\w\\ud[c-f]\w\w)|\\u\w{4})")

_CLINE_CALL = r"\[execute_command for '(?P<command>.{1,4000}?)'\] Result:"
_CLINE_RUN = (
    r"Command (?:executed|failed)[^\n]*+\n(?:Exit code:[^\n]*+\n)?Output:\n"
    r"(?P<output>.*?)(?=\n<environment_details>|\Z)"
)
# How each agent frames a run. Only a frame that opens the message counts: elsewhere a person may be quoting one.
_RETURN_CODE = r"(?:Observation: )?<returncode>-?\d+</returncode>\n"
_MINI_SWE_AGENT = re.compile(rf"{_RETURN_CODE}<output>\n(?P<output>.*)</output>", re.S)
_MINI_SWE_AGENT_CUT = re.compile(
    rf"{_RETURN_CODE}(?>.*?<output_head>\n)(?>(?P<head>.*?)\n</output_head>)(?>.*?<output_tail>\n)"
    r"(?P<tail>.*)\n</output_tail>",
    re.S,
)
_AIDER = re.compile(
    r"\s*+I ran this command:\n\n(?P<command>.{1,4000}?)\n\nAnd got this output:\n\n(?P<output>.*)", re.S
)
_AIDER_SUGGESTED = re.compile(r"Output from (?P<command>[^\n]++)\n(?P<output>.*?)(?=\nOutput from |\Z)", re.S)
_CLINE = re.compile(rf"(?:{_CLINE_CALL}\n++)?{_CLINE_RUN}", re.S)
_CLINE_ALONE = re.compile(_CLINE_CALL + r"\s*", re.S)
_FENCED_COMMAND = re.compile(r"^```(?=\w*sh)\w*+[ \t]*+\n(.*?)\n```", re.S | re.M)


@dataclass(frozen=True, slots=True)
class Embedded:
    """An output at `text[start:end]`, as a result of its own."""

    start: int
    end: int
    block: Block
    spell: Callable[[str], str] = str  # how text is written at that place


def outputs_in(block: Block, said: str, tool_kinds: ToolKinds) -> list[Embedded]:
    """`block` is classified, and `said` is the text before it. Files are left out: they stay exact everywhere."""
    runs_several = block.call and "commands" in block.call.arguments  # one may read a file, but each stands apart
    if block.role == "user":
        found = [each for each in _in_message(block.text, said) if len(each.block.text) >= _MIN_CHARS]
    elif block.role == "tool" and (runs_several or block.kind not in (Kind.PROSE, Kind.FILE, Kind.LOG_FILE)):
        found = _in_object(block, tool_kinds)
    else:
        return []
    return [each for each in found if classify(each.block, tool_kinds)[0].kind is not Kind.FILE]


def _in_object(block: Block, tool_kinds: ToolKinds) -> list[Embedded]:
    text = block.text
    if not (opening := _OPENS_OBJECT.match(text)) or not _NAMES_STREAM.search(text):
        return []
    is_json = opening[1] == '"'
    if not is_json and len(text) > _MAX_LITERAL_CHARS:
        return []
    named = [member for member in (_JSON_MEMBER if is_json else _PYTHON_MEMBER).finditer(text) if member[1]]
    members = [member for member in named if member[1] != "query" and len(member[2]) >= _MIN_CHARS]
    if len(members) > _MAX_STREAMS or 2 * sum(len(member[2]) for member in members) < len(text):
        return []
    try:
        outputs = [json.loads(member[2]) if is_json else ast.literal_eval(member[2]) for member in members]
        calls = _calls_by_query(block, named)
    except (ValueError, SyntaxError):
        return []
    if block.command and not calls and len({member[1] for member in members}) < len(members):
        return []  # we can't tell which is whose
    is_envelope = bool(calls) or _is_envelope(block, tool_kinds)
    found = []
    for member, output in zip(members, outputs, strict=True):
        call, is_part = calls.get(member.start(), block.call), member[1].startswith("output_")
        inner = Block("tool", output, call, block.is_error, is_part=is_part)
        spell = _spelling_of(member[2]) if is_json else repr
        is_output = is_envelope or (not block.command and _is_plainly_output(inner, tool_kinds))
        if is_output and spell(output) == member[2]:
            found.append(Embedded(*member.span(2), inner, spell))
    return found


def _calls_by_query(block: Block, members: list[re.Match[str]]) -> dict[int, Call]:
    """Cline runs several commands in one call, and names each before its result. By where the result stands."""
    commands = block.call.arguments.get("commands") if block.call else None
    results = [result for query, result in pairwise(members) if query[1] == "query"]
    if not isinstance(commands, list) or len(results) != len(commands) or not block.command:
        return {}
    return {at.start(): Call("shell", {"command": command}) for command, at in zip(commands, results, strict=True)}


def _is_envelope(block: Block, tool_kinds: ToolKinds) -> bool:
    """Whether the tool put this object around an output. Otherwise it is data, and its strings are stored values."""
    if not block.command:
        return bool(_OF_A_RUN.search(block.text) or _OF_MCP.search(block.text))
    origin = origin_of(block.call, tool_kinds)
    prints_no_json = origin.kind is not Kind.OUTPUT or (origin.reports and not origin.fetches)
    if prints_no_json and "json" not in block.command:
        return True
    is_fetched = origin.fetches and _OF_A_RECORD.search(block.text)  # such as a job's, from a CI service
    return block.text.lstrip().startswith("{") and _OF_A_RUN.search(block.text) is not None and not is_fetched


def _is_plainly_output(block: Block, tool_kinds: ToolKinds) -> bool:
    return bool(command_that_printed(block.text)) or classify(block, tool_kinds)[0].kind is Kind.SNAPSHOT


def _spelling_of(literal: str) -> Callable[[str], str]:
    """Writes a JSON string with the escapes that this one has."""
    escapes = {ord(json.loads(f'"{escape}"')): escape for escape in set(_OPTIONAL_ESCAPE.findall(literal)) if escape}
    escapes = {ord(char): json.dumps(char)[1:-1] for char in [*map(chr, range(32)), '"', "\\"]} | escapes
    return lambda text: f'"{text.translate(escapes)}"'


def _in_message(text: str, said: str) -> Iterator[Embedded]:
    for run, command in _runs(text, said):
        for group in ("head", "tail") if run.re is _MINI_SWE_AGENT_CUT else ("output",):
            output = Block("tool", run[group], Call("shell", {"command": command}), is_part=group != "output")
            yield Embedded(*run.span(group), output)


def _runs(text: str, said: str) -> Iterator[tuple[re.Match[str], str]]:
    if run := _MINI_SWE_AGENT.match(text) or _MINI_SWE_AGENT_CUT.match(text):
        commands = _FENCED_COMMAND.findall(said)
        yield run, commands[0] if len(commands) == 1 else ""
    elif run := _CLINE.match(text):
        call = run if run["command"] else _CLINE_ALONE.fullmatch(said)
        yield run, call["command"] if call else ""
    elif run := _AIDER.match(text):
        yield run, run["command"]
    elif text.startswith("Output from "):
        yield from ((run, run["command"]) for run in _AIDER_SUGGESTED.finditer(text))
