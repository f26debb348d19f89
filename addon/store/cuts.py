"""Cuts: the originals behind CCR markers, addressed by content and kept apart for each principal.

One that the proxy made lives while a conversation cites it. One given to `put` lives until it expires.

A cut is sealed under the hash in its marker, so whoever was shown the marker can redeem it. The tables know it by an
alias, and hold the hash itself only under the store's key, for the owner's lists.
"""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from itertools import batched, islice
from typing import Any

from tersewire.addon.store.database import LEDGER, Database, Insert, Row, Session, marks, storable_text
from tersewire.addon.store.sealing import StoreKey, seal, unseal
from tersewire.engines.markers import content_hash

_CUTS_PER_TRANSACTION = 20  # calls wait for the write lock
_SHORTEST_PREFIX = 6  # of a hash; a shorter one would match by chance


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


_BLOCKS = "ccr_blocks"
_CITED = "EXISTS (SELECT 1 FROM citations c WHERE c.principal = ccr_blocks.principal AND c.hash = ccr_blocks.hash)"
_FACTS = [field.name for field in fields(Cut)[1:-1]]
_SELECT = f"{', '.join(_FACTS)}, {_CITED} AS cited"
_LIVING = f"principal = :principal AND (expires_at IS NULL OR expires_at > :now OR {_CITED})"
_OVER = "coalesce(expires_at, 0) <= :now"
_ONE = "principal = :principal AND hash = :alias"


class CutStore:
    """Methods raise StoreError."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.expired: Counter[str] = Counter()  # by principal, since this process began

    def find(self, principal: str, digest: str) -> Cut | None:
        rows = self._rows(f"{_LIVING} AND {_ONE}", _naming(principal, digest), _SELECT)
        return _cut(digest, rows[0]) if rows else None

    def content(self, principal: str, digest: str) -> bytes | None:
        """UTF-8, with lone surrogates let through."""
        for row in self._rows(f"{_LIVING} AND {_ONE}", _naming(principal, digest), "sealed_text"):
            with suppress(ValueError):
                return unseal(row["sealed_text"], digest)
        return None

    def newest(self, principal: str, offset: int, limit: int, containing: str = "") -> list[Cut]:
        """`containing` is a piece of the text in any letter case, or the start of the hash."""
        rows, sought = self._listed(principal), containing.casefold()
        if not sought:
            return list(self._opened(rows[offset : offset + limit]))

        def holds_it(cut: Cut) -> bool:
            is_named = len(sought) >= _SHORTEST_PREFIX and cut.hash.startswith(sought)
            return is_named or sought in (self.content(principal, cut.hash) or b"").decode(errors="replace").casefold()

        return list(islice(filter(holds_it, self._opened(rows)), offset, offset + limit))

    def starting_with(self, principal: str, prefix: str) -> list[str]:
        """The hashes that do."""
        return [cut.hash for cut in self._opened(self._listed(principal)) if cut.hash.startswith(prefix)]

    def kept_only_by(self, principal: str, conversations: Sequence[bytes]) -> int:
        """How many cuts would go with these conversations."""
        ours = f"conversation IN ({marks(len(conversations))})"
        sql = f"""SELECT 1 FROM citations JOIN ccr_blocks USING (principal, hash)
            WHERE principal = ? AND coalesce(expires_at, 0) <= ?
            GROUP BY hash HAVING count(*) = count(*) FILTER (WHERE {ours})"""
        return len(self._database.query([(sql, (principal, now_ms(), *conversations))])[0]) if conversations else 0

    def cited_by(self, principal: str, digests: Sequence[str]) -> dict[str, list[bytes]]:
        """The conversations that cite each."""
        sql = f"SELECT conversation FROM citations WHERE {_ONE} ORDER BY conversation"
        results = self._database.query([(sql, _naming(principal, digest)) for digest in digests])
        return {digest: [row[0] for row in rows] for digest, rows in zip(digests, results, strict=True)}

    def totals(self, principal: str) -> tuple[int, int]:
        """How many cuts, and their bytes."""
        (row,) = self._rows(_LIVING, _naming(principal), "count(*) AS cuts, sum(bytes) AS bytes")
        return row["cuts"], row["bytes"] or 0

    def put(
        self, principal: str, text: str, content_type: str, expires_at: int, refusal: Callable[[Occupancy], str]
    ) -> Cut | str:
        """Stores the text, unless `refusal` gives a reason not to, which is then returned."""
        values = _naming(principal, digest := content_hash(text)) | {"expires_at": expires_at}
        block = _block(principal, digest, text, self._database.key)
        block |= {"content_type": storable_text(content_type), "source": "mcp"}
        others = f"""SELECT count(*), coalesce(sum(bytes), 0),
            coalesce(sum(bytes) FILTER (WHERE principal = :principal), 0)
            FROM ccr_blocks WHERE expires_at > :now AND NOT ({_ONE})"""
        with self._database.write(LEDGER) as db:
            if reason := refusal(Occupancy(*db.execute(others, values)[0])):
                return reason
            # So that the table stays bounded where no proxy runs to sweep it.
            self.expired.update(_delete(db, "expires_at <= :now", values))
            db.table(_BLOCKS).insert(block, ignore=True)
            later = "greatest(coalesce(expires_at, 0), :expires_at)"
            db.execute(f"UPDATE ccr_blocks SET expires_at = {later} WHERE {_ONE}", values)
            (row,) = db.table(_BLOCKS).rows_where(_ONE, values, select=_SELECT)
            return _cut(digest, row)

    def count_retrieval(self, principal: str, digest: str) -> None:
        sql = f"UPDATE ccr_blocks SET retrieval_count = retrieval_count + 1, last_accessed_at = :now WHERE {_ONE}"
        self._database.commit([(sql, _naming(principal, digest))])

    def delete(self, principal: str, digest: str) -> bool:
        """Leaves one that a conversation cites."""
        with self._database.write(LEDGER) as db:
            return bool(_delete(db, _ONE, _naming(principal, digest)))

    def sweep(self, unexpired_too: bool = False) -> int:
        """Deletes those that nothing cites and whose time, if they have one, is over. Says how many."""
        over, values = "TRUE" if unexpired_too else _OVER, {"now": now_ms()}
        with self._database.read() as db:  # in plain SQL, so that a run with no cuts never loads sqlite-utils
            due = db.execute(f"SELECT id FROM ccr_blocks WHERE {over} AND NOT {_CITED}", values)
        owners = []
        for batch in batched((str(id_) for (id_,) in due), _CUTS_PER_TRANSACTION):
            with self._database.write(LEDGER) as db:  # it is asked again, since a call may cite a cut meanwhile
                owners += _delete(db, f"id IN ({', '.join(batch)}) AND {over}", values)
        self.expired.update(owners)
        return len(owners)

    def _rows(self, where: str, values: Row, select: str, order_by: str | None = None) -> list[Row]:
        with self._database.read() as db:
            return list(db.table(_BLOCKS).rows_where(where, values, order_by, select))

    def _listed(self, principal: str) -> list[Row]:
        return self._rows(_LIVING, _naming(principal), f"{_SELECT}, sealed_hash", order_by="id DESC")

    def _opened(self, rows: list[Row]) -> Iterator[Cut]:
        for row in rows:
            if digest := self._database.key.unseal(row["sealed_hash"]):
                yield _cut(digest.decode(), row)


def citing(principal: str, citations: Mapping[tuple[bytes, str], str | None], key: StoreKey) -> Iterator[Insert]:
    """For the ledger's transaction: a cut is stored with the row that holds its marker, whatever its size."""
    texts = {digest: text for (_, digest), text in citations.items() if text is not None}
    for digest, text in sorted(texts.items()):
        block = _block(principal, digest, text, key)
        yield Insert(_BLOCKS, block | {"content_type": "text/plain", "source": "compression"})
    for conversation, digest in citations:
        citation = {"principal": storable_text(principal), "hash": alias_of(digest), "conversation": conversation}
        yield Insert("citations", citation)


