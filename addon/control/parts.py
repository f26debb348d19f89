"""What the control port works on. A route or tool is handed only the parts that it names."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tersewire.addon.analytics.accountant import Accountant
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store.ccr import CcrStore
from tersewire.addon.store.database import Store


@dataclass(frozen=True, slots=True)
class Parts:
    store: Store
    settings: LiveSettings
    accountant: Accountant
    ccr: CcrStore


@contextmanager
def own_parts(data_dir: Path, config_file: Path | None = None) -> Iterator[Parts]:
    """For a command that serves with no proxy beside it. Raises SettingsError."""
    with closing(Store(data_dir)) as store:
        settings = LiveSettings(store, config_file)
        with closing(Accountant(store, settings)) as accountant:
            yield Parts(store, settings, accountant, CcrStore(store, settings))
