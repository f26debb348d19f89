import json
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from tersewire.addon.bill import prices
from tersewire.addon.bill.accountant import Accountant
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import open_store


@pytest.fixture
def start(tmp_path):
    """Opens a store, settings and an accountant. Prices are looked up in this process, which is quicker."""
    with ExitStack() as stack:

        def start(**given):
            (tmp_path / "settings.yaml").write_text(json.dumps(given))
            store = stack.enter_context(closing(open_store(tmp_path / "data")))
            settings = LiveSettings(store, tmp_path / "settings.yaml")
            books = stack.enter_context(closing(Accountant(store, settings)))
            books._learn_prices = prices.learn
            return SimpleNamespace(store=store, settings=settings, accountant=books, faults=store.faults)

        yield start
