"""The seam's PostgreSQL side: a pool of connections, and what happens while the server is away."""

import re
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psycopg
from psycopg.conninfo import conninfo_to_dict

from tersewire.addon.faults import Faults
from tersewire.addon.store import schema
from tersewire.addon.store.database import (
    CALL_WAIT_SECONDS,
    LEDGER,
    LOCKED_WAIT_SECONDS,
    OTHER_WAIT_SECONDS,
    Rows,
    Session,
    StaleError,
    Statement,
    StoreError,
)
from tersewire.addon.store.migrations import migrate_postgres
from tersewire.addon.store.postgres_session import ConnectionLostError, PostgresSession

# Another replica may have decided text that this one has not read, so a call waits through a short restart.
OUTAGE_WAIT_SECONDS = 5.0
_SILENCE_SECONDS = 2.0  # a server that says nothing to a call for this long is taken to be down
_PROBE_SECONDS = 0.2
_CONNECTIONS = 16
_DEFAULTS = {"connect_timeout": "2", "application_name": "tersewire"}
_REFUSALS = ("authentication failed", "no password", "does not exist", "pg_hba.conf")  # no wait mends these
_FAULT_KINDS = {"55P03": "store_locked", "40P01": "store_locked", "53100": "store_full", "25006": "store_read_only"}
_NOT_NULL = "23502"
_WAIT = "SELECT set_config('lock_timeout', ?, true)"


class Postgres:
    kind = "postgresql"

    def __init__(self, url: str, faults: Faults) -> None:
        self._options = _DEFAULTS | _parsed(url) | {"client_encoding": "utf8"}
        host, port, name = (self._options.get(key, "") for key in ("host", "port", "dbname"))
        self.name = f"postgresql://{host}{port and ':'}{port}/{name}"
        self._faults = faults
        self._idle: list[PostgresSession] = []
        self._places = threading.Semaphore(_CONNECTIONS)
        self._call_wait = CALL_WAIT_SECONDS
        self._change = threading.Condition()
        self._outage: tuple[float, str] | None = None  # until when calls wait, and the cause
        self._closed = threading.Event()

    @contextmanager
    def read(self) -> Iterator[Session]:
        with self._session([("SELECT 1", ())]) as (db, _):  # finds a dead connection while another can be tried
            yield db

    @contextmanager
    def write(self, topic: str) -> Iterator[Session]:
        with self._session(_beginning(topic, OTHER_WAIT_SECONDS), OTHER_WAIT_SECONDS) as (db, _):
            yield db
            db.execute("COMMIT")

    def query(self, statements: Sequence[Statement]) -> list[Rows]:
        with self._session([(_WAIT, (_in_ms(self._call_wait),)), *statements]) as (_, results):
            return results[1:]

    def commit(self, statements: Sequence[Statement]) -> list[Rows]:
        lock = f"{_WAIT}, pg_advisory_xact_lock_shared(?)", (_in_ms(self._call_wait), _lock_of(LEDGER))
        with self._session([lock, *statements]) as (_, results):
            self._call_wait = CALL_WAIT_SECONDS
            return results[1:]

    def exists(self) -> bool:
        return True

    def ping(self) -> None:
        with self._session([("SELECT 1", ())], patient=False):
            pass

    def close(self) -> None:
        self._closed.set()
        self._drop_idle()

    @contextmanager
    def _session(
        self, first: Sequence[Statement], lock_wait: float = 0, patient: bool = True
    ) -> Iterator[tuple[PostgresSession, list[Rows]]]:
        """A connection on which `first` has run, and the results. Only they are tried again."""
        deadline, db = time.monotonic() + OUTAGE_WAIT_SECONDS * patient, None
        try:
            while True:
                self._await_server(deadline)
                db = self._take(deadline)
                began, reused = time.monotonic(), db.is_open
                try:
                    if not reused:
                        self._connect(db)
                    results = db.run(first, _SILENCE_SECONDS + lock_wait, prepare=True)
                    break
                except ConnectionLostError as error:
                    self._give_back(db)
                    db = None
                    self._drop_idle()
                    if error.silent or not reused:  # an old connection may have died alone
                        self._note_outage(began, _first_line(error))
                        if time.monotonic() > deadline:
                            raise
            yield db, results
        except (psycopg.Error, ConnectionLostError, StoreError) as error:
            raise self._explain(error) from None
        finally:
            if db:
                self._give_back(db)

    def _take(self, deadline: float) -> PostgresSession:
        if not self._places.acquire(timeout=max(deadline - time.monotonic(), CALL_WAIT_SECONDS)):
            raise StoreError("store_locked", f"{self.name}: all {_CONNECTIONS} connections are busy")
        with suppress(IndexError):
            return self._idle.pop()
        return PostgresSession()

    def _give_back(self, db: PostgresSession) -> None:
        if db.is_idle and not self._closed.is_set():
            self._idle.append(db)
        else:
            db.close()  # which undoes a transaction that was left open
        self._places.release()

    def _drop_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _connect(self, db: PostgresSession) -> None:
        db.open(self._options, _SILENCE_SECONDS)
        try:
            if self._format(db) < schema.FORMAT:
                db.run(_beginning("format", 60), 60)  # replicas that start together take turns
                db.execute("CREATE TABLE IF NOT EXISTS tersewire_format (number INTEGER)")
                if (found := self._format(db)) < schema.FORMAT:
                    migrate_postgres(db, found)
                    db.execute("INSERT INTO tersewire_format VALUES (?)", (schema.FORMAT,))
                db.execute("COMMIT")
        except BaseException:
            db.close()
            raise

    def _format(self, db: PostgresSession) -> int:
        try:
            ((found,),) = db.run([("SELECT coalesce(max(number), 0) FROM tersewire_format", ())], _SILENCE_SECONDS)[0]
        except psycopg.errors.UndefinedTable:
            return 0
        if found > schema.FORMAT:
            raise StoreError("store_too_new", f"{self.name} was written by a newer Tersewire: upgrade this one")
        return int(found)

    def _await_server(self, deadline: float) -> None:
        with self._change:
            while self._outage:
                until, cause = self._outage
                if (left := min(until, deadline) - time.monotonic()) <= 0:
                    raise StoreError("store_unreachable", f"{self.name} can't be reached: {cause}")
                self._change.wait(left)

    def _note_outage(self, began: float, cause: str) -> None:
        with self._change:
            if not self._outage:
                waits = not any(refusal in cause for refusal in _REFUSALS)
                self._outage = began + OUTAGE_WAIT_SECONDS * waits, cause
                threading.Thread(target=self._probe, args=(began,), name="database", daemon=True).start()

    def _probe(self, began: float) -> None:
        """While the server is away only this tries it, so that no call waits for a connection to time out."""
        db = PostgresSession()
        while not self._closed.wait(_PROBE_SECONDS * (1 if time.monotonic() < began + OUTAGE_WAIT_SECONDS else 5)):
            with suppress(ConnectionLostError):
                db.open(self._options, _SILENCE_SECONDS)
                db.close()
                with self._change:
                    self._outage = None
                    self._change.notify_all()
                self._faults.report("store_gap", f"{self.name} is back after {time.monotonic() - began:.1f} seconds")
                return

    def _explain(self, error: Exception) -> Exception:
        if (state := getattr(error, "sqlstate", "")) == _NOT_NULL and "version" in str(error):
            return StaleError()
        if not isinstance(error, StoreError):
            kind = "store_unreachable" if isinstance(error, ConnectionLostError) else _FAULT_KINDS.get(state)
            error = StoreError(kind or "store_error", f"{self.name}: {_first_line(error)}")
        if error.kind == "store_locked":  # a lock that outlasted one wait must not stall every call
            self._call_wait = LOCKED_WAIT_SECONDS
        self._faults.report(error.kind, str(error))
        return error


