"""What this process knows of the providers' caches. The store has a copy of all that must outlive it."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import msgspec

from tersewire.addon.cache.habits import Habits
from tersewire.addon.cache.heads import HeadHashes, HeadText, fingerprint
from tersewire.addon.cache.prefixes import CacheTrail
from tersewire.addon.recent import Recent

_MOST_RECORDS, _MOST_HEADS = 2000, 1000
_HEAD_TEXT_BYTES, _MOST_HASHES = 4 * 2**20, 50_000

_DECODERS = {kind: msgspec.msgpack.Decoder(kind) for kind in (Habits, CacheTrail)}


@dataclass(slots=True)
class SharedHead:
    """The part of a head that ends at its first mark, which any of a user's conversations keeps warm."""

    used_at: float
    tokens: int
    is_long: bool  # we had it written for the longer lifetime
    is_cached: bool  # without our help
    floor: int = 0  # tokens that were read although none of this user's calls had kept them warm


def habits_key(principal: str) -> bytes:
    return fingerprint("cache habits", principal)


def trail_key(history: bytes) -> bytes:
    """`history` names a conversation or, for its first call, that call's messages."""
    return fingerprint("cache trail", history)


class CacheMemory:
    """Hold `lock` to read or change a record: the calls in flight share them."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.shared_heads: Recent[tuple[str, bytes], SharedHead] = Recent(_MOST_HEADS)
        self.head_texts: Recent[tuple[str, HeadHashes], HeadText] = Recent(_HEAD_TEXT_BYTES)
        self.histories: Recent[bytes, Sequence[bytes]] = Recent(_MOST_HASHES)  # the last call's hashes, by trail
        self.endings: Recent[bytes, bytes] = Recent(_MOST_RECORDS)  # the trail of a call, by its last part alone
        self._records: Recent[bytes, tuple[Habits | CacheTrail, bytes]] = Recent(_MOST_RECORDS)

    def record[R: (Habits, CacheTrail)](self, kind: type[R], key: bytes, stored: Mapping[bytes, bytes]) -> R:
        """The newer of ours and the store's, which another replica may have written."""
        ours, known = self._records.get(key) or (None, b"")
        found = ours if isinstance(ours, kind) else kind()
        if (value := stored.get(key, known)) != known:
            with suppress(msgspec.DecodeError):
                theirs = _DECODERS[kind].decode(value)
                found = theirs if isinstance(theirs, kind) and theirs.changed_at > found.changed_at else found
        self._records.put(key, (found, value), 1)
        return found

    def encoded(self, key: bytes, record: Habits | CacheTrail, at: float) -> dict[bytes, bytes]:
        """For the store."""
        record.changed_at = max(at, record.changed_at + 1e-3)
        value = msgspec.msgpack.encode(record)
        self._records.put(key, (record, value), 1)
        return {key: value}
