"""The tables. A format that has been released never changes: add a step to the next one instead."""

from tersewire.addon.store.database import Session

FORMAT = 5

_FIGURES_4 = """calls INTEGER, compressed INTEGER, measured INTEGER, priced INTEGER, tokens_before INTEGER,
    tokens_after INTEGER, unpriced_tokens_saved INTEGER, input INTEGER, cache_read INTEGER, cache_write INTEGER,
    output INTEGER, input_bill_before REAL, bill_before REAL, saved REAL, retrievals INTEGER, retrieval_cost REAL,
    rebases INTEGER, rebase_cost REAL, added_ms REAL"""


class _OnSqlite(str):
    """Fills in what format 4 stored, which only SQLite can hold."""


_FORMAT_4 = (
    "CREATE TABLE conversations (id BLOB PRIMARY KEY, used_at REAL NOT NULL)",
    "CREATE INDEX idx_conversations_used_at ON conversations (used_at)",
    "CREATE TABLE ledger (id INTEGER PRIMARY KEY, conversation BLOB NOT NULL, key BLOB NOT NULL, value BLOB NOT NULL)",
    "CREATE UNIQUE INDEX idx_ledger_conversation_key ON ledger (conversation, key)",
    "CREATE TABLE pointers (key BLOB PRIMARY KEY, conversation BLOB NOT NULL, value BLOB NOT NULL)",
    "CREATE INDEX idx_pointers_conversation ON pointers (conversation)",
    """CREATE TABLE citations (principal TEXT, hash TEXT, conversation BLOB,
        PRIMARY KEY (principal, hash, conversation))""",
    "CREATE INDEX idx_citations_conversation ON citations (conversation)",
    # Times are epoch milliseconds. Only a block given to `ccr_store` has an `expires_at`.
    """CREATE TABLE ccr_blocks (id INTEGER PRIMARY KEY, principal TEXT, hash TEXT, bytes INTEGER, chars INTEGER,
        lines INTEGER, content_type TEXT, source TEXT, created_at INTEGER, last_accessed_at INTEGER,
        expires_at INTEGER, retrieval_count INTEGER)""",
    "CREATE UNIQUE INDEX idx_ccr_blocks_principal_hash ON ccr_blocks (principal, hash)",
    "CREATE INDEX idx_ccr_blocks_principal_id ON ccr_blocks (principal, id)",
    "CREATE INDEX idx_ccr_blocks_expires_at ON ccr_blocks (expires_at)",
    # Apart from its block, so that counting a retrieval does not write the text again.
    "CREATE TABLE ccr_texts (id INTEGER PRIMARY KEY, utf8 BLOB)",
    # One row for each top-level key that was saved; `value` is JSON.
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT)",
    "CREATE TABLE compression_combos (id TEXT PRIMARY KEY, value TEXT)",
    "CREATE TABLE compression_combo_assignments (pattern TEXT PRIMARY KEY, id TEXT, combo_id TEXT, created_at TEXT)",
    "CREATE TABLE api_keys (id TEXT PRIMARY KEY, name TEXT, sha256 TEXT, principal TEXT, scopes TEXT, created_at REAL)",
    "CREATE UNIQUE INDEX idx_api_keys_sha256 ON api_keys (sha256)",
    f"""CREATE TABLE calls (id INTEGER PRIMARY KEY, at REAL, principal TEXT, conversation TEXT, provider TEXT,
        model TEXT, wire TEXT, mode TEXT, source TEXT, combo_id TEXT, skip_reason TEXT, subscription INTEGER,
        status INTEGER, engines TEXT, {_FIGURES_4})""",
    "CREATE INDEX idx_calls_conversation ON calls (conversation)",
    # `bytes` comes before the text, so that adding it up does not read the text.
    "CREATE TABLE call_texts (call_id INTEGER PRIMARY KEY, at REAL, bytes INTEGER, blocks BLOB)",
    # `start` is that of an hour or, once rolled up, of a longer period.
    f"""CREATE TABLE usage_totals (start INTEGER, dimension TEXT, name TEXT, {_FIGURES_4},
        PRIMARY KEY (start, dimension, name))""",
    """CREATE TABLE event_totals (start INTEGER, kind TEXT, name TEXT, count INTEGER, last_at REAL, detail TEXT,
        PRIMARY KEY (start, kind, name))""",
    f"""CREATE TABLE conversation_totals (conversation TEXT PRIMARY KEY, principal TEXT, model TEXT, last_at REAL,
        {_FIGURES_4})""",
    "CREATE INDEX idx_conversation_totals_last_at ON conversation_totals (last_at)",
)

_LEDGER_5 = (
    "DROP INDEX idx_conversations_used_at",  # every call would write to it
    "ALTER TABLE conversations ADD COLUMN version INTEGER NOT NULL DEFAULT 0",
    _OnSqlite(
        """UPDATE conversations
        SET version = coalesce((SELECT max(id) FROM ledger WHERE conversation = conversations.id), 0)"""
    ),
    # A row of format 4 has no version, and its id stands in. Filling that in would write the whole ledger again.
    "ALTER TABLE ledger ADD COLUMN version INTEGER",
    "CREATE INDEX idx_ledger_version ON ledger (conversation, (coalesce(version, id)))",
    # A large value is held once, however many rows have it.
    "CREATE TABLE shared_values (digest BLOB PRIMARY KEY, value BLOB NOT NULL)",
    "ALTER TABLE ledger ADD COLUMN shared BLOB",
    "CREATE INDEX idx_ledger_shared ON ledger (shared) WHERE shared IS NOT NULL",
)

_SETTINGS_5 = (
    "ALTER TABLE compression_combos ADD COLUMN place INTEGER",
    _OnSqlite("UPDATE compression_combos SET place = rowid"),
    "ALTER TABLE compression_combo_assignments ADD COLUMN place INTEGER",
    _OnSqlite("UPDATE compression_combo_assignments SET place = rowid"),
)

_FIGURES_5: tuple[str, ...] = ()

_STEPS = {4: _FORMAT_4, 5: (*_LEDGER_5, *_SETTINGS_5, *_FIGURES_5)}


def migrate(db: Session, found: int, sqlite: bool) -> None:
    """Brings format `found` up to FORMAT. Call it in a transaction that no other process runs beside."""
    for number, statements in _STEPS.items():
        for sql in statements if number > found else ():
            if sqlite or not isinstance(sql, _OnSqlite):
                db.execute(sql)
