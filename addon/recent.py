"""A bounded memory of what was used lately."""

import threading
from collections import OrderedDict


class Recent[K, V]:
    """Safe to use from any thread. The newest item stays even if it is over the budget by itself."""

    def __init__(self, budget: int) -> None:
        self._room = budget
        self._items: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: K) -> V | None:
        with self._lock:
            if key not in self._items:
                return None
            self._items.move_to_end(key)
            return self._items[key][0]

    def put(self, key: K, value: V, size: int) -> None:
        with self._lock:
            self._remove(key)
            self._items[key] = value, size
            self._room -= size
            while self._room < 0 and len(self._items) > 1:
                self._room += self._items.popitem(last=False)[1][1]

    def newest_first(self) -> list[V]:
        with self._lock:
            return [value for value, _ in reversed(self._items.values())]

    def take(self, key: K) -> V | None:
        with self._lock:
            return self._remove(key)

    def _remove(self, key: K) -> V | None:
        value, size = self._items.pop(key, (None, 0))
        self._room += size
        return value
