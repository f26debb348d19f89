import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tersewire.addon.bill.estimate import Estimator
from tersewire.addon.bill.measures import Measurer
from tersewire.addon.bill.prices import Price
from tersewire.addon.bill.records import CacheReport, CallRecord, Change, Decided, Miss, News
from tersewire.addon.bill.tokens import CHARS_PER_TOKEN
from tersewire.addon.store.amounts import SPEND, Figures
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.pipeline import Compressed, StepReport

# One plain token costs a dollar, so that bills can be checked by eye.
TARIFF = ((0, Price(1e6, 5e6, 0.1e6, 1.25e6, 2e6)),)


def text(tokens):
    return "x" * round(tokens * CHARS_PER_TOKEN)


class Conversation:
    """Each turn adds one result, of `before` tokens as the client wrote it and `after` as it was sent."""

    def __init__(self):
        self.changes, self.turns, self.chars = [], 0, 0
        self.restart()

    def restart(self):
        self.news = News()
        self.measurer, self.estimator = Measurer(lambda text: round(len(text) / CHARS_PER_TOKEN)), Estimator()

    def turn(self, before, after, *usages, kind=Kind.OUTPUT, tariff=TARIFF, **fields):
        self.turns += 1
        original, sent = text(before), text(after)
        self.chars += len(original)
        self.changes = [] if fields.get("is_delta") else [replace(change, fresh=False) for change in self.changes]
        if before != after:
            self.changes.append(Change(b"%d" % self.turns, original, sent, fresh=True))
        result = Compressed(sent, kind, (StepReport("lite", "ran", "", original, sent),))
        call = CallRecord(self.turns, "local", "anthropic", "m", "anthropic", "stacked", status=200, chars=self.chars)
        call.tip, call.previous_tip = b"%d" % self.turns, b"%d" % (self.turns - 1)
        call.changes, call.decided, call.usages = self.changes, [Decided(Block("tool", original), result)], usages
        self.last = self.estimator.estimate(
            self.measurer.measure(self.news.of(replace(call, **fields))), lambda _: tariff
        )
        spend = sum(getattr(self.last.figures, f"spend_{kind}") for kind in SPEND)
        assert spend == pytest.approx(self.last.figures.bill_after)
        return self.last.figures


def test_a_saving_on_text_that_is_then_read_from_cache_is_priced_at_the_cache_rate():
    talk = Conversation()
    assert talk.turn(1000, 400, Usage(cache_write=400)).saved == pytest.approx(600 * 1.25)
    later = talk.turn(50, 50, Usage(cache_read=400, cache_write=50))
    assert (later.tokens_saved, later.saved) == (600, pytest.approx(600 * 0.1))
    assert talk.last.engines["lite"] == pytest.approx((600, 60))


@given(st.lists(st.tuples(st.integers(1, 390), st.integers(0, 5000), st.booleans()), min_size=1, max_size=12))
def test_the_estimate_equals_the_difference_of_two_metered_bills(turns):
    talk, total = Conversation(), Figures()
    plain = sent = plain_bill = sent_bill = 0
    for after, removed, lapsed in turns:
        old_price = 1.25 if lapsed else 0.1
        plain_bill += plain * old_price + (after + removed) * 1.25
        sent_bill += sent * old_price + after * 1.25
        read = 0 if lapsed else sent
        total += talk.turn(after + removed, after, Usage(0, read, sent + after - read))
        plain, sent = plain + after + removed, sent + after
    assert total.bill_before == pytest.approx(plain_bill)
    assert total.saved == pytest.approx(plain_bill - sent_bill, abs=1e-6)


@pytest.mark.parametrize(("usage", "price"), [(Usage(input=400), 1), (Usage(cache_write_1h=400), 2)])
def test_removed_tokens_cost_what_their_neighbours_did(usage, price):
    assert Conversation().turn(1000, 400, usage).saved == pytest.approx(600 * price)


@pytest.mark.parametrize(("before", "after", "saved"), [(1200, 800, 400), (800, 1200, 800 - 2400)])
def test_a_long_prompts_surcharge_is_charged_to_us_but_never_credited(before, after, saved):
    tariff = (*TARIFF, (1000, Price(2e6, 5e6, 0.2e6, 2.5e6, 4e6)))
    assert Conversation().turn(before, after, Usage(input=after), tariff=tariff).saved == pytest.approx(saved)


def test_output_counts_in_the_bill_but_not_in_the_saving():
    figures = Conversation().turn(1000, 400, Usage(input=400, output=200))
    assert (figures.input_bill_saved_percent, figures.bill_saved_percent) == (60, 30)


def test_a_hidden_retrieval_round_is_charged_to_us():
    rounds = Usage(cache_write=400, output=20), Usage(cache_read=400, cache_write=1020, output=100)
    figures = Conversation().turn(1000, 400, *rounds, retrievals=1)
    cost = 20 * 5 + 400 * 0.1 + 1020 * 1.25
    assert (figures.retrieval_cost, figures.saved) == pytest.approx((cost, 600 * 1.25 - cost))
    assert figures.saved < 0


def test_a_call_made_only_to_retrieve_is_charged_to_us_and_so_is_carrying_its_result():
    talk = Conversation()
    talk.turn(1000, 300, Usage(cache_write=300))
    fetch = talk.turn(1000, 1000, Usage(cache_read=300, cache_write=1000), kind=Kind.RETRIEVED)
    assert (fetch.retrievals, fetch.saved) == (1, pytest.approx(-(30 + 1250)))
    assert talk.turn(10, 10, Usage(cache_read=1300, cache_write=10)).saved == pytest.approx(-300 * 0.1)


