"""The memory tier: the blocks that were retrieved last, within the budgets."""

import threading
from collections import Counter, OrderedDict

from tersewire.addon.settings.model import CcrLimits

type Key = tuple[str, str]  # principal, hash


class MemoryTier:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._blocks: OrderedDict[Key, bytes] = OrderedDict()  # the least recently used first
        self._bytes: Counter[str] = Counter()  # by principal

    def get(self, key: Key) -> bytes | None:
        with self._lock:
            if key in self._blocks:
                self._blocks.move_to_end(key)
            return self._blocks.get(key)

    def put(self, key: Key, content: bytes, limits: CcrLimits) -> list[Key]:
        """Returns the blocks that had to make room."""
        if len(content) > min(limits.max_block_bytes, limits.max_principal_bytes, limits.max_global_bytes):
            return []
        principal, evicted = key[0], []
        with self._lock:
            self._remove(key)
            self._blocks[key] = content
            self._bytes[principal] += len(content)
            while self._bytes[principal] > limits.max_principal_bytes:
                evicted.append(self._remove(next(held for held in self._blocks if held[0] == principal)))
            while len(self._blocks) > limits.max_entries or self._bytes.total() > limits.max_global_bytes:
                evicted.append(self._remove(next(iter(self._blocks))))
        return evicted

    def drop(self, key: Key) -> None:
        with self._lock:
            self._remove(key)

    def _remove(self, key: Key) -> Key:
        self._bytes[key[0]] -= len(self._blocks.pop(key, b""))
        return key
