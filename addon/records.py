"""What the rewriter tells the accountant about one call."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tersewire.engines.blocks import Block
from tersewire.engines.pipeline import Compressed


@dataclass(frozen=True, slots=True)
class Usage:
    """The provider's own figures for one reply. The four kinds of input do not overlap."""

    input: int = 0  # at the plain price
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    output: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.cache_write_1h


@dataclass(slots=True)  # a frozen one takes four times as long to make, and a call may have thousands
class Change:
    """A difference between the client's request and ours. An addition has no `original`."""

    key: bytes  # the same key always means the same texts
    original: str
    sent: str
    image_tokens: int = 0
    fresh: bool = False  # the call before this one did not hold the block at all


@dataclass(frozen=True, slots=True)
class Decided:
    """A block that the engines saw on this call."""

    block: Block
    result: Compressed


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
    changes: Sequence[Change] = ()
    decided: Sequence[Decided] = ()
    added_ms: float = 0.0
    status: int = 0  # 0 if no reply came
    usages: list[Usage] = field(default_factory=list)  # one a round; all but the first are due to retrievals
    retrievals: int = 0
