"""What every reader makes of its file."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tersewire.addon.records import Usage

type Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Exchange:
    """One call, as it was made without Tersewire."""

    at: float
    url: str
    body: Json
    usage: Usage | None = None
    id: str = ""  # a resumed session repeats its earlier calls, which were paid for once
    reply: bytes = b""  # of captured traffic, where a later request may hold only what is new
    reply_type: str = ""


@dataclass(frozen=True, slots=True)
class Recording:
    calls: int
    exchanges: Iterable[Exchange]  # made one at a time, for each repeats the history
    lacks: tuple[str, ...] = ()  # what the reader had to do without, in words for the user
