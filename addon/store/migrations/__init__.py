"""The schema, as numbered steps. SQLite's `user_version` is the number of the last one applied.

A step that has been released never changes: add the next one instead.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

STEPS = sorted(module.name for module in iter_modules(__path__))


def version(db: "Database") -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: "Database") -> None:
    """Call it inside a write transaction, so that racing processes apply each step once."""
    for number, name in enumerate(STEPS, 1):
        if version(db) < number:
            import_module(f"{__name__}.{name}").apply(db)
            db.execute(f"PRAGMA user_version = {number}")
