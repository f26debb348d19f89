"""The ledger's tables. A row never changes, so one that is in memory needs no second look at the file.

What the file refuses stays in memory, and is written with the next request that uses it. So sent text stays the
same while the store is locked or full, and after it was set aside as damaged.
"""

import itertools
import json
import sqlite3
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tersewire.addon.recent import Recent
from tersewire.addon.store import Store, StoreError, cuts

type Value = Any

# Rows whose key sorts below this can't be asked for by name, so all of a conversation's are always read.
LISTED_BELOW = b"C"

_ROW_MEMORY, _POINTER_MEMORY = 6_000_000, 2_000_000
_ITEM_BYTES = 400  # what Python spends on an item besides its text
_KEYS_PER_QUERY = 500
_unsaved_order = itertools.count(2**62)


@dataclass(slots=True)
class Row:
    value: Value
    order: int
    saved: bool = True


@dataclass(slots=True)
class Page:
    """The rows of one conversation that a request needs."""

    conversation: bytes
    rows: dict[bytes, Row]
    used_at: float = 0


@dataclass(frozen=True, slots=True)
class Pointer:
    conversation: bytes
    value: Value = None
    final: bool = True  # otherwise the latest one written holds


@dataclass(slots=True)
class Entry:
    """One transaction."""

    principal: str
    rows: dict[tuple[bytes, bytes], Value] = field(default_factory=dict)  # by conversation and key
    pointers: dict[bytes, Pointer] = field(default_factory=dict)
    citations: dict[tuple[bytes, str], str | None] = field(default_factory=dict)  # the block's text, if at hand
    used: set[bytes] = field(default_factory=set)