@pytest.mark.parametrize(("at", "cost"), [(2, 1000 * 1.15), (5000, 0)])
def test_the_cache_miss_of_a_rebase_is_ours_unless_the_cache_had_lapsed(at, cost):
    talk = Conversation()
    talk.turn(1000, 1000, Usage(cache_write=1000))
    talk.changes = [Change(b"aged", text(1000), text(100))]
    figures = talk.turn(50, 50, Usage(cache_write=150), rebased=True, at=at, cache=CacheReport(was_kept=at < 300))
    assert (figures.rebase_cost, figures.saved) == pytest.approx((cost, 900 * 1.25 - cost))
    assert list(talk.last.engines) == ["aging"]


def test_a_delta_request_keeps_the_saving_on_the_history_that_the_provider_holds():
    talk = Conversation()
    talk.turn(1000, 400, Usage(cache_write=400))
    assert talk.turn(50, 50, Usage(cache_read=400, cache_write=50), is_delta=True).saved == pytest.approx(60)


def test_after_a_restart_old_changes_are_still_priced_as_cached():
    talk = Conversation()
    talk.turn(1000, 400, Usage(cache_write=400))
    talk.restart()
    assert talk.turn(300, 100, Usage(cache_read=400, cache_write=100)).saved == pytest.approx(60 + 250)


@pytest.mark.parametrize("reason", [{"tariff": ()}, {"subscription": True}])
def test_unknown_models_and_subscriptions_get_tokens_and_no_money(reason):
    figures = Conversation().turn(1000, 400, Usage(input=400), **reason)
    assert (figures.priced, figures.saved, figures.bill_before, figures.unpriced_tokens_saved) == (0, 0, 0, 600)


def test_a_failed_call_saves_nothing():
    figures = Conversation().turn(1000, 400, status=429)
    assert (figures.calls, figures.tokens_saved, figures.saved) == (1, 0, 0)


def test_a_reply_without_usage_is_assumed_to_have_hit_the_cache():
    talk = Conversation()
    talk.turn(3000, 2400, cache=CacheReport(lifetime_seconds=300))
    figures = talk.turn(50, 50, cache=CacheReport(lifetime_seconds=300))
    assert (figures.measured, figures.saved) == (0, pytest.approx(60))


def test_a_models_own_tokenizer_is_learnt_from_its_usage():
    talk, prompt = Conversation(), 0
    for _ in range(5):
        figures = talk.turn(2000, 1000, Usage(input=(prompt := prompt + 1300)))
    assert figures.tokens_saved == pytest.approx(5 * 1300, rel=0.01)


def test_a_longer_lifetime_is_charged_its_dearer_writes_and_credited_the_lapse_that_it_spared():
    talk = Conversation()
    first = talk.turn(1000, 400, Usage(cache_write_1h=400), cache=CacheReport(Usage(cache_write=400)))
    assert first.saved == pytest.approx(1000 * 1.25 - 400 * 2)
    later = talk.turn(50, 50, Usage(0, 400, 0, 50), cache=CacheReport(Usage(cache_write=450)), at=900)
    assert later.saved == pytest.approx(1050 * 1.25 - 400 * 0.1 - 50 * 2)


def test_a_script_without_marks_would_have_paid_the_plain_price_for_all_of_it():
    talk = Conversation()
    talk.turn(1000, 400, Usage(input=400))
    assert talk.turn(50, 50, Usage(0, 400, 50), cache=CacheReport(Usage(450))).bill_before == pytest.approx(1050)


def test_a_refresh_is_a_cost_and_no_call_of_the_clients():
    figures = Conversation().turn(0, 0, Usage(cache_read=4000), own=True)
    assert (figures.calls, figures.own_calls, figures.tokens_saved) == (0, 1, 0)
    assert (figures.saved, figures.spend_own) == pytest.approx((-400, 400))


@pytest.mark.parametrize(("usage", "rate"), [(Usage(cache_write=1000), 1.25), (Usage(input=1000), 1)])
def test_a_miss_is_the_part_of_the_uncached_text_that_was_cached_before(usage, rate):
    figures = Conversation().turn(9, 9, usage, cache=CacheReport(miss=Miss("expired", 900)))
    assert (figures.spend_misses, figures.spend_writes + figures.spend_uncached) == pytest.approx(
        (900 * rate, 100 * rate)
    )


def test_a_subscriptions_saving_is_valued_at_api_prices_apart_from_the_bill():
    figures = Conversation().turn(1000, 400, Usage(input=400), subscription=True)
    assert (figures.flat_before, figures.flat_saved, figures.spend_uncached) == pytest.approx((1000, 600, 0))


def test_the_retry_of_a_failed_rebase_bears_its_cost():
    talk = Conversation()
    talk.turn(1000, 900, Usage(cache_write=900))
    talk.changes = [Change(b"aged", text(1000), text(100))]
    talk.turn(0, 0, rebased=True, status=529)
    retry = talk.turn(0, 0, Usage(cache_write=100), tip=b"2", previous_tip=b"1", cache=CacheReport(was_kept=True))
    assert (retry.tokens_saved, retry.rebase_cost) == (900, pytest.approx(1000 * 1.15))
