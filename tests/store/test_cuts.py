"""Cuts, on every store: whose a block is, how long it lives, and what it may cost."""

import pytest
import yaml
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tersewire.addon.retrieval.ccr import Ccr
from tersewire.addon.retrieval.memory_tier import MemoryTier
from tersewire.addon.retrieval.selection import Retrieval
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.model import CcrLimits
from tersewire.addon.store.ledger import Entry
from tersewire.engines.markers import ccr_marker, content_hash

DAY = 86400


class Blocks(Ccr):
    """A second one on the same store stands for another process."""

    def __init__(self, store, **limits):
        (config := store.data_dir / "config.yaml").write_text(yaml.safe_dump({"ccrStore": limits}))
        self.store = store
        super().__init__(store, LiveSettings(store, config))

    def cut(self, principal, text, conversation=b"talk"):
        """As the proxy does."""
        entry = Entry(principal, rows={(conversation, b"T"): b""}, used={conversation})
        entry.citations = {(conversation, content_hash(text)): text}
        self.store.ledger.write(entry)
        return content_hash(text)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec=None, exclude_categories=()), min_size=1))
@example("a\0b \ud83d\r\n")
def test_any_text_comes_back_exactly(store, text):
    blocks = Blocks(store)
    reference = blocks.put("ann", text)["reference"]
    assert reference["marker"] == ccr_marker(text)
    assert blocks.text("ann", reference["hash"]) == blocks.text("bob", blocks.cut("bob", text)) == text


def test_cuts_are_found_by_what_they_hold(store):
    blocks = Blocks(store)
    first, _, last = (blocks.cut("ann", text) for text in ("\0 Disk FULL: 100% é", "all is well", "disk full"))
    blocks.cut("bob", "disk full too")
    for sought, found in {"disk Full": [last, first], "0% É": [first], "d_sk": [], last[:8]: [last]}.items():
        assert [cut.hash for cut in store.cuts.newest("ann", 0, 9, containing=sought)] == found


def test_the_cuts_that_would_go_with_some_conversations_are_counted(store):
    blocks = Blocks(store)
    digest = blocks.cut("ann", "her own")
    for conversation in (b"talk", b"fork"):
        blocks.cut("ann", "of both", conversation)
    assert [store.cuts.kept_only_by("ann", some) for some in ([b"fork"], [b"talk"], [b"talk", b"fork"])] == [0, 1, 2]
    assert store.cuts.starting_with("ann", digest[:8]) == [digest]


def test_labels_are_compared_in_any_letter_case(store):
    sql = "SELECT 1 WHERE folded('a ' || ?) LIKE folded(?)"
    assert store.database.query([(sql, ("ÜBERLAUF", "%überLauf")), (sql, ("x", "%y"))]) == [[(1,)], []]


def test_one_principal_cannot_read_list_or_delete_anothers_block(store):
    blocks = Blocks(store)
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
def test_a_store_past_a_budget_is_refused_and_evicts_nothing(store, wait, limits, principal, reason):
    blocks = Blocks(store, **limits)
    assert blocks.put("ann", "a" * 100)["stored"]
    assert blocks.put(principal, "é" * 60) == {"stored": False, "reason": reason}
    assert blocks.stats(principal)["lifecycle"]["rejectedStores"] == 1
    assert blocks.put("ann", "a" * 100)["stored"]  # the same block costs nothing more
    wait(2 * DAY)
    assert blocks.put(principal, "é" * 55)["stored"]


@pytest.mark.parametrize(("asked", "lives"), [(None, 600), (90, 90), (7 * DAY, 3600)])
def test_a_stored_block_lives_for_its_ttl(store, wait, asked, lives):
    blocks = Blocks(store, defaultTtlSeconds=600, maxTtlSeconds=3600)
    digest = blocks.put("ann", "a note", ttl_seconds=asked)["reference"]["hash"]
    wait(lives - 20)
    assert (blocks.text("ann", digest), blocks.store.cuts.sweep()) == ("a note", 0)
    wait(21)
    assert blocks.text("ann", digest) is None
    assert blocks.store.cuts.sweep() == blocks.stats("ann")["lifecycle"]["expiredEvictions"] == 1


def test_a_cut_outlives_budgets_and_ttls_but_not_its_last_conversation(store, wait):
    blocks, text = Blocks(store, maxBlockBytes=10, maxGlobalBytes=10), "a line of the log\n" * 100
    digest = blocks.cut("ann", text)
    assert blocks.delete("ann", digest)["reason"] == "cited"
    wait(20 * DAY)
    blocks = Blocks(store, maxBlockBytes=10)
    assert blocks.store.cuts.sweep() == blocks.store.cuts.sweep(unexpired_too=True) == 0
    blocks.cut("ann", text, conversation=b"fork")
    wait(20 * DAY)
    assert blocks.store.upkeep.tidy(idle_days=30) == 1
    assert blocks.text("ann", digest) == text
    wait(20 * DAY)
    blocks.store.upkeep.tidy(idle_days=30)
    assert blocks.text("ann", digest) is None


def test_a_block_that_is_both_stored_and_cut_outlives_its_ttl(store, wait):
    blocks = Blocks(store)
    blocks.put("ann", "a note", ttl_seconds=60)
    digest = blocks.cut("ann", "a note")
    wait(DAY)
    assert (blocks.store.cuts.sweep(), blocks.text("ann", digest)) == (0, "a note")
    assert blocks.inspect("ann", digest)["metadata"]["expiresAt"] is None


def test_what_another_process_deletes_is_not_served_from_memory(store):
    one, other = Blocks(store), Blocks(store)
    digest = one.put("ann", "a note")["reference"]["hash"]
    assert one.text("ann", digest) == "a note"
    other.delete("ann", digest)
    assert one.text("ann", digest) is None


def test_entries_are_paged_from_the_newest(store):
    blocks = Blocks(store)
    hashes = [blocks.put("ann", f"note {n}")["reference"]["hash"] for n in range(5)]
    pages = [blocks.entries("ann", offset, 2) for offset in (0, 2, 4)]
    assert [entry["reference"]["hash"] for page in pages for entry in page["entries"]] == hashes[::-1]
    assert [page["hasMore"] for page in pages] == [True, True, False]


def test_only_a_models_fetch_of_text_counts_as_a_retrieval(store):
    blocks = Blocks(store)
    digest = blocks.cut("ann", "one\ntwo")
    for arguments in ({}, {"mode": "head"}, {"mode": "stats"}, {"offset": 3}):
        blocks.answer("ann", {"hash": digest, **arguments})
    blocks.retrieve("ann", Retrieval(hash=digest), counts=False)
    assert (Blocks(store).retrievals("ann", digest), blocks.retrievals("bob", digest)) == (2, 0)


def test_memory_drops_the_least_recently_used_and_the_greedy_principals_own_first():
    memory, limits = MemoryTier(), CcrLimits(max_principal_bytes=20, max_global_bytes=30, max_block_bytes=10)
    for key in (("bob", "1"), ("ann", "1"), ("ann", "2")):
        assert memory.put(key, b"x" * 10, limits) == []
    memory.get(("ann", "1"))
    assert memory.put(("ann", "3"), b"x" * 10, limits) == [("ann", "2")]
    assert memory.put(("cy", "1"), b"x" * 10, limits) == [("bob", "1")]
    memory.put(("cy", "2"), b"x" * 11, limits)
    assert memory.get(("cy", "2")) is None
