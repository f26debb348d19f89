"""What the provider has cached of one conversation: each prefix as it was sent, how much of it, and until when."""

from enum import IntEnum

from msgspec import Struct, field

from tersewire.addon.cache.habits import Account
from tersewire.addon.cache.heads import HeadHashes

_MOST_PREFIXES, _MOST_PAUSES = 6, 16


class Lengthened(IntEnum):
    """Which of a request's bare marks get the longer lifetime."""

    NONE = 0
    FIRST = 1  # that of the head, which conversations share
    ALL = 2


class Prefix(Struct, array_like=True):
    """One call's prompt. Token figures are the provider's."""

    head: HeadHashes
    tip: bytes  # the running hash of its history
    length: int  # where a history that extends it has that hash
    called_at: float  # when its request began, which is when a lifetime starts
    used_at: float  # the same, or its latest refresh or later read
    prompt: int = 0
    cached: int = 0
    head_tokens: int = 0
    lifetime: float = 0
    client_mark: int | None = None  # the message of the client's last mark
    client_cached: int = 0  # what the client's own marks would have cached
    is_marked: bool = False  # by us
    reach: Lengthened = Lengthened.NONE
    refreshes: int = 0
    is_continued: bool = False  # a later call has taken its place

    @property
    def until(self) -> float:
        return self.used_at + self.lifetime

    def is_warm(self, at: float) -> bool:
        return self.cached > 0 and at < self.until


class CacheTrail(Struct):
    """A conversation's latest prefixes: those of its main line, and of side calls and forks."""

    changed_at: float = 0
    prefixes: list[Prefix] = field(default_factory=list)  # the latest last
    pauses: list[int] = field(default_factory=list)
    calls: int = 0
    plain_bill: float = 0  # without our levers, in plain input tokens
    lifetime_gain: float = 0
    marks: Account = field(default_factory=Account)

    def add(self, prefix: Prefix, source: Prefix | None) -> None:
        """`source` is the prefix that it extends. That stays, since the next call may branch off there again."""
        for each in self.prefixes:
            # One under another head may be a side call's, or the main line's, until this line has passed it twice.
            each.is_continued |= each.head == prefix.head or (source is not None and each.length < source.length)
        kept = [each for each in self.prefixes if each is source or each.head != prefix.head]
        self.prefixes = [*kept[1 - _MOST_PREFIXES :], prefix]

    def note_pause(self, seconds: float) -> None:
        self.pauses = [*self.pauses[1 - _MOST_PAUSES :], round(seconds)]
