"""The settings that the routes and the MCP tools saved: keys, combos and assignments, as JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tersewire.addon.store.database import Database, Session

_LOAD = (
    "SELECT key, value FROM settings ORDER BY key",
    "SELECT id, value FROM compression_combos ORDER BY place",
    "SELECT id, combo_id, pattern, created_at FROM compression_combo_assignments ORDER BY place",
)


@dataclass(frozen=True, slots=True)
class Saved:
    """The rows as they are stored, which is enough to tell whether anything changed."""

    settings: tuple[tuple[str, str], ...] = ()  # key, JSON
    combos: tuple[tuple[str, str], ...] = ()  # id, JSON
    assignments: tuple[tuple[str, str, str, str], ...] = ()  # id, combo's id, pattern, time of creation


class SettingsEdit:
    """One transaction. `saved` is what was there when it began, and no one else can change that meanwhile."""

    def __init__(self, db: Session) -> None:
        self._db = db
        self.saved = Saved(*(tuple(db.execute(sql)) for sql in _LOAD))

    def save_settings(self, values: Mapping[str, Any]) -> None:
        sql = "INSERT INTO settings VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"
        self._db.executemany(sql, [(key, json.dumps(value)) for key, value in values.items()])

    def save_combo(self, combo: Mapping[str, Any]) -> None:
        sql = """INSERT INTO compression_combos
            VALUES (?, ?, (SELECT coalesce(max(place), 0) + 1 FROM compression_combos))
            ON CONFLICT (id) DO UPDATE SET value = excluded.value"""
        self._db.execute(sql, (combo["id"], json.dumps(combo)))

    def delete_combo(self, combo_id: str) -> None:
        self._db.execute("DELETE FROM compression_combos WHERE id = ?", (combo_id,))
        self.save_assignments(combo_id, ())

    def save_assignments(self, combo_id: str, rows: Sequence[tuple[str, str, str, str]]) -> None:
        """A pattern that another combo had moves to this one."""
        table = "compression_combo_assignments"
        self._db.execute(f"DELETE FROM {table} WHERE combo_id = ?", (combo_id,))
        for row in rows:
            self._db.execute(f"DELETE FROM {table} WHERE pattern = ?", (row[2],))
            sql = f"""INSERT INTO {table} (id, combo_id, pattern, created_at, place)
                VALUES (?, ?, ?, ?, (SELECT coalesce(max(place), 0) + 1 FROM {table}))"""
            self._db.execute(sql, row)


class SettingsStore:
    """Methods raise StoreError."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self) -> Saved:
        if not self._database.exists():
            return Saved()
        return Saved(*map(tuple, self._database.query([(sql, ()) for sql in _LOAD])))

    @contextmanager
    def edit(self) -> Iterator[SettingsEdit]:
        """An exception inside it undoes it."""
        with self._database.write("settings") as db:
            yield SettingsEdit(db)
