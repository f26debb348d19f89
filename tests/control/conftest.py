import shutil
import sqlite3
from contextlib import closing

import pytest

from support.proxy import Proxy
from tersewire.addon.store import open_store
from tersewire.addon.store.keys import SCOPES


@pytest.fixture(scope="session")
def _control(tmp_path_factory, _running_provider):
    proxy = Proxy(tmp_path_factory.mktemp("control") / "data", upstream=_running_provider.url)
    proxy.api("PATCH", "/api/settings/compression", json={}).raise_for_status()  # only a write makes the database
    yield proxy
    proxy.kill()


@pytest.fixture
def control(_control, provider):
    """One proxy for these tests. Each may change its settings, which are then put back."""
    yield _control
    with closing(sqlite3.connect(_control.data_dir / "tersewire.db", timeout=30)) as db, db:
        for table in ("settings", "compression_combos", "compression_combo_assignments"):
            db.execute(f"DELETE FROM {table}")
    _control.api("GET", "/api/settings/compression").raise_for_status()


@pytest.fixture
def new_key(control):
    def make(*scopes, principal=""):
        with closing(open_store(control.data_dir)) as store:
            return store.keys.create("test", scopes or SCOPES, principal)[1]

    return make


@pytest.fixture(scope="module")
def browser():
    from support.browser import expect, playwright

    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def _page(browser, _control):
    from support.browser import window

    with window(browser, _control) as page:
        page.on("dialog", lambda dialog: dialog.accept())  # leaves a page with edits
        yield page


@pytest.fixture
def page(_page, control):
    yield _page
    _page.unroute_all()
