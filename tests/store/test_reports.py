"""A copy in PostgreSQL gives the same reports as the data folder that it came from."""

import json
import time
from contextlib import closing

import pytest

from tersewire.addon.bill import accountant, listings, prices, prometheus, queries
from tersewire.addon.bill.listings import Listing
from tersewire.addon.bill.records import CallRecord, Change, Decided
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import open_store
from tersewire.addon.store.copying import copy_into
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Block, Call
from tersewire.engines.pipeline import Compressed, StepReport

DAY, NOW = 86400, time.time()
LISTINGS = [
    *({"sort": sort} for sort in ("at", "cost", "saved", "tokens", "misses", "count")),
    *({"search": "CLAUDE ann"}, {"engine": "lite"}, {"project": ""}, {"spend": "output"}, {"context": "system"}),
    *({"since": "7d", "until": NOW - 60, "order": "asc", "offset": 1}, {"before": 5, "person": "bob"}, {"miss": "any"}),
]


def record(store, numbers):
    settings = LiveSettings(store)
    with closing(accountant.Accountant(store, settings)) as books:
        books._learn_prices = prices.learn  # in this process, which is quicker
        for number in numbers:
            original, sent = "quartz \0\ud83d " * (50 + number), "quartz"
            result = Compressed(sent, steps=(StepReport("lite", "ran", "", original, sent),))
            call = CallRecord(
                at=NOW - (11 - number) * 4 * DAY,
                principal=("ann", "bob")[number % 2],
                project=("shop", "", "odd\0\ud83d")[number % 3],
                provider="anthropic",
                model="claude-sonnet-4-5",
                wire="anthropic",
                mode="stacked",
                conversation=f"c{number % 4}",
                status=200,
                changes=[Change(b"%d" % number, original, sent, fresh=True)],
                decided=[Decided(Block("tool", original, Call("Bash", {"command": "make"})), result)],
                usages=[Usage(input=3_000_000_000 + number, output=1000 * (1 + number))],
            )
            books.record(call)
        assert books.flush()
    accountant.tidy(store, settings, NOW)


def reports(store):
    found = [
        (
            queries.analytics(store, since, whose),
            queries.status(store, since, whose),
            queries.spend_csv(store, since, whose),
        )
        for since in ("24h", "30d", "all")
        for whose in ("", "ann")
    ]
    for listing in map(Listing.model_validate, LISTINGS):
        found += listings.calls(store, listing), listings.conversations(store, listing)
    found += listings.call(store, 12), listings.conversation(store, "c3"), queries.kept_texts(store, "bob")
    found += queries.refused_conversations(store, 0, 5), len(prometheus.exposition(store).splitlines())
    assert store.faults.snapshot() == {}
    rounded = json.loads(json.dumps(found), parse_float=lambda text: f"{float(text):.9g}")
    return json.dumps(rounded, indent=0).splitlines()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with closing(open_store(tmp_path_factory.mktemp("figures"))) as store:
        record(store, range(12))
        yield store


def test_a_copy_has_the_same_reports_once_and_takes_new_calls(folder, tmp_path, database_url):
    with closing(open_store(tmp_path, url=database_url)) as store, folder.database.read() as source:
        assert copy_into(store.database, source, folder.database.key)["calls"] == 8
        assert "calls" not in copy_into(store.database, source, folder.database.key)
        assert reports(store) == reports(folder)
        record(store, [11])
        assert listings.calls(store, Listing())["calls"][0]["id"] == 13
