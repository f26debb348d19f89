"""One connection to PostgreSQL, which runs portable SQL.

It drives libpq's pipeline through `psycopg.pq`: a cursor has no time limit for a server that has gone silent.
"""

import itertools
import re
import selectors
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import psycopg
from psycopg import pq
from psycopg.abc import Buffer
from psycopg.adapt import Transformer
from psycopg.types.numeric import NumericBinaryLoader

from tersewire.addon.store.database import Parameters, Rows, Statement, storable

_PATIENCE_SECONDS = 60.0  # for what no call waits for
_MOST_PREPARED = 200
_ROWS_PER_TRIP = 500
_TYPE_IDS = {bytes: 17, int: 20, bool: 20, float: 701}  # the server infers the rest from the statement
_GONE = ("08", "57P")  # the classes of error after which the server hangs up
_TYPES = {
    r"\bINTEGER\b": "BIGINT",
    r"\bREAL\b": "DOUBLE PRECISION",
    r"\bBLOB\b": "BYTEA",
    r"\bcontains\(([^,]+), ([^)]+)\)": r"(strpos(lower(encode(\1, 'escape')), lower(encode(\2, 'escape'))) > 0)",
}
_PLACEHOLDER = re.compile(r"'[^']*'|\?|(?<!:):(\w+)")


class ConnectionLostError(Exception):
    def __init__(self, cause: object, silent: bool = False) -> None:
        super().__init__(cause)
        self.silent = silent


class _SumLoader(NumericBinaryLoader):
    """The sum of integers is NUMERIC here, and an integer in SQLite."""

    def load(self, data: Buffer) -> Any:
        value = super().load(data)
        return int(value) if value == int(value) else float(value)


class PostgresSession:
    """Methods raise ConnectionLostError, or psycopg.Error for a statement that the server refused."""

    _connection: psycopg.Connection

    def __init__(self) -> None:
        self.is_open = False

    @property
    def is_idle(self) -> bool:
        return self.is_open and self._connection.pgconn.transaction_status == pq.TransactionStatus.IDLE

    def open(self, options: Mapping[str, Any], silence: float) -> None:
        try:
            self._connection = psycopg.connect(**options, autocommit=True)
        except psycopg.Error as error:
            raise ConnectionLostError(error) from None
        self.is_open = True
        self._prepared: dict[tuple[bytes, tuple[int, ...]], bytes] = {}
        self._names = itertools.count()
        self._connection.adapters.register_loader("numeric", _SumLoader)
        self._loader = Transformer(self._connection)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._connection.pgconn.socket, selectors.EVENT_READ)
        self._connection.pgconn.enter_pipeline_mode()
        self.run([], silence)

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._selector.close()
            self._connection.close()

    def execute(self, sql: str, parameters: Parameters = ()) -> Rows:
        return self.run([(sql, parameters)], _PATIENCE_SECONDS)[0]

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> None:
        for batch in itertools.batched(rows, _ROWS_PER_TRIP):
            self.run([(sql, row) for row in batch], _PATIENCE_SECONDS, prepare=True)

    def run(self, statements: Sequence[Statement], silence: float, prepare: bool = False) -> list[Rows]:
        """One round trip and, unless one is open, one transaction. Gives up after `silence` seconds of nothing."""
        try:
            preparing = [step for statement in statements for step in self._send(*statement, prepare)]
            self._connection.pgconn.pipeline_sync()
            results = self._receive(silence)
        except BaseException as error:
            self.close()
            if isinstance(error, psycopg.Error):
                raise ConnectionLostError(error) from None
            raise
        done = pq.ExecStatus.COMMAND_OK, pq.ExecStatus.TUPLES_OK
        for key, result in zip(preparing, results, strict=False):
            if key and result.status not in done:
                del self._prepared[key]
        for result in results:
            if result.status not in done:
                refusal = psycopg.errors.error_from_result(result)
                if (refusal.sqlstate or "08").startswith(_GONE):
                    self.close()
                    raise ConnectionLostError(refusal)
                raise refusal
        return [self._rows(result) for key, result in zip(preparing, results, strict=True) if not key]

    def _send(self, sql: str, parameters: Parameters, prepare: bool) -> list[tuple[bytes, tuple[int, ...]] | None]:
        """For each result to come, the statement that it prepares, if it does."""
        wire, (command, names) = self._connection.pgconn, _translated(sql)
        given = storable([parameters[name] for name in names] if isinstance(parameters, Mapping) else parameters)
        types = tuple(_TYPE_IDS.get(type(value), 0) for value in given)
        values = [_dumped(value) for value in given]
        formats = [int(isinstance(value, bytes)) for value in given]
        key = command, types
        new = prepare and key not in self._prepared and len(self._prepared) < _MOST_PREPARED
        if new:
            self._prepared[key] = b"tw%d" % next(self._names)
            wire.send_prepare(self._prepared[key], command, types)
        if name := self._prepared.get(key):
            wire.send_query_prepared(name, values, formats, pq.Format.BINARY)
        else:
            wire.send_query_params(command, values, types, formats, pq.Format.BINARY)
        return [key, None] if new else [None]

    def _receive(self, silence: float) -> list[pq.abc.PGresult]:
        wire = self._connection.pgconn
        results: list[pq.abc.PGresult] = []
        while True:
            unsent = wire.flush()
            while not wire.is_busy():
                if result := wire.get_result():
                    if result.status == pq.ExecStatus.PIPELINE_SYNC:
                        return results
                    results.append(result)
                elif wire.status == pq.ConnStatus.BAD:
                    raise ConnectionLostError("the server closed the connection")
            self._selector.modify(wire.socket, selectors.EVENT_READ | selectors.EVENT_WRITE * bool(unsent))
            if not self._selector.select(silence):
                raise ConnectionLostError(f"no answer in {silence:.0f} seconds", silent=True)
            wire.consume_input()

    def _rows(self, result: pq.abc.PGresult) -> Rows:
        if not result.ntuples:
            return []
        self._loader.set_pgresult(result)
        return self._loader.load_rows(0, result.ntuples, tuple)


def _dumped(value: object) -> bytes | None:
    if value is None or isinstance(value, bytes):
        return value
    return str(int(value) if isinstance(value, bool) else value).encode()


@lru_cache(512)
def _translated(sql: str) -> tuple[bytes, tuple[str, ...]]:
    """The statement with numbered parameters, and their names if they had any."""
    for portable, own in _TYPES.items():
        sql = re.sub(portable, own, sql)
    names: list[str] = []

    def number(found: re.Match[str]) -> str:
        if found[0].startswith("'"):
            return found[0]
        names.append(found[1])
        return f"${len(names)}"

    return _PLACEHOLDER.sub(number, sql).encode(), tuple(names)
