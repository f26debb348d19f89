"""The memory tier: the blocks that were retrieved last, within the budgets."""

import math
import threading
from collections import defaultdict

from cachetools import LRUCache

from tersewire.addon.settings.model import CcrLimits

type Key = tuple[str, str]  # principal, hash


class MemoryTier:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # The limits can change while we run, so `put` applies them.
        self._all = LRUCache[Key, bytes](math.inf, len)
        self._by_principal = defaultdict[str, LRUCache[Key, bytes]](lambda: LRUCache(math.inf, len))

    def get(self, key: Key) -> bytes | None:
        with self._lock:
            self._by_principal[key[0]].get(key)  # a use counts in both orders
            return self._all.get(key)

    def put(self, key: Key, content: bytes, limits: CcrLimits) -> list[Key]:
        """Returns the blocks that had to make room."""
        if len(content) > min(limits.max_block_bytes, limits.max_principal_bytes, limits.max_global_bytes):
            return []
        evicted = []
        with self._lock:
            own = self._by_principal[key[0]]
            own[key] = self._all[key] = content
            while own.currsize > limits.max_principal_bytes:
                evicted.append(self._remove(own.popitem()[0]))
            while len(self._all) > limits.max_entries or self._all.currsize > limits.max_global_bytes:
                evicted.append(self._remove(self._all.popitem()[0]))
        return evicted

    def drop(self, key: Key) -> None:
        with self._lock:
            self._remove(key)

    def _remove(self, key: Key) -> Key:
        self._all.pop(key, None)
        self._by_principal[key[0]].pop(key, None)
        return key