def release(db: Session, conversation: bytes) -> list[str]:
    """Deletes a conversation's citations, and the cuts that only they kept. Gives the principal of each such cut."""
    cited = db.execute("DELETE FROM citations WHERE conversation = ? RETURNING principal, hash", (conversation,))
    named = ({"principal": principal, "alias": alias, "now": now_ms()} for principal, alias in cited)
    return [owner for values in named for owner in _delete(db, f"{_ONE} AND {_OVER}", values)]


def sealed_columns(digest: str, content: bytes, key: StoreKey) -> Row:
    return {"hash": alias_of(digest), "sealed_hash": key.seal(digest.encode()), "sealed_text": seal(content, digest)}


def alias_of(digest: str) -> str:
    return hashlib.sha256(b"alias\0" + to_bytes(digest)).hexdigest()[:32]


def count_lines(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n"))


def to_bytes(text: str) -> bytes:
    """Clients written in JavaScript send lone surrogates, and a cut must come back exactly."""
    return text.encode("utf-8", "surrogatepass")


def now_ms() -> int:
    return int(time.time() * 1000)


def _block(principal: str, digest: str, text: str, key: StoreKey) -> Row:
    content, now = to_bytes(text), now_ms()
    sizes = {"bytes": len(content), "chars": len(text), "lines": count_lines(text)}
    use = {"created_at": now, "last_accessed_at": now, "retrieval_count": 0}
    return {"principal": storable_text(principal), **sizes, **use, **sealed_columns(digest, content, key)}


def _delete(db: Session, condition: str, values: Row) -> list[str]:
    """Gives the principal of each cut that went."""
    blocks, uncited = db.table(_BLOCKS), f"{condition} AND NOT {_CITED}"
    owners = [row["principal"] for row in blocks.rows_where(uncited, values, select="principal")]
    blocks.delete_where(uncited, values)
    return owners


def _naming(principal: str, digest: str = "") -> dict[str, Any]:
    return {"principal": storable_text(principal), "alias": alias_of(digest), "now": now_ms()}


def _cut(digest: str, row: Row) -> Cut:
    return Cut(digest, **{name: row[name] for name in _FACTS}, cited=bool(row["cited"]))
