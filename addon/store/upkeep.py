"""Deleting from the ledger: each conversation whole, with the values and cuts that only it had."""

import time

from tersewire.addon.store.cuts import CutStore
from tersewire.addon.store.database import LEDGER, Database

_DAY_SECONDS = 86400


class Upkeep:
    """Methods raise StoreError."""

    def __init__(self, database: Database, cuts: CutStore) -> None:
        self._database, self._cuts = database, cuts

    def tidy(self, idle_days: float) -> int:
        """Deletes the conversations that have not been used for so long. Says how many."""
        if not self._database.exists():
            return 0
        cutoff = time.time() - idle_days * _DAY_SECONDS
        with self._database.read() as db:
            idle = db.execute("SELECT id FROM conversations WHERE used_at <= ?", (cutoff,))
        deleted = sum(self._delete(conversation, cutoff) for (conversation,) in idle)
        self._cuts.sweep()
        return deleted

    def _delete(self, conversation: bytes, cutoff: float) -> bool:
        with self._database.write(LEDGER) as db:
            sql = "DELETE FROM conversations WHERE id = ? AND used_at <= ? RETURNING id"
            if not db.execute(sql, (conversation, cutoff)):
                return False
            shared = db.execute("DELETE FROM ledger WHERE conversation = ? RETURNING shared", (conversation,))
            sql = (
                "DELETE FROM shared_values WHERE digest = ? AND NOT EXISTS (SELECT 1 FROM ledger WHERE shared = digest)"
            )
            db.executemany(sql, {row for row in shared if row[0]})
            for table in ("pointers", "citations"):
                db.execute(f"DELETE FROM {table} WHERE conversation = ?", (conversation,))
        return True
