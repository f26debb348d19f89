"""Claude's prompt cache as Anthropic documents it, for billing calls that are never made."""

import hashlib
from collections.abc import Callable, Iterator

from tersewire.addon.wire.cache_rules import LOOK_BACK
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.usage import Usage

_SHORT, _LONG = 300, 3600


class SimulatedCache:
    """One account's. `count` gives the tokens of a tool or a content block."""

    def __init__(self, count: Callable[[Json], int], minimum: int = 1024) -> None:
        self._count, self._minimum = count, minimum
        self._entries: dict[bytes, tuple[float, int]] = {}  # when each prefix was last used, and its lifetime

    def usage(self, body: Json, at: float) -> Usage:
        """Of a parsed Messages request that is sent at this time."""
        self._entries = {prefix: entry for prefix, entry in self._entries.items() if at < sum(entry)}
        running, size = hashlib.sha256(str(body.get("model")).encode()), 0
        ends: list[tuple[bytes, int]] = []
        marks: dict[int, Json] = {}
        for block in _blocks(body):
            bare = {key: value for key, value in block.items() if key != "cache_control"}
            running.update(canonical(bare).encode())
            size += self._count(bare)
            ends.append((running.digest(), size))
            if block.get("cache_control"):
                marks[len(ends) - 1] = block["cache_control"]
        if body.get("cache_control"):
            marks[len(ends) - 1] = body["cache_control"]

        read, longest = 0, _LONG
        for place in sorted({place for mark in marks for place in range(max(mark - LOOK_BACK, 0), mark + 1)}):
            if (prefix := ends[place][0]) in self._entries:
                read, longest = ends[place][1], self._entries[prefix][1]
                self._entries[prefix] = at, longest
        cached, written = read, {_SHORT: 0, _LONG: 0}
        for place, mark in marks.items():
            prefix, end = ends[place]
            if end > cached and end >= self._minimum:
                lifetime = _LONG if mark.get("ttl") == "1h" else _SHORT
                written[lifetime] += end - cached
                # Whether an entry outlives a shorter one that it extends is not documented, so we assume not.
                cached, self._entries[prefix] = end, (at, min(lifetime, longest))
        return Usage(size - cached, read, written[_SHORT], written[_LONG])


def _blocks(body: Json) -> Iterator[Json]:
    yield from (tool for tool in body.get("tools") or () if not tool.get("defer_loading"))
    for content in (body.get("system") or [], *(message["content"] for message in body["messages"])):
        yield from [{"type": "text", "text": content}] if isinstance(content, str) else content
