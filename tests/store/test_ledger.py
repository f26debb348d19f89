"""The ledger's contract, on every store."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tersewire.addon.store import StaleError
from tersewire.addon.store.ledger import Entry, LedgerRow, Page, Pointer
from tersewire.engines.markers import content_hash

DAY = 86400
LARGE = b"\0\xff a value that is worth sharing" * 100
_fresh = itertools.count()

talks, keys = st.sampled_from([b"a", b"b\0"]), st.sampled_from([b"k", b"k\0", b"\xff"])
values = st.sampled_from([b"", b"\0", LARGE, LARGE + b"!"])
writes = st.tuples(
    st.dictionaries(st.tuples(talks, keys), values, max_size=3),
    st.dictionaries(keys, st.tuples(talks, values, st.booleans()), max_size=2),
    st.dictionaries(talks, st.integers(0, 2), max_size=1),
    st.integers(0, 2),
)


def count(store, table):
    with store.database.read() as db:
        return db.execute(f"SELECT count(*) FROM {table}")[0][0]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(writes, max_size=6))
def test_it_behaves_as_plain_dictionaries_would(store, steps):
    own = b"%d " % next(_fresh)  # the examples share one store
    versions, rows, pointers = {own + b"a": 0, own + b"b\0": 0}, {}, {}
    for given_rows, given_pointers, seen, since in steps:
        entry = Entry(
            "ann",
            rows={(own + talk, key): value for (talk, key), value in given_rows.items()},
            pointers={own + key: Pointer(own + talk, *rest) for key, (talk, *rest) in given_pointers.items()},
            seen={own + talk: version for talk, version in seen.items()},
        )
        if any(versions[talk] != version for talk, version in entry.seen.items()):
            with pytest.raises(StaleError):
                store.ledger.write(entry)
        else:
            versions |= (raised := {talk: versions[talk] + 1 for talk, _ in entry.rows})
            assert store.ledger.write(entry) == raised
            rows = {place: LedgerRow(value, versions[place[0]]) for place, value in entry.rows.items()} | rows
            for key, pointer in entry.pointers.items():
                if not (pointer.final and key in pointers):
                    pointers[key] = Pointer(pointer.conversation, pointer.value)
        found = store.ledger.read(dict.fromkeys(versions, since), [own + key for key in (b"k", b"k\0", b"\xff")])
        assert found.pointers == pointers
        assert {talk: page.version for talk, page in found.pages.items()} == versions
        read = {(talk, key): row for talk, page in found.pages.items() for key, row in page.rows.items()}
        assert read == {place: row for place, row in rows.items() if row.version > since}
    assert store.faults.snapshot() == {}


def test_a_long_history_and_a_large_value_come_back_whole(store):
    rows = {(b"talk", b"%d" % n): b"%d" % n * (n % 200) for n in range(3000)} | {(b"talk", b"big"): LARGE * 2000}
    pointers = {b"%d" % n: Pointer(b"talk") for n in range(450)}
    store.ledger.write(Entry("ann", rows, pointers))
    found = store.ledger.read({b"talk": 0}, list(pointers))
    assert {(b"talk", key): row.value for key, row in found.pages[b"talk"].rows.items()} == rows
    assert found.pointers == pointers


def test_of_racing_writers_one_wins_each_version_and_one_each_claim(store):
    def race(number):
        won = []
        for turn in range(10):
            with suppress(StaleError):
                version = store.ledger.read({b"talk": 0}).pages[b"talk"].version
                entry = Entry("ann", {(b"talk", b"%d" % version): b"%d" % number}, seen={b"talk": version})
                won.append((store.ledger.write(entry)[b"talk"], number))
            if store.ledger.claim(b"%d" % turn, b"talk"):
                claims.append(turn)
        return won

    claims = []
    with ThreadPoolExecutor(4) as pool:
        winners = sorted(itertools.chain(*pool.map(race, range(4))))
    rows = store.ledger.read({b"talk": 0}).pages[b"talk"].rows
    assert sorted((row.version, int(row.value)) for row in rows.values()) == winners
    assert [version for version, _ in winners] == list(range(1, len(winners) + 1))
    assert sorted(claims) == list(range(10))


def test_equal_values_are_held_once_and_go_with_their_last_conversation(store):
    for talk in (b"one", b"two"):
        store.ledger.write(Entry("ann", {(talk, b"k"): LARGE, (talk, b"again"): LARGE}))
    assert count(store, "shared_values") == 1
    assert (store.upkeep.forget(b"one"), store.upkeep.forget(b"one")) == (True, False)
    assert store.ledger.read({b"two": 0}).pages[b"two"].rows[b"k"].value == LARGE
    store.upkeep.forget(b"two")
    assert count(store, "shared_values") == 0


def test_a_conversation_expires_whole_after_its_last_use(store, wait):
    for talk in (b"idle", b"used"):
        citations = {(talk, content_hash(text)): text for text in (talk.decode(), "both")}
        store.ledger.write(Entry("ann", {(talk, b"k"): b"v"}, {talk: Pointer(talk)}, citations))
    wait(20 * DAY)
    store.ledger.write(Entry("ann", used={b"used"}))
    wait(-400 * DAY)  # a clock that is wrong for a while must not age it
    store.ledger.write(Entry("ann", used={b"used"}))
    wait(415 * DAY)
    assert store.upkeep.tidy(idle_days=30) == 1
    found = store.ledger.read({b"idle": 0, b"used": 0}, [b"idle", b"used"])
    assert (found.pages[b"idle"], list(found.pages[b"used"].rows), list(found.pointers)) == (Page(), [b"k"], [b"used"])
    assert store.cuts.cited_by("ann", [content_hash("both")]) == {content_hash("both"): [b"used"]}
    assert {cut.hash for cut in store.cuts.newest("ann", 0, 9)} == {content_hash("used"), content_hash("both")}


def test_forgetting_all_does_not_ask_the_clock(store, wait):
    store.ledger.write(Entry("ann", {(b"talk", b"k"): LARGE}, {b"p": Pointer(b"talk")}, {(b"talk", "0" * 24): "cut"}))
    wait(-3600)
    assert store.erase(lambda opened: opened.upkeep.forget_all()) == (1, 1)
    for table in ("conversations", "ledger", "shared_values", "pointers", "citations", "ccr_blocks"):
        assert count(store, table) == 0
