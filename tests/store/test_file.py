"""The data folder's file: its size, erasing, locks, a full disk and damage."""

import random
import resource
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from support.proxy import TERSEWIRE, environment, eventually, tersewire
from tersewire.addon.store import StoreError, open_store, sqlite_session
from tersewire.addon.store.database import CALL_WAIT_SECONDS
from tersewire.addon.store.ledger import Entry, Page
from tersewire.addon.store.migrations import migrate_sqlite
from tersewire.engines.markers import content_hash

SECRET = "the launch code is 0451. "
HASH = content_hash(SECRET * 400)


@pytest.fixture
def store(tmp_path):
    with closing(open_store(tmp_path / "data")) as opened:
        yield opened


def fill(store, talks=30):
    for number in range(talks):
        talk = b"talk %d" % number
        rows = {(talk, b"%d" % size): f"{SECRET * size}{number}".encode() for size in (1, 3, 50)}
        store.ledger.write(Entry("local", rows, citations={(talk, HASH): SECRET * 400}))


def files_holding(text, folder):
    """Read by another process, since closing a file drops all of a process's locks on it."""
    return subprocess.run(["grep", "-rlF", text, folder], capture_output=True, text=True).stdout.split()


def size_of(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


def another_program(store):
    return closing(sqlite3.connect(store.file.path, isolation_level=None))


def test_past_its_size_the_least_recently_used_go_but_none_in_use(store, wait):
    talks = [b"%03d" % number for number in range(120)]
    for talk in talks:
        store.ledger.write(Entry("ann", {(talk, b"k"): random.Random(talk).randbytes(250_000)}))
    assert store.upkeep.tidy(30, max_megabytes=10) == 0
    wait(7200)
    store.ledger.write(Entry("ann", used={talks[0]}))
    deleted = store.upkeep.tidy(30, max_megabytes=10)
    kept = [talk for talk, page in store.ledger.read(dict.fromkeys(talks, 0)).pages.items() if page.rows]
    assert kept == [talks[0], *talks[deleted + 1 :]]
    assert 7e6 < size_of(store.data_dir) < 12.1e6  # space goes back in steps of 2 MB
    assert f"deleted: {deleted}" in store.faults.snapshot()["store_at_limit"][1]


def test_purge_leaves_no_text_beside_an_open_store_whatever_the_clock_said(store, wait):
    wait(3600)
    fill(store)
    key, secret = store.keys.create("ann")
    for name in ("tersewire.db.damaged-1", "unsaved-1.msgpack"):
        (store.data_dir / name).write_text(SECRET)
    assert len(files_holding(SECRET, store.data_dir)) > 1
    done = tersewire("purge", "--yes", "--data-dir", store.data_dir)
    assert done.stdout.startswith("Deleted 30 ledger records with 1 cut,"), done.stderr
    assert files_holding(SECRET, store.data_dir) == []
    assert store.keys.find(secret) == key


def test_purge_fails_loudly_while_another_program_reads(store):
    fill(store)
    with another_program(store) as other:
        other.execute("BEGIN")
        other.execute("SELECT count(*) FROM ledger").fetchall()
        done = tersewire("purge", "--yes", "--data-dir", store.data_dir)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Another program is using" in done.stderr


def test_one_conversation_is_erased_and_the_rest_stay(store):
    fill(store)
    store.ledger.write(Entry("ann", {(b"hers", b"k"): b"only hers"}, citations={(b"hers", "0" * 24): "only hers too"}))
    assert store.erase(lambda opened: opened.upkeep.forget(b"hers"))
    assert files_holding("only hers", store.data_dir) == []
    assert store.cuts.content("ann", "0" * 24) is None
    assert len(store.ledger.read({b"talk 3": 0}).pages[b"talk 3"].rows) == 3


def test_a_lock_refuses_writes_until_it_ends_and_never_reads(store):
    fill(store, 1)
    entry = Entry("ann", {(b"new", b"k"): b"v"})
    with another_program(store) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StoreError, match="locked"):
            store.ledger.write(entry)
        assert store.ledger.read({b"talk 0": 0}).pages[b"talk 0"].version == 1
    assert store.ledger.write(entry) == {b"new": 1}


def test_it_is_read_where_no_file_can_grow(store):
    fill(store)
    store.close()

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    done = tersewire("retrieve", HASH, "--data-dir", store.data_dir, preexec_fn=no_room)
    assert (done.stdout, done.stderr) == (SECRET * 400, "")


