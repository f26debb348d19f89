"""The seam's SQLite side: a file, and what happens when it is locked, full, damaged or too new; or memory."""

import re
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from tersewire.addon.faults import Faults
from tersewire.addon.store import schema
from tersewire.addon.store.database import Parameters, Rows, Session, StaleError, Statement, StoreError, storable
from tersewire.addon.store.folders import make_private

FILE_NAME = "tersewire.db"
CALL_WAIT_SECONDS = 0.5  # for a lock
_OTHER_WAIT_SECONDS = 5.0
_POLL_SECONDS = 0.002  # SQLite's own wait backs off to a tenth of a second, and misses short gaps
_IDLE_CONNECTIONS = 4
_WAL_BYTES = 8_000_000  # what the write-ahead log shrinks back to
_FAULT_KINDS = {
    sqlite3.SQLITE_BUSY: "store_locked",
    sqlite3.SQLITE_LOCKED: "store_locked",
    sqlite3.SQLITE_FULL: "store_full",
    sqlite3.SQLITE_READONLY: "store_read_only",
    sqlite3.SQLITE_CORRUPT: "store_damaged",
    sqlite3.SQLITE_NOTADB: "store_damaged",
}


class SqliteSession:
    def __init__(self, address: Path | str) -> None:
        self.connection = sqlite3.connect(address, timeout=0, isolation_level=None, check_same_thread=False)
        self.deadline = time.monotonic() + _OTHER_WAIT_SECONDS  # for locks
        self.inode = 0

    def execute(self, sql: str, parameters: Parameters = ()) -> Rows:
        while True:
            try:
                return self.connection.execute(_translated(sql), storable(parameters)).fetchall()
            except sqlite3.OperationalError as error:
                if _kind(error) != "store_locked" or time.monotonic() > self.deadline:
                    raise
                time.sleep(_POLL_SECONDS)

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.connection.executemany(_translated(sql), map(storable, rows))

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        self.execute("BEGIN IMMEDIATE")
        try:
            yield self
            self.execute("COMMIT")
        finally:
            self.connection.rollback()

    def bring_up_to_date(self, name: str) -> None:
        self.execute("PRAGMA secure_delete = ON")  # or deleted text would stay in the file's free pages
        if (found := self._format()) > schema.FORMAT:
            raise StoreError("store_too_new", f"{name} was written by a newer Tersewire: upgrade this one")
        if not found:
            self.execute("PRAGMA auto_vacuum = INCREMENTAL")  # so that space can be given back in small steps
            self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = NORMAL")  # in WAL mode a commit then survives any crash but the machine's
        self.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES}")
        if found < schema.FORMAT:
            with self.transaction():
                schema.migrate(self, self._format(), sqlite=True)
                self.execute(f"PRAGMA user_version = {schema.FORMAT}")

    def _format(self) -> int:
        return int(self.execute("PRAGMA user_version")[0][0])


class _Sqlite:
    """What a file and memory have in common."""

    kind = "sqlite"
    name: str

    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._writing = threading.Lock()  # threads queue here, rather than poll
        self._call_wait = CALL_WAIT_SECONDS

    def read(self) -> AbstractContextManager[SqliteSession]:
        return self._session(_OTHER_WAIT_SECONDS)

    @contextmanager
    def write(self, topic: str) -> Iterator[Session]:
        with self._session(_OTHER_WAIT_SECONDS) as db, self._turn(db), db.transaction():
            yield db

    def query(self, statements: Sequence[Statement]) -> list[Rows]:
        with self._session(self._call_wait) as db:
            return [db.execute(*statement) for statement in statements]

    def commit(self, statements: Sequence[Statement]) -> list[Rows]:
        with self._session(self._call_wait) as db, self._turn(db), db.transaction():
            self._call_wait = CALL_WAIT_SECONDS
            try:
                return [db.execute(*statement) for statement in statements]
            except sqlite3.IntegrityError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_CONSTRAINT_NOTNULL:
                    raise StaleError from None
                raise

    def _session(self, wait: float) -> AbstractContextManager[SqliteSession]:
        raise NotImplementedError

    @contextmanager
    def _turn(self, db: SqliteSession) -> Iterator[None]:
        if not self._writing.acquire(timeout=max(db.deadline - time.monotonic(), 0)):
            raise StoreError("store_locked", f"{self.name}: database is locked")
        try:
            yield
        finally:
            self._writing.release()

    def _report(self, error: Exception, remark: str = "") -> StoreError:
        if not isinstance(error, StoreError):
            error = StoreError(_kind(error), f"{self.name}: {error}{remark}")
        if error.kind == "store_locked":  # a lock that outlasted one wait must not stall every call
            self._call_wait = 10 * _POLL_SECONDS
        self._faults.report(error.kind, str(error))
        return error


