"""What the model has been shown before the block in hand."""

from collections.abc import Callable
from typing import Any, cast

from msgspec import Struct

from tersewire.engines.blocks import Block, Call


class Shown(Struct, frozen=True):
    """An earlier block: `block` as the client wrote it, not yet classified, and the text that was `sent` for it."""

    block: Block
    sent: str
    citable: bool = True  # false if the provider may clear it, so that nothing may refer back to it


class History:
    """The blocks and tool calls of one conversation, in order. It only grows, so an index of it can too."""

    def __init__(self) -> None:
        self.entries: list[Shown | Call] = []
        self._indexes: dict[Callable[[], Any], Any] = {}

    def said_before(self, at: int) -> str:
        """The text just before the entry `at`, or "" if a call stands there."""
        return entry.block.text if at and isinstance(entry := self.entries[at - 1], Shown) else ""

    def index[T](self, make: Callable[[], T]) -> T:
        """An engine's own view of `entries`, made once and kept between calls. The engine keeps it up to date."""
        if make not in self._indexes:
            self._indexes[make] = make()
        return cast(T, self._indexes[make])
