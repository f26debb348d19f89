"""The seam's PostgreSQL side: the pool, the format, and what happens while the server is away."""

import logging
import os
import re
import ssl
import time
import weakref
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path

import certifi
import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import ReadOnlySqlTransaction, UndefinedTable
from psycopg_pool import ConnectionPool, PoolTimeout

from tersewire.addon.faults import Faults
from tersewire.addon.store.database import (
    CALL_WAIT_SECONDS,
    EXPIRED_CAPTURES,
    LEDGER,
    OTHER_WAIT_SECONDS,
    Database,
    Insert,
    Rows,
    Session,
    StaleError,
    Statement,
    StoreError,
    too_new,
    upgrade_waits,
)
from tersewire.addon.store.migrations import migrate_postgres
from tersewire.addon.store.postgres_session import (
    PATIENCE_SECONDS,
    Connection,
    PostgresSession,
    SilentServerError,
    inserting,
)
from tersewire.addon.store.schema import FORMAT
from tersewire.addon.store.sealing import StoreKey

# Another replica may have decided text that this one has not read, so a call waits through a short restart.
OUTAGE_WAIT_SECONDS = 5.0
_SILENCE_SECONDS = 2.0  # a server that says nothing to a call for this long is taken to be down
_RETRY_SECONDS, _READ_ONLY_SECONDS = 0.2, 1.0
_CONNECTIONS = 16
_APPLICATION = f"tersewire {FORMAT}"  # format 5 had no number
_REFUSALS = ("authentication failed", "no password", "does not exist", "pg_hba.conf", "certificate")  # no wait helps
_FAULT_KINDS = {"55P03": "store_locked", "40P01": "store_locked", "53100": "store_full", "25006": "store_read_only"}
_NOT_NULL, _NO_SUCH_NAME = "23502", ("42P01", "42703")
_WAIT = "SELECT set_config('lock_timeout', ?, true)"
_OLDER_REPLICAS = """SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND application_name ~ '^tersewire( [0-9]+)?$' AND application_name != ?"""

logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # it warns at each try; we report the outage once


