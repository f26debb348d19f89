"""The seam's SQLite side: memory, or a file and what happens when it is locked, full or damaged."""

import itertools
import os
import random
import sqlite3
import threading
import time
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from tersewire.addon.faults import Faults
from tersewire.addon.store.copying import salvage
from tersewire.addon.store.database import (
    CALL_WAIT_SECONDS,
    OTHER_WAIT_SECONDS,
    Database,
    Insert,
    Rows,
    StaleError,
    Statement,
    StoreError,
    upgrade_waits,
)
from tersewire.addon.store.folders import make_private
from tersewire.addon.store.schema import FORMAT
from tersewire.addon.store.sealing import StoreKey
from tersewire.addon.store.sqlite_session import POLL_SECONDS, SqliteSession, kind_of, load_sqlite_utils

FILE_NAME = "tersewire.db"
_IDLE_CONNECTIONS = 4
_PAGES_PER_STEP = 500  # of giving space back
_REWRITE_UP_TO_BYTES = 20_000_000  # rewriting more would hold the write lock for longer than a call waits
_SECONDS_BETWEEN_MENDINGS = 60
_UPGRADE_WAIT_SECONDS = 1.0  # for others that have an old file open only to upgrade it too
_COMMITS_BETWEEN_CHECKPOINTS, _CHECKPOINTS_IN_A_ROW = 100, 3
_LONG_LOG_BYTES = 8_000_000


class _Sqlite(Database):
    """What a file and memory have in common."""

    kind = "sqlite"

    def __init__(self, name: str, faults: Faults, key: StoreKey) -> None:
        super().__init__(name, faults, key)
        self._writing = threading.Lock()  # threads queue here, rather than poll
        self._next_write = 0.0

    def read(self) -> AbstractContextManager[SqliteSession]:
        return self._session(OTHER_WAIT_SECONDS)

    @contextmanager
    def write(self, topic: str) -> Iterator[SqliteSession]:
        time.sleep(max(self._next_write - time.monotonic(), 0))
        with self._session(OTHER_WAIT_SECONDS) as db, self._transaction(db, OTHER_WAIT_SECONDS):
            yield db
        self._next_write = time.monotonic() + 2 * POLL_SECONDS  # a gap in a run of these, for calls to get in

    def query(self, statements: Sequence[Statement]) -> list[Rows]:
        with self._session(CALL_WAIT_SECONDS, for_call=True) as db:
            return [db.execute(*statement) for statement in statements]

    def commit(self, statements: Sequence[Statement | Insert]) -> list[Rows]:
        if Insert in map(type, statements):
            load_sqlite_utils()
        with self._session(CALL_WAIT_SECONDS, for_call=True) as db, self._transaction(db, self._call_wait):
            try:
                return [db.insert(each) if isinstance(each, Insert) else db.execute(*each) for each in statements]
            except sqlite3.IntegrityError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_CONSTRAINT_NOTNULL:
                    raise StaleError from None
                raise

    def ping(self) -> None:
        self.query([("SELECT 1 FROM conversations LIMIT 1", ())])

    @abstractmethod
    def _session(self, wait: float, for_call: bool = False) -> AbstractContextManager[SqliteSession]: ...

    @contextmanager
    def _transaction(self, db: SqliteSession, wait: float) -> Iterator[None]:
        """Only another process's lock counts towards `wait`, and no thread queues behind one that waits for it."""
        waited = 0.0
        while True:
            with self._turn():
                try:
                    db.connection.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if kind_of(error) != "store_locked" or waited >= wait:
                        raise
                else:
                    self._call_wait = CALL_WAIT_SECONDS
                    with db.connection:  # commits, or rolls back
                        yield
                    return
            time.sleep(POLL_SECONDS)
            waited += POLL_SECONDS  # on a busy machine it was longer, but the lock's holder was slowed as well

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self._writing.acquire(timeout=OTHER_WAIT_SECONDS):
            raise StoreError("store_locked", f"{self.name}: an earlier write has not ended")
        try:
            yield
        finally:
            self._writing.release()

    def _explain(self, error: Exception, remark: str = "") -> StoreError:
        is_ours = isinstance(error, StoreError)
        return self._report(StoreError(kind_of(error), str(error) if is_ours else f"{self.name}: {error}{remark}"))


class SqliteMemory(_Sqlite):
    def __init__(self, faults: Faults, original: SqliteSession | None = None, key: StoreKey | None = None) -> None:
        super().__init__("the store in memory", faults, key or StoreKey(faults))
        self._db = SqliteSession(":memory:")
        (original or _empty_tables()).connection.backup(self._db.connection)
        self._db.set_up(self.name)
        self._db.migrate(self.key)
        self._using = threading.RLock()

    def close(self) -> None:
        with self._using:
            self._db.close()

    @contextmanager
    def _session(self, wait: float, for_call: bool = False) -> Iterator[SqliteSession]:
        with self._using:
            try:
                yield self._db
            except sqlite3.Error as error:
                raise self._explain(error) from error


