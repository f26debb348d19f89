"""The texts that a back-reference may point at, and the plain words that name each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tersewire.engines.blocks import Block, Call
from tersewire.engines.classify.tools import is_edit, js_string, path_of

_NAME_CHARS = 60
_OPENING_CHARS = 32
_SHORT_PATH_CHARS = 24
_LONG_PATH = re.compile(r"(?<![\w.~/-])[\w.~@-]*+(?:/[\w.@-]++){3,}")
_CHANGE_OF_FOLDER = re.compile(r"^\s*cd \S+ *(?:&&|;|\n)\s*")
_PATCH_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)\n", re.MULTILINE)
_SCRIPT_STRING = re.compile(r'"(\*\*\* Begin Patch(?:[^"\\]++|\\.)*+)"')
_REPLACED_TEXT = ("old_string", "old_str", "oldString", "oldText", "old_text")


@dataclass(frozen=True, slots=True)
class Written:
    """Text in the agent's own call."""

    name: str
    texts: list[str]


def name_of(block: Block) -> str:
    """Reads after "the" or "the 2nd"."""
    if block.role != "tool":
        return f"{block.role} message that begins {opening(block.text)}"
    if block.command:
        return f"output of `{_short_command(block.command)}`"
    if block.call is None:
        return "tool result"
    tool = block.call.name.rpartition("__")[2]
    if block.path:
        return f"{tool} {'result for' if is_edit(block.call) else 'of'} {short_path(block.path)}"
    subject = next((value for value in block.call.arguments.values() if isinstance(value, str) and value), "")
    return f"{tool} result for `{_short_command(subject)}`" if subject else f"{tool} result"


def opening(text: str) -> str:
    return f"`{text[:200].strip().partition('\n')[0][:_OPENING_CHARS]}…`"


def written_in(call: Call) -> Iterator[Written]:
    """What a call writes: a file, an edit's new text, each file of a patch, a here-document."""
    tool, path = call.name.rpartition("__")[2], path_of(call.arguments)
    texts = [text for text in _strings(dict(call.arguments)) if "\n" in text or "*** Begin Patch" in text]
    if path:
        yield Written(f"{tool} call for {short_path(path)}", texts)
        return
    for text in texts:
        if "*** Begin Patch" in text:
            yield from _patched_files(text)
        else:
            yield Written(f"{tool} call `{_short_command(text)}`", [text])


def _patched_files(text: str) -> Iterator[Written]:
    patches = [js_string(literal) for literal in _SCRIPT_STRING.findall(text) if "\n" not in literal] or [text]
    parts = _PATCH_FILE.split("\n".join(patches))
    for path, body in zip(parts[1::2], parts[2::2], strict=True):
        # Only unbroken stretches of the new text: a reader need not skip removed lines to follow a reference.
        stretches = re.split(r"^(?:[^+ \n].*\n?)+", body, flags=re.MULTILINE)
        yield Written(f"patch of {short_path(path)}", [re.sub(r"(?m)^.", "", stretch) for stretch in stretches])


def _strings(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif depth < 4 and isinstance(value, dict | list):
        items = value if isinstance(value, list) else [item for key, item in value.items() if key not in _REPLACED_TEXT]
        for item in items:
            yield from _strings(item, depth + 1)


def short_path(path: str) -> str:
    if len(path) <= _SHORT_PATH_CHARS:
        return _one_line(path)
    tail = re.split(r"[/\\]", path)[-2:]
    return _one_line("/".join(tail) if sum(map(len, tail)) < _SHORT_PATH_CHARS else tail[-1])[-_NAME_CHARS:]


def _short_command(command: str) -> str:
    line = _one_line(_CHANGE_OF_FOLDER.sub("", command[:1000]))
    if len(line) > _NAME_CHARS:
        line = _LONG_PATH.sub(lambda path: "…/" + path[0].rpartition("/")[2], line)
    return line if len(line) <= _NAME_CHARS else line[:_NAME_CHARS] + "…"


def _one_line(text: str) -> str:
    return " ".join(text.split())