class RaceLostError(Exception):
    """Another request decided one of these rows first, and differently."""


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._rows: Recent[bytes, Row] = Recent(_ROW_MEMORY)
        self._listed: Recent[bytes, frozenset[bytes]] = Recent(_POINTER_MEMORY)
        self._pointers: Recent[bytes, tuple[Pointer, bool]] = Recent(_POINTER_MEMORY)  # each with whether it is saved

    @property
    def has_failed(self) -> bool:
        return any(kind.startswith("store_") for kind in self._store.faults.snapshot())

    def read(self, conversation: bytes, keys: Sequence[bytes]) -> Page:
        """If the store can't be read, gives what is in memory."""
        page = Page(conversation, {})
        listed = self._listed.get(conversation) or frozenset()
        missing = self._recall(page, (*keys, *listed))
        with suppress(StoreError), self._store.read() as db:
            used = db.conn.execute("SELECT used_at FROM conversations WHERE id = ?", (conversation,)).fetchone()
            if not used:
                for row in page.rows.values():
                    row.saved = False
                return page
            page.used_at = used[0]
            sql = "SELECT key FROM ledger WHERE conversation = ? AND key < ?"
            if news := {key for (key,) in db.conn.execute(sql, (conversation, LISTED_BELOW))} - listed:
                self._list(conversation, news)
            for batch in itertools.batched((*missing, *news), _KEYS_PER_QUERY):
                sql = f"SELECT key, value, id FROM ledger WHERE conversation = ? AND key IN ({_marks(batch)})"
                for key, stored, order in db.conn.execute(sql, (conversation, *batch)):
                    page.rows[key] = self._keep(conversation, key, Row(_decode(stored), order), len(stored))
        return page

    def follow(self, keys: Sequence[bytes], entry: Entry) -> Pointer | None:
        """The first of these pointers that exists. Raises StoreError if that can't be known.

        One that only memory holds is added to `entry`, to be saved.
        """
        held = {key: found for key in keys if (found := self._pointers.get(key))}
        try:
            with self._store.read() as db:
                sql = f"SELECT key, conversation, value FROM pointers WHERE key IN ({_marks(keys)})"
                stored = {key: Pointer(to, _decode(value)) for key, to, value in db.conn.execute(sql, keys)}
        except StoreError:
            if not held:
                raise
            stored = {}
        for key in keys:
            if key in held:
                pointer, saved = held[key]
                if key not in stored or not (saved or pointer.final):
                    entry.pointers[key] = pointer
                    return pointer
            if key in stored:
                if key not in held:
                    self._pointers.put(key, (stored[key], True), _ITEM_BYTES + len(_encode(stored[key].value)))
                return stored[key]
        return None

    def write(self, entry: Entry) -> None:
        """Raises RaceLostError or StoreError, and then nothing is written or remembered."""
        written = []
        with self._store.write() as db:
            for (conversation, key), value in entry.rows.items():
                stored = _encode(value)
                written.append(
                    (conversation, key, Row(value, self._insert(db.conn, conversation, key, stored)), stored)
                )
            for key, pointer in entry.pointers.items():
                sql = f"INSERT OR {'IGNORE' if pointer.final else 'REPLACE'} INTO pointers VALUES (?, ?, ?)"
                db.conn.execute(sql, (key, pointer.conversation, _encode(pointer.value)))
            for statement in cuts.citing(entry.principal, entry.citations):
                db.conn.execute(*statement)
            sql = "INSERT INTO conversations VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET used_at = excluded.used_at"
            used = entry.used | {pointer.conversation for pointer in entry.pointers.values()}
            db.conn.executemany(sql, [(conversation, time.time()) for conversation in used])
        for conversation, key, row, stored in written:
            self._keep(conversation, key, row, len(stored))
        self._hold_pointers(entry.pointers, saved=True)

    def hold(self, entry: Entry) -> None:
        """Remembers an entry that is not, or not yet, in the file. It never waits."""
        for (conversation, key), value in entry.rows.items():
            if self._rows.get(conversation + key) is None:
                self._keep(conversation, key, Row(value, next(_unsaved_order), saved=False), len(_encode(value)))
        self._hold_pointers(entry.pointers, saved=False)

    def _insert(self, connection: sqlite3.Connection, conversation: bytes, key: bytes, stored: bytes) -> int:
        sql = "INSERT OR IGNORE INTO ledger (conversation, key, value) VALUES (?, ?, ?)"
        cursor = connection.execute(sql, (conversation, key, stored))
        if cursor.rowcount:
            return cursor.lastrowid or 0
        sql = "SELECT id, value FROM ledger WHERE conversation = ? AND key = ?"
        order, theirs = connection.execute(sql, (conversation, key)).fetchone()
        if theirs != stored:
            self._keep(conversation, key, Row(_decode(theirs), order), len(theirs))
            raise RaceLostError
        return int(order)

    def _recall(self, page: Page, keys: Iterable[bytes]) -> list[bytes]:
        missing = []
        for key in keys:
            if row := self._rows.get(page.conversation + key):
                page.rows[key] = row
            else:
                missing.append(key)
        return missing

    def _keep(self, conversation: bytes, key: bytes, row: Row, size: int) -> Row:
        self._rows.put(conversation + key, row, _ITEM_BYTES + size)
        if key < LISTED_BELOW:
            self._list(conversation, {key})
        return row

    def _list(self, conversation: bytes, keys: set[bytes]) -> None:
        listed = self._listed.get(conversation) or frozenset()
        if not keys <= listed:
            self._listed.put(conversation, listed | keys, _ITEM_BYTES * (len(listed) + len(keys)))

    def _hold_pointers(self, pointers: Mapping[bytes, Pointer], saved: bool) -> None:
        for key, pointer in pointers.items():
            if not (pointer.final and self._pointers.get(key)):
                self._pointers.put(key, (pointer, saved), _ITEM_BYTES + len(_encode(pointer.value)))


def _marks(values: Sequence[object]) -> str:
    return ",".join("?" * len(values))


def _encode(value: Value) -> bytes:
    return b"" if value is None else json.dumps(value, ensure_ascii=False).encode("utf-8", "surrogatepass")


def _decode(stored: bytes) -> Value:
    return json.loads(stored) if stored else None
