"""Deleting conversations, each whole and with the values and cuts that only it had."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tersewire.addon.faults import Faults
from tersewire.addon.store import cuts
from tersewire.addon.store.amounts import DAY
from tersewire.addon.store.database import LEDGER, Database, Session, StoreError
from tersewire.addon.store.sqlite import SqliteFile

_IN_USE_SECONDS = 3600  # the longest that a provider's cache lives
_TRANSACTION_SECONDS, _MOST_PER_TRANSACTION = 0.02, 10  # calls wait for the write lock


class Upkeep:
    """Methods raise StoreError."""

    def __init__(self, database: Database, cut_store: cuts.CutStore, faults: Faults) -> None:
        self._database, self._cuts, self._faults = database, cut_store, faults

    def tidy(self, idle_days: float, max_megabytes: float = math.inf) -> int:
        """Deletes idle conversations, then the least recently used while a file is too large. Says how many."""
        if not self._database.exists():
            return 0
        deleted = self._delete_used_before(time.time() - idle_days * DAY)
        swept = self._cuts.sweep()
        if isinstance(file := self._database, SqliteFile):
            if file.bytes_in_use() > (most := max_megabytes * 1e6):
                early = self._delete_used_before(time.time() - _IN_USE_SECONDS, lambda: file.bytes_in_use() <= most)
                message = f"{file.name} passed {max_megabytes:g} MB (maxStoreMegabytes); conversations deleted: {early}"
                self._faults.report("store_at_limit", message)
                deleted += early
            file.give_space_back()
            if deleted or swept:
                with suppress(StoreError):  # the log is written over soon in any case
                    file.empty_log(wait=0)
        return deleted

    def forget(self, conversation: bytes) -> bool:
        """Says whether it was there. Call it through `Store.erase`."""
        with self._database.write(LEDGER) as db:
            return self._delete(db, conversation, math.inf)

    def forget_all(self) -> tuple[int, int]:
        """Says how many conversations and cuts went. Call it through `Store.erase`."""
        before = self._cuts.expired.total()
        deleted = self._delete_used_before(math.inf)
        with self._database.write(LEDGER) as db:  # whatever came meanwhile
            for table in ("conversations", "ledger", "shared_values", "pointers", "citations"):
                db.execute(f"DELETE FROM {table}")
        self._cuts.sweep()
        return deleted, self._cuts.expired.total() - before

    def _delete_used_before(self, cutoff: float, enough: Callable[[], bool] = lambda: False) -> int:
        with self._database.read() as db:
            waiting = db.execute("SELECT id FROM conversations WHERE used_at <= ? ORDER BY used_at DESC", (cutoff,))
        deleted = 0
        while waiting and not enough():
            deleted += self._delete_some(waiting, cutoff)
        return deleted

    def _delete_some(self, waiting: list[tuple[Any, ...]], cutoff: float) -> int:
        with self._database.write(LEDGER) as db:
            deadline = time.monotonic() + _TRANSACTION_SECONDS
            deleted = 0
            for _ in range(min(len(waiting), _MOST_PER_TRANSACTION)):
                deleted += self._delete(db, waiting.pop()[0], cutoff)
                if time.monotonic() > deadline:
                    break
        return deleted

    def _delete(self, db: Session, conversation: bytes, cutoff: float) -> bool:
        """The time is checked again, since a call may have used the conversation meanwhile."""
        sql = "DELETE FROM conversations WHERE id = ? AND used_at <= ? RETURNING id"
        if not db.execute(sql, (conversation, cutoff)):
            return False
        db.execute("DELETE FROM pointers WHERE conversation = ?", (conversation,))
        shared = db.execute("DELETE FROM ledger WHERE conversation = ? RETURNING shared", (conversation,))
        unused = "NOT EXISTS (SELECT 1 FROM ledger WHERE shared = digest)"
        db.executemany(f"DELETE FROM shared_values WHERE digest = ? AND {unused}", {row for row in shared if row[0]})
        self._cuts.expired.update(cuts.release(db, conversation))
        return True
