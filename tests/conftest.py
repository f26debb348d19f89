import os

import pytest
from hypothesis import settings

from support import postgres
from support.provider import Provider
from support.proxy import Proxy

os.environ["HF_HUB_OFFLINE"] = "1"  # or a test of the llmlingua mode would start a real download
os.environ.pop("TERSEWIRE_DATABASE_URL", None)  # no test may reach a developer's own database

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def _running_provider(tmp_path_factory):
    provider = Provider(tmp_path_factory.mktemp("provider"))
    yield provider
    provider.close()


@pytest.fixture
def provider(_running_provider):
    """The strict mock, with nothing seen or scripted."""
    _running_provider.forget()
    return _running_provider


@pytest.fixture
def serve(tmp_path, provider):
    """Starts a proxy of the test's own in front of the mock: `serve("--mode", "rtk", settings={...})`."""
    started = []

    def start(*arguments, **options):
        options = {"upstream": provider.url, **options}
        started.append(Proxy(options.pop("data_dir", tmp_path / "data"), *arguments, **options))
        return started[-1]

    yield start
    for proxy in started:
        proxy.kill()


@pytest.fixture(scope="session")
def _shared_proxy(tmp_path_factory, _running_provider):
    proxy = Proxy(tmp_path_factory.mktemp("shared") / "data", upstream=_running_provider.url)
    yield proxy
    proxy.kill()


@pytest.fixture
def proxy(_shared_proxy, provider):
    """One default proxy for all tests that change no setting, since each start takes a second or two.

    Its ledger is shared too, so each Talk has a prompt of its own. A header can choose another mode.
    """
    return _shared_proxy


@pytest.fixture(scope="session")
def database_server():
    if not postgres.PROGRAMS:
        pytest.skip("TERSEWIRE_TEST_POSTGRES does not name the folder of PostgreSQL's programs")
    server = postgres.Server()
    yield server
    server.close()


@pytest.fixture(scope="session")
def database_pooler(database_server):
    if not postgres.PGBOUNCER:
        pytest.skip("PgBouncer is not installed")
    pooler = postgres.Pooler(database_server)
    yield pooler
    pooler.close()


@pytest.fixture
def database_url(database_server):
    """An empty database on a real PostgreSQL server."""
    return database_server.new_database()