@cache
def _empty_tables() -> SqliteSession:
    """Copying them is ten times as fast as making them, and a replay needs many."""
    (db := SqliteSession(":memory:")).migrate(StoreKey(Faults()))
    return db


class SqliteFile(_Sqlite):
    def __init__(self, data_dir: Path, faults: Faults) -> None:
        self.path = data_dir / FILE_NAME
        super().__init__(str(self.path), faults, StoreKey(faults, data_dir))
        self._idle: list[SqliteSession] = []
        self._most_idle = _IDLE_CONNECTIONS
        self._opening = threading.RLock()
        self._has_opened = False
        self._upgrade_wait = _UPGRADE_WAIT_SECONDS
        self._next_mending = 0.0
        self._commits = itertools.count(1)

    def commit(self, statements: Sequence[Statement | Insert]) -> list[Rows]:
        results = super().commit(statements)
        if next(self._commits) % _COMMITS_BETWEEN_CHECKPOINTS == 0:
            with suppress(RuntimeError):  # no thread starts while the process ends
                threading.Thread(target=self._checkpoint, name="checkpoint", daemon=True).start()
        return results

    @contextmanager
    def write(self, topic: str) -> Iterator[SqliteSession]:
        with super().write(topic) as db:
            yield db
        # SQLite starts its log anew only if nothing was written during a checkpoint. Beside calls that is seldom so,
        # and the log would grow by all that a purge deletes.
        with suppress(OSError):
            if Path(f"{self.path}-wal").stat().st_size > _LONG_LOG_BYTES:
                self.empty_log(wait=0.05)

    def exists(self) -> bool:
        return bool(self._inode())

    def close(self) -> None:
        self._most_idle = 0
        self._drop_idle()

    def check(self) -> str:
        """Reads the whole file. Says what damage it found, if any, and then starts to mend it."""
        with self.read() as db:
            ((verdict,),) = db.execute("PRAGMA quick_check(1)")
        return "" if verdict == "ok" else f"{' '.join(verdict.split())}{self._start_mending()}"

    def set_aside_files(self) -> list[Path]:
        return sorted(self.path.parent.glob(f"{FILE_NAME}.damaged-*"))

    def bytes_in_use(self) -> int:
        with self.read() as db:
            return (db.pragma("page_count") - db.pragma("freelist_count")) * db.pragma("page_size")

    def give_space_back(self) -> None:
        """A file of format 4 can't, until `erase` has rewritten it. It fills its free pages again instead."""
        with self.read() as db:
            free = db.pragma("freelist_count") if db.pragma("auto_vacuum") else 0
        for _ in range(free // _PAGES_PER_STEP):
            with self.write("space") as db:
                for _ in range(_PAGES_PER_STEP):
                    db.execute("PRAGMA incremental_vacuum(1)")

    def empty_log(self, wait: float = OTHER_WAIT_SECONDS) -> None:
        """The write-ahead log holds copies of what was written lately, and keeps the file from being written over."""
        with self.read() as db:
            deadline = time.monotonic() + wait
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")  # does most of the work, and locks no one out
            while db.pragma("wal_checkpoint(TRUNCATE)"):
                if time.monotonic() > deadline:
                    break
                time.sleep(5 * POLL_SECONDS)
            else:
                return
        raise StoreError(
            "store_locked",
            f"Another program is using {self.name}, so its text can't be erased. End that program and try again.",
        )

    def erase(self) -> None:
        """Deleted rows are zeroed as they go, but the log still has them, and so may the gaps in a page."""
        if self.bytes_in_use() <= _REWRITE_UP_TO_BYTES:
            with self.read() as db, self._turn():
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")
                db.execute("VACUUM")
        self.give_space_back()
        self.empty_log()

    @contextmanager
    def in_memory(self) -> Iterator[SqliteMemory]:
        """For a full disk, where even deleting needs room: a copy to delete from, then written over the file."""
        self._drop_idle()
        try:
            with closing(self._alone(OTHER_WAIT_SECONDS)) as db:
                with closing(SqliteMemory(self._faults, db, self.key)) as copy:
                    yield copy
                    with copy.read() as changed:
                        changed.execute("VACUUM")
                        image = changed.connection.serialize()
                db.connection.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE)
                with suppress(FileNotFoundError):
                    os.truncate(f"{self.path}-wal", 0)
                with self.path.open("r+b") as file:
                    file.write(image)
                    file.truncate()
                    os.fsync(file)
        except sqlite3.Error as error:
            remark = ". The disk is full: stop Tersewire and try again" if kind_of(error) == "store_locked" else ""
            raise self._explain(error, remark) from error

    @contextmanager
    def _session(self, wait: float, for_call: bool = False) -> Iterator[SqliteSession]:
        inode, db, sound = self._inode(), None, True
        try:
            db = self._take(inode, wait)
            if db.format < FORMAT and not for_call:
                raise upgrade_waits(self.name)
            yield db
        except (sqlite3.Error, OSError) as error:
            sound, remark = kind_of(error) == "store_locked", ""
            if kind_of(error) == "store_damaged":
                remark = self._start_mending() if db else self._set_aside(inode)
            needs_new_tables = db and db.format < FORMAT and kind_of(error) == "store_error"
            raise self._explain(upgrade_waits(self.name) if needs_new_tables else error, remark) from error
        finally:
            if db and sound and db.inode and not db.connection.in_transaction and len(self._idle) < self._most_idle:
                self._idle.append(db)
            elif db:
                db.close()

    def _drop_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _inode(self) -> int:
        try:
            return os.stat(self.name).st_ino  # noqa: PTH116 - every call asks, and a Path is slower
        except OSError:
            return 0

    def _take(self, inode: int, wait: float) -> SqliteSession:
        with suppress(IndexError):
            while (db := self._idle.pop()).inode != inode:  # the file was set aside or removed under it
                db.close()
            db.deadline = time.monotonic() + wait
            return db
        with self._opening:  # our other threads wait here, however long the first opening takes
            if not self._has_opened:
                self._has_opened = True
                # As processes start and end, each has the file to itself for a moment. Even a call waits for that.
                db = self._open(OTHER_WAIT_SECONDS)
                db.drop_expired_captures()
                return db
        return self._open(wait)

    def _open(self, wait: float) -> SqliteSession:
        if (db := self._connect(wait)).format < FORMAT:
            db.close()
            with self._opening:
                self._upgrade()
            if (db := self._connect(wait)).format < FORMAT:
                db.inode = 0  # or we would hold up the upgrade ourselves
        return db

    def _connect(self, wait: float) -> SqliteSession:
        make_private(self.path.parent)
        if not self.path.exists():
            self.path.touch(0o600)
        db = SqliteSession(self.path, wait)
        db.inode = self._inode()
        try:
            return self._ready(db)
        except sqlite3.OperationalError as error:
            if kind_of(error) != "store_full":
                raise
        return self._ready(self._alone(wait))

    def _ready(self, db: SqliteSession) -> SqliteSession:
        try:
            db.set_up(self.name)
        except BaseException:
            db.close()
            raise
        return db

    def _upgrade(self) -> None:
        """Only with the file to ourselves, since an older Tersewire that has it open would fail on the new format."""
        load_sqlite_utils()
        deadline, self._upgrade_wait = time.monotonic() + self._upgrade_wait, 0
        while True:
            with closing(self._connect(OTHER_WAIT_SECONDS)) as db:
                if db.format in (0, FORMAT):
                    return db.migrate(self.key)
            try:
                with closing(self._ready(self._alone(0))) as db:
                    return db.migrate(self.key)
            except sqlite3.OperationalError as error:
                if kind_of(error) != "store_locked":
                    raise
            if time.monotonic() > deadline:
                return None
            time.sleep(random.uniform(0, 10 * POLL_SECONDS))

    def _alone(self, wait: float) -> SqliteSession:
        """A connection that locks all others out, and so needs no index file, for which a full disk has no room."""
        deadline = time.monotonic() + wait
        while True:
            db = SqliteSession(self.path, wait=0)
            try:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")
                db.pragma("user_version")
            except sqlite3.Error as error:
                db.close()  # two that each kept their share of the lock would wait for each other
                if kind_of(error) != "store_locked" or time.monotonic() > deadline:
                    raise
                time.sleep(POLL_SECONDS)
            else:
                return db

    def _checkpoint(self) -> None:
        """It waits for the disk twice. Left to SQLite, that would happen inside some call's commit.

        The first is slow, so calls write meanwhile. A later one is quick enough to fall between two of them.
        """
        with suppress(StoreError), self.read() as db:
            for _ in range(_CHECKPOINTS_IN_A_ROW):
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _start_mending(self) -> str:
        with self._opening, suppress(RuntimeError):  # no thread starts while the process ends
            if time.monotonic() >= self._next_mending:
                self._next_mending = float("inf")
                threading.Thread(target=self._mend, name="mending", daemon=False).start()
        return "; its intact rows are being moved to sound pages"

    def _mend(self) -> None:
        """Calls go on reading meanwhile. SQLite's backup writes the result over the file as one transaction."""
        with suppress(StoreError), self.read() as db, closing(SqliteSession("")) as new:
            self._ready(new).migrate(self.key)
            db.execute("BEGIN IMMEDIATE")  # an error closes the connection, which ends this
            with new.transaction():
                salvage(db, new)
            with self._turn():
                db.connection.rollback()
                new.connection.backup(db.connection)
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self._next_mending = time.monotonic() + _SECONDS_BETWEEN_MENDINGS

    def _set_aside(self, inode: int) -> str:
        """For a file that can't even be opened."""
        aside = self.path.with_name(f"{FILE_NAME}.damaged-{time.time_ns()}")
        self._drop_idle()  # Windows renames no file that is open
        with self._opening, suppress(OSError):
            if inode == self._inode():
                for suffix in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{self.path}{suffix}").rename(f"{aside}{suffix}")
                return f"; it was set aside as {aside.name}"
        return ""
