"""Our own faults. None of them fails a request, so each is counted here, to be shown."""

import logging
import threading
from collections import Counter

logger = logging.getLogger(__name__)


class Faults:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: Counter[str] = Counter()
        self._details: dict[str, str] = {}

    def report(self, kind: str, detail: str) -> None:
        """`kind` is a snake_case label. A fault that repeats is logged at its 1st, 2nd, 4th, 8th... time."""
        with self._lock:
            self._counts[kind] += 1
            self._details[kind] = detail
            count = self._counts[kind]
        if count.bit_count() == 1:
            logger.warning("Fault %s (%d so far): %s", kind, count, detail)

    def snapshot(self) -> dict[str, tuple[int, str]]:
        """Each kind's count since this process began, and its latest detail."""
        with self._lock:
            return {kind: (count, self._details[kind]) for kind, count in self._counts.items()}
