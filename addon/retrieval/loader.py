"""Our tool that loads others: which tools wait for it, what a model is told of it, and what it answers."""

import re
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from tersewire.addon.wire import json_text
from tersewire.addon.wire.deferral import is_plain
from tersewire.addon.wire.transcript import Part, Tool
from tersewire.engines.markers import is_retrieve_tool

LOAD_TOOL = "tersewire_load_tools"
LOADED = "Loaded by "  # then the call's id and the names. Stored answers begin so, so it must not change
# A round reads the whole prompt once more and has output. About 5,000 tokens of schemas win that back in a few calls.
LEAST_CHARS = 20_000
PARAMETERS: dict[str, Any] = {
    "type": "object",
    "properties": {"names": {"type": "array", "items": {"type": "string"}, "description": "From the list."}},
    "required": ["names"],
}

# An agent's own tools have names such as `bash`, `TodoWrite` or `replace_in_file`. Clients put a server's name before
# the names of its tools, so those hold some other word.
_CORE_WORDS = frozenset(
    re.findall(
        r"\w+",
        """apply create delete edit editor find get insert list make multi new open read remove replace run search str
        update view write in to of with many use access bash cmd command commands exec execute output powershell shell
        stdin terminal kill code codebase content definition names diff dir directory file files glob grep ls lsp
        notebook patch text image fetch web webfetch websearch multiedit todo todos todoread todowrite plan mode enter
        exit switch respond agent subagent skill skills task think ask question followup user answer attempt complete
        completion done final finish result submit mcp tool resource resources""",
    )
)
_MARKED_AS_MCP = "mcp__"
_MOST_NAMES, _MOST_NAME_CHARS, _MOST_NEAREST, _LEAST_LIKENESS = 200, 64, 5, 0.6


def optional_tools(tools: Sequence[Tool]) -> list[Tool]:
    """Those that are not the agent's own."""
    marked = [tool for tool in tools if tool.name.startswith(_MARKED_AS_MCP)]
    return [tool for tool in marked or tools if not _is_core(tool.name) and is_plain(tool)]


def description(names: Iterable[str]) -> str:
    """Conversations store what they were sent, so this text may change."""
    return (
        "Loads more tools. You have all those listed here, but must load one before you call it. Name all that you "
        "may need in one call; they stay loaded. If a name leaves you in doubt, load it and read its description.\n"
        + ", ".join(sorted(names))
    )


def spared_chars(tools: Sequence[Tool]) -> int:
    """What deferring them takes out of a prompt."""
    listed = description(tool.name for tool in tools)
    return len(json_text.dumps([tool.definition for tool in tools])) - len(listed)


def answer(call: Part, deferred: Collection[str], loaded: Collection[str]) -> str:
    """Never empty, and never raises. A wrong name loads the nearest ones, since to ask again would cost a round."""
    asked = call.arguments.get("names") or next(iter(call.arguments.values()), "")
    names = re.findall(r"[\w.-]+", str(asked))[:_MOST_NAMES]
    found = [
        each for name in names if name not in loaded for each in ([name] if name in deferred else _near(name, deferred))
    ]
    if found:
        return f"{LOADED}{call.call_id}: {' '.join(dict.fromkeys(found))}"
    if names and all(name in loaded for name in names):
        return "You have these tools already. Call them directly."
    return "Error: there is no such tool now. Give `names` from the list in this tool's description."


def loaded_by(result: Part) -> list[str]:
    """The tools that one of our answers names. No other result holds its own call's id."""
    start = f"{LOADED}{result.call_id}: "
    return result.text.removeprefix(start).split() if result.role == "tool" and result.text.startswith(start) else []


def _near(wanted: str, names: Collection[str]) -> list[str]:
    words = _words(wanted[:_MOST_NAME_CHARS])
    matcher = SequenceMatcher(b=" ".join(words))

    def likeness(name: str) -> float:
        """To its best tail, since a model may leave out the server."""
        own = _words(name)
        matcher.set_seq1(" ".join(own))
        whole = matcher.ratio()
        matcher.set_seq1(" ".join(own[-len(words) :]))
        return max(whole, (whole + 3 * matcher.ratio()) / 4)

    holding = [name for name in names if words and set(words) <= set(_words(name))]
    ranked = sorted(((likeness(name), name) for name in holding or names), key=lambda each: (-each[0], each[1]))
    return [name for share, name in ranked[:_MOST_NEAREST] if holding or share >= _LEAST_LIKENESS]


@lru_cache(4096)
def _is_core(name: str) -> bool:
    return is_retrieve_tool(name) or (_CORE_WORDS.issuperset(_words(name)) and not name.startswith(_MARKED_AS_MCP))


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
