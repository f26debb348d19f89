"""What this process knows of the providers' caches. The store has a copy of all that must outlive it."""

import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

import msgspec
from cachetools import LRUCache

from tersewire.addon.cache.habits import Habits
from tersewire.addon.cache.heads import HeadHashes, HeadText, fingerprint
from tersewire.addon.cache.prefixes import CacheTrail

_MOST_RECORDS = 2000
_HEAD_TEXT_BYTES, _MOST_HASHES = 4 * 2**20, 50_000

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

    def record[R: (Habits, CacheTrail)](self, kind: type[R], key: bytes, stored: Mapping[bytes, bytes]) -> R:
        """The newer of ours and the store's, which another replica may have written."""
        ours, known = self._records.get(key) or (None, b"")
        found = ours if isinstance(ours, kind) else kind()
        if (value := stored.get(key, known)) != known:
            with suppress(msgspec.DecodeError):
                theirs = _DECODERS[kind].decode(value)
                found = theirs if isinstance(theirs, kind) and theirs.changed_at > found.changed_at else found
        self._records[key] = found, value
        return found

    def encoded(self, key: bytes, record: Habits | CacheTrail, at: float) -> dict[bytes, bytes]:
        """For the store."""
        record.changed_at = max(at, record.changed_at + 1e-3)
        value = msgspec.msgpack.encode(record)
        self._records[key] = record, value
        return {key: value}
