"""Decides what a block is, in one place for all engines.

The call that produced a result says the most (`tools`, and for a shell `shell`, `launchers` and `programs`). Where it
leaves the matter open, the text decides (`content`). In doubt a block is a FILE, which no engine alters.
"""

from tersewire.engines.blocks import Block, Kind, ToolKinds, no_tool_kinds
from tersewire.engines.classify import content, gutters
from tersewire.engines.classify.origin import Origin
from tersewire.engines.classify.tools import origin_of
from tersewire.engines.classify.wrappers import Wrapper, unwrap
from tersewire.engines.recent import for_recent_texts

__all__ = ["Wrapper", "classify"]

_READS = (Kind.FILE, Kind.LOG_FILE)


def classify(block: Block, tool_kinds: ToolKinds = no_tool_kinds) -> tuple[Block, Wrapper]:
    """Returns the block with its origin filled in and the client's wrapper taken off, and that wrapper."""
    if block.role != "tool":
        return block, Wrapper()
    origin = origin_of(block.call, tool_kinds)
    text, wrapper, kind, numbered = _read(block.text, origin)
    found = kind, origin.command, origin.programs, origin.path, numbered
    classified = Block(
        block.role,
        text,
        block.call,
        block.is_error,
        *found,
        reports=origin.reports,
        head=wrapper.head,
        is_part=block.is_part,
    )
    return classified, wrapper


@for_recent_texts
def _read(result: str, origin: Origin) -> tuple[str, Wrapper, Kind, bool]:
    """Its text, its wrapper, its kind, and whether its lines are numbered."""
    text, wrapper = (result, Wrapper()) if origin.kind is Kind.RETRIEVED else unwrap(result)
    kind = content.refine(origin, text)
    numbered = origin.numbered if kind is Kind.SEARCH else kind in _READS and gutters.present(text, origin.numbered)
    return text, wrapper, kind, numbered
