"""What only a shared database has: its URL, replicas that start together, outages, and the copy into it."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from mitmproxy.certs import CertStore

from support.postgres import PASSWORD, Link
from support.proxy import eventually, tersewire
from tersewire.addon.store import StoreError, open_store, postgres
from tersewire.addon.store.ledger import Entry, Pointer
from tersewire.engines.markers import content_hash

ENTRY = Entry("ann", {(b"talk", b"k"): b"v"})


@pytest.fixture
def store(tmp_path, database_url):
    with closing(open_store(tmp_path, url=database_url)) as opened:
        yield opened


@pytest.fixture
def linked(tmp_path, database_server, database_url):
    """A store, and the network between it and its server."""
    with (
        closing(Link(database_server.port)) as link,
        closing(open_store(tmp_path, url=link.url(database_url))) as store,
    ):
        store.database.ping()
        yield store, link


def is_back(store):
    with suppress(StoreError):
        store.database.ping()
    return "store_gap" in store.faults.snapshot()


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter@2two@127.0.0.1/db",
        "postgresql://ann:hunter/2two@127.0.0.1/db",
        "postgresql://ann:hunter%2two@127.0.0.1/db",
        "postgresql://ann:hunter2two/db",
        "mysql://ann:hunter2two@127.0.0.1/db",
        "password=hunter2two",
    ],
)
def test_a_url_that_cannot_be_used_is_refused_without_its_password(tmp_path, url):
    with pytest.raises(StoreError, match="must look like") as refusal:
        open_store(tmp_path, url=url)
    assert "hunter" not in str(refusal.value) and "two" not in str(refusal.value)
    assert refusal.value.__context__ is None


def test_a_wrong_password_is_named_but_not_shown(tmp_path, database_url):
    done = tersewire("keys", "list", "--data-dir", tmp_path, "--database", database_url.replace(PASSWORD, "hunter2"))
    assert done.returncode == 1 and "password authentication failed" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr and "Traceback" not in done.stderr


def test_replicas_that_start_together_make_the_tables_once(tmp_path, database_url):
    def start(_):
        with closing(open_store(tmp_path, url=database_url)) as store:
            together.wait()
            return store.database.query([("SELECT count(*) FROM tersewire_format", ())]), store.faults.snapshot()

    together = threading.Barrier(6)
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(start, range(6))) == [([[(1,)]], {})] * 6


def test_a_database_of_a_newer_version_is_refused(store, database_url):
    store.database.commit([("INSERT INTO tersewire_format VALUES (999)", ())])
    with closing(open_store(store.data_dir, url=database_url)) as later, pytest.raises(StoreError, match="newer"):
        later.ledger.write(ENTRY)


def test_a_read_and_a_write_are_one_round_trip_each(linked):
    store, link = linked
    entry = Entry("ann", {(b"talk", b"k"): b"v" * 999}, {b"p": Pointer(b"talk")}, {(b"talk", "0" * 24): "cut"})
    before = link.round_trips
    store.ledger.write(entry)
    store.ledger.read({b"talk": 0, b"other": 0}, [b"p"])
    assert link.round_trips == before + 2


def test_a_call_waits_through_a_restart_and_the_gap_is_reported(store, database_server, monkeypatch):
    monkeypatch.setattr(postgres, "OUTAGE_WAIT_SECONDS", 60)  # however slow this machine is
    store.ledger.write(ENTRY)
    database_server.stop()
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(store.ledger.read, {b"talk": 0})
        try:
            with pytest.raises(StoreError):
                store.database.ping()
        finally:
            database_server.start()
        assert reading.result().pages[b"talk"].rows[b"k"].value == b"v"
    assert "is back after" in eventually(lambda: store.faults.snapshot().get("store_gap"))[1]


def test_past_the_wait_calls_fail_without_trying_until_a_silent_server_answers(linked, monkeypatch):
    store, link = linked
    monkeypatch.setattr(postgres, "OUTAGE_WAIT_SECONDS", 0.1)
    link.flowing.clear()
    with pytest.raises(StoreError, match="no answer"):
        store.ledger.read({b"talk": 0})
    with pytest.raises(StoreError, match="can't be reached"):
        store.ledger.write(ENTRY)
    link.flowing.set()
    eventually(lambda: is_back(store))
    assert store.ledger.write(ENTRY) == {b"talk": 1}


@pytest.mark.parametrize("step", [0, 0.1], ids=["idle", "still being made"])
def test_after_a_failover_no_connection_to_the_server_that_only_reads_is_kept(
    linked, database_server, database_url, monkeypatch, step
):
    greet, delays = postgres.Postgres._greet, itertools.count(step, step)
    monkeypatch.setattr(postgres.Postgres, "_greet", lambda *both: (time.sleep(next(delays)), greet(*both)))
    with database_server.connect(database_url) as other:
        other.execute(f"ALTER DATABASE {other.info.dbname} SET default_transaction_read_only = on")
        with closing(open_store(linked[0].data_dir, url=database_url)) as store:
            store.database.ping()
            other.execute(f"ALTER DATABASE {other.info.dbname} RESET default_transaction_read_only")
            assert store.ledger.write(ENTRY) == {b"talk": 1}
            assert store.faults.snapshot() == {}


def test_a_pooler_whose_server_is_away_counts_as_away(tmp_path, database_server, database_pooler, database_url):
    with closing(open_store(tmp_path, url=database_pooler.url(database_url))) as store:
        store.ledger.write(ENTRY)
        database_server.stop()
        try:
            with pytest.raises(StoreError) as refusal:
                store.database.ping()
        finally:
            database_server.start()
        assert refusal.value.kind == "store_unreachable"
        eventually(lambda: is_back(store))
        assert store.ledger.read({b"talk": 0}).pages[b"talk"].version == 1


def test_the_manuals_url_trusts_the_systems_roots_and_no_others(tmp_path, database_server, database_url):
    authority = CertStore.from_store(tmp_path, "authority", 2048)
    own = authority.get_cert("127.0.0.1", [x509.IPAddress(ip_address("127.0.0.1"))])
    pem = own.cert.to_pem() + own.privatekey.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    command = "keys", "list", "--data-dir", tmp_path, "--database", f"{database_url}?sslmode=verify-full"
    with database_server.using_tls(pem):
        trusted = tersewire(*command, env={"SSL_CERT_FILE": str(tmp_path / "authority-ca-cert.pem")})
        assert trusted.returncode == 0, trusted.stderr
        with closing(open_store(tmp_path, url=command[-1])) as store, pytest.raises(StoreError, match="verify failed"):
            store.keys.all()


def test_a_lock_refuses_a_call_until_it_ends(store, database_server, database_url):
    store.database.ping()
    with database_server.connect(database_url) as other, other.transaction():
        other.execute("LOCK TABLE conversations")
        with pytest.raises(StoreError) as refusal:
            store.ledger.write(ENTRY)
    assert refusal.value.kind == "store_locked"
    assert store.ledger.write(ENTRY) == {b"talk": 1}


def test_a_copy_adds_what_is_missing_and_changes_nothing_that_is_there(store, tmp_path):
    text = "a cut \0 \ud83d"
    with closing(open_store(tmp_path / "folder")) as folder:
        folder.ledger.write(Entry("ann", {(b"talk", b"k"): b"the folder's", (b"own", b"k"): b"\0" * 999}))
        folder.ledger.write(Entry("ann", {(b"own", b"later"): b""}, citations={(b"own", content_hash(text)): text}))
        own, (key, secret) = folder.ledger.read({b"own": 0}), folder.keys.create("ann")
    store.ledger.write(Entry("ann", ENTRY.rows, citations={(b"talk", content_hash("first")): "first"}))
    command = "database", "copy", "--data-dir", tmp_path / "folder"
    variables = {"TERSEWIRE_DATABASE_URL": f" {store.database.name.replace('://', f'://tester:{PASSWORD}@')}\r\n"}
    assert tersewire(*command, env=variables).stdout.startswith("Copied 1 ledger record, 1 cut, 1 key,")
    assert tersewire(*command, env=variables).stdout.startswith("Copied 0 ledger records, 0 cuts, 0 keys,")
    assert store.ledger.read({b"own": 0}) == own
    assert store.ledger.read({b"talk": 0}).pages[b"talk"].rows[b"k"].value == b"v"
    assert store.cuts.content("ann", content_hash(text)).decode("utf-8", "surrogatepass") == text
    assert store.keys.find(secret) == key
