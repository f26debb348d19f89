"""The whole history of each thread that Anthropic holds for a client, put together from its deltas and the replies.

A reply can be continued only once, and that is for the client to do. So a refresh sends this, and no `thread`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cachetools import LRUCache
from msgspec import Raw

from tersewire.addon.wire import json_text
from tersewire.addon.wire.cache_marks import without_marks
from tersewire.addon.wire.json_text import Json

_MOST_BYTES = 64 * 2**20
_HELD_FIELDS = ("system", "tools")  # a delta may leave them out


@dataclass(frozen=True, slots=True)
class History:
    """Through the end of one request."""

    fields: Json = field(default_factory=dict)
    earlier: Sequence[Raw] = ()
    latest: Sequence[Raw] = ()  # that request's own messages
    size: int = 0

    def request(self) -> bytes:
        """Only the latest messages keep their marks, since a request may have no more than four."""
        return json_text.dumps(self.fields | {"messages": [*map(without_marks, self.earlier), *self.latest]})


class Threads:
    """In memory alone. Use it on one event loop."""

    def __init__(self) -> None:
        self._by_reply: LRUCache[tuple[str, str], tuple[History, list[Raw]]] = LRUCache(
            _MOST_BYTES, lambda held: min(held[0].size, _MOST_BYTES)
        )

    def add(self, principal: str, sent: bytes, reply_id: str, reply: Sequence[Json]) -> History | None:
        """`sent` is a request with a `thread`. None if we did not see that from its start. Raises one of MALFORMED."""
        fields = json_text.split(sent, "messages")
        before, answer = History(), list[Raw]()
        if previous := fields.pop("thread").get("previous_message_id"):
            if (principal, previous) not in self._by_reply:
                return None
            before, answer = self._by_reply.pop((principal, previous))
        latest = [json_text.closed(message).copy() for message in fields.pop("messages")]
        held = {name: before.fields[name] for name in _HELD_FIELDS if name in before.fields}
        size = (before.size or len(sent)) + sum(map(len, (*answer, *latest)))
        history = History(held | fields, [*before.earlier, *before.latest, *answer], latest, size)
        self._by_reply[principal, reply_id] = history, list(map(json_text.closed, reply))
        return history
