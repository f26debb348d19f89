"""Cuts: the originals behind CCR markers, addressed by content and kept apart for each principal.

One that the proxy made lives while a conversation cites it. One given to `put` lives until it expires.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import batched
from typing import Any, Protocol

from tersewire.addon.store.database import LEDGER, Database, Session, Statement, marks
from tersewire.engines.markers import content_hash

_CUTS_PER_TRANSACTION = 20  # calls wait for the write lock


@dataclass(frozen=True, slots=True)
class Cut:
    hash: str
    bytes: int
    chars: int
    lines: int
    content_type: str
    source: str
    created_at: int  # times are epoch milliseconds
    last_accessed_at: int
    expires_at: int | None
    retrieval_count: int
    cited: bool


@dataclass(frozen=True, slots=True)
class Occupancy:
    """What the other cuts that were given to `put` take."""

    entries: int
    bytes: int
    own_bytes: int  # of the same principal


_COLUMNS = ", ".join(field.name for field in fields(Cut)[:-1])
_CITED = "EXISTS (SELECT 1 FROM citations c WHERE c.principal = ccr_blocks.principal AND c.hash = ccr_blocks.hash)"
_LIVING = f"principal = :principal AND (expires_at IS NULL OR expires_at > :now OR {_CITED})"
_SELECT = f"SELECT {_COLUMNS}, {_CITED} FROM ccr_blocks WHERE {_LIVING}"
_OVER = "coalesce(expires_at, 0) <= :now"
_ONE = "principal = :principal AND hash = :hash"


class CutStore(Protocol):
    """Methods raise StoreError."""

    expired: Counter[str]  # by principal, since this process began

    def find(self, principal: str, digest: str) -> Cut | None: ...

    def content(self, principal: str, digest: str) -> bytes | None:
        """UTF-8, with lone surrogates let through."""

    def newest(self, principal: str, offset: int, limit: int, containing: str = "") -> list[Cut]:
        """`containing` ignores the case of ASCII letters."""

    def cited_by(self, principal: str, digests: Sequence[str]) -> dict[str, list[bytes]]:
        """The conversations that cite each."""

    def totals(self, principal: str) -> tuple[int, int]:
        """How many cuts, and their bytes."""

    def put(
        self, principal: str, text: str, content_type: str, expires_at: int, refusal: Callable[[Occupancy], str]
    ) -> Cut | str:
        """Stores the text, unless `refusal` gives a reason not to, which is then returned."""

    def count_retrieval(self, principal: str, digest: str) -> None: ...

    def delete(self, principal: str, digest: str) -> bool:
        """Leaves one that a conversation cites."""

    def sweep(self, unexpired_too: bool = False) -> int:
        """Deletes those that nothing cites and whose time, if they have one, is over. Says how many."""


class SqlCuts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.expired: Counter[str] = Counter()

    def find(self, principal: str, digest: str) -> Cut | None:
        (rows,) = self._database.query([(f"{_SELECT} AND hash = :hash", _naming(principal, digest))])
        return _cut(rows[0]) if rows else None

    def content(self, principal: str, digest: str) -> bytes | None:
        sql = f"SELECT utf8 FROM ccr_texts JOIN ccr_blocks USING (id) WHERE {_LIVING} AND hash = :hash"
        (rows,) = self._database.query([(sql, _naming(principal, digest))])
        return bytes(rows[0][0]) if rows else None

    def newest(self, principal: str, offset: int, limit: int, containing: str = "") -> list[Cut]:
        match = "AND (SELECT contains(utf8, :sought) FROM ccr_texts WHERE id = ccr_blocks.id)" if containing else ""
        values = _naming(principal) | {"offset": offset, "limit": limit, "sought": to_bytes(containing)}
        with self._database.read() as db:
            rows = db.execute(f"{_SELECT} {match} ORDER BY id DESC LIMIT :limit OFFSET :offset", values)
        return [_cut(row) for row in rows]

    def cited_by(self, principal: str, digests: Sequence[str]) -> dict[str, list[bytes]]:
        sql = "SELECT conversation FROM citations WHERE principal = ? AND hash = ? ORDER BY conversation"
        results = self._database.query([(sql, (principal, digest)) for digest in digests])
        return {digest: [row[0] for row in rows] for digest, rows in zip(digests, results, strict=True)}

    def totals(self, principal: str) -> tuple[int, int]:
        sql = f"SELECT count(*), coalesce(sum(bytes), 0) FROM ccr_blocks WHERE {_LIVING}"
        with self._database.read() as db:
            ((count, size),) = db.execute(sql, _naming(principal))
        return count, size

    def put(
        self, principal: str, text: str, content_type: str, expires_at: int, refusal: Callable[[Occupancy], str]
    ) -> Cut | str:
        values = _naming(principal, digest := content_hash(text)) | {"expires_at": expires_at}
        others = f"""SELECT count(*), coalesce(sum(bytes), 0),
            coalesce(sum(bytes) FILTER (WHERE principal = :principal), 0)
            FROM ccr_blocks WHERE expires_at > :now AND NOT ({_ONE})"""
        with self._database.write(LEDGER) as db:
            if reason := refusal(Occupancy(*db.execute(others, values)[0])):
                return reason
            # So that the table stays bounded where no proxy runs to sweep it.
            self.expired.update(_delete(db, "expires_at <= :now", values))
            for statement in _keeping(principal, digest, text, content_type, "mcp"):
                db.execute(*statement)
            sql = f"UPDATE ccr_blocks SET expires_at = greatest(coalesce(expires_at, 0), :expires_at) WHERE {_ONE}"
            return _cut(db.execute(f"{sql} RETURNING {_COLUMNS}, {_CITED}", values)[0])

    def count_retrieval(self, principal: str, digest: str) -> None:
        sql = f"UPDATE ccr_blocks SET retrieval_count = retrieval_count + 1, last_accessed_at = :now WHERE {_ONE}"
        self._database.commit([(sql, _naming(principal, digest))])

    def delete(self, principal: str, digest: str) -> bool:
        with self._database.write(LEDGER) as db:
            return bool(_delete(db, _ONE, _naming(principal, digest)))

    def sweep(self, unexpired_too: bool = False) -> int:
        over, values = "TRUE" if unexpired_too else _OVER, {"now": now_ms()}
        with self._database.read() as db:
            ids = [
                str(row[0]) for row in db.execute(f"SELECT id FROM ccr_blocks WHERE {over} AND NOT {_CITED}", values)
            ]
        owners = []
        for batch in batched(ids, _CUTS_PER_TRANSACTION):
            with self._database.write(LEDGER) as db:  # it is asked again, since a call may cite a cut meanwhile
                owners += _delete(db, f"id IN ({', '.join(batch)}) AND {over}", values)
        self.expired.update(owners)
        return len(owners)


def citing(principal: str, citations: Mapping[tuple[bytes, str], str | None]) -> Iterator[Statement]:
    """For the ledger's transaction: a cut is stored with the row that holds its marker, whatever its size."""
    texts = {digest: text for (_, digest), text in citations.items() if text is not None}
    for digest, text in sorted(texts.items()):
        yield from _keeping(principal, digest, text, "text/plain", "compression")
    for conversation, digest in citations:
        yield "INSERT INTO citations VALUES (?, ?, ?) ON CONFLICT DO NOTHING", (principal, digest, conversation)


