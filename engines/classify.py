"""Decides what a block is."""

from dataclasses import dataclass, replace

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.markers import is_retrieve_tool


@dataclass(frozen=True, slots=True)
class Wrapper:
    """What a client puts around a tool's output."""

    head: str = ""
    tail: str = ""
    escapes: bool = False  # the output is a string inside JSON

    def wrap(self, text: str) -> str:
        return self.head + text + self.tail


def classify(block: Block) -> tuple[Block, Wrapper]:
    if block.role != "tool":
        return block, Wrapper()
    if block.call and is_retrieve_tool(block.call.name):
        return replace(block, kind=Kind.RETRIEVED), Wrapper()
    command = str(block.call.arguments.get("command", "")) if block.call else ""
    kind = Kind.OUTPUT if command else Kind.OTHER
    return replace(block, kind=kind, command=command, programs=(command,) if command else ()), Wrapper()
