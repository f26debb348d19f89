"""Copies of a whole store: a data folder's into a shared database, and a damaged file's intact rows into a new one."""

import sqlite3
from collections.abc import Iterator
from functools import partial
from typing import Any

from tersewire.addon.store.database import Database, Session, marks
from tersewire.addon.store.schema import TABLES
from tersewire.addon.store.sealing import StoreKey
from tersewire.addon.store.sqlite_session import SqliteSession

_ROWS_PER_READ = 100
_MOST_MISSES = 1060  # in one run of damage: a thousand single rows, then leaps past any row id

_COUNTED = "conversations", "ccr_blocks", "api_keys", "calls"
_UNDER_THE_KEY = ("ccr_blocks", "sealed_hash"), ("call_texts", "blocks")
_LEDGER = {"conversations", "ledger"}
_MERGED = {
    *("shared_values", "pointers", "citations", "ccr_blocks"),
    *("settings", "compression_combos", "compression_combo_assignments", "api_keys"),
}
_WITHOUT_LOOSE_ENDS = (
    "DELETE FROM ledger WHERE shared NOT IN (SELECT digest FROM shared_values) AND shared IS NOT NULL",
    "DELETE FROM shared_values WHERE NOT EXISTS (SELECT 1 FROM ledger WHERE shared = digest)",
    "DELETE FROM call_texts WHERE call_id NOT IN (SELECT id FROM calls)",
    "UPDATE call_ids SET last = max(last, (SELECT coalesce(max(id), 0) FROM calls))",
    """INSERT OR IGNORE INTO conversations SELECT conversation, strftime('%s'), max(version) FROM (
        SELECT conversation, coalesce(version, id) AS version FROM ledger
        UNION SELECT conversation, 0 FROM pointers UNION SELECT conversation, 0 FROM citations)
        GROUP BY conversation""",
)


def copy_into(target: Database, source: SqliteSession, source_key: StoreKey) -> dict[str, int]:
    """All or nothing. What the target already has stays as it is. Gives the rows added to the main tables.

    Figures are sums, and adding them twice would be wrong, so they go only into a database that has none.
    """

    def moved(table: str, column: str, cell: Any) -> Any:
        data = source_key.unseal(cell) if (table, column) in _UNDER_THE_KEY else None
        return target.key.seal(data) if data else cell

    source.execute("BEGIN")  # one snapshot, even beside a proxy
    with source.connection, target.write("figures") as db:
        figures = set() if _count(db, "totals") else TABLES.keys() - _LEDGER - _MERGED
        before = {table: _count(db, table) for table in _COUNTED if table != "calls" or figures}
        _copy_ledger(source, db)
        for table in figures:
            db.execute(f"DELETE FROM {table}")
        for table in _MERGED | figures:
            columns = [name for name in TABLES[table].columns if (table, name) != ("ccr_blocks", "id")]  # ids are new
            rows = ([*map(partial(moved, table), columns, row)] for row in _rows(source, table, columns))
            db.executemany(f"INSERT INTO {table} {_into(columns)} ON CONFLICT DO NOTHING", rows)
        return {table: _count(db, table) - count for table, count in before.items()}


def salvage(damaged: Session, new: SqliteSession) -> None:
    for table in TABLES:
        columns = list(TABLES[table].columns)
        sql = f"INSERT OR REPLACE INTO {table} {_into(columns)}"
        for row in _intact_rows(damaged, table, columns):
            try:
                new.execute(sql, row)
            except sqlite3.IntegrityError:
                continue  # it could be read, but is garbage
    for sql in _WITHOUT_LOOSE_ENDS:
        new.execute(sql)


def _copy_ledger(source: Session, db: Session) -> None:
    there = {row[0] for row in db.execute("SELECT id FROM conversations")}
    conversations = _rows(source, "conversations", ["id", "used_at", "version"])
    db.executemany("INSERT INTO conversations VALUES (?, ?, ?)", (row for row in conversations if row[0] not in there))
    rows = _rows(source, "ledger", ["conversation", "key", "value", "shared", "coalesce(version, id)"])
    sql = "INSERT INTO ledger (conversation, key, value, shared, version) VALUES (?, ?, ?, ?, ?)"
    db.executemany(sql, (row for row in rows if row[0] not in there))


def _count(db: Session, table: str) -> int:
    return int(db.execute(f"SELECT count(*) FROM {table}")[0][0])


def _into(columns: list[str]) -> str:
    return f"({', '.join(columns)}) VALUES ({marks(len(columns))})"


def _after(table: str, columns: list[str]) -> str:
    return f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?"


def _rows(db: Session, table: str, columns: list[str]) -> Iterator[tuple[Any, ...]]:
    last = -1
    while rows := db.execute(_after(table, columns), (last, _ROWS_PER_READ)):
        yield from (row[1:] for row in rows)
        last = rows[-1][0]


def _intact_rows(db: Session, table: str, columns: list[str]) -> Iterator[tuple[Any, ...]]:
    last, misses = -1, 0
    while misses < _MOST_MISSES:
        try:
            if not (rows := db.execute(_after(table, columns), (last, 1))):
                return
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (0, sqlite3.SQLITE_CORRUPT):  # 0: it is no UTF-8
                raise
            last, misses = min(last + 2 ** max(misses - 1000, 0), 2**62), misses + 1
        else:
            yield rows[0][1:]
            last, misses = max(rows[0][0], last + 1), 0
