"""One connection to PostgreSQL, which runs portable SQL.

It keeps no state on the server between transactions, such as prepared statements, so it works behind a pooler.
"""

import itertools
import re
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Dumper
from psycopg.rows import dict_row
from psycopg.types.numeric import NumericLoader

from tersewire.addon.store.database import Parameters, Row, Rows, Statement, marks, storable

PATIENCE_SECONDS = 60.0  # for what no call waits for
_ROWS_PER_TRIP = 500
_TYPES = {"INTEGER": "BIGINT", "REAL": "DOUBLE PRECISION", "BLOB": "BYTEA"}
_TOKEN = re.compile(rf"'[^']*'|\?|(?<!:):(\w+)|\b(?:{'|'.join(_TYPES)})\b")


class SilentServerError(psycopg.OperationalError):
    pass


class Connection(psycopg.Connection[tuple[Any, ...]]):
    """Adds two things that psycopg and its pool lack: a time limit for a silent server, and why connecting failed."""

    silence = PATIENCE_SECONDS
    begun_at: float  # the pool knows only when it was ready, so one that is under way outlives a drain

    @classmethod
    def connect(cls, conninfo: str = "", *, on_failure: Callable[[Exception], None], **options: Any) -> Self:  # type: ignore[override]
        begun_at = time.monotonic()
        try:
            connection = super().connect(conninfo, autocommit=True, cursor_factory=psycopg.ClientCursor, **options)
        except psycopg.Error as error:
            on_failure(error)
            raise
        connection.begun_at = begun_at
        connection.adapters.register_loader("numeric", _SumLoader)
        connection.adapters.register_dumper(bool, _FlagDumper)
        return connection

    def wait[Result](self, gen: Generator[Any, Any, Result], *more: Any, **named: Any) -> Result:
        try:
            return super().wait(self._watched(gen), *more, **named)
        except SilentServerError:
            self.pgconn.finish()
            raise

    def _watched[Result](self, steps: Generator[Any, Any, Result]) -> Generator[Any, Any, Result]:
        """psycopg sends each step whether the socket is ready, ten times a second if it is not."""
        ready, heard_at = None, time.monotonic()
        try:
            while True:
                if ready := (yield steps.send(ready)):
                    heard_at = time.monotonic()
                elif time.monotonic() > heard_at + self.silence:
                    raise SilentServerError(f"no answer in {self.silence:.0f} seconds")
        except StopIteration as end:
            result: Result = end.value
            return result


class PostgresSession:
    """Methods raise psycopg.Error."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def execute(self, sql: str, parameters: Parameters = ()) -> Rows:
        return list(self.run([(sql, parameters)])[0])

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> None:
        for batch in itertools.batched(rows, _ROWS_PER_TRIP):
            self.run([(sql, row) for row in batch])

    def table(self, name: str) -> "_Table":
        return _Table(self, name)

    def run(self, statements: Sequence[Statement], silence: float = PATIENCE_SECONDS, **options: Any) -> list[Any]:
        """One round trip and, unless one is open, one transaction. Gives up after `silence` seconds of nothing."""
        self.connection.silence = silence
        cursor = psycopg.ClientCursor(self.connection, **options)
        cursor.execute(";".join(cursor.mogrify(_translated(sql), storable(values)) for sql, values in statements))
        return [cursor.fetchall() if cursor.description else [] for _ in cursor.results()]


@dataclass(frozen=True, slots=True)
class _Table:
    db: PostgresSession
    name: str

    def rows_where(self, where: str, where_args: Row, order_by: str | None = None, select: str = "*") -> list[Row]:
        sql = f"SELECT {select} FROM {self.name} WHERE {where}" + (f" ORDER BY {order_by}" if order_by else "")
        return list(self.db.run([(sql, where_args)], row_factory=dict_row)[0])

    def insert(self, record: Row, *, ignore: bool) -> None:
        self.db.execute(*inserting(self.name, record, ignore))

    def delete_where(self, where: str, where_args: Row) -> None:
        self.db.execute(f"DELETE FROM {self.name} WHERE {where}", where_args)


def inserting(table: str, row: Row, ignore: bool = True) -> Statement:
    sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks(len(row))})"
    return f"{sql} ON CONFLICT DO NOTHING" if ignore else sql, list(row.values())


class _SumLoader(NumericLoader):
    """The sum of integers is NUMERIC here, and an integer in SQLite."""

    def load(self, data: Buffer) -> Any:
        value = super().load(data)
        return int(value) if value == int(value) else float(value)


class _FlagDumper(Dumper):
    """A flag's column is an integer, as in SQLite."""

    def dump(self, obj: bool) -> bytes:
        return b"%d" % obj


@lru_cache(512)
def _translated(sql: str) -> str:
    def own(found: re.Match[str]) -> str:
        if found[1]:
            return f"%({found[1]})s"
        return "%s" if found[0] == "?" else _TYPES.get(found[0], found[0])

    return _TOKEN.sub(own, sql.replace("%", "%%")).replace("folded(", "lower('' COLLATE \"und-x-icu\" || ")
