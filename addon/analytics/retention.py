"""Keeps the analytics tables bounded: old calls and texts are deleted, and old totals merge into longer periods."""

from typing import TYPE_CHECKING

from tersewire.addon.analytics.figures import NAMES
from tersewire.addon.analytics.tables import ADD_EVENTS, ADD_FIGURES, HOUR
from tersewire.addon.store import Store

if TYPE_CHECKING:
    from tersewire.addon.settings import LiveSettings

DAY = 24 * HOUR
MAX_CALLS = 100_000

_ROLL_UPS = ((32 * DAY, DAY), (400 * DAY, 30 * DAY))  # totals older than the first merge into periods of the second
_ROWS_PER_TRANSACTION = 200  # requests wait for the write lock, so no transaction may be long
_TOTALS = {
    "usage_totals": (f"dimension, name, {', '.join(NAMES)}", ADD_FIGURES),
    "event_totals": ("kind, name, count, last_at, detail", ADD_EVENTS),
}


def tidy(store: Store, settings: "LiveSettings", now: float) -> None:
    """Raises StoreError."""
    current = settings.current()
    capture, oldest = current.capture, now - current.retention.calls_days * DAY
    texts = """SELECT call_id FROM (SELECT call_id, at, sum(bytes) OVER (ORDER BY call_id DESC) AS held FROM call_texts)
        WHERE at < ? OR held > ? OR call_id <= (SELECT max(id) FROM calls) - ?"""
    room = capture.max_megabytes * 1e6 if capture.enabled else 0
    _delete(store, "call_texts", texts, max(oldest, now - capture.hours * HOUR), room, MAX_CALLS)
    # Ids rise with time, so both limits come down to one id, and only the rows that go are read.
    calls = """SELECT id FROM calls WHERE id < max(
        (SELECT max(id) + 1 FROM calls) - ?,
        coalesce((SELECT id FROM calls WHERE at >= ? ORDER BY id LIMIT 1), (SELECT max(id) + 1 FROM calls)))
        AND id NOT IN (SELECT call_id FROM call_texts)"""
    _delete(store, "calls", calls, MAX_CALLS, oldest)
    conversations = """SELECT rowid FROM conversation_totals
        WHERE last_at < coalesce((SELECT at FROM calls ORDER BY id LIMIT 1), ?)"""
    _delete(store, "conversation_totals", conversations, now)
    for age, period in _ROLL_UPS:
        for table in _TOTALS:
            _roll_up(store, table, now - age, period)


def purge_texts(store: Store, principal: str = "") -> int:
    """Deletes the text kept for the view of a call, and says of how many calls. Raises StoreError."""
    texts = "SELECT call_id FROM call_texts LEFT JOIN calls ON id = call_id WHERE ? IN ('', principal)"
    deleted = _delete(store, "call_texts", texts, principal)
    with store.read() as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # the write-ahead log holds a copy
    return deleted


def purge(store: Store) -> int:
    """Deletes all analytics, and says how many calls' rows there were. Raises StoreError."""
    purge_texts(store)
    for table in ("conversation_totals", *_TOTALS):
        _delete(store, table, f"SELECT rowid FROM {table}")
    return _delete(store, "calls", "SELECT id FROM calls")


def _delete(store: Store, table: str, select: str, *parameters: float | str) -> int:
    with store.read() as db:
        rows = db.execute(select, parameters).fetchall()
    for start in range(0, len(rows), _ROWS_PER_TRANSACTION):
        ids = ", ".join(str(row[0]) for row in rows[start : start + _ROWS_PER_TRANSACTION])
        with store.write() as db:
            db.execute("PRAGMA secure_delete = ON")  # or the text would stay in the file's free pages
            db.execute(f"DELETE FROM {table} WHERE rowid IN ({ids})")
    return len(rows)


def _roll_up(store: Store, table: str, before: float, period: int) -> None:
    columns, merge = _TOTALS[table]
    with store.read() as db:
        starts = db.execute(f"SELECT DISTINCT start FROM {table} WHERE start < ? AND start % ?", (before, period))
        unmerged = [start for (start,) in starts]
    for start in unmerged:
        with store.write() as db:
            db.execute(
                f"""INSERT INTO {table} (start, {columns}) SELECT ?, {columns} FROM {table} WHERE start = ?
                ON CONFLICT DO UPDATE SET {merge}""",
                (start - start % period, start),
            )
            db.execute(f"DELETE FROM {table} WHERE start = ?", (start,))
