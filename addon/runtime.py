"""The parts that one proxy shares between its hooks, its control port and the commands."""

from pathlib import Path

from tersewire.addon.analytics.accountant import Accountant
from tersewire.addon.faults import Faults
from tersewire.addon.retrieval.ccr import Ccr
from tersewire.addon.rewrite.ledger import Ledger
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import open_store

LOCAL_PRINCIPAL = "local"


class Runtime:
    def __init__(self, data_dir: Path, config_file: Path | None = None, mode: str | None = None) -> None:
        self.arguments = data_dir, config_file, mode  # for its twin in another process
        self.data_dir = data_dir
        self.project_dir = Path.cwd()
        self.faults = Faults()
        self.store = open_store(data_dir, self.faults)
        self.settings = LiveSettings(self.store, config_file, mode)
        self.ccr = Ccr(self.store, self.settings)
        self.ledger = Ledger(self.store)
        self.accountant = Accountant(self.store, self.settings)
        self.provider_calls = 0

    def close(self) -> None:
        self.accountant.close()
        self.store.close()
