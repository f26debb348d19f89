"""The head of a prompt: all that comes before its messages, and so is part of every cached prefix."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

from msgspec import Struct

from tersewire.addon.store.ledger import fingerprint
from tersewire.addon.wire import json_text
from tersewire.addon.wire.cache_rules import SETTINGS
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.refusals import BILLING_HEADER

_KIND_CHARS, _DIGITS = 256, re.compile("[0-9]")
_QUOTED_CHARS, _MOST_NAMED = 160, 3


_recent_fingerprint = lru_cache(32)(fingerprint)  # a head is tens of kilobytes, and the same on most calls


class HeadHashes(Struct, array_like=True, frozen=True):
    """As it is stored. The fields are in the order in which a change of them is blamed."""

    model: str
    tools: bytes
    system: bytes
    settings: bytes


class HeadText(Struct, frozen=True):
    """As it is held in memory, to say what changed."""

    head: HeadHashes
    tools: bytes  # JSON
    system: Sequence[str]
    settings: Json

    @classmethod
    def of(cls, model: str, tools: Sequence[Json], system: Sequence[str], body: Json) -> Self:
        listed = json_text.dumps([_unmarked(tool) for tool in tools if _is_in_prompt(tool)])
        system = ["" if text.startswith(BILLING_HEADER) else text for text in system]  # the provider skips it
        settings = {name: json_text.canonical(body[name]) for name in SETTINGS if body.get(name)}
        head = HeadHashes(
            model, _recent_fingerprint(listed), _recent_fingerprint(*system), fingerprint(*settings, *settings.values())
        )
        return cls(head, listed, system, settings)

    @property
    def chars(self) -> int:
        return len(self.tools) + sum(map(len, self.system))

    @property
    def kind(self) -> bytes:
        """Tells one agent's conversations from another's. A prompt's start names the agent, but for a date or time."""
        start = _DIGITS.sub("", "".join(text[: 2 * _KIND_CHARS] for text in self.system[:8]))
        return fingerprint(start[:_KIND_CHARS])[:8]

    def shared_part(self, system_blocks: int | None) -> tuple[bytes, int]:
        """A name for the prefix that ends after so many blocks of the system prompt, and its characters."""
        system = self.head.system if system_blocks is None else _recent_fingerprint(*self.system[:system_blocks])
        chars = len(self.tools) + sum(map(len, self.system[:system_blocks]))
        return fingerprint(self.head.model, self.head.tools, system)[:8], chars

    def difference_from(self, earlier: "HeadText", part: str) -> str:
        """The first one in this field of a HeadHashes, in words."""
        if part == "tools":
            return _tools_difference(_by_name(earlier.tools), _by_name(self.tools))
        if part == "system":
            return _text_difference("\n".join(earlier.system), "\n".join(self.system))
        name = next(name for name in SETTINGS if earlier.settings.get(name) != self.settings.get(name))
        before, after = (each.settings.get(name, "unset")[:_QUOTED_CHARS] for each in (earlier, self))
        return f"The field {name} went from {before} to {after}."


def _is_in_prompt(tool: Json) -> bool:
    return isinstance(tool, dict) and not tool.get("defer_loading") and "cachePoint" not in tool


def _unmarked(tool: Json) -> Json:
    return {key: value for key, value in tool.items() if key != "cache_control"} if "cache_control" in tool else tool


def _by_name(tools: bytes) -> dict[str, Json]:
    named = {}
    for tool in json_text.loads(tools):
        inner = next((tool[key] for key in ("function", "toolSpec") if isinstance(tool.get(key), dict)), tool)
        named[str(inner.get("name") or tool.get("type"))] = tool
    return named


def _tools_difference(before: dict[str, Json], after: dict[str, Json]) -> str:
    for verb, names in (
        ("came", [name for name in after if name not in before]),
        ("went", [name for name in before if name not in after]),
        ("changed", [name for name in after if before.get(name) != after[name]]),
    ):
        if names:
            more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            return f"The tool{'s' * (len(names) > 1)} {', '.join(names[:_MOST_NAMED])}{more} {verb}."
    return "The same tools were listed in another order."


def _text_difference(before: str, after: str) -> str:
    at = bisect_left(range(min(len(before), len(after))), True, key=lambda end: before[: end + 1] != after[: end + 1])
    if at == len(before) == len(after):
        return "The system prompt was split into other blocks."
    if {before[at : at + 1], after[at : at + 1]} == {"", "\n"}:  # a line came or went at the end
        at += 1
    start = max(max(before, after, key=len).rfind("\n", 0, at) + 1, at - _QUOTED_CHARS // 2)
    old, new = (text[start : start + _QUOTED_CHARS].partition("\n")[0] for text in (before, after))
    return f'A line of the system prompt went from "{old}" to "{new}".'
