"""What fills a prompt. A history is added up once, and each later call adds only its new pieces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from tersewire.addon.bill.records import CallRecord, Piece
from tersewire.addon.recent import Recent
from tersewire.addon.wire import json_text
from tersewire.addon.wire.transcript import Tool
from tersewire.engines.blocks import Call, Kind
from tersewire.engines.classify.programs import origin_of_command
from tersewire.engines.classify.tools import origin_of

# A part of the context is named by one of these kinds; the first two add a colon and a server's or tool's name.
KINDS = ("tools", "results", "system", "user", "assistant", "calls", "thinking", "images", "other")

_NAMES = {"call": "calls", "image": "images"}
_IMAGE_CHARS = 5000  # about what a screenshot costs
_NOTABLE_CHARS, _FLOOD_CHARS = 1500, 8000
_MAX_NOTABLE = 100  # in one call
_MAX_NAMES, _MAX_NAME_CHARS = 100, 100
_MCP_PREFIX = re.compile(r"mcp__.+?__|mcp_[^_]+_")
_WITH_SUBCOMMANDS = re.compile(r"git|gh|npm|pnpm|yarn|bun|cargo|go|docker|kubectl|terraform|make|pip|uv|dotnet|mvn")

_tool_sets: Recent[tuple[str, ...], dict[str, int]] = Recent(32)


@dataclass(slots=True)
class Filling:
    """In characters as they were sent. Its dictionaries are shared with later calls, so they are never changed."""

    system: int = 0
    tools: dict[str, int] = field(default_factory=dict)  # by the prefix of a server's tools; "" if built in
    history: dict[str, int] = field(default_factory=dict)  # by name
    fresh: dict[str, int] = field(default_factory=dict)  # the part of `history` that this call brought
    floods: dict[str, int] = field(default_factory=dict)  # large results, by their command
    fresh_floods: dict[str, int] = field(default_factory=dict)
    used: frozenset[str] = frozenset()  # the prefixes of the tools that the history calls
    pieces: int = 0
    last_key: bytes = b""

    @property
    def chars(self) -> int:
        return self.system + sum(self.tools.values()) + sum(self.history.values())


@dataclass(frozen=True, slots=True)
class Notable:
    """The large pieces that a call brought or, if it did not just extend the call before, all that it holds."""

    pieces: Sequence[Piece] = ()
    is_all: bool = False


def fill(call: CallRecord, before: Filling | None) -> tuple[Filling, Notable]:
    pieces, first_fresh = call.pieces, 0 if call.is_delta else call.first_fresh
    if before and not call.is_delta:
        extends = before.pieces == first_fresh <= len(pieces) and not call.rebased
        if not extends or (first_fresh and pieces[first_fresh - 1].key != before.last_key):
            before = None
    old = before or _added(Filling(), pieces[:first_fresh])
    filling = _added(old, pieces[first_fresh:])
    filling.system = sum(map(len, call.system)) or (old.system if call.is_delta else 0)
    filling.tools = _by_server(call.tools) or (old.tools if call.is_delta else {})
    large = [piece for piece in pieces[first_fresh if before else 0 :] if chars_of(piece) >= _NOTABLE_CHARS]
    return filling, Notable(sorted(large, key=chars_of)[-_MAX_NOTABLE:], before is None and not call.is_delta)


def chars_of(piece: Piece) -> int:
    return piece.chars or _IMAGE_CHARS * (piece.source == "image")


def server_named(prefix: str) -> str:
    return prefix.removeprefix("mcp").strip("_")


def nested(tokens: dict[str, int]) -> dict[str, Any]:
    """From tokens by name to the shape of a call's `context`."""
    context: dict[str, Any] = dict.fromkeys(KINDS, 0) | {"tools": {}, "results": {}}
    for name, count in tokens.items():
        kind, colon, label = name.partition(":")
        (context[kind] if colon else context)[label if colon else kind] = count
    return context


def _added(old: Filling, pieces: Sequence[Piece]) -> Filling:
    new = Filling(history=dict(old.history), floods=old.floods, used=old.used, pieces=old.pieces + len(pieces))
    for piece in pieces:
        source, chars = piece.source, chars_of(piece)
        name = f"results:{piece.tool[:_MAX_NAME_CHARS]}" if source == "result" else _NAMES.get(source, source)
        if name not in new.history and len(new.history) >= _MAX_NAMES:
            name = "results:"
        new.history[name] = new.history.get(name, 0) + chars
        new.fresh[name] = new.fresh.get(name, 0) + chars
        if source == "call" and (prefix := _prefix_of(piece.tool)) not in new.used:
            new.used |= {prefix}
        elif source == "result" and chars >= _FLOOD_CHARS and (command := _command_of(piece.tool, piece.subject)):
            new.floods = new.floods | {command: new.floods.get(command, 0) + chars}
            new.fresh_floods[command] = new.fresh_floods.get(command, 0) + chars
    new.last_key = pieces[-1].key if pieces else old.last_key
    return new


def _by_server(tools: Sequence[Tool]) -> dict[str, int]:
    loaded = [tool for tool in tools if not tool.definition.get("defer_loading")]
    names = tuple(tool.name for tool in loaded)
    if (sizes := _tool_sets.get(names)) is None:
        sizes = {}
        for tool in loaded:
            prefix = _prefix_of(tool.name)
            sizes[prefix] = sizes.get(prefix, 0) + len(json_text.dumps(tool.definition))
        _tool_sets.put(names, sizes, 1)
    return sizes


def _prefix_of(tool: str) -> str:
    return found[0] if (found := _MCP_PREFIX.match(tool[:_MAX_NAME_CHARS])) else ""


@lru_cache(256)
def _command_of(tool: str, subject: str) -> str:
    """The program alone: it is kept with the totals for good, and arguments may be secrets."""
    is_shell = origin_of(Call(tool, {})).kind is Kind.OUTPUT or "command" in tool
    programs = origin_of_command(subject).programs if is_shell else ()
    if not programs or not (found := re.match(r"(?:\S*/)?([a-z][\w.-]{0,30})(?: ([a-z]{1,15}))?(?: |$)", programs[-1])):
        return ""
    return f"{found[1]} {found[2]}" if found[2] and _WITH_SUBCOMMANDS.fullmatch(found[1]) else found[1]
