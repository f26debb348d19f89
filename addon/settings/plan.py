"""What to do to one request. The settings answer this; the rewriter only follows it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from tersewire.engines.blocks import Block, ToolKinds, no_tool_kinds
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import Step

if TYPE_CHECKING:
    from tersewire.engines.aggressive import AggressiveConfig


class Target(Struct, frozen=True):
    """What a plan may depend on."""

    provider: str = ""  # "anthropic", "openai", "google", ... or else the host's name
    model: str = ""
    header: str = ""  # the request's x-omniroute-compression
    tokens: int = 0  # of the conversation so far, estimated from its length
    is_cached: Callable[[], bool] = lambda: True  # by the provider. Asked only if it matters, since it reads the body


@dataclass(frozen=True)
class Plan:
    mode: str
    source: str = "default"  # the label in the response header
    combo_id: str = ""
    is_chosen: bool = True  # by the user, and not merely our default
    steps: tuple[Step, ...] = ()
    skip_reason: str = ""  # "off" or "excluded": forward the client's bytes
    rewrite_system: bool = False
    excluded: Callable[[Block], bool] = lambda _block: False
    tool_kinds: ToolKinds = no_tool_kinds
    aging: "AggressiveConfig | None" = None
    aging_images: Step | None = None  # age into pages instead of summaries
    cache_minutes: float = 5
    # These two are asked once, at a conversation's start.
    instruction: Callable[[Sequence[str]], str] | None = None  # recent messages -> an addition to the system prompt
    shorten_description: Callable[[str, Context], str] | None = None  # of an MCP tool

    @cached_property
    def cuts(self) -> bool:
        return self.aging is not None or any(step.cuts for step in self.steps)
