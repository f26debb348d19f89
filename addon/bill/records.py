"""What the rewriter tells the accountant about one call."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cachetools import LRUCache
from msgspec import Struct
from msgspec.structs import replace

from tersewire.addon.wire import json_text
from tersewire.addon.wire.plans import Meter
from tersewire.addon.wire.transcript import Tool
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Block
from tersewire.engines.pipeline import Compressed

MAX_NAME_CHARS = 100
CONVERSATIONS_FOLLOWED = 400
_MCP_PREFIX = re.compile(r"mcp__.+?__|mcp_[^_]+_")


class Change(Struct, gc=False):
    """A difference between the client's request and ours. An addition has no `original`."""

    key: bytes  # the same key always means the same texts
    original: str
    sent: str
    image_tokens: int = 0
    fresh: bool = False  # the call before this one did not hold the block at all
    cause: str = ""  # if not the engines: aging, added or hidden_tools
    tool: str = ""  # of a result: the tool, and the command or path that it was given
    subject: str = ""


class Decided(Struct, frozen=True, gc=False):
    """A block that the engines saw on this call."""

    block: Block
    result: Compressed


class Size(NamedTuple):
    """A block's o200k tokens as the client wrote it and as it was sent, and each engine's part in the difference."""

    before: int
    after: int
    savings: tuple[tuple[str, int], ...] = ()


class Piece(Struct, gc=False):
    """One part of a history, by its size alone. All the calls that hold the part share this object."""

    key: bytes  # the same on every call
    source: str  # user, assistant, thinking, call, result or image
    chars: int  # as sent; 0 for an image
    tool: str = ""  # of a call or its result
    subject: str = ""  # that call's command, path or first argument, shortened but not masked
    arguments: Mapping[str, Any] = {}  # of a result: that call's


class Miss(Struct, frozen=True):
    """Text that the provider had cached, and wrote or read in full again."""

    cause: str  # expired, aged, unknown, or model_, tools_, system_, messages_ or settings_changed
    tokens: int
    difference: str = ""  # the first one, in words. It may quote the user's text


class CacheReport(Struct, frozen=True):
    """What the provider's cache did for a call, and what our levers changed about that."""

    without_levers: Usage | None = None  # of the same text under the client's own marks; None if it would be the same
    gains: Mapping[str, float] = {}  # by marks, lifetime or refreshes, in plain input tokens
    miss: Miss | None = None
    pause_seconds: float = 0  # since the conversation's last call began
    lifetime_seconds: float = 0  # of what this call cached
    actions: Sequence[str] = ()  # what we did to its marks, in sentences that quote nothing
    was_kept: bool = False  # the client's own marks would still have held the prompt before this one


class CallRecord(Struct):
    at: float  # Unix time
    principal: str
    provider: str
    model: str
    wire: str
    mode: str
    source: str = "default"
    combo_id: str = ""
    subscription: bool = False  # a plan covers it, so money would mean nothing. Only the reply tells for sure
    skip_reason: str = ""  # why the request went out as it came: off, excluded, signed, too_large, ...
    aging_skip_reason: str = ""
    tools_skip_reason: str = ""  # why tools on demand changed nothing
    deferrable_chars: int = 0  # of the schemas that tools on demand would have spared, were it on
    would_load: bool = False  # and whether the reply before this call would then have taken a further round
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
    cache: CacheReport = CacheReport()
    changes: Sequence[Change] = ()
    decided: Sequence[Decided] = ()
    added_ms: float = 0.0
    status: int = 0  # 0 if no reply came
    usages: list[Usage] = []  # one a round; all but the first are due to retrievals
    retrievals: int = 0
    meter: Meter | None = None  # a plan's limits, as the reply gave them
    alias: str = ""  # the model that was asked for, if the reply named another
    client: str = ""  # the first word of its user agent, such as claude-cli
    unsent_refreshes: int = 0  # how many could have followed it, had they been on
    session: str = ""  # the client's own name for it, on the calls of its main agent

    # Set by `News`, which empties `system` and `tools`.
    extends: bool = False  # `pieces` and `changes` are only what it adds to the call at `previous_tip`
    system_chars: int = 0
    tool_chars: Mapping[str, int] = {}  # by the prefix of a server's tools; "" if built in

    @property
    def failed(self) -> bool:
        return not 200 <= self.status < 300


class News:
    """Cuts a record down to what is new in it, or a queue of them would hold a history many times over.

    Give it each conversation's calls in order. Not thread-safe.
    """

    def __init__(self) -> None:
        # By a call's tip: the number of its pieces, the key of the last, and the number of its changes.
        self._told: LRUCache[bytes, tuple[int, bytes, int]] = LRUCache(CONVERSATIONS_FOLLOWED)
        self._tool_sets: LRUCache[tuple[str, ...], dict[str, int]] = LRUCache(32)

    def of(self, call: CallRecord) -> CallRecord:
        pieces, old = call.pieces, min(call.first_fresh, len(call.pieces))
        fresh = [change for change in call.changes if change.fresh]
        held = old, pieces[old - 1].key if old else b"", len(call.changes) - len(fresh)
        extends = self._told.pop(call.previous_tip, None) == held and not call.rebased and not call.is_delta
        if call.tip and not call.own:
            self._told[call.tip] = len(pieces), pieces[-1].key if pieces else b"", len(call.changes)
        return replace(
            call,
            extends=extends or call.is_delta,
            pieces=pieces[old if extends else 0 :],
            first_fresh=0 if extends or call.is_delta else old,
            changes=fresh if extends else call.changes,
            system=(),
            system_chars=sum(map(len, call.system)),
            tools=(),
            tool_chars=self._by_server(call.tools),
        )

    def _by_server(self, tools: Sequence[Tool]) -> dict[str, int]:
        loaded = [tool for tool in tools if not tool.definition.get("defer_loading")]
        names = tuple(tool.name for tool in loaded)
        if (sizes := self._tool_sets.get(names)) is None:
            sizes = self._tool_sets[names] = {}
            for tool in loaded:
                prefix = prefix_of(tool.name)
                sizes[prefix] = sizes.get(prefix, 0) + len(json_text.dumps(tool.definition))
        return sizes


def prefix_of(tool: str) -> str:
    """That of an MCP server's tools, or ""."""
    return found[0] if (found := _MCP_PREFIX.match(tool[:MAX_NAME_CHARS])) else ""
