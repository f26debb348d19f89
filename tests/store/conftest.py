import time
from contextlib import closing

import pytest

from tersewire.addon.store import memory_store, open_store


@pytest.fixture(params=["memory", "sqlite", "postgresql", "pgbouncer"])
def store(request, tmp_path):
    """Each kind in turn, empty."""
    url = request.getfixturevalue("database_url") if request.param in ("postgresql", "pgbouncer") else ""
    if request.param == "pgbouncer":
        url = request.getfixturevalue("database_pooler").url(url)
    with closing(memory_store(tmp_path) if request.param == "memory" else open_store(tmp_path, url=url)) as opened:
        yield opened


@pytest.fixture
def wait(monkeypatch):
    def move_the_clock(seconds):
        later = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: later)

    return move_the_clock
