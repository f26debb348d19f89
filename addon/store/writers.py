"""Sums must be added once. But when the answer to a COMMIT is lost, their writer can only try again."""

import secrets
import time

from tersewire.addon.store.database import Session

_REMEMBERED_SECONDS = 30 * 86_400


class Writer:
    """It must try a batch again, unchanged, before it goes on to the next."""

    def __init__(self) -> None:
        self._id, self._has_written = secrets.token_bytes(16), False

    def is_new(self, db: Session, batch: bytes) -> bool:
        """Ask in the transaction that adds the batch."""
        if not self._has_written:
            self._has_written = True
            db.execute("DELETE FROM writers WHERE at < ?", (time.time() - _REMEMBERED_SECONDS,))
        sql = """INSERT INTO writers VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE
            SET batch = excluded.batch, at = excluded.at WHERE writers.batch != excluded.batch RETURNING id"""
        return bool(db.execute(sql, (self._id, batch, time.time())))
