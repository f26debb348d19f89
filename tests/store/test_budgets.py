"""Budgets, as one replica keeps them."""

import time
from contextlib import closing

import pytest

from support.postgres import Link
from tersewire.addon.access.budgets import Spending, limit_of
from tersewire.addon.settings.model import Budgets
from tersewire.addon.store import StoreError, memory_store, open_store, postgres
from tersewire.addon.store.amounts import Figures
from tersewire.addon.store.figures import LABELS, Batch

BUDGETS = Budgets(people={"ci-*": 1}, refuse=True)
CALL = Figures(calls=1, measured=1, priced=1, bill_before=0.4)


def batch_of(principal, at):
    (batch := Batch()).add_totals(at, dict.fromkeys(LABELS, "") | {"principal": principal}, CALL, {})
    return batch


@pytest.mark.parametrize(("name", "limit"), [("CI-Docs", 3), ("ci-web", 2), ("ci-docs-2", 4), ("ada", 1), ("", None)])
def test_a_name_has_its_own_budget_or_that_of_the_longest_pattern(name, limit):
    assert limit_of(name, {"*": 1, "ci-*": 2, "ci-docs": 3, "CI-DOCS*": 4}) == limit


def test_it_holds_while_the_database_is_away_and_a_lost_answer_books_nothing_twice(
    tmp_path, database_server, database_url, monkeypatch
):
    with (
        closing(Link(database_server.port)) as link,
        closing(open_store(tmp_path, url=link.url(database_url))) as store,
    ):
        spending, batch = Spending(store), batch_of("ci-web", time.time())
        store.database.ping()
        link.loses_answer_to = lambda sent: b"COMMIT" in sent
        with pytest.raises(StoreError):
            store.figures.add(batch)
        link.loses_answer_to = lambda sent: False
        store.figures.add(batch)
        spending.check(BUDGETS, all_is_stored=True)

        monkeypatch.setattr(postgres, "OUTAGE_WAIT_SECONDS", 0)
        link.is_up, refused = False, []
        for _ in range(2):
            spending.count("ci-web", "", "m", CALL, subscription=False)
            spending.check(BUDGETS, all_is_stored=True)
            refused.append(spending.overrun("ci-web", ""))
    assert refused[0] is None and "spent $1.20" in refused[1].message
    assert spending.overrun("ci-docs", "") is None


@pytest.mark.parametrize(
    ("principal", "subscription", "said"), [("ci-a", False, 1), ("ci-a", True, 0), ("b", False, 0)]
)
def test_a_call_that_a_budget_cannot_count_is_a_fault(principal, subscription, said):
    spending = Spending(store := memory_store())
    spending.count(principal, "", "team-default", Figures(calls=1, measured=1), subscription)
    spending.check(BUDGETS, all_is_stored=False)
    assert ["team-default" in detail for _, detail in store.faults.snapshot().values()] == [True] * said
