"""What fills a prompt. A history is added up once, and each later call adds only its new pieces."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tersewire.addon.bill.records import MAX_NAME_CHARS, CallRecord, Piece, prefix_of
from tersewire.engines.blocks import Call, Kind
from tersewire.engines.classify.programs import printers_of
from tersewire.engines.classify.tools import origin_of

# A part of the context is named by one of these kinds; the first two add a colon and a server's or tool's name.
KINDS = ("tools", "results", "system", "user", "assistant", "calls", "thinking", "images", "other")

_NAMES = {"call": "calls", "image": "images"}
_IMAGE_CHARS = 5000  # about what a screenshot costs
_NOTABLE_CHARS, _FLOOD_CHARS = 1500, 8000
_MAX_NOTABLE = 100  # in one call
_MAX_NAMES = 100
_LONG_WAIT_MS = 60_000
_POLL_IN_A_SCRIPT = re.compile(r"""tools\.write_stdin\((?![^)]{0,200}chars["']?\s*:\s*(["'`])(?!\1))""")
_WAIT_IN_A_SCRIPT = re.compile(r"""yield_time_ms["']?\s*:\s*(\d{1,9})""")
_WITH_SUBCOMMANDS = re.compile(r"git|gh|npm|pnpm|yarn|bun|cargo|go|docker|kubectl|terraform|make|pip|uv|dotnet|mvn")


@dataclass(slots=True)
class Filling:
    """In characters as they were sent. Its dictionaries are shared with later calls, so they are never changed."""

    system: int = 0
    tools: Mapping[str, int] = field(default_factory=dict)  # by the prefix of a server's tools; "" if built in
    history: dict[str, int] = field(default_factory=dict)  # by name
    fresh: dict[str, int] = field(default_factory=dict)  # the part of `history` that this call brought
    floods: dict[str, int] = field(default_factory=dict)  # large results, by their command
    fresh_floods: dict[str, int] = field(default_factory=dict)
    used: frozenset[str] = frozenset()  # the prefixes of the tools that the history calls
    only_polled: bool = False  # this call brought nothing but the answer to a short wait for a running command

    @property
    def chars(self) -> int:
        return self.system + sum(self.tools.values()) + sum(self.history.values())


def fill(call: CallRecord, before: Filling | None) -> Filling:
    old = before if before and call.extends else _added(Filling(), call.pieces[: call.first_fresh])
    filling = _added(old, call.pieces[call.first_fresh :])
    filling.system = call.system_chars or (old.system if call.is_delta else 0)
    filling.tools = call.tool_chars or (old.tools if call.is_delta else {})
    news = [piece for piece in call.pieces[call.first_fresh :] if piece.source in ("result", "user")]
    filling.only_polled = bool(news) and all(map(_is_short_poll, news))
    return filling


def notable(pieces: Sequence[Piece]) -> list[Piece]:
    return sorted((piece for piece in pieces if chars_of(piece) >= _NOTABLE_CHARS), key=chars_of)[-_MAX_NOTABLE:]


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
    new = Filling(history=dict(old.history), floods=old.floods, used=old.used)
    for piece in pieces:
        source, chars = piece.source, chars_of(piece)
        name = f"results:{piece.tool[:MAX_NAME_CHARS]}" if source == "result" else _NAMES.get(source, source)
        if name not in new.history and len(new.history) >= _MAX_NAMES:
            name = "results:"
        new.history[name] = new.history.get(name, 0) + chars
        new.fresh[name] = new.fresh.get(name, 0) + chars
        if source == "call" and (prefix := prefix_of(piece.tool)) not in new.used:
            new.used |= {prefix}
        elif source == "result" and chars >= _FLOOD_CHARS and (command := _program_of(piece)):
            new.floods = new.floods | {command: new.floods.get(command, 0) + chars}
            new.fresh_floods[command] = new.fresh_floods.get(command, 0) + chars
    return new


def _program_of(result: Piece) -> str:
    """The one that surely printed it, unless that shows a file. This is kept for good, so it has no arguments."""
    is_typed = "chars" in result.arguments  # into a program that already runs
    command = "" if is_typed else origin_of(Call(result.tool, result.arguments)).command
    printers = [printer for printer in printers_of(command) if printer.label is None]
    if any(printer.kind in (Kind.FILE, Kind.LOG_FILE) for printer in printers):
        return ""
    names = {_named(printer.program) for printer in printers}
    return names.pop() if len(names) == 1 else ""


def _named(program: str) -> str:
    if not (found := re.match(r"([a-z][\w.-]{0,30})(?: ([a-z]{1,15}))?(?: |$)", program)):
        return ""
    return f"{found[1]} {found[2]}" if found[2] and _WITH_SUBCOMMANDS.fullmatch(found[1]) else found[1]


def _is_short_poll(piece: Piece) -> bool:
    """Codex asks whether a running command has printed more, by a tool of its own or from a script."""
    arguments, script = piece.arguments, piece.arguments.get("input")
    if piece.tool == "exec" and isinstance(script, str):
        is_poll = 0 < len(_POLL_IN_A_SCRIPT.findall(script)) == script.count("tools.")
        return is_poll and max(map(int, _WAIT_IN_A_SCRIPT.findall(script)), default=0) < _LONG_WAIT_MS
    is_poll = "cell_id" in arguments if piece.tool == "wait" else piece.tool == "write_stdin"
    wait = arguments.get("yield_time_ms")
    return is_poll and not arguments.get("chars") and not (isinstance(wait, int) and wait >= _LONG_WAIT_MS)
