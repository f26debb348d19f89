"""The rule that chooses a policy, played on plain numbers."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tersewire.addon.bill.model import NOTHING, Cached, Marks, Prompt, bill, cost
from tersewire.addon.cache.simulation import Recorded, Simulation
from tersewire.addon.settings.model import CacheLevers
from tersewire.addon.wire.cache_rules import rules_for
from tersewire.addon.wire.usage import Usage

RULES = rules_for("anthropic", "anthropic", "claude-opus-5-5")
MINUTE, HOUR, DAY, HEAD = 60, 3600, 86_400, 10_000


class Person:
    def __init__(self, rules=RULES, **levers):
        self.rules, self.simulation, self.now = rules, Simulation(CacheLevers(**levers)), 1e9
        self.heads, self.plain, self.paid, self.most_behind = {}, 0, 0, 0

    def talk(self, *pauses, then=DAY, kind="agent", first=40_000, **facts):
        """A conversation. Gives each call's usage with us, and sets `refreshes` to the count after its last call."""
        key, history, usages = object(), NOTHING, []
        for number, pause in enumerate([0, *pauses]):
            self.wait(pause)
            prompt = Prompt(self.now, HEAD + first + 1000 * number, HEAD, history.tokens)
            plain = bill(self.rules, prompt, Marks(300, 300, prompt.tokens), self.heads.get(kind, NOTHING), history)
            self.heads[kind], history, follows = plain.head, plain.history, key if number else None
            call = Recorded(self.now, self.rules, plain.usage(Usage()), key, follows, HEAD, kind, kind, **facts)
            call.may_refresh = True
            usages.append(self.simulation.play(call).usage)
            self.plain, self.paid = self.plain + plain.cost, self.paid + cost(self.rules, usages[-1])
        self.wait(then)
        return usages

    def wait(self, seconds):
        self.now += seconds
        sent = self.simulation.refreshes(self.now)
        self.refreshes, self.paid = len(sent), self.paid + sum(cost(self.rules, usage) for _, usage in sent)
        self.most_behind = max(self.most_behind, self.paid - self.plain)


def test_the_bill_of_a_prompt():
    head, history, marks = Cached(10_000, 0, 3600), Cached(30_000, 0, 300), Marks(3600, 300, 31_000)
    warm, lapsed, cold = (
        bill(RULES, Prompt(at, 32_000, 10_000, 30_000), marks, head, history) for at in (299, 300, 3600)
    )
    assert warm.usage(Usage()) == Usage(1000, 30_000, 1000)
    assert (warm.cost, warm.head, warm.history) == (3750, Cached(10_000, 299, 3600), Cached(31_000, 299, 300))
    assert lapsed.usage(Usage()) == Usage(1000, 10_000, 21_000)
    assert cold.usage(Usage()) == Usage(1000, 0, 21_000, 10_000)
    assert bill(RULES, Prompt(1, 32_000, 10_000, 30_000), Marks(), head, history).cost == 32_000
    assert bill(RULES, Prompt(1, 400), Marks(0, 300, 400)).cost == 400


def test_an_hour_on_top_of_five_minutes_lasts_five_minutes():
    found = bill(RULES, Prompt(1, 32_000, 0, 30_000), Marks(0, 3600, 32_000), history=Cached(30_000, 0, 300))
    assert (found.written_long, found.history.lifetime) == (2000, 300)


@pytest.mark.parametrize(
    ("model", "awaits_tool", "count"),
    [
        ("claude-opus-5-5", False, 3),
        ("claude-opus-5-5", True, 12),
        ("claude-opus-4-6", False, 1),
        ("claude-opus-4-6", True, 6),
    ],
)
def test_a_pause_stakes_little_and_more_while_a_tool_call_is_open(model, awaits_tool, count):
    person = Person(rules_for("anthropic", "anthropic", model), keep_warm=True, max_refreshes=100)
    person.talk(10, awaits_tool=awaits_tool)
    assert person.refreshes == count


def test_a_conversation_that_is_over_gets_no_refresh():
    person = Person(keep_warm=True)
    person.talk(10, is_last=True)
    assert person.refreshes == 0
    person.talk(10, then=20, awaits_tool=True)
    person.talk(10)
    assert person.refreshes == 3


def test_refreshes_stop_after_four_losses_and_come_back_on_evidence_alone():
    person, counts = Person(keep_warm=True, lifetime=False), []
    for _ in range(6):
        person.talk(10, then=30 * DAY)
        counts.append(person.refreshes)
    assert counts == [3, 3, 3, 3, 0, 0]
    assert person.talk(10 * MINUTE)[-1].cache_read <= HEAD
    assert person.talk(10 * MINUTE)[-1].cache_read > HEAD


def test_a_policy_stays_while_it_is_ahead_and_its_lead_fades_with_new_calls():
    person = Person(keep_warm=True, lifetime=False)
    for _ in range(100):
        person.talk()
    for _ in range(9):  # these take off most of the lead
        person.talk(10 * MINUTE)
    assert person.refreshes == 0

    person = Person(keep_warm=True, lifetime=False)
    for _ in range(100):
        person.talk()
    for _ in range(300):
        person.talk(*[10] * 10, is_last=True)
    person.talk(10 * MINUTE)
    assert person.refreshes == 3


def test_the_head_gets_an_hour_once_it_has_been_written_twice():
    first, lapsed, again = Person().talk(10 * MINUTE, 50 * MINUTE)
    assert (first.cache_write_1h, lapsed.cache_write_1h) == (0, HEAD)
    assert (again.cache_read, again.cache_write_1h) == (HEAD, 0)


def test_one_long_pause_does_not_bring_the_hour_but_a_habit_does():
    person = Person()
    person.talk(30 * MINUTE, first=900_000)
    assert person.talk()[0].cache_write_1h == HEAD
    person = Person()
    for _ in range(3):
        person.talk(*[30 * MINUTE] * 4)
    first, paused = person.talk(30 * MINUTE)
    assert first.cache_write_1h == first.prompt == paused.cache_read


def test_the_hour_is_tried_on_new_work_but_not_on_a_helper():
    person = Person()
    for _ in range(9):
        person.talk(*[30 * MINUTE] * 4)
    assert person.talk(kind="helper", is_helper=True)[0].cache_write_1h == 0
    runs = [person.talk(kind="script")[0].cache_write_1h for _ in range(8)]
    assert runs == [50_000] * 3 + [HEAD] * 2 + [0] * 3
    assert person.talk()[0].cache_write_1h == 50_000


def test_one_call_runs_stop_paying_for_an_hour():
    person = Person()
    for _ in range(3):
        person.talk(7 * MINUTE, 12 * MINUTE, 25 * MINUTE, first=5000)
    runs = [person.talk(then=2 * HOUR, first=8000)[0].cache_write_1h for _ in range(120)]
    assert not any(runs[40:])


@given(st.lists(st.lists(st.sampled_from([10, 400, 1500, 5000]), max_size=5), max_size=12), st.booleans())
def test_with_no_lever_the_bill_is_the_recorded_one_and_with_them_little_is_staked(conversations, keep_warm):
    idle, busy = Person(marks=False, lifetime=False), Person(keep_warm=keep_warm)
    for pauses in conversations:
        idle.talk(*pauses)
        busy.talk(*pauses)
    assert idle.paid == idle.plain
    assert busy.most_behind < 3 * 55_000
    assert busy.simulation.refreshes(math.inf) == []
