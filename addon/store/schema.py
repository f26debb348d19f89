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

_ADDED_FIGURES = (
    *(f"spend_{kind} REAL" for kind in ("reads", "writes", "misses", "uncached", "output", "own")),
    *("misses INTEGER", "miss_tokens INTEGER", "own_calls INTEGER", "flat_before REAL", "flat_saved REAL"),
)
_ADDED_LABELS = ("project TEXT", "miss_cause TEXT", "context TEXT", "details TEXT")
_ALL_FIGURES = ", ".join([_FIGURES_4, *(f"{column} NOT NULL DEFAULT 0" for column in _ADDED_FIGURES)])
_NAMES_4 = ", ".join(column.split()[0] for column in _FIGURES_4.split(","))
_SUMS_4 = ", ".join(f"sum({name})" for name in _NAMES_4.split(", "))
_BUCKET = "principal TEXT, span INTEGER, start INTEGER, kind TEXT, name TEXT"
_BUCKET_KEY = "PRIMARY KEY (principal, span, start, kind, name)"
# Format 4 knew only what input and output cost. The input's part is shared out at the usual prices.
_WEIGHT = "(input + 0.1 * cache_read + 1.25 * cache_write)"
_SPEND_4 = f"""spend_output = bill_before - input_bill_before,
    spend_reads = coalesce((input_bill_before - saved) * 0.1 * cache_read / nullif({_WEIGHT}, 0), 0),
    spend_writes = coalesce((input_bill_before - saved) * 1.25 * cache_write / nullif({_WEIGHT}, 0), 0),
    spend_uncached = (input_bill_before - saved) * coalesce(input / nullif({_WEIGHT}, 0), 1)"""


def _totals_from_4(span: int) -> list[str]:
    """Format 4 kept totals for everyone alone, so each person's are made from the calls that are still listed."""
    into, start = f"INSERT INTO totals (principal, span, start, kind, name, {_NAMES_4})", f"/ {span} * {span}"
    of_calls = [("principal", "all", "''"), ("principal", "project", "''"), ("''", "principal", "principal")]
    of_calls += (("principal", label, label) for label in ("principal", "mode", "combo_id", "provider", "model"))
    return [
        f"{into} SELECT '', {span}, start {start}, dimension, name, {_SUMS_4} FROM usage_totals GROUP BY 3, 4, 5",
        f"""{into} SELECT '', {span}, start {start}, 'project', '', {_SUMS_4} FROM usage_totals
            WHERE dimension = 'all' GROUP BY 3""",
        *(
            f"""{into} SELECT {whose}, {span}, CAST(at AS INTEGER) {start}, '{kind}', {name}, {_SUMS_4} FROM calls
            WHERE principal != '' AND ({name} != '' OR '{kind}' IN ('all', 'project')) GROUP BY 1, 3, 5"""
            for whose, kind, name in of_calls
        ),
        f"""INSERT INTO tallies SELECT '', {span}, start {start}, kind, name, sum(count), 0, 0, max(last_at), detail
            FROM event_totals GROUP BY 3, 4, 5""",
    ]


_FIGURES_5 = (
    *(f"ALTER TABLE calls ADD COLUMN {column} NOT NULL DEFAULT ''" for column in _ADDED_LABELS),
    *(f"ALTER TABLE calls ADD COLUMN {column} NOT NULL DEFAULT 0" for column in _ADDED_FIGURES),
    "CREATE INDEX idx_calls_at ON calls (at)",
    "CREATE INDEX idx_calls_principal_at ON calls (principal, at)",
    "CREATE TABLE call_ids (id INTEGER PRIMARY KEY, last INTEGER NOT NULL)",
    "INSERT INTO call_ids SELECT 1, coalesce(max(id), 0) FROM calls",
    f"CREATE TABLE totals ({_BUCKET}, {_ALL_FIGURES}, {_BUCKET_KEY})",
    f"""CREATE TABLE tallies ({_BUCKET}, count INTEGER, tokens INTEGER, cost REAL, last_at REAL, detail TEXT,
        {_BUCKET_KEY})""",
    # A conversation's calls in one hour.
    f"""CREATE TABLE stretches (conversation TEXT, start INTEGER, principal TEXT, project TEXT, model TEXT,
        first_at REAL, last_at REAL, {_ALL_FIGURES}, PRIMARY KEY (conversation, start))""",
    "CREATE INDEX idx_stretches_last_at ON stretches (last_at)",
    *map(_OnSqlite, (*_totals_from_4(3600), *_totals_from_4(86_400))),
    _OnSqlite(
        f"""INSERT INTO stretches (conversation, start, principal, project, model, first_at, last_at, {_NAMES_4})
        SELECT conversation, CAST(last_at AS INTEGER) / 3600 * 3600, principal, '', model,
            coalesce((SELECT min(at) FROM calls WHERE calls.conversation = old.conversation), last_at), last_at,
            {_NAMES_4} FROM conversation_totals AS old"""
    ),
    *(_OnSqlite(f"UPDATE {table} SET {_SPEND_4}") for table in ("calls", "stretches")),
    _OnSqlite(f"UPDATE totals SET {_SPEND_4} WHERE kind != 'engine'"),
    *(f"DROP TABLE {table}" for table in ("usage_totals", "event_totals", "conversation_totals")),
)

_STEPS = {4: _FORMAT_4, 5: (*_LEDGER_5, *_SETTINGS_5, *_FIGURES_5)}


def migrate(db: Session, found: int, sqlite: bool) -> None:
    """Brings format `found` up to FORMAT. Call it in a transaction that no other process runs beside."""
    for number, statements in _STEPS.items():
        for sql in statements if number > found else ():
            if sqlite or not isinstance(sql, _OnSqlite):
                db.execute(sql)
