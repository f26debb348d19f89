"""Deletes conversations from the ledger, each whole, and then the CCR blocks that only they cited."""

import time

from tersewire.addon.store.ccr import CcrStore
from tersewire.addon.store.database import Store

_CONVERSATIONS_PER_TRANSACTION = 20  # requests wait for the write lock
_DAY_SECONDS = 86400


def expire(store: Store, ccr: CcrStore, idle_days: float) -> int:
    """Says how many conversations went. Raises StoreError."""
    cutoff, deleted = time.time() - idle_days * _DAY_SECONDS, 0
    sql = "DELETE FROM conversations WHERE id IN (SELECT id FROM conversations WHERE used_at <= ? LIMIT ?) RETURNING id"
    while True:
        with store.write() as db:
            db.execute("PRAGMA secure_delete = ON")  # or the text would stay in the file's free pages
            gone = db.execute(sql, (cutoff, _CONVERSATIONS_PER_TRANSACTION)).fetchall()
            for table in ("ledger", "pointers", "citations"):
                db.conn.executemany(f"DELETE FROM {table} WHERE conversation = ?", gone)
        deleted += len(gone)
        if not gone:
            ccr.expire()
            return deleted
        time.sleep(0)  # lets a waiting request take the lock
