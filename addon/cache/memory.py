"""What is remembered of earlier calls for the cache: each prefix as it was sent, how much is cached, and until when.

The store has a copy of all that must outlive this process.
"""

import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec
from cachetools import LRUCache
from msgspec import Struct, field

from tersewire.addon.bill.model import Cached
from tersewire.addon.cache.habits import Habits
from tersewire.addon.cache.heads import HeadHashes, HeadText
from tersewire.addon.cache.shadows import Line
from tersewire.addon.store.ledger import Pointer, fingerprint

_MOST_RECORDS, _MOST_PREFIXES = 2000, 6
_HEAD_TEXT_BYTES, _MOST_HASHES = 4 * 2**20, 50_000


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
    had_reminder: bool = False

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


_DECODERS = {kind: msgspec.msgpack.Decoder(kind) for kind in (Habits, CacheTrail)}


def habits_key(principal: str) -> bytes:
    return fingerprint("cache habits", principal)


def trail_key(history: bytes) -> bytes:
    """`history` names a conversation or, for its first call, that call's messages."""
    return fingerprint("cache trail", history)


class CacheMemory:
    """Hold `lock` to use it or any of its records: the calls in flight share them."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.started_at = time.time()
        # To say what changed. A value that is larger than the whole budget counts as just that large.
        self.head_texts: LRUCache[tuple[str, HeadHashes], HeadText] = LRUCache(
            _HEAD_TEXT_BYTES, lambda text: min(text.chars + 500, _HEAD_TEXT_BYTES)
        )
        self.histories: LRUCache[bytes, Sequence[bytes]] = LRUCache(  # the last call's hashes, by trail
            _MOST_HASHES, lambda hashes: min(len(hashes), _MOST_HASHES)
        )
        self.endings: LRUCache[bytes, bytes] = LRUCache(_MOST_RECORDS)  # the trail of a call, by its last part alone
        self.aliases: LRUCache[tuple[str, str], str] = LRUCache(256)  # by host and name, the model that last answered
        self._records: LRUCache[bytes, tuple[Habits | CacheTrail, bytes]] = LRUCache(_MOST_RECORDS)

    def model_behind(self, host: str, name: str) -> str:
        with self.lock:
            return self.aliases.get((host, name), name)

    def record[R: (Habits, CacheTrail)](self, kind: type[R], key: bytes, stored: Mapping[bytes, Pointer]) -> R:
        """The newer of ours and the store's, which another replica may have written."""
        ours, known = self._records.get(key) or (None, b"")
        found = ours if isinstance(ours, kind) else kind()
        if (value := stored[key].value if key in stored else known) != known:
            with suppress(msgspec.DecodeError):
                theirs = _DECODERS[kind].decode(value)
                found = theirs if isinstance(theirs, kind) and theirs.changed_at > found.changed_at else found
        self._records[key] = found, value
        return found

    def to_store(self, records: Mapping[bytes, Habits | CacheTrail], owner: bytes, at: float) -> dict[bytes, Pointer]:
        """They expire with the conversation `owner`."""
        pointers = {}
        for key, record in records.items():
            record.changed_at = max(at, record.changed_at + 1e-3)
            pointers[key] = Pointer(owner, msgspec.msgpack.encode(record), final=False)
            self._records[key] = record, pointers[key].value
        return pointers
