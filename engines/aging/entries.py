"""What aging is told about a conversation."""

from dataclasses import dataclass

from tersewire.engines.blocks import Block


@dataclass(frozen=True, slots=True)
class Past:
    """A block as the client wrote it, and the text that is `sent` for it."""

    block: Block
    sent: str
    rewritable: bool = True  # false where a signature binds it, or the plan leaves it alone
    aged: bool = False  # it is a summary or pages already
    citable: bool = True  # as in `Shown`


@dataclass(frozen=True, slots=True)
class CachePrices:
    """Multiples of the input price."""

    read: float
    write: float
    expired: bool = False  # this request is written in full whatever we do
    keeps_prefix: bool = True  # false if the cache is found only near a client's mark, so that an edit forfeits it all
