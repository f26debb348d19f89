"""When a history counts as too large without us. tests/e2e/test_aging.py has the warning come from `run`."""

from tersewire.addon.bill.outgrown import Outgrown
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.wire.usage import Usage


def call(model="claude-sonnet-4-5", sent_tokens=1000, **fields):
    fields = {"status": 200, "usages": [Usage(sent_tokens)], "conversation": model, **fields}
    return CallRecord(0, "local", "anthropic", model, "anthropic", "stacked", **fields)


def test_a_request_over_the_size_limit_is_named_until_it_is_small_again():
    outgrown = Outgrown()
    outgrown.note(call(client_bytes=40 * 2**20, sent_bytes=2**20), 1000)
    outgrown.note(call(conversation="a sub-agent's"), 1000)
    assert "40 MB, over the provider's limit of 32" in outgrown.warning()
    outgrown.note(call(client_bytes=2**20, sent_bytes=2**20), 1000)
    assert outgrown.warning() == ""


def test_no_warning_where_the_window_is_larger_unknown_or_proved_larger_than_the_table_says():
    outgrown = Outgrown()
    outgrown.note(call("claude-opus-5-5", 190_000), 250_000)
    outgrown.note(call("my-own-model", 190_000), 250_000)
    outgrown.note(call("claude-sonnet-4-5", 230_000), 250_000)
    assert outgrown.warning() == ""
