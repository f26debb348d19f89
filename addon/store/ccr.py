"""CCR blocks: the originals of what was cut, addressed by content and kept apart for each principal.

A block that the proxy cut lives while the `citations` table names it. One given to `put` lives for its TTL.
The results are in the shapes of the MCP tools.
"""

import time
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pydantic.alias_generators import to_camel

from tersewire.addon.settings import LiveSettings, SettingsError
from tersewire.addon.settings.errors import quote, validate
from tersewire.addon.store.ccr_memory import MemoryTier
from tersewire.addon.store.ccr_selection import Retrieval, count_lines, page, select, to_bytes
from tersewire.addon.store.database import Store, StoreError
from tersewire.engines.markers import content_hash

if TYPE_CHECKING:
    from sqlite_utils import Database

type Json = dict[str, Any]

_ROWS_PER_TRANSACTION = 200  # requests wait for the write lock
_METADATA = (
    *("hash", "bytes", "chars", "lines", "content_type", "source"),
    *("created_at", "last_accessed_at", "expires_at", "retrieval_count"),
)
_CITED = "EXISTS (SELECT 1 FROM citations c WHERE c.principal = ccr_blocks.principal AND c.hash = ccr_blocks.hash)"
_LIVING = f"FROM ccr_blocks WHERE principal = :principal AND (expires_at IS NULL OR expires_at > :now OR {_CITED})"
_DEAD = f"coalesce(expires_at, 0) <= :now AND NOT {_CITED}"
_SELECT = f"SELECT id, {', '.join(_METADATA)}, {_CITED} AS cited {_LIVING}"