class Postgres(Database):
    kind = "postgresql"

    def __init__(self, url: str, data_dir: Path, faults: Faults) -> None:
        options = _options_of(url)
        host, port, name = (options.get(key, "") for key in ("host", "port", "dbname"))
        key = StoreKey(faults, data_dir, options.get("password") or os.environ.get("PGPASSWORD", ""))
        super().__init__(f"postgresql://{host}{port and ':'}{port}/{name}", faults, key)
        self._pool = ConnectionPool(
            connection_class=Connection,
            kwargs={**options, "on_failure": self._note_outage},
            configure=self._greet,
            min_size=1,
            max_size=_CONNECTIONS,
            reconnect_timeout=0,  # it does not back off, but tries whenever a connection is asked for
            open=False,
        )
        self._close_pool = weakref.finalize(self, self._pool.close, timeout=0)  # or its threads would hold up the exit
        self._format, self._has_expired = 0, False
        self._outage: tuple[float, str] | None = None  # when it began, and its cause
        self._read_only_until = 0.0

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
        with self._session([(_WAIT, (_in_ms(self._call_wait),)), *statements], for_call=True) as (_, results):
            return results[1:]

    def commit(self, statements: Sequence[Statement | Insert]) -> list[Rows]:
        lock = f"{_WAIT}, pg_advisory_xact_lock_shared(?)", (_in_ms(self._call_wait), _lock_of(LEDGER))
        writes = (inserting(each.table, each.row) if isinstance(each, Insert) else each for each in statements)
        with self._session([lock, *writes], for_call=True) as (_, results):
            self._call_wait = CALL_WAIT_SECONDS
            return results[1:]

    def ping(self) -> None:
        with self._session([("SELECT 1", ())], for_call=True, patient=False):
            pass

    def close(self) -> None:
        self._close_pool()

    @contextmanager
    def _session(
        self, first: Sequence[Statement], lock_wait: float = 0, for_call: bool = False, patient: bool = True
    ) -> Iterator[tuple[PostgresSession, list[Rows]]]:
        """A connection on which `first` has run, and the results. Only they are tried again."""
        deadline, results, failed_at = time.monotonic() + OUTAGE_WAIT_SECONDS, None, inf
        try:
            while results is None:
                connection = self._take(deadline, patient)
                db, began = PostgresSession(connection), time.monotonic()
                try:
                    self._make_ready(db, for_call)
                    results = db.run(first, _SILENCE_SECONDS + lock_wait)
                    self._note_answer()
                    yield db, results
                except psycopg.Error as error:
                    if isinstance(error, SilentServerError):
                        self._note_outage(error, began)
                    failed_at = min(failed_at, time.monotonic())
                    is_renewed = self._renew_after(error, connection, is_new=connection.begun_at > failed_at)
                    if not is_renewed or results is not None or time.monotonic() > deadline:
                        raise
                finally:
                    self._pool.putconn(connection)  # which undoes a transaction that was left open
        except (psycopg.Error, StoreError) as error:
            raise self._explain(error) from None

    def _take(self, deadline: float, patient: bool) -> Connection:
        """While the server is away, only the pool's threads wait for a connection to time out."""
        self._pool.open()
        while True:
            is_hopeless = self._outage and not (patient and time.monotonic() < min(deadline, self._waited_for_until()))
            try:
                return self._pool.getconn(0.001 if is_hopeless else _RETRY_SECONDS)
            except PoolTimeout:
                if is_hopeless and (outage := self._outage):
                    raise StoreError("store_unreachable", f"{self.name} can't be reached: {outage[1]}") from None
                if not self._outage and time.monotonic() > deadline:
                    raise StoreError("store_locked", f"{self.name}: all connections are busy") from None

    def _waited_for_until(self) -> float:
        began, cause = self._outage or (time.monotonic(), "")
        return began if any(refusal in cause for refusal in _REFUSALS) else began + OUTAGE_WAIT_SECONDS

    def _renew_after(self, error: psycopg.Error, connection: Connection, is_new: bool) -> bool:
        """After a restart or a failover, the other connections are dead too, or lead to a server that only reads."""
        is_read_only = isinstance(error, ReadOnlySqlTransaction)
        if is_read_only and is_new:  # there is no better server yet
            self._read_only_until = time.monotonic() + _READ_ONLY_SECONDS
        if is_stale := connection.closed or (is_read_only and time.monotonic() > self._read_only_until):
            self._pool.drain()
        return is_stale

    def _note_outage(self, error: Exception, began: float | None = None) -> None:
        self._outage = self._outage[0] if self._outage else began or time.monotonic(), _first_line(error)

    def _greet(self, connection: Connection) -> None:
        """A pooler lets us connect even while its server is away, so only an answer ends an outage."""
        began = time.monotonic()
        try:
            self._format = _format_of(PostgresSession(connection))
        except psycopg.Error as error:
            connection.close()
            self._note_outage(error, began)
            raise
        self._note_answer()

    def _note_answer(self) -> None:
        outage, self._outage = self._outage, None
        if outage:
            self.back_at = time.monotonic()
            self._faults.report("store_gap", f"{self.name} is back after {self.back_at - outage[0]:.1f} seconds")

    def _make_ready(self, db: PostgresSession, for_call: bool) -> None:
        if self._format < FORMAT and not db.run([(_OLDER_REPLICAS, (_APPLICATION,))], _SILENCE_SECONDS)[0]:
            db.run(_beginning("format", PATIENCE_SECONDS))  # replicas that start together take turns
            db.execute("CREATE TABLE IF NOT EXISTS tersewire_format (number INTEGER)")
            if (found := _format_of(db)) < FORMAT:
                migrate_postgres(db, found, self.key)
                db.execute("INSERT INTO tersewire_format VALUES (?)", (FORMAT,))
            db.execute("COMMIT")
            self._format = max(found, FORMAT)
        if self._format > FORMAT:
            raise too_new(self.name)
        if self._format < FORMAT and not for_call:
            raise upgrade_waits(self.name)
        if self._format == FORMAT and not self._has_expired:
            self._has_expired = True
            with suppress(ReadOnlySqlTransaction, psycopg.errors.LockNotAvailable):
                db.run([(_WAIT, (_in_ms(CALL_WAIT_SECONDS),)), (f"DELETE FROM {EXPIRED_CAPTURES}", (time.time(),))])

    def _explain(self, error: Exception) -> Exception:
        if (state := getattr(error, "sqlstate", None)) == _NOT_NULL and "version" in str(error):
            return StaleError()
        if state in _NO_SUCH_NAME and self._format < FORMAT:
            error = upgrade_waits(self.name)
        if not isinstance(error, StoreError):
            is_lost = isinstance(error, psycopg.OperationalError) and (state or "08").startswith(("08", "57P"))
            kind = "store_unreachable" if is_lost else _FAULT_KINDS.get(state or "", "store_error")
            error = StoreError(kind, f"{self.name}: {_first_line(error)}")
        return self._report(error)


def _format_of(db: PostgresSession) -> int:
    try:
        return int(db.run([("SELECT coalesce(max(number), 0) FROM tersewire_format", ())], _SILENCE_SECONDS)[0][0][0])
    except UndefinedTable:
        return 0


def _options_of(url: str) -> dict[str, str]:
    options = {"connect_timeout": "2", "application_name": _APPLICATION} | _parsed(url) | {"client_encoding": "utf8"}
    own_roots = Path.home() / ".postgresql/root.crt", Path(os.environ.get("APPDATA", "/")) / "postgresql/root.crt"
    has_roots = "sslrootcert" in options or "PGSSLROOTCERT" in os.environ or any(map(os.path.exists, own_roots))
    if options.get("sslmode", os.environ.get("PGSSLMODE")) == "verify-full" and not has_roots:
        options["sslrootcert"] = ssl.get_default_verify_paths().cafile or certifi.where()  # libpq would trust none
    return options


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
