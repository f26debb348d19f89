"""The CCR store on a real database: whose a block is, how long it lives, and what it may cost."""

import time

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tersewire.addon.retrieval.ccr import Ccr
from tersewire.addon.retrieval.memory_tier import MemoryTier
from tersewire.addon.retrieval.selection import Retrieval
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.model import CcrLimits
from tersewire.addon.store import open_store
from tersewire.addon.store.ledger import Entry
from tersewire.engines.markers import ccr_marker, content_hash

DAY = 86400


class Blocks(Ccr):
    def __init__(self, folder, **limits):
        (config := folder / "config.yaml").write_text(yaml.safe_dump({"ccrStore": limits}))
        self.store = open_store(folder / "data")
        super().__init__(self.store, LiveSettings(self.store, config))

    def cut(self, principal, text, conversation=b"talk"):
        """As the proxy does."""
        entry = Entry(principal, rows={(conversation, b"T"): b""}, used={conversation})
        entry.citations = {(conversation, content_hash(text)): text}
        self.store.ledger.write(entry)
        return content_hash(text)


@pytest.fixture
def wait(monkeypatch):
    def move_the_clock(seconds):
        later = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: later)

    return move_the_clock


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Blocks(tmp_path_factory.mktemp("ccr"))


@given(st.text(st.characters(codec=None, exclude_categories=()), min_size=1))
def test_any_text_comes_back_exactly(shared, text):
    reference = shared.put("ann", text)["reference"]
    assert reference["marker"] == ccr_marker(text)
    assert shared.text("ann", reference["hash"]) == text


def test_one_principal_cannot_read_list_or_delete_anothers_block(tmp_path):
    blocks = Blocks(tmp_path)
    digest = blocks.put("ann", "her secret")["reference"]["hash"]
    assert blocks.text("ann", digest) == "her secret"  # now in memory too
    assert blocks.text("bob", digest) is None
    assert blocks.inspect("bob", digest) == {"found": False}
    assert blocks.entries("bob")["total"] == blocks.stats("bob")["entries"] == 0
    assert blocks.delete("bob", digest) == {"deleted": False}
    blocks.put("bob", "her secret")
    assert blocks.delete("bob", digest) == {"deleted": True}
    assert blocks.text("ann", digest) == "her secret"


@pytest.mark.parametrize(
    ("limits", "principal", "reason"),
    [
        ({"maxBlockBytes": 119}, "ann", "block_too_large"),
        ({"maxPrincipalBytes": 200}, "ann", "principal_budget_exceeded"),
        ({"maxGlobalBytes": 200}, "bob", "global_budget_exceeded"),
        ({"maxEntries": 1}, "bob", "global_budget_exceeded"),
    ],
)
def test_a_store_past_a_budget_is_refused_and_evicts_nothing(tmp_path, wait, limits, principal, reason):
    blocks = Blocks(tmp_path, **limits)
    assert blocks.put("ann", "a" * 100)["stored"]
    assert blocks.put(principal, "é" * 60) == {"stored": False, "reason": reason}
    assert blocks.stats(principal)["lifecycle"]["rejectedStores"] == 1
    assert blocks.put("ann", "a" * 100)["stored"]  # the same block costs nothing more
    wait(2 * DAY)
    assert blocks.put(principal, "é" * 55)["stored"]


@pytest.mark.parametrize(("asked", "lives"), [(None, 600), (90, 90), (7 * DAY, 3600)])
def test_a_stored_block_lives_for_its_ttl(tmp_path, wait, asked, lives):
    blocks = Blocks(tmp_path, defaultTtlSeconds=600, maxTtlSeconds=3600)
    digest = blocks.put("ann", "a note", ttl_seconds=asked)["reference"]["hash"]
    wait(lives - 20)
    assert (blocks.text("ann", digest), blocks.store.cuts.sweep()) == ("a note", 0)
    wait(21)
    assert blocks.text("ann", digest) is None
    assert blocks.store.cuts.sweep() == blocks.stats("ann")["lifecycle"]["expiredEvictions"] == 1


def test_a_cut_outlives_budgets_ttls_and_a_restart_but_not_its_last_conversation(tmp_path, wait):
    blocks, text = Blocks(tmp_path, maxBlockBytes=10, maxGlobalBytes=10), "a line of the log\n" * 100
    digest = blocks.cut("ann", text)
    assert blocks.delete("ann", digest)["reason"] == "cited"
    blocks.store.close()
    wait(20 * DAY)
    blocks = Blocks(tmp_path, maxBlockBytes=10)
    assert blocks.store.cuts.sweep() == blocks.store.cuts.sweep(unexpired_too=True) == 0
    blocks.cut("ann", text, conversation=b"fork")
    wait(20 * DAY)
    assert blocks.store.upkeep.tidy(idle_days=30) == 1
    assert blocks.text("ann", digest) == text
    wait(20 * DAY)
    blocks.store.upkeep.tidy(idle_days=30)
    assert blocks.text("ann", digest) is None


def test_a_block_that_is_both_stored_and_cut_outlives_its_ttl(tmp_path, wait):
    blocks = Blocks(tmp_path)
    blocks.put("ann", "a note", ttl_seconds=60)
    digest = blocks.cut("ann", "a note")
    wait(DAY)
    assert (blocks.store.cuts.sweep(), blocks.text("ann", digest)) == (0, "a note")
    assert blocks.inspect("ann", digest)["metadata"]["expiresAt"] is None


def test_what_another_process_deletes_is_not_served_from_memory(tmp_path):
    one, other = Blocks(tmp_path), Blocks(tmp_path)
    digest = one.put("ann", "a note")["reference"]["hash"]
    assert one.text("ann", digest) == "a note"
    other.delete("ann", digest)
    assert one.text("ann", digest) is None


def test_entries_are_paged_from_the_newest(tmp_path):
    blocks = Blocks(tmp_path)
    hashes = [blocks.put("ann", f"note {n}")["reference"]["hash"] for n in range(5)]
    pages = [blocks.entries("ann", offset, 2) for offset in (0, 2, 4)]
    assert [entry["reference"]["hash"] for page in pages for entry in page["entries"]] == hashes[::-1]
    assert [page["hasMore"] for page in pages] == [True, True, False]


def test_only_a_models_fetch_of_text_counts_as_a_retrieval(tmp_path):
    blocks = Blocks(tmp_path)
    digest = blocks.cut("ann", "one\ntwo")
    for arguments in ({}, {"mode": "head"}, {"mode": "stats"}, {"offset": 3}):
        blocks.answer("ann", {"hash": digest, **arguments})
    blocks.retrieve("ann", Retrieval(hash=digest), counts=False)
    assert (Blocks(tmp_path).retrievals("ann", digest), blocks.retrievals("bob", digest)) == (2, 0)


def test_memory_drops_the_least_recently_used_and_the_greedy_principals_own_first():
    memory, limits = MemoryTier(), CcrLimits(max_principal_bytes=20, max_global_bytes=30, max_block_bytes=10)
    for key in (("bob", "1"), ("ann", "1"), ("ann", "2")):
        assert memory.put(key, b"x" * 10, limits) == []
    memory.get(("ann", "1"))
    assert memory.put(("ann", "3"), b"x" * 10, limits) == [("ann", "2")]
    assert memory.put(("cy", "1"), b"x" * 10, limits) == [("bob", "1")]
    memory.put(("cy", "2"), b"x" * 11, limits)
    assert memory.get(("cy", "2")) is None