def release(db: Session, conversation: bytes) -> list[str]:
    """Deletes a conversation's citations, and the cuts that only they kept. Gives the principal of each such cut."""
    cited = db.execute("DELETE FROM citations WHERE conversation = ? RETURNING principal, hash", (conversation,))
    return [owner for key in cited for owner in _delete(db, f"{_ONE} AND {_OVER}", _naming(*key))]


def count_lines(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n"))


def to_bytes(text: str) -> bytes:
    """Clients written in JavaScript send lone surrogates, and a cut must come back exactly."""
    return text.encode("utf-8", "surrogatepass")


def now_ms() -> int:
    return int(time.time() * 1000)


def _keeping(principal: str, digest: str, text: str, content_type: str, source: str) -> Iterator[Statement]:
    content, now = to_bytes(text), now_ms()
    row = principal, digest, len(content), len(text), count_lines(text), content_type, source, now, now, None, 0
    yield f"INSERT INTO ccr_blocks (principal, {_COLUMNS}) VALUES ({marks(len(row))}) ON CONFLICT DO NOTHING", row
    sql = "INSERT INTO ccr_texts SELECT id, ? FROM ccr_blocks WHERE principal = ? AND hash = ? ON CONFLICT DO NOTHING"
    yield sql, (content, principal, digest)


def _delete(db: Session, condition: str, values: Mapping[str, Any]) -> list[str]:
    """Gives the principal of each cut that went."""
    gone = db.execute(f"DELETE FROM ccr_blocks WHERE {condition} AND NOT {_CITED} RETURNING id, principal", values)
    db.executemany("DELETE FROM ccr_texts WHERE id = ?", [row[:1] for row in gone])
    return [principal for _, principal in gone]


def _naming(principal: str, digest: str = "") -> dict[str, Any]:
    return {"principal": principal, "hash": digest, "now": now_ms()}


def _cut(row: tuple[Any, ...]) -> Cut:
    cells: list[Any] = [*row[:-1], bool(row[-1])]
    return Cut(*cells)
