"""One connection to SQLite, which runs portable SQL."""

import sqlite3
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, lru_cache
from importlib.abc import MetaPathFinder
from pathlib import Path
from typing import TYPE_CHECKING

from tersewire.addon.store.database import (
    EXPIRED_CAPTURES,
    OTHER_WAIT_SECONDS,
    Insert,
    Parameters,
    Rows,
    StoreError,
    Table,
    storable,
    too_new,
)
from tersewire.addon.store.migrations import migrate_sqlite
from tersewire.addon.store.schema import FORMAT
from tersewire.addon.store.sealing import StoreKey

if TYPE_CHECKING:
    import sqlite_utils

POLL_SECONDS = 0.002  # SQLite's own wait for a lock backs off to a tenth of a second, and misses short gaps
_LOG_PAGES = 4000  # past this, a commit itself moves the write-ahead log into the file
_FAULT_KINDS = {
    sqlite3.SQLITE_BUSY: "store_locked",
    sqlite3.SQLITE_LOCKED: "store_locked",
    sqlite3.SQLITE_FULL: "store_full",
    sqlite3.SQLITE_IOERR_SHMSIZE: "store_full",
    sqlite3.SQLITE_IOERR_SHMOPEN: "store_full",
    sqlite3.SQLITE_READONLY: "store_read_only",
    sqlite3.SQLITE_CORRUPT: "store_damaged",
    sqlite3.SQLITE_NOTADB: "store_damaged",
}


class SqliteSession:
    """Methods raise sqlite3.Error."""

    def __init__(self, address: Path | str, wait: float = OTHER_WAIT_SECONDS) -> None:
        self.connection = sqlite3.connect(address, timeout=0, isolation_level=None, check_same_thread=False)
        self.connection.create_function("folded", 1, lambda text: text and text.lower(), deterministic=True)
        self.deadline = time.monotonic() + wait  # for locks
        self.inode = 0  # of the file that it has open, if the connection may be used again
        self.format = 0

    @cached_property
    def tables(self) -> "sqlite_utils.Database":
        return load_sqlite_utils()(self.connection, execute_plugins=False)

    def table(self, name: str) -> Table:
        return self.tables.table(name)

    def execute(self, sql: str, parameters: Parameters = ()) -> Rows:
        while True:
            try:
                return self.connection.execute(_translated(sql), storable(parameters)).fetchall()
            except sqlite3.OperationalError as error:
                if kind_of(error) != "store_locked" or time.monotonic() > self.deadline:
                    raise
                time.sleep(POLL_SECONDS)

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.connection.executemany(_translated(sql), map(storable, rows))

    def insert(self, new: Insert) -> Rows:
        self.table(new.table).insert(new.row, ignore=True)
        return []

    def pragma(self, name: str) -> int:
        return int(self.execute(f"PRAGMA {name}")[0][0])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self.connection.rollback()

    def set_up(self, name: str) -> None:
        self.execute("PRAGMA secure_delete = ON")  # or deleted text would stay in the file's free pages
        self.format = self.pragma("user_version")
        if self.format > FORMAT:
            raise too_new(name)
        if not self.format:
            self.execute("PRAGMA auto_vacuum = INCREMENTAL")  # so that space can be given back in small steps
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = NORMAL")  # in WAL mode a commit then survives any crash but the machine's
        self.execute(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
        self.execute(f"PRAGMA journal_size_limit = {_LOG_PAGES * 4096}")

    def migrate(self, key: StoreKey) -> None:
        if self.format == FORMAT:
            return
        self.deadline = time.monotonic() + OTHER_WAIT_SECONDS  # even a call waits: it can't read before this
        with self.transaction():
            if (found := self.pragma("user_version")) < FORMAT:
                migrate_sqlite(self, self.tables, found, key)
                self.execute(f"PRAGMA user_version = {FORMAT}")
        self.format = FORMAT

    def drop_expired_captures(self) -> None:
        with suppress(sqlite3.Error):  # whatever is wrong with the file, the caller's own work will say so
            if self.execute(f"SELECT 1 FROM {EXPIRED_CAPTURES} LIMIT 1", now := (time.time(),)):
                self.execute(f"DELETE FROM {EXPIRED_CAPTURES}", now)
                self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.connection.close()


class _NoDataFrames(MetaPathFinder):
    """sqlite-utils imports these only to know their types. That would triple its load, and cost us 11 MB."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in ("numpy", "pandas") and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(name)


@cache
def load_sqlite_utils() -> "type[sqlite_utils.Database]":
    """Most runs never need it. Call this before taking a lock that others wait for."""
    sys.meta_path.insert(0, finder := _NoDataFrames())
    try:
        import sqlite_utils
    finally:
        sys.meta_path = [each for each in sys.meta_path if each is not finder]  # another thread may be walking the list
    return sqlite_utils.Database


def kind_of(error: Exception) -> str:
    if isinstance(error, StoreError):
        return error.kind
    code = getattr(error, "sqlite_errorcode", 0)
    return _FAULT_KINDS.get(code) or _FAULT_KINDS.get(code & 0xFF, "store_error")


@lru_cache(512)
def _translated(sql: str) -> str:
    return sql.replace("greatest(", "max(").replace("least(", "min(")