class CcrStore:
    """Methods raise StoreError unless they say otherwise."""

    def __init__(self, store: Store, settings: LiveSettings) -> None:
        self._store, self._settings = store, settings
        self._memory = MemoryTier()
        self._lifecycle: Counter[tuple[str, str]] = Counter()  # by principal and event, since this process began

    def keep(self, db: "Database", principal: str, text: str) -> str:
        """Stores what the proxy cut, whatever its size, inside the transaction that cites it. Returns its hash."""
        return _insert(db, principal, text, "text/plain", "compression")

    def put(self, principal: str, text: str, content_type: str = "text/plain", ttl_seconds: int | None = None) -> Json:
        limits = self._settings.current().ccr_store
        size, digest, now = len(to_bytes(text)), content_hash(text), _now()
        expires_at = now + 1000 * min(ttl_seconds or limits.default_ttl_seconds, limits.max_ttl_seconds)
        others = """SELECT count(*), total(bytes), total(bytes) FILTER (WHERE principal = :principal) FROM ccr_blocks
            WHERE expires_at > :now AND (principal, hash) != (:principal, :hash)"""
        with self._store.write() as db:
            entries, held, own = db.execute(others, {"principal": principal, "hash": digest, "now": now}).fetchone()
            refusals = {
                "block_too_large": size > limits.max_block_bytes,
                "principal_budget_exceeded": own + size > limits.max_principal_bytes,
                "global_budget_exceeded": held + size > limits.max_global_bytes or entries >= limits.max_entries,
            }
            if reason := next((reason for reason, applies in refusals.items() if applies), None):
                self._lifecycle[principal, "rejectedStores"] += 1
                return {"stored": False, "reason": reason}
            # So that the table stays bounded where no proxy runs to call `expire`.
            self._delete(db, f"expires_at <= :now AND NOT {_CITED}", {"now": now})
            _insert(db, principal, text, content_type, "mcp")
            db.execute(
                "UPDATE ccr_blocks SET expires_at = max(coalesce(expires_at, 0), ?) WHERE principal = ? AND hash = ?",
                (expires_at, principal, digest),
            )
            return {"stored": True, **_entry(_find(db, principal, digest)[0])}

    def text(self, principal: str, digest: str) -> str | None:
        """The whole original. This does not count as a retrieval."""
        return self._fetch(principal, digest)[1]

    def retrieve(self, principal: str, wanted: Retrieval, numbered: bool = False, counts: bool = True) -> Json:
        """`counts` is false where a person looks, since the count steers what is cut for the model."""
        row, text = self._fetch(principal, wanted.hash)
        if text is None:
            return {"found": False, "error": not_found(wanted.hash)}
        if row and counts and wanted.mode != "stats" and not wanted.offset:
            self._count_retrieval(row)
        result: Json = {"found": True, "metadata": _metadata(row) if row else None}
        limit = self._settings.current().ccr_store.max_mcp_full_bytes
        selected = select(text, wanted, numbered)
        content, next_offset = page(selected.text, wanted.offset or 0, limit)
        if next_offset and wanted.mode == "full" and wanted.offset is None:
            advice = (
                f"The block has {count_lines(text)} lines and {len(text)} characters, over the {limit} bytes of one "
                "answer. Ask for a part: mode grep with a pattern, lines with start and end, or head or tail with n. "
                "To page through all of it, give offset 0."
            )
            modes = ["head", "tail", "lines", "grep", "stats"]
            return result | {"tooLargeForFull": True, "suggestedModes": modes, "error": advice}
        result["content"] = content
        if next_offset:
            left = len(selected.text) - next_offset
            note = f"{left} more characters follow: repeat this call with offset {next_offset}."
            return result | {"nextOffset": next_offset, "note": note}
        if wanted.offset and not content:
            return result | {"note": f"The answer has only {len(selected.text)} characters."}
        return result | {"note": selected.note} if selected.note else result

    def answer(self, principal: str, arguments: object) -> str:
        """What the model gets for a call of the retrieve tool. Never empty, and never raises."""
        if isinstance(arguments, dict):  # a round costs too much to refuse it for an invented argument
            arguments = {key: value for key, value in arguments.items() if key in Retrieval.model_fields}
        try:
            result = self.retrieve(principal, validate(Retrieval, arguments), numbered=True)
        except SettingsError as error:
            return f"Error: correct the arguments and call again. {error}"
        except StoreError:
            return "Error: the stored text can't be read just now. Get it from its source, by the original call."
        if "error" in result:
            return f"Error: {result['error']}"
        if "note" in result:
            return "\n".join(filter(None, (result["content"], f"[{result['note']}]")))
        return str(result["content"]) if result["content"].strip() else "[These lines are blank.]"

    def retrievals(self, principal: str, digest: str) -> int:
        """How often the model has fetched a block. Never raises."""
        with suppress(StoreError), self._store.read() as db:
            return sum(row["retrieval_count"] for row in _find(db, principal, digest))
        return 0

    def inspect(self, principal: str, digest: str) -> Json:
        with self._store.read() as db:
            rows = _find(db, principal, digest)
        return {"found": True, **_entry(rows[0])} if rows else {"found": False}

    def entries(self, principal: str, offset: int = 0, limit: int = 25) -> Json:
        """The newest first."""
        values = {"principal": principal, "now": _now(), "offset": offset, "limit": limit}
        with self._store.read() as db:
            total = db.execute(f"SELECT count(*) {_LIVING}", values).fetchone()[0]
            rows = _rows(db, f"{_SELECT} ORDER BY id DESC LIMIT :limit OFFSET :offset", values)
        entries = [_entry(row) for row in rows]
        return {"entries": entries, "total": total, "offset": offset, "limit": limit, "hasMore": offset + limit < total}

    def delete(self, principal: str, digest: str) -> Json:
        with self._store.write() as db:
            rows = _find(db, principal, digest)
            if not rows:
                return {"deleted": False}
            if rows[0]["cited"]:
                note = "A conversation holds this block's marker. `tersewire purge` deletes both."
                return {"deleted": False, "reason": "cited", "note": note}
            self._delete(db, "id = :id", {"id": rows[0]["id"]}, event="deleted")
        return {"deleted": True}

    def stats(self, principal: str) -> Json:
        with self._store.read() as db:
            totals = db.execute(f"SELECT count(*), total(bytes) {_LIVING}", {"principal": principal, "now": _now()})
            entries, size = totals.fetchone()
        events = "expiredEvictions", "capacityEvictions", "rejectedStores"
        return {
            "storage": "sqlite",
            "entries": entries,
            "bytes": int(size),
            "limits": self._settings.current().ccr_store.model_dump(),
            "lifecycle": {event: self._lifecycle[principal, event] for event in events},
        }

    def expire(self) -> int:
        """Deletes the blocks that nothing cites and whose TTL, if any, is over. Says how many."""
        return self._delete_in_batches(_DEAD)

    def purge(self) -> int:
        """Deletes every block that nothing cites, whatever its TTL. Says how many."""
        return self._delete_in_batches(f"NOT {_CITED}")

    def _fetch(self, principal: str, digest: str) -> tuple[Json | None, str | None]:
        key, row = (principal, digest), None
        content = self._memory.get(key)
        try:
            with self._store.read() as db:
                # The table says whether the block still lives: another process may have deleted it.
                row = next(iter(_find(db, principal, digest)), None)
                if row and content is None:
                    sql = "SELECT utf8 FROM ccr_texts JOIN ccr_blocks USING (id) WHERE principal = ? AND hash = ?"
                    for (content,) in db.execute(sql, key).fetchall():
                        for owner, _ in self._memory.put(key, content, self._settings.current().ccr_store):
                            self._lifecycle[owner, "capacityEvictions"] += 1
            if row is None:
                self._memory.drop(key)
                content = None
        except StoreError:
            if content is None:
                raise
        return row, None if content is None else content.decode("utf-8", "surrogatepass")

    def _count_retrieval(self, row: Json) -> None:
        row.update(retrieval_count=row["retrieval_count"] + 1, last_accessed_at=_now())
        sql = "UPDATE ccr_blocks SET retrieval_count = retrieval_count + 1, last_accessed_at = ? WHERE id = ?"
        with suppress(StoreError), self._store.write() as db:
            db.execute(sql, (row["last_accessed_at"], row["id"]))

    def _delete_in_batches(self, condition: str) -> int:
        values, deleted = {"now": _now()}, 0
        with self._store.read() as db:
            ids = [str(row[0]) for row in db.execute(f"SELECT id FROM ccr_blocks WHERE {condition}", values)]
        for start in range(0, len(ids), _ROWS_PER_TRANSACTION):
            batch = ", ".join(ids[start : start + _ROWS_PER_TRANSACTION])
            with self._store.write() as db:  # the condition is asked again, since a request may cite a block meanwhile
                deleted += self._delete(db, f"id IN ({batch}) AND {condition}", values)
        return deleted

    def _delete(self, db: "Database", condition: str, values: Json, event: str = "expiredEvictions") -> int:
        db.execute("PRAGMA secure_delete = ON")  # or the text would stay in the file's free pages
        gone = db.execute(f"DELETE FROM ccr_blocks WHERE {condition} RETURNING id, principal, hash", values).fetchall()
        for block_id, principal, digest in gone:
            db.execute("DELETE FROM ccr_texts WHERE id = ?", (block_id,))
            self._memory.drop((principal, digest))
            self._lifecycle[principal, event] += 1
        return len(gone)


