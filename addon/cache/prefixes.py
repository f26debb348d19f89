"""What the provider has cached of one conversation: each prefix as it was sent, how much of it, and until when."""

from msgspec import Struct, field

from tersewire.addon.bill.model import Cached
from tersewire.addon.cache.heads import HeadHashes
from tersewire.addon.cache.shadows import Line

_MOST_PREFIXES = 6


class Prefix(Struct, array_like=True):
    """One call's prompt. Token figures are the provider's."""

    head: HeadHashes
    tip: bytes  # the running hash of its history
    length: int  # where a history that extends it has that hash
    stem: tuple[int, bytes]  # the same two for its history before the model's last turn
    called_at: float  # when its request began, which is when a lifetime starts
    began_at: float  # the same for its conversation's first call
    line: Line
    head_tokens: int = 0  # of all its tools and its system prompt
    client_mark: int | None = None  # the message of the client's last mark
    client_cached: int = 0  # what the client's own marks would have cached
    was_steady: bool = False  # it began as the call before it did
    awaits_tool: bool = False
    asked_with: int = 0  # the tokens of the prompt in which the user last spoke

    @property
    def prompt(self) -> int:
        return self.line.tokens

    @property
    def cached(self) -> Cached:
        return self.line.ours


class CacheTrail(Struct):
    """A conversation's latest prefixes: those of its main line, and of side calls and forks."""

    changed_at: float = 0
    latest: list[Prefix] = field(default_factory=list)  # the latest last

    def add(self, prefix: Prefix, source: Prefix | None) -> None:
        """`source` is the prefix that it extends. That stays, since the next call may branch off there again."""
        for each in self.latest:
            # One under another head may be a side call's, or the main line's, until this line has passed it twice.
            if each.head == prefix.head or (source is not None and each.length < source.length):
                each.line.end()
        kept = [each for each in self.latest if each is source or each.head != prefix.head]
        self.latest = [*kept[1 - _MOST_PREFIXES :], prefix]
