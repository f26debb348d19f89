"""What the control port works on. A route is handed only the parts that it names."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tersewire.addon.bill.accountant import Accountant
from tersewire.addon.retrieval.ccr import Ccr
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import Store, open_store


@dataclass(frozen=True, slots=True)
class Parts:
    store: Store
    settings: LiveSettings
    accountant: Accountant
    ccr: Ccr


@dataclass(slots=True)
class Health:
    """What the port tells a load balancer, and a command that looks for this process."""

    instance: str
    is_draining: bool = False  # the proxy is letting its last calls finish
    was_ready: bool = False


@contextmanager
def own_parts(data_dir: Path, config_file: Path | None = None) -> Iterator[Parts]:
    """For a command that serves with no proxy beside it. Raises SettingsError."""
    with closing(open_store(data_dir)) as store:
        settings = LiveSettings(store, config_file)
        with closing(Accountant(store, settings)) as accountant:
            yield Parts(store, settings, accountant, Ccr(store, settings))