def not_found(digest: str) -> str:
    return (
        f"No block has the hash {quote(digest)}. Copy all 24 hex digits from a [CCR retrieve hash=...] marker; a "
        "[dedup:ref] note is not one, and points at earlier text. If the hash is right, the block has expired: repeat "
        "the original call to get the text."
    )


def _now() -> int:
    return int(time.time() * 1000)


def _insert(db: "Database", principal: str, text: str, content_type: str, source: str) -> str:
    content, digest, now = to_bytes(text), content_hash(text), _now()
    row = principal, digest, len(content), len(text), count_lines(text), content_type, source, now, now, None, 0
    sql = f"INSERT OR IGNORE INTO ccr_blocks (principal, {', '.join(_METADATA)}) VALUES ({', '.join('?' * len(row))})"
    if (cursor := db.conn.execute(sql, row)).rowcount:
        db.conn.execute("INSERT OR REPLACE INTO ccr_texts VALUES (?, ?)", (cursor.lastrowid, content))
    return digest


def _rows(db: "Database", sql: str, values: Json) -> list[Json]:
    return [dict(zip(("id", *_METADATA, "cited"), row, strict=True)) for row in db.execute(sql, values)]


def _find(db: "Database", principal: str, digest: str) -> list[Json]:
    return _rows(db, f"{_SELECT} AND hash = :hash", {"principal": principal, "hash": digest, "now": _now()})


def _metadata(row: Json) -> Json:
    return {to_camel(name): row[name] for name in _METADATA} | ({"expiresAt": None} if row["cited"] else {})


def _entry(row: Json) -> Json:
    digest = row["hash"]
    marker = f"[CCR retrieve hash={digest} chars={row['chars']}]"
    return {"reference": {"hash": digest, "uri": f"ccr://{digest}", "marker": marker}, "metadata": _metadata(row)}
