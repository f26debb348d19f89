"""Old history becomes summaries or pages, in rare batches, through a real proxy."""

import re

import pytest

from support.model import Say
from support.talk import BOUND_MODEL, Talk, source_file
from tersewire.engines.markers import RETRIEVE_TOOL, ccr_marker, content_hash

AGED = "[COMPRESSED:aging"
WORDS = ("apple", "brook", "cedar", "delta", "ember", "frost", "grove", "heath", "inlet", "jetty", "knoll")


def report(seed, lines=90):
    """Too short to cut at first sight, with nothing to refer back to and few names."""
    words = (" ".join(WORDS[(n * n + seed * k + n * k) % 11] for k in range(1, 10)) for n in range(lines))
    return "".join(f"{seed * 100 + n} {line}\n" for n, line in enumerate(words))


def work(talk, runs=8, idle=6):
    outputs = [report(seed) for seed in range(1, runs + 1)]
    for number, output in enumerate(outputs):
        talk.run(f"./report {number}", output)
    for number in range(idle):
        talk.run(f"touch {number}", "ok")
    return outputs


def fetched(talk, text):
    talk.provider.script(Say(calls=[(RETRIEVE_TOOL, {"hash": content_hash(text)})]))
    return talk.finish()[-1]


@pytest.fixture
def talk(proxy, provider):
    talk = Talk(proxy, provider)
    talk.headers["x_omniroute_compression"] = "aggressive"
    yield talk
    assert provider.violations == []


def test_finished_runs_age_in_rare_batches_that_hold_and_resolve_after_a_restart(serve, provider):
    talk = Talk(serve("--mode", "aggressive"), provider)
    outputs = work(talk, runs=12, idle=10)
    results = talk.finish()
    assert 1 <= len(provider.rewrites()) <= 3
    assert results[0].startswith(AGED)
    assert ccr_marker(outputs[0]) in results[0]
    assert sum(map(len, results)) < sum(map(len, outputs)) / 2
    assert provider.last.history[0].text == talk.messages[0]["content"]
    assert all(seen.tools == provider.last.tools for seen in provider.seen)

    talk.proxy.restart("--mode", "stacked")
    assert talk.finish() == results
    assert fetched(talk, outputs[0]) == outputs[0]
    assert provider.violations == []


def test_a_short_conversation_does_not_repay_a_batch(talk, provider):
    work(talk, runs=5, idle=0)
    talk.finish()
    assert provider.rewrites() == []


def test_a_retrieved_original_never_ages(talk, provider):
    original = report(99)
    talk.use(f"mcp__tersewire__{RETRIEVE_TOOL}", {"hash": content_hash(original)}, original)
    work(talk)
    results = talk.finish()
    assert results[0] == original
    assert results[1].startswith(AGED)


def test_no_back_reference_is_left_pointing_at_text_that_has_gone(talk, provider):
    source = source_file("till", 30)
    talk.run("pytest -q", source)
    talk.read("till.py", source)
    assert "[dedup:ref" in talk.finish()[1]
    work(talk)
    results = talk.finish()
    assert results[0].startswith(AGED)
    assert results[1] == source


def test_bound_text_is_never_rebased_and_the_stats_say_why(serve, provider):
    talk = Talk(serve("--mode", "aggressive"), provider, BOUND_MODEL, thinks=True)
    work(talk)
    assert not any(AGED in result for result in talk.finish())
    assert provider.rewrites() == provider.violations == []
    skips = [(step["engine"], step["reason"]) for step in talk.proxy.stats()["steps"]]
    assert ("aging", "bound") in skips


def test_without_tools_an_old_reply_ages_with_a_plain_notice(proxy, provider):
    talk = Talk(proxy, provider)
    talk.headers["x_omniroute_compression"] = "aggressive"
    del talk.body["tools"]
    for number in range(16):
        provider.script(Say(report(number + 1) if number < 6 else "Yes."))
        talk.send()
        talk.messages.append({"role": "user", "content": f"Question {number}?"})
    sent = provider.last.raw.decode()
    assert re.search(r"\[COMPRESSED:aging \d+ of \d+ lines omitted\]", sent)
    assert "CCR" not in sent
    assert "tools" not in provider.last.body


def test_omniglyph_ages_old_results_into_pages(serve, provider):
    proxy = serve("--mode", "omniglyph", settings={"omniglyph": {"profile": "balanced"}})
    talk = Talk(proxy, provider, "claude-fable-5")
    del talk.body["cache_control"]  # with no cache to lose, a batch pays at once
    outputs = work(talk, runs=10, idle=3)
    results = talk.finish()
    assert [part["type"] for part in provider.last.body["messages"][2]["content"][0]["content"]] == ["text", "image"]
    assert results[0].startswith("[omniglyph:")
    assert results[9] == outputs[9]
    assert fetched(talk, outputs[0]) == outputs[0]
    assert provider.violations == []
