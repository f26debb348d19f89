"""What Tersewire keeps, in memory, in SQLite or in PostgreSQL. All SQL is in this folder."""

import os
from collections.abc import Callable
from pathlib import Path

from tersewire.addon.data_dir import default_data_dir
from tersewire.addon.faults import Faults
from tersewire.addon.store.cuts import CutStore
from tersewire.addon.store.database import Database, StaleError, StoreError
from tersewire.addon.store.figures import FigureStore
from tersewire.addon.store.folders import DATABASE_VARIABLE
from tersewire.addon.store.keys import KeyStore
from tersewire.addon.store.ledger import LedgerStore
from tersewire.addon.store.settings import SettingsStore
from tersewire.addon.store.sqlite import SqliteFile, SqliteMemory
from tersewire.addon.store.upkeep import Upkeep

__all__ = ["StaleError", "Store", "StoreError", "memory_store", "open_store"]


class Store:
    """Safe to use from any thread, but not from the event loop: its parts block. They all raise StoreError."""

    def __init__(self, database: Database, data_dir: Path, faults: Faults) -> None:
        self.database, self.data_dir, self.faults = database, data_dir, faults
        self.file = database if isinstance(database, SqliteFile) else None
        self.closed = False
        self.ledger = LedgerStore(database)
        self.cuts = CutStore(database)
        self.settings = SettingsStore(database)
        self.keys = KeyStore(database, data_dir)
        self.figures = FigureStore(database)
        self.upkeep = Upkeep(database, self.cuts, faults)

    def erase[Result](self, delete: "Callable[[Store], Result]") -> Result:
        """Runs `delete`, and leaves no copy of what it deleted in the data folder, or raises.

        A PostgreSQL server's own files are beyond our reach.
        """
        if not self.file:
            return delete(self)
        try:
            self.file.empty_log()  # behind a reader that stays, the log would grow by all that is deleted
            result = delete(self)
            self.file.erase()
        except StoreError as error:
            if error.kind != "store_full":
                raise
            with self.file.in_memory() as copy:
                result = delete(Store(copy, self.data_dir, self.faults))
        return result

    def close(self) -> None:
        self.closed = True
        self.database.close()


def open_store(data_dir: Path, faults: Faults | None = None, url: str = "") -> Store:
    """The PostgreSQL database that `url` or else the environment names, or else the data folder's file.

    Nothing is opened until it is needed. Raises StoreError for a URL that can't be used.
    """
    faults = faults or Faults()
    if not (url := url.strip() or os.environ.get(DATABASE_VARIABLE, "").strip()):
        return Store(SqliteFile(data_dir, faults), data_dir, faults)
    try:
        from tersewire.addon.store.postgres import Postgres
    except ImportError as error:
        message = "PostgreSQL needs the extra `postgres`. In a clone, run: ./uvw tool install '.[postgres]'"
        raise StoreError("store_error", message) from error
    return Store(Postgres(url, data_dir, faults), data_dir, faults)


def memory_store(data_dir: Path | None = None) -> Store:
    """A store that is thrown away. `data_dir` only says where files such as filters and models are."""
    faults = Faults()
    return Store(SqliteMemory(faults), data_dir or default_data_dir(), faults)