@pytest.mark.parametrize("killed", [False, True])
def test_purge_works_on_a_full_disk(store, tmp_path, killed):
    alone = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*alone, "mount", "-t", "tmpfs", "none", tmp_path]).returncode:
        pytest.skip("no small disk can be mounted here")
    fill(store)
    store.keys.create("ann")
    if not killed:  # otherwise all is still in the write-ahead log
        store.close()
    script = """
        mkdir disk && mount -t tmpfs -o size=8m none disk && cp data/* disk && rm -f disk/*-shm || exit 9
        cat /dev/zero > disk/filler 2> /dev/null
        "$0" purge --yes --data-dir disk && "$0" keys list --data-dir disk && ! grep -rlF "$1" disk
    """
    command = [*alone, "sh", "-c", script, TERSEWIRE, SECRET]
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "30 ledger records" in done.stdout and "ann" in done.stdout


def damage(store, name, leaf=False):
    """Overwrites the first page of a table or index, or one of the pages below it."""
    with another_program(store) as db:
        ((page,),) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,))
    with store.file.path.open("r+b") as file:
        if leaf:
            file.seek(4096 * (page - 1))
            root = file.read(4096)
            second_cell = int.from_bytes(root[14:16])
            page = int.from_bytes(root[second_cell : second_cell + 4])
        file.seek(4096 * (page - 1))
        file.write(b"\xa5" * 4096)


def is_sound(store):
    with another_program(store) as db, suppress(sqlite3.DatabaseError):
        return db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return False


@pytest.mark.parametrize("name", ["calls", "totals", "idx_ledger_version", "conversations"])
def test_damage_to_another_table_costs_no_row_of_the_ledger(store, name):
    fill(store)
    everything = {b"talk %d" % number: 0 for number in range(30)}
    before = {talk: (page.version, page.rows) for talk, page in store.ledger.read(everything).pages.items()}
    store.close()
    damage(store, name)
    with closing(open_store(store.data_dir)) as again:
        with pytest.raises(StoreError, match="malformed"):
            again.ledger.read(everything)
            again.database.query([(f"SELECT * FROM {name}", ())])
        eventually(lambda: is_sound(store))
        assert {talk: (page.version, page.rows) for talk, page in again.ledger.read(everything).pages.items()} == before
        assert again.cuts.content("local", HASH).decode() == SECRET * 400
        assert again.ledger.write(Entry("ann", {(b"talk 1", b"new"): b""})) == {b"talk 1": 2}
    assert again.file.set_aside_files() == []


def test_a_damaged_page_of_the_ledger_costs_only_its_own_rows(store):
    fill(store, 200)
    store.close()
    damage(store, "ledger", leaf=True)
    done = tersewire("doctor", "--data-dir", store.data_dir)
    assert done.returncode == 1 and "its intact rows are being moved" in done.stdout
    assert is_sound(store)
    with closing(open_store(store.data_dir)) as again:
        pages = again.ledger.read({b"talk %d" % number: 0 for number in range(200)}).pages
    assert 500 < sum(len(page.rows) for page in pages.values()) < 600
    assert Page() not in pages.values()


def test_waiting_for_a_writer_of_the_same_process_is_no_lock(store):
    with ThreadPoolExecutor(1) as pool:
        with store.database.write("figures"):
            writing = pool.submit(store.ledger.write, Entry("ann", {(b"talk", b"k"): b""}))
            time.sleep(1.5 * CALL_WAIT_SECONDS)
        assert writing.result() == {b"talk": 1}


def test_much_deleting_leaves_no_long_log(store):
    for number in range(60):
        store.ledger.write(Entry("ann", {(b"%d" % number, b"k"): random.Random(number).randbytes(250_000)}))
    assert store.upkeep.forget_all() == (60, 0)
    assert (store.data_dir / "tersewire.db-wal").stat().st_size <= 8_000_000


def test_a_first_opening_that_is_slow_is_no_lock_for_the_calls_that_wait(store, monkeypatch):
    def slowly(*arguments):
        time.sleep(2 * CALL_WAIT_SECONDS)
        migrate_sqlite(*arguments)

    monkeypatch.setattr(sqlite_session, "migrate_sqlite", slowly)
    with closing(open_store(store.data_dir)) as other, ThreadPoolExecutor(4) as pool:
        entries = [Entry("ann", {(b"%d" % number, b"k"): b""}) for number in range(4)]
        assert all(pool.map(lambda opened, entry: opened.ledger.write(entry), [store, other] * 2, entries))
        assert store.faults.snapshot() == other.faults.snapshot() == {}
