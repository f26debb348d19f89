"""What is learned of a person for tools on demand: which tools they mostly use, and which hosts refuse to defer any."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from tersewire.addon.store.ledger import Pointer, fingerprint

_REMEMBERED, _LEAST_USES = 10, 3  # conversations


class ToolHabits:
    """Of one person's latest conversations with one agent."""

    def __init__(self, stored: Pointer | None) -> None:
        self._used: dict[bytes, list[str]] = {}  # by conversation, the oldest first
        with suppress(msgspec.DecodeError):
            self._used = msgspec.msgpack.decode(stored.value if stored else b"", type=dict[bytes, list[str]])

    def usual(self) -> set[str]:
        uses = Counter(name for names in self._used.values() for name in names)
        return {name for name, count in uses.items() if count >= _LEAST_USES and count > len(self._used) / 2}

    def with_use(self, conversation: bytes, names: Iterable[str]) -> Pointer | None:
        """What to store, if this is news."""
        known = self._used.get(conversation)
        if (used := sorted({*names, *(known or ())})) == known:
            return None
        latest = [*(self._used | {conversation: used}).items()][-_REMEMBERED:]
        return Pointer(conversation, msgspec.msgpack.encode(dict(latest)), final=False)


def habits_key(principal: str, own_tools: Iterable[str]) -> bytes:
    """An agent is known by its own tools, so that a person's other agents don't dilute the count."""
    return fingerprint("tool habits", principal, *sorted(own_tools))


def refusal_key(principal: str, host: str, model: str) -> bytes:
    return fingerprint("refuses deferred tools", principal, host, model)
