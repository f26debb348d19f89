"""Sharing a meter's rises, on made-up accounts whose weights are known."""

from statistics import median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.accounts import START, Account, made_up, shares, work, worst_error
from tersewire.addon.bill import limits, limits_wording, terminal
from tersewire.addon.store import memory_store
from tersewire.addon.store.figures import EVERYONE, Batch
from tersewire.addon.store.levels import Level
from tersewire.addon.wire.usage import Usage

ONE_PERCENT = Usage(output=3000)


def steady(account, conversation, calls):
    for _ in range(calls):
        account.now += 20
        account.call(conversation, ONE_PERCENT)


@pytest.mark.parametrize("lag", [0, 1])
def test_conversations_and_causes_are_found_whether_or_not_a_reading_counts_its_own_call(lag):
    accounts = [work(made_up(seed, lag=lag), seed, windows=3) for seed in range(6)]
    reports = [(account, limit) for account in accounts for limit in account.report()]
    assert len(reports) >= 5
    assert max(worst_error(shares(limit), account.truth()) for account, limit in reports) < 3
    assert median(worst_error(limit["causes"], account.truth(by=1)) for account, limit in reports) < 2.5
    assert max(limit["elsewherePct"] for _, limit in reports) <= 1


@pytest.mark.parametrize(("read", "low", "high"), [(0, 0, 0.6), (0.1, 6, 10)])
def test_the_weights_leave_the_guess_for_the_accounts_own(read, low, high):
    (limit,) = work(Account(read=read, tokens_per_percent=30_000), seed=1, windows=4).report()
    assert low < limit["weights"]["reads"] < high  # the guess is 0.0125


@pytest.mark.parametrize("pause", [0, 3000])
def test_a_rise_that_our_calls_cannot_explain_is_elsewhere(pause):
    account = Account()
    account.use_elsewhere(7)
    steady(account, "a", 12)
    account.now += pause
    account.use_elsewhere(20)
    steady(account, "b", 9)
    assert shares(account.report()[0]) == pytest.approx({"a": 12, "b": 8, "elsewhere": 27}, abs=1)


def test_a_rise_in_a_pause_is_not_put_on_the_small_call_before_it():
    account = Account()
    account.call("a", Usage(output=10))
    account.now += 3000
    account.use_elsewhere(30)
    account.call("a", Usage(output=10))
    assert shares(account.report()[0]) == {"a": 0, "elsewhere": 30}


@pytest.mark.parametrize("lag", [0, 1, 2])
def test_a_cold_return_is_named_in_the_last_line(lag):
    account = Account(lag=lag)
    steady(account, "b", 14 + (lag == 0))
    steady(account, "a", 22)
    account.now += 70 * 60
    account.call("a", Usage(cache_write_1h=163_640), cold=163_640, pause=70 * 60)
    steady(account, "a", 6 + lag)
    line = limits_wording.of_run(account.report(), {"a"}, account.now)
    assert line.startswith(f"5-hour limit: {54 + (lag == 0)}% used, resets ")
    assert line.endswith(f"This conversation: {40 + (lag == 2)}%, of which 12 for coming back after 70 minutes.")


def test_a_large_last_call_is_said_to_be_still_to_come():
    account = Account()
    steady(account, "a", 10)
    account.call("a", Usage(output=60_000))
    assert limits_wording.use_by(account.report()[0]["conversations"]).startswith("10%, and about 20 more")


def test_it_runs_out_at_the_pace_of_the_last_hour():
    account = Account()
    for _ in range(61):
        account.call("a", ONE_PERCENT)
        account.now += 120
    assert account.report()[0]["runsOutAt"] == pytest.approx(START + 200 * 60, abs=300)
    account.now += 3600
    assert account.report()[0]["runsOutAt"] is None
    account.now = account.resets_at
    assert account.report() == []


def test_a_wavering_reset_a_stale_reading_and_a_second_meter_do_not_move_the_figure():
    def seen(at, used, resets_at):
        return Level("ann", "codex-1", "5h", START + resets_at, used, "a", "", "m", START + at, START + at, 1, fresh=1)

    rows = [seen(0, 6, 9000), seen(5, 2, 9700), seen(10, 7, 9001), seen(20, 8, 8999), seen(25, 7, 9000)]
    assert [each["usedPct"] for each in limits.report([*rows, seen(30, 2, 9700)], START + 40)] == [8]
    reset_early = seen(35, 0, 18_000)
    assert [each["usedPct"] for each in limits.report([*rows, reset_early], START + 40)] == [0]


def test_a_sum_is_said_in_the_shortest_limit_that_holds_it():
    known = [{"account": "a", "window": "5h", "pctPerDollar": 4}, {"account": "a", "window": "7d", "pctPerDollar": 0.5}]
    said = [limits_wording.share(limits.share_of(known, amount)) for amount in (3, 60, 600)]
    assert said == ["12% of a 5-hour limit", "30% of a weekly limit", "300% of a weekly limit"]
    assert limits.share_of([], 3) is limits.share_of([*known, known[0] | {"account": "b"}], 3) is None


def test_a_large_team_gets_every_reading_and_the_parts_of_those_who_called_last(tmp_path, capsys):
    steady(account := Account(), "a", 5)
    store = memory_store(tmp_path)
    for n in range(8):
        rows = [row._replace(principal=f"p{n}", last_at=row.last_at + n) for row in account.levels]
        store.figures.add(Batch(levels=rows))
    team = limits.stored(store.figures, EVERYONE, account.now)
    assert [(each["person"], each["usedPct"], len(each["conversations"])) for each in team] == [
        (f"p{n}", 4, n >= 2) for n in reversed(range(8))
    ]
    assert shares(*limits.stored(store.figures, "p0", account.now)) == {"a": 4, "elsewhere": 0}
    terminal.print_limits(team, account.now)
    assert capsys.readouterr().out.count("5-hour limit: 4% used") == 8


AMOUNTS = st.sampled_from([0, 1e-9, 0.01, 3, 1e6])


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 100), st.sampled_from("abc"), st.integers(0, 9000), *[AMOUNTS] * 3), min_size=1)
)
def test_the_parts_add_up_to_the_reading_whatever_the_meter_did(calls):
    rows = [
        Level("ann", "codex-1", "5h", START, used, name, name, name, at, at, 1, output, fresh, reads=reads)
        for used, name, at, output, fresh, reads in calls
    ]
    (limit,) = limits.report(rows, START - 60)
    assert limit["usedPct"] == max(row.used for row in rows)
    assert min(shares(limit).values()) >= 0
    for parts in limit["conversations"], limit["projects"], [{"pct": each} for each in limit["causes"].values()]:
        assert sum(each["pct"] for each in parts) + limit["elsewherePct"] == pytest.approx(limit["usedPct"], abs=0.05)