class SqliteMemory(_Sqlite):
    name = "the store in memory"

    def __init__(self, faults: Faults) -> None:
        super().__init__(faults)
        self._db = SqliteSession(":memory:")
        self._db.bring_up_to_date(self.name)
        self._using = threading.RLock()

    def exists(self) -> bool:
        return True

    def close(self) -> None:
        with self._using:
            self._db.connection.close()

    @contextmanager
    def _session(self, wait: float) -> Iterator[SqliteSession]:
        with self._using:
            try:
                yield self._db
            except sqlite3.Error as error:
                raise self._report(error) from error


class SqliteFile(_Sqlite):
    def __init__(self, data_dir: Path, faults: Faults) -> None:
        super().__init__(faults)
        self.path = data_dir / FILE_NAME
        self.name = str(self.path)
        self._idle: list[SqliteSession] = []
        self._most_idle = _IDLE_CONNECTIONS
        self._opening = threading.Lock()

    def exists(self) -> bool:
        return bool(self._inode())

    def close(self) -> None:
        self._most_idle = 0
        with suppress(IndexError):
            while True:
                self._idle.pop().connection.close()

    @contextmanager
    def _session(self, wait: float) -> Iterator[SqliteSession]:
        inode, db, sound = self._inode(), None, True
        try:
            db = self._take(inode, wait)
            yield db
        except (sqlite3.Error, OSError) as error:
            sound = _kind(error) == "store_locked"
            raise self._report(error, self._set_aside(inode) if _kind(error) == "store_damaged" else "") from error
        finally:
            if db and sound and len(self._idle) < self._most_idle:
                self._idle.append(db)
            elif db:
                db.connection.close()

    def _inode(self) -> int:
        try:
            return self.path.stat().st_ino
        except OSError:
            return 0

    def _take(self, inode: int, wait: float) -> SqliteSession:
        with suppress(IndexError):
            while (db := self._idle.pop()).inode != inode:  # the file was set aside or removed under it
                db.connection.close()
            db.deadline = time.monotonic() + wait
            return db
        with self._opening:
            make_private(self.path.parent)
            if not self.path.exists():
                self.path.touch(0o600)
            db = SqliteSession(self.path)
            db.inode, db.deadline = self._inode(), time.monotonic() + wait
        try:
            db.bring_up_to_date(self.name)
        except BaseException:
            db.connection.close()
            raise
        return db

    def _set_aside(self, inode: int) -> str:
        aside = self.path.with_name(f"{FILE_NAME}.damaged-{time.time_ns()}")
        with self._opening, suppress(OSError):
            if inode == self._inode():
                for suffix in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{self.path}{suffix}").rename(f"{aside}{suffix}")
                return f"; it was set aside as {aside.name}"
        return ""


def _kind(error: Exception) -> str:
    if isinstance(error, StoreError):
        return error.kind
    return _FAULT_KINDS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "store_error")


@lru_cache(512)
def _translated(sql: str) -> str:
    sql = re.sub(r"\bcontains\(([^,]+), ([^)]+)\)", r"(instr(lower(\1), lower(\2)) > 0)", sql)
    return sql.replace("greatest(", "max(").replace("least(", "min(")
