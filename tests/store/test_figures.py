import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tersewire.addon.bill import listings, prometheus, queries
from tersewire.addon.bill.listings import Listing
from tersewire.addon.store import open_store
from tersewire.addon.store.amounts import DAY, Figures, Tally
from tersewire.addon.store.figures import EVERYONE, LABELS, Batch

A_DOLLAR = Figures(calls=1, priced=1, tokens_before=9, tokens_after=7, bill_before=1.5, saved=0.5, spend_reads=1)


def add(store, at, principal="ana", project="shop\0\ud800", text=b"text", fault=""):
    batch = Batch()
    row = dict.fromkeys((*LABELS, "miss_cause", "context"), "") | {"at": at, "subscription": 0, "status": 0}
    row |= {"principal": principal, "project": project, "conversation": f"of {principal}", "model": "m"}
    batch.add_totals(at, row, A_DOLLAR, {})
    batch.add_call(row | {"engines": '{"rtk":2}', "details": "{}"}, A_DOLLAR, text)
    if fault:
        batch.add_tally(EVERYONE, "fault", "timed_out", Tally(1, last_at=at, detail=fault))
    store.figures.add(batch)
    return batch


def test_a_batch_that_is_given_again_counts_once(store):
    store.figures.add(add(store, time.time()))
    assert queries.analytics(store)["totalRequests"] == listings.calls(store, Listing())["total"] == 1


def test_many_writers_lose_nothing_and_every_report_reads_it(store):
    now = time.time()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: add(store, now - n, ("ana", "bo")[n % 2], fault=f"{n} ago"), range(12)))
    for since in "24h", "all":
        report = queries.analytics(store, since)
        assert (report["totalRequests"], report["spend"]["reads"], report["byPerson"]["bo"]["cost"]) == (12, 12, 6)
        assert sum(point["count"] for point in report["series"]["points"]) == 12
        assert [(fault["count"], fault["detail"]) for fault in report["faults"]] == [(12, "0 ago")]
        assert list(report["byConversation"]) == ["of ana", "of bo"]
    assert sorted(call["id"] for call in listings.calls(store, Listing())["calls"]) == list(range(1, 13))
    for sort in "at", "cost", "count":
        listing = Listing(since="24h", until=now + 1, sort=sort, search="BO", engine="rtk", spend="reads")
        assert listings.calls(store, listing)["total"] == 6
        assert [each["count"] for each in listings.conversations(store, listing)["conversations"]] == [6]
    assert 'person="ana"} 6.0' in prometheus.exposition(store)
    assert ",bo,shop" in queries.spend_csv(store)


def test_a_period_is_exact_to_the_hour_across_midnights(store):
    now = time.time()
    for hours in range(0, 72, 3):
        add(store, now - 3600 * hours, text=None)
    assert [queries.analytics(store, f"{hours}h")["totalRequests"] for hours in (1, 25, 49, 70)] == [1, 9, 17, 24]


def test_old_calls_and_texts_go_and_the_totals_stay_until_a_purge(store):
    now = time.time()
    for days in 40, 3, 2, 1, 0:
        add(store, now - days * DAY, ("ana", "bo")[days == 0])
    store.figures.tidy(now, now - 30 * DAY, now - 5 * DAY, 3 * len(b"text"))
    assert (queries.analytics(store, "all")["totalRequests"], listings.calls(store, Listing())["total"]) == (5, 4)
    assert (store.figures.kept_texts(), store.figures.purge_texts("bo"), store.figures.purge()) == ((3, 12), 1, 4)
    add(store, now)
    assert [call["id"] for call in listings.calls(store, Listing())["calls"]] == [6]
    assert queries.analytics(store, "all")["totalRequests"] == 1


def test_the_figures_of_format_4_get_a_spend_and_a_person(tmp_path):
    with closing(sqlite3.connect(tmp_path / "tersewire.db")) as db:
        db.executescript((Path(__file__).parents[1] / "released" / "format-4.sql").read_text())
        db.executescript("UPDATE call_texts SET at = strftime('%s')")
        engines = {name for (name,) in db.execute("SELECT name FROM usage_totals WHERE dimension = 'engine'")}
        ((conversations, steps),) = db.execute(
            """SELECT (SELECT count(*) FROM conversation_totals),
            (SELECT sum(count) FROM event_totals WHERE kind LIKE 'step%')"""
        )
    with closing(open_store(tmp_path)) as store:
        report, whole = queries.analytics(store, "all"), store.figures.totals("", 0)["all"][""]
        assert whole.spend_reads + whole.spend_writes + whole.spend_uncached + whole.spend_output == pytest.approx(
            0.019687, abs=1e-6
        )
        assert report["total"] == report["byPerson"]["local"] == queries.analytics(store, "all", "local")["total"]
        assert (set(report["byEngine"]), sum(step["count"] for step in report["steps"])) == (engines, steps)
        assert listings.conversations(store, Listing())["total"] == conversations
        assert listings.call(store, 2)["blocks"][0]["original"]
        assert len(listings.conversation(store, listings.call(store, 2)["conversation"])["calls"]) > 1
