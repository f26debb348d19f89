"""The seam under the store's parts. They write their SQL once, and `sqlite.py` or `postgres.py` runs it.

Portable SQL is what both databases understand, with these helps:
- Parameters are `?` or `:name`. A value can be cast to INTEGER, REAL or BLOB.
- `greatest(a, b)` and `least(a, b)` work on both; give them no NULL. `folded(text)` is lower case in any script.
- TEXT is for labels: a NUL or a lone surrogate in one is stored as its escape. Users' own text is sealed, in a BLOB.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from tersewire.addon.faults import Faults
from tersewire.addon.store.sealing import StoreKey

type Parameters = Sequence[Any] | Mapping[str, Any]
type Statement = tuple[str, Parameters]
type Rows = list[tuple[Any, ...]]
type Row = dict[str, Any]

LEDGER = "ledger"  # the topic of whatever deletes from the ledger or the cuts

# How long a lock is waited for: by a call, by a call after such a wait was in vain, and by anything else.
CALL_WAIT_SECONDS, LOCKED_WAIT_SECONDS, OTHER_WAIT_SECONDS = 0.5, 0.02, 5.0

EXPIRED_CAPTURES = "call_texts WHERE expires_at <= ?"  # every process deletes them when it first opens the store


class StoreError(OSError):
    """The store can't be used just now. It has been counted as a fault, and the message is fit for a user."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class StaleError(Exception):
    """Another writer came first, so nothing was written. Read again."""


@dataclass(frozen=True, slots=True)
class Insert:
    """Of a row, unless it is there."""

    table: str
    row: Row


class Table(Protocol):
    """As much of sqlite-utils' Table as we use. Its text must be storable."""

    def rows_where(
        self, where: str, where_args: Row, order_by: str | None = None, select: str = "*"
    ) -> Iterable[Row]: ...

    def insert(self, record: Row, *, ignore: bool) -> object: ...

    def delete_where(self, where: str, where_args: Row) -> object: ...


class Session(Protocol):
    def execute(self, sql: str, parameters: Parameters = ()) -> Rows:
        """All the rows of the result. To count what was changed, use RETURNING."""

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> None: ...

    def table(self, name: str) -> Table: ...


class Database(ABC):
    """Safe to use from any thread, and beside other processes. Nothing is opened until it is needed.

    Every method may block, and raises StoreError. Do not call one inside another's session.

    An older format is not upgraded while an older Tersewire uses it. Until then only `query` and `commit` are tried, so
    that calls go on.
    """

    kind: str  # "sqlite" or "postgresql"
    back_at = -math.inf  # when its last outage ended, by the monotonic clock

    def __init__(self, name: str, faults: Faults, key: StoreKey) -> None:
        """`name` is for messages, and holds no password."""
        self.name, self.key, self._faults = name, key, faults
        self._call_wait = CALL_WAIT_SECONDS

    @abstractmethod
    def read(self) -> AbstractContextManager[Session]: ...

    @abstractmethod
    def write(self, topic: str) -> AbstractContextManager[Session]:
        """One transaction. Those of one topic run one at a time, in all processes. Keep it short: calls may wait."""

    @abstractmethod
    def query(self, statements: Sequence[Statement]) -> list[Rows]:
        """Reads for a call, in one round trip."""

    @abstractmethod
    def commit(self, statements: Sequence[Statement | Insert]) -> list[Rows]:
        """Writes for a call: one transaction and round trip, which waits only briefly for a lock.

        It never runs beside a `write(LEDGER)`. A statement that sets a NOT NULL column to NULL raises StaleError.
        """

    def exists(self) -> bool:
        """False where there is nothing yet, so that looking need not make a file. Never raises."""
        return True

    @abstractmethod
    def ping(self) -> None:
        """Raises StoreError if the store can't be read now. It does not wait for a server to come back."""

    @abstractmethod
    def close(self) -> None: ...

    def _report(self, error: StoreError) -> StoreError:
        if error.kind == "store_locked":  # a lock that outlasted one wait must not stall every call
            self._call_wait = LOCKED_WAIT_SECONDS
        self._faults.report(error.kind, str(error))
        return error


def too_new(name: str) -> StoreError:
    return StoreError("store_too_new", f"{name} was written by a newer Tersewire: upgrade this one")


def upgrade_waits(name: str) -> StoreError:
    message = f"{name} must be upgraded, but an older Tersewire or another program has it open. Stop that first"
    return StoreError("store_upgrade_waits", message)


def marks(count: int, each: str = "?") -> str:
    return ", ".join([each] * count)


def storable(parameters: Parameters) -> Parameters:
    if isinstance(parameters, Mapping):
        return dict(zip(parameters, storable(list(parameters.values())), strict=True))
    if storable_text(texts := "".join([value for value in parameters if isinstance(value, str)])) == texts:
        return parameters
    return [storable_text(value) if isinstance(value, str) else value for value in parameters]


def storable_text(text: str) -> str:
    """PostgreSQL's TEXT refuses NUL, and both refuse the lone surrogates that JavaScript clients send."""
    return text.encode(errors="backslashreplace").decode().replace("\0", r"\x00")
