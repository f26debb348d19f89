"""One connection to SQLite, which runs portable SQL."""

import re
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from tersewire.addon.store import schema
from tersewire.addon.store.database import OTHER_WAIT_SECONDS, Parameters, Rows, StoreError, storable
from tersewire.addon.store.migrations import migrate_sqlite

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
        self.deadline = time.monotonic() + wait  # for locks
        self.inode = 0  # of the file that it has open, if the connection may be used again

    @cached_property
    def tables(self) -> "sqlite_utils.Database":
        import sqlite_utils  # it loads numpy, which most runs never need

        return sqlite_utils.Database(self.connection, execute_plugins=False)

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

    def bring_up_to_date(self, name: str) -> None:
        self.execute("PRAGMA secure_delete = ON")  # or deleted text would stay in the file's free pages
        if (found := self.pragma("user_version")) > schema.FORMAT:
            raise StoreError("store_too_new", f"{name} was written by a newer Tersewire: upgrade this one")
        if not found:
            self.execute("PRAGMA auto_vacuum = INCREMENTAL")  # so that space can be given back in small steps
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = NORMAL")  # in WAL mode a commit then survives any crash but the machine's
        self.execute(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
        self.execute(f"PRAGMA journal_size_limit = {_LOG_PAGES * 4096}")
        if found < schema.FORMAT:
            tables = self.tables  # slow to load, so not while others wait for the lock
            self.deadline = time.monotonic() + OTHER_WAIT_SECONDS  # even a call waits: it can't read before this
            with self.transaction():
                if (found := self.pragma("user_version")) < schema.FORMAT:
                    migrate_sqlite(tables, found)
                    self.execute(f"PRAGMA user_version = {schema.FORMAT}")

    def close(self) -> None:
        self.connection.close()


def kind_of(error: Exception) -> str:
    if isinstance(error, StoreError):
        return error.kind
    code = getattr(error, "sqlite_errorcode", 0)
    return _FAULT_KINDS.get(code) or _FAULT_KINDS.get(code & 0xFF, "store_error")


@lru_cache(512)
def _translated(sql: str) -> str:
    sql = re.sub(r"\bcontains\(([^,]+), ([^)]+)\)", r"(instr(lower(\1), lower(\2)) > 0)", sql)
    return sql.replace("greatest(", "max(").replace("least(", "min(")
