"""What every reader makes of its file."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tersewire.addon.conversation.request import Request
from tersewire.addon.wire.transcript import Reply
from tersewire.addon.wire.usage import Usage

type Json = dict[str, Any]
type Captured = tuple[Request, Reply]  # a call whose very bytes were recorded; the reply is empty if it was not saved

CLAUDE_CODE, CODEX, CAPTURES = "Claude Code", "Codex", "Captured traffic"


@dataclass(frozen=True, slots=True)
class Head:
    """What comes before the messages, as far as a transcript shows it."""

    system: Sequence[str] = ()
    tools: Sequence[Json] = ()


@dataclass(slots=True, eq=False)
class Turn:
    """One reply in a transcript, and the call that asked for it."""

    parent: "Turn | None"  # its request extends this one's
    messages: list[Json]  # by these, of which the first are the parent's reply
    at: float
    model: str
    head: Head = Head()
    settings: Mapping[str, object] = field(default_factory=dict)  # whose change loses the cache
    usage: Usage | None = None
    id: str = ""  # the same in every file that repeats the call
    is_copy: bool = False  # another file paid for it
    is_estimate: bool = False  # the usage is our guess
    is_helper: bool = False  # a sub-agent's
    on_plan: bool | None = None  # None if this call does not show it
    awaits_tool: bool = False
    compacts: bool = False
    may_refresh: bool = False  # the provider would take the request again with no output
    stated_cause: str = ""  # of a miss, by the provider


@dataclass(slots=True)
class Facts:
    """What a file tells besides its calls."""

    client: str
    session: str = ""  # a sub-agent's file has its parent's
    folder: str = ""  # where the agent worked
    noted: Counter[str] = field(default_factory=Counter)  # by the keys of `report._COUNTED`
    own_totals: dict[float, float] = field(default_factory=dict)  # the client's sums in dollars, by when each began
    limits: tuple[float, Json] | None = None  # the newest that the provider reported, and when


@dataclass(frozen=True, slots=True)
class Recording:
    """Of a transcript, or else of captured traffic."""

    facts: Facts
    turns: Sequence[Turn] = ()  # each after its parent
    captured: Iterable[Captured] = ()  # made one at a time, for each repeats the history


class UnreadableError(ValueError):
    """A file holds no calls that we can read. The message says why, in words for the user."""
