"""The tables of the settings that the routes and the MCP tools saved: keys, combos and assignments, as JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqlite_utils import Database


@dataclass(frozen=True, slots=True)
class Saved:
    """The rows as they are stored, which is enough to tell whether anything changed."""

    settings: tuple[tuple[str, str], ...] = ()  # key, JSON
    combos: tuple[tuple[str, str], ...] = ()  # id, JSON
    assignments: tuple[tuple[str, str, str, str], ...] = ()  # id, combo's id, pattern, time of creation


def load(db: "Database") -> Saved:
    return Saved(
        tuple(db.execute("SELECT key, value FROM settings ORDER BY key")),
        tuple(db.execute("SELECT id, value FROM compression_combos ORDER BY rowid")),
        tuple(db.execute("SELECT id, combo_id, pattern, created_at FROM compression_combo_assignments ORDER BY rowid")),
    )


def save_settings(db: "Database", values: Mapping[str, Any]) -> None:
    rows = [(key, json.dumps(value)) for key, value in values.items()]
    db.conn.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)


def save_combo(db: "Database", combo: Mapping[str, Any]) -> None:
    sql = "INSERT INTO compression_combos VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value"
    db.execute(sql, (combo["id"], json.dumps(combo)))


def delete_combo(db: "Database", combo_id: str) -> None:
    db.execute("DELETE FROM compression_combos WHERE id = ?", (combo_id,))
    save_assignments(db, combo_id, ())


def save_assignments(db: "Database", combo_id: str, rows: Sequence[tuple[str, str, str, str]]) -> None:
    """A pattern that another combo had moves to this one."""
    db.execute("DELETE FROM compression_combo_assignments WHERE combo_id = ?", (combo_id,))
    sql = "INSERT OR REPLACE INTO compression_combo_assignments (id, combo_id, pattern, created_at) VALUES (?, ?, ?, ?)"
    db.conn.executemany(sql, rows)
