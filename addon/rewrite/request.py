"""One request on its way through the rewriter."""

import math
import time
from dataclasses import dataclass, field
from functools import cached_property

from tersewire.addon.rewrite.binding import binds_thinking
from tersewire.addon.rewrite.chain import Chain
from tersewire.addon.rewrite.deadline import Deadline
from tersewire.addon.rewrite.pointers import Previous
from tersewire.addon.settings.plan import Plan
from tersewire.addon.wire.endpoints import Endpoint
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import Transcript


class TooMuchNewError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Request:
    endpoint: Endpoint
    content: bytes
    principal: str
    encoding: str = ""
    header: str = ""  # x-omniroute-compression
    flat_rate: bool = False
    ascii_only: bool = False
    skip_reason: str = ""  # nothing new is decided; after "refused", the conversation is left alone for good
    trusts_signatures: bool = False  # for a replay, whose replies never passed through us
    plan: Plan | None = None  # offline, in place of the one that the settings would choose
    dry_run: bool = False  # offline: engines write and download nothing
    deadline: Deadline = field(default_factory=Deadline)
    most_new_chars: float = math.inf  # past it, the rewriter raises TooMuchNewError and stores nothing
    at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Reading:
    """A request, parsed and hashed."""

    request: Request
    body: Json
    transcript: Transcript
    model: str
    previous: Previous | None
    chain: Chain
    plan: Plan

    @cached_property
    def is_bound(self) -> bool:
        return self.transcript.binds_thinking or binds_thinking(self.model)

    @cached_property
    def signed(self) -> tuple[str, range] | None:
        """The newest signature that is tied to what comes before it, and its turn."""
        return self.chain.newest_signed() if self.is_bound else None

    @cached_property
    def first_free(self) -> int:
        """No part before this one may change from what was sent."""
        held = len(self.previous.reply) if self.previous else 0
        return max(held, self.signed[1].stop if self.signed else 0)

    @cached_property
    def can_answer_calls(self) -> bool:
        return self.request.endpoint.can_splice and self.transcript.single_reply
