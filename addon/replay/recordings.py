"""What every reader makes of its file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tersewire.addon.wire.endpoints import Endpoint
from tersewire.addon.wire.transcript import Reply
from tersewire.addon.wire.usage import Usage

type Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class RecordedCall:
    """One call, as it was made without Tersewire."""

    at: float
    endpoint: Endpoint
    content: bytes
    usage: Usage | None = None
    id: str = ""  # a resumed session repeats its earlier calls, which were paid for once
    reply: Reply | None = None  # of captured traffic, where a later request may hold only what is new


@dataclass(frozen=True, slots=True)
class Recording:
    count: int
    calls: Iterable[RecordedCall]  # made one at a time, for each repeats the history
    lacks: tuple[str, ...] = ()  # what the reader had to do without, in words for the user


class UnreadableError(ValueError):
    """A file holds no calls that we can read. The message says why, in words for the user."""
