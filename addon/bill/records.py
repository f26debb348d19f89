"""What the rewriter tells the accountant about one call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tersewire.addon.wire.transcript import Tool
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Block
from tersewire.engines.pipeline import Compressed


@dataclass(slots=True)  # a frozen one takes four times as long to make, and a call may have thousands
class Change:
    """A difference between the client's request and ours. An addition has no `original`."""

    key: bytes  # the same key always means the same texts
    original: str
    sent: str
    image_tokens: int = 0
    fresh: bool = False  # the call before this one did not hold the block at all
    cause: str = ""  # if not the engines: aging, added or hidden_tools
    tool: str = ""  # of a result: the tool, and the command or path that it was given
    subject: str = ""


@dataclass(frozen=True, slots=True)
class Decided:
    """A block that the engines saw on this call."""

    block: Block
    result: Compressed


@dataclass(slots=True)
class Piece:
    """One part of a history, by its size alone. All the calls that hold the part share this object."""

    key: bytes  # the same on every call
    source: str  # user, assistant, thinking, call, result or image
    chars: int  # as sent; 0 for an image
    tool: str = ""  # of a call or its result
    subject: str = ""  # that call's command, path or first argument, shortened but not masked


@dataclass(frozen=True, slots=True)
class Miss:
    """Text that the provider had cached, and wrote or read in full again."""

    cause: str  # expired, aged, unknown, or model_, tools_, system_, messages_ or settings_changed
    tokens: int
    difference: str = ""  # the first one, in words. It may quote the user's text


@dataclass(frozen=True, slots=True)
class CacheReport:
    """What the provider's cache did for a call, and what our levers changed about that."""

    without_levers: Usage | None = None  # of the same text under the client's own marks; None if it would be the same
    gains: Mapping[str, float] = field(default_factory=dict)  # by marks, lifetime or refreshes, in plain input tokens
    miss: Miss | None = None
    pause_seconds: float = 0  # since the conversation's last call began
    lifetime_seconds: float = 0  # of what this call cached
    actions: Sequence[str] = ()  # what we did to its marks, in sentences that quote nothing


@dataclass(slots=True)
class CallRecord:
    at: float  # Unix time
    principal: str
    provider: str
    model: str
    wire: str
    mode: str
    source: str = "default"
    combo_id: str = ""
    subscription: bool = False  # a flat-rate login, so money would mean nothing
    skip_reason: str = ""  # why the request went out as it came: off, excluded, signed, too_large, ...
    aging_skip_reason: str = ""
    conversation: str = ""
    tip: bytes = b""  # names the history through the end of this request
    previous_tip: bytes = b""  # the `tip` of the call that this one continues, if any
    is_delta: bool = False  # the provider holds the earlier history, and `changes` covers only the new part
    rebased: bool = False  # we changed text that was sent before, so any cache miss is ours
    chars: int = 0  # of the text and call arguments in the client's request
    client_bytes: int = 0  # of that request
    sent_bytes: int = 0
    compacts: bool = False  # it asks for the summary that will replace its history
    project: str = ""
    own: bool = False  # a call that we made ourselves: a refresh of the cache
    system: Sequence[str] = ()  # as sent
    tools: Sequence[Tool] = ()  # as sent
    pieces: Sequence[Piece] = ()  # the history; of a delta, only its new part
    first_fresh: int = 0  # the call before this one held the pieces before this place
    cache: CacheReport = field(default_factory=CacheReport)
    changes: Sequence[Change] = ()
    decided: Sequence[Decided] = ()
    added_ms: float = 0.0
    status: int = 0  # 0 if no reply came
    usages: list[Usage] = field(default_factory=list)  # one a round; all but the first are due to retrievals
    retrievals: int = 0

    @property
    def failed(self) -> bool:
        return not 200 <= self.status < 300