def _parsed(url: str) -> dict[str, str]:
    """libpq's own complaints quote the URL, and it would take a piece of an unescaped password for the host."""
    with suppress(psycopg.Error, UnicodeError):
        if shape := re.fullmatch(r"postgres(?:ql)?(?:\+\w+)?(://(?:[^@/]*@)?[^@]*)", url.strip(), re.IGNORECASE):
            options = {key: str(value) for key, value in conninfo_to_dict(f"postgresql{shape[1]}").items()}
            if re.fullmatch(r"[\d,]*", options.get("port", "")):
                return options
    raise StoreError(
        "store_error",
        "The database's URL must look like postgresql://USER:PASSWORD@HOST:5432/NAME. "
        "In a password, write @ as %40, / as %2F, % as %25 and a space as %20.",
    )


def _beginning(topic: str, wait: float) -> list[Statement]:
    # A replica that freezes must not hold the lock for good.
    limits = f"{_WAIT}, set_config('idle_in_transaction_session_timeout', '60s', true)"
    return [("BEGIN", ()), (limits, (_in_ms(wait),)), ("SELECT pg_advisory_xact_lock(?)", (_lock_of(topic),))]


def _lock_of(topic: str) -> int:
    return zlib.crc32(f"tersewire {topic}".encode())


def _in_ms(seconds: float) -> str:
    return f"{seconds * 1000:.0f}"


def _first_line(error: Exception) -> str:
    """The later lines may quote a row."""
    return str(error).strip().partition("\n")[0]
