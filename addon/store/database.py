"""The database file: connections, transactions, and what happens when it is locked, damaged or too new."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tersewire.addon.faults import Faults
from tersewire.addon.store import migrations
from tersewire.addon.store.folders import make_private

if TYPE_CHECKING:
    from sqlite_utils import Database

FILE_NAME = "tersewire.db"
LOCK_WAIT_SECONDS = 2.0
_LOCK_WAIT_WHILE_LOCKED_SECONDS = 0.02  # a lock that outlasted one wait must not stall every request
_IDLE_CONNECTIONS = 4
_FAULT_KINDS = {
    sqlite3.SQLITE_BUSY: "store_locked",
    sqlite3.SQLITE_LOCKED: "store_locked",
    sqlite3.SQLITE_FULL: "store_full",
    sqlite3.SQLITE_READONLY: "store_read_only",
    sqlite3.SQLITE_CORRUPT: "store_damaged",
    sqlite3.SQLITE_NOTADB: "store_damaged",
}


class StoreError(OSError):
    """The store can't be used just now. It has been counted as a fault, and the message is fit for a user."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Store:
    """Safe to use from any thread, and beside other processes. Nothing is opened until it is needed."""

    def __init__(self, data_dir: Path, faults: Faults | None = None) -> None:
        self.data_dir = data_dir
        self.path = data_dir / FILE_NAME
        self.faults = faults or Faults()
        self._idle: list[tuple[int, Database]] = []  # each with the inode that it has open
        self._opening = threading.Lock()
        self._writing = threading.Lock()  # threads queue here: SQLite's own wait is a slow poll
        self._lock_wait = LOCK_WAIT_SECONDS

    @contextmanager
    def read(self) -> Iterator["Database"]:
        """Raises StoreError."""
        inode, db = self._inode(), None
        try:
            inode, db = self._take(inode)
            yield db
        except StoreError as error:
            self._report(error)
            raise
        except (sqlite3.Error, OSError) as error:
            if db is not None:
                db.close()
                db = None
            raise self._report(self._explain(error, inode)) from error
        finally:
            if db is not None:
                self._give_back(inode, db)

    @contextmanager
    def write(self) -> Iterator["Database"]:
        """One transaction, committed on the way out. Raises StoreError. Do not nest."""
        with self.read() as db, self._writing, self._transaction(db):
            yield db

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    @contextmanager
    def _transaction(self, db: "Database") -> Iterator[None]:
        db.conn.execute(f"PRAGMA busy_timeout = {self._lock_wait * 1000:.0f}")
        try:
            db.conn.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            self._lock_wait = _LOCK_WAIT_WHILE_LOCKED_SECONDS
            raise
        self._lock_wait = LOCK_WAIT_SECONDS
        try:
            yield
            db.conn.commit()
        finally:
            db.conn.rollback()

    def _inode(self) -> int:
        try:
            return self.path.stat().st_ino
        except OSError:
            return 0

    def _take(self, inode: int) -> tuple[int, "Database"]:
        with suppress(IndexError):
            while (idle := self._idle.pop())[0] != inode:  # the file was set aside or removed under it
                idle[1].close()
            return idle
        with self._opening:
            db = self._connect()
            return self._inode(), db

    def _give_back(self, inode: int, db: "Database") -> None:
        if len(self._idle) < _IDLE_CONNECTIONS:
            self._idle.append((inode, db))
        else:
            db.close()

    def _connect(self) -> "Database":
        from sqlite_utils import Database  # slow to import

        make_private(self.data_dir)
        if not self.path.exists():
            self.path.touch(0o600)
        connection = sqlite3.connect(self.path, timeout=self._lock_wait, isolation_level=None, check_same_thread=False)
        db = Database(connection, execute_plugins=False)
        try:
            self._prepare(db)
        except BaseException:
            db.close()
            raise
        return db

    def _prepare(self, db: "Database") -> None:
        found = migrations.version(db)
        if found > len(migrations.STEPS):
            raise StoreError("store_too_new", f"{self.path} was written by a newer Tersewire: upgrade this one")
        db.execute("PRAGMA synchronous = NORMAL")  # in WAL mode a commit then survives any crash but the machine's
        if found < len(migrations.STEPS):
            self._enable_wal(db)
            with self._transaction(db):
                migrations.migrate(db)

    def _enable_wal(self, db: "Database") -> None:
        # SQLite does not wait for this lock by itself, and several first runs may want it at once.
        deadline = time.monotonic() + self._lock_wait
        while True:
            try:
                db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _explain(self, error: Exception, inode: int) -> StoreError:
        kind = _FAULT_KINDS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "store_error")
        message = f"{self.path}: {error}"
        if kind == "store_locked":
            self._lock_wait = _LOCK_WAIT_WHILE_LOCKED_SECONDS
        if kind == "store_damaged":
            with self._opening, suppress(OSError):
                if inode == self._inode():
                    message += f"; it was set aside as {self._set_aside().name}"
        return StoreError(kind, message)

    def _set_aside(self) -> Path:
        aside = self.path.with_name(f"{FILE_NAME}.damaged-{time.time_ns()}")
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{self.path}{suffix}").rename(f"{aside}{suffix}")
        return aside

    def _report(self, error: StoreError) -> StoreError:
        self.faults.report(error.kind, str(error))
        return error
