"""The ledger's tables: what was sent for each conversation, and the pointers that lead to one."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import batched, chain

from msgspec import Struct

from tersewire.addon.store import cuts
from tersewire.addon.store.database import Database, Insert, Statement, marks

_SHARED_FROM_BYTES = 256  # below this, sharing a value would cost about as much as a copy
_ITEMS_PER_STATEMENT = 200

# Values are cast, since a damaged SQLite row may hold a number.
_PAGE = """SELECT c.version, c.used_at, l.key, CAST(coalesce(s.value, l.value) AS BLOB), coalesce(l.version, l.id)
    FROM conversations c
    LEFT JOIN ledger l ON l.conversation = c.id AND coalesce(l.version, l.id) > ?
    LEFT JOIN shared_values s ON s.digest = l.shared
    WHERE c.id = ?"""
_POINTERS = "SELECT key, conversation, CAST(value AS BLOB) FROM pointers WHERE key IN"
_TOUCH = """INSERT INTO conversations (id, used_at, version) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE
    SET used_at = greatest(conversations.used_at, excluded.used_at), version = conversations.version + excluded.version
    RETURNING version"""
# The check is made by the database, since asking first would cost a round trip: a NULL undoes the transaction.
_REFUSE_OTHER_VERSION = "UPDATE conversations SET version = NULL WHERE id = ? AND version != ?"
_POINT = "INSERT INTO pointers (key, conversation, value) VALUES (?, ?, ?) ON CONFLICT (key) DO"
_POINT_IF_ABSENT = f"{_POINT} NOTHING RETURNING key"
_POINT_ANEW = f"{_POINT} UPDATE SET conversation = excluded.conversation, value = excluded.value"


class LedgerRow(Struct, frozen=True):
    value: bytes  # opaque to the store
    version: int


class Pointer(Struct, frozen=True):
    """It expires with its conversation."""

    conversation: bytes
    value: bytes = b""
    final: bool = True  # the first one written holds; otherwise the latest. This itself is not stored


def fingerprint(*pieces: bytes | str) -> bytes:
    """Pointers are stored under these, so it must never change."""
    data = [piece if isinstance(piece, bytes) else piece.encode("utf-8", "surrogatepass") for piece in pieces]
    return hashlib.sha256(b"\0".join(data)).digest()[:16]


class Page(Struct):
    version: int = 0  # 0 where the conversation has no rows, or is not there
    used_at: float = 0.0
    rows: dict[bytes, LedgerRow] = {}


class Found(Struct):
    pages: dict[bytes, Page] = {}
    pointers: dict[bytes, Pointer] = {}


class Entry(Struct):
    """One transaction."""

    principal: str
    rows: dict[tuple[bytes, bytes], bytes] = {}  # by conversation and key
    pointers: dict[bytes, Pointer] = {}
    citations: dict[tuple[bytes, str], str | None] = {}  # the cut's text, if at hand
    used: set[bytes] = set()
    seen: dict[bytes, int] = {}  # the versions that it was decided under


class LedgerStore:
    """Each method is one round trip, and raises StoreError."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self, since: Mapping[bytes, int], pointers: Sequence[bytes] = ()) -> Found:
        """A page for each conversation, with the rows whose version is over the one given; the pointers that exist."""
        statements: list[Statement] = [
            (f"{_POINTERS} ({marks(len(keys))})", keys) for keys in batched(pointers, _ITEMS_PER_STATEMENT)
        ]
        first_page = len(statements)  # pages come second, so that none is older than a pointer to it
        statements += [(_PAGE, (version, conversation)) for conversation, version in since.items()]
        results = self._database.query(statements)
        found = Found(pointers={key: Pointer(to, value) for key, to, value in chain(*results[:first_page])})
        for conversation, result in zip(since, results[first_page:], strict=True):
            rows = {key: LedgerRow(value, version) for _, _, key, value, version in result if key is not None}
            found.pages[conversation] = Page(result[0][0], result[0][1], rows) if result else Page()
        return found

    def write(self, entry: Entry) -> dict[bytes, int]:
        """Inserts the rows that are absent. Each conversation that is given rows gets its next version, as do they.

        Returns those versions. Marks every conversation named as used. Raises StaleError, and writes nothing, if one
        in `seen` is at another version.
        """
        rows: dict[bytes, dict[bytes, bytes]] = defaultdict(dict)
        for (conversation, key), value in entry.rows.items():
            rows[conversation][key] = value
        pointed_at = (pointer.conversation for pointer in entry.pointers.values())
        # All writers take their locks in one order, or two of them could wait for each other.
        named = sorted({*rows, *entry.used, *entry.seen, *pointed_at, *(citing for citing, _ in entry.citations)})
        now = time.time()
        statements: list[Statement | Insert] = [(_TOUCH, (each, now, int(each in rows))) for each in named]
        statements += [(_REFUSE_OTHER_VERSION, (each, seen + (each in rows))) for each, seen in entry.seen.items()]
        statements += _inserting(rows)
        statements += [
            (_POINT_IF_ABSENT if pointer.final else _POINT_ANEW, (key, pointer.conversation, pointer.value))
            for key, pointer in sorted(entry.pointers.items())
        ]
        statements += cuts.citing(entry.principal, entry.citations, self._database.key)
        results = self._database.commit(statements) if statements else []
        return {each: result[0][0] for each, result in zip(named, results, strict=False) if each in rows}

    def claim(self, key: bytes, conversation: bytes) -> bool:
        """Makes a final pointer. True for the one caller that made it."""
        statements = (_TOUCH, (conversation, time.time(), 0)), (_POINT_IF_ABSENT, (key, conversation, b""))
        return bool(self._database.commit(statements)[1])


def _inserting(rows: Mapping[bytes, Mapping[bytes, bytes]]) -> Iterator[Statement]:
    large = {value for values in rows.values() for value in values.values() if len(value) >= _SHARED_FROM_BYTES}
    digests = {value: hashlib.sha256(value).digest()[:16] for value in large}
    for batch in batched(sorted(zip(digests.values(), digests, strict=True)), _ITEMS_PER_STATEMENT):
        sql = f"INSERT INTO shared_values VALUES {marks(len(batch), '(?, ?)')} ON CONFLICT DO NOTHING"
        yield sql, [*chain(*batch)]
    for conversation, values in rows.items():
        cells = ((key, b"" if value in digests else value, digests.get(value)) for key, value in values.items())
        for some in batched(cells, _ITEMS_PER_STATEMENT):
            sql = f"""INSERT INTO ledger (conversation, version, key, value, shared)
                SELECT id, version, column1, column2, column3
                FROM conversations, (VALUES {marks(len(some), "(?, ?, CAST(? AS BLOB))")}) AS given
                WHERE id = ? ON CONFLICT DO NOTHING"""
            yield sql, [*chain(*some), conversation]
