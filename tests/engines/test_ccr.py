"""The ccr engine, and session-dedup's fuzzy matching."""

import pytest

from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.history import History, Shown
from tersewire.engines.markers import ccr_marker, content_hash, is_retrieve_tool
from tersewire.engines.pipeline import Step, compress

LINES = [f"shard {n * n} of region {n} holds {n * 7} rows in its table" for n in range(80)]


def cut(text, role="user", redeemable=True, retrievals=0, **config):
    context = Context(retrievals=lambda digest: retrievals if digest == content_hash(text) else 0)
    return compress(Block(role, text), [Step.of("lite"), Step.of("ccr", config)], context, redeemable)


def test_a_message_keeps_its_opening_words_whole():
    text = "Delete /srv/backups/old " * 40
    result = cut(text)
    assert result.text == f"{'Delete /srv/backups/old ' * 8}Delete… {ccr_marker(text)}"
    assert result.cited == text


@pytest.mark.parametrize(
    ("factor", "retrievals", "least"), [(2, 0, 600), (2, 1, 1200), (2, 2, 1800), (3, 1, 1800), (1, 2, 600)]
)
def test_the_minimum_ramps_up_with_each_retrieval(factor, retrievals, least):
    results = [cut("x" * size, retrievals=retrievals, retrievalRampFactor=factor) for size in (least - 1, least)]
    assert [result.cited is not None for result in results] == [False, True]


@pytest.mark.parametrize(
    ("reason", "options"),
    [
        ("often_retrieved", {"retrievals": 3}),
        ("no_retrieve_tool", {"redeemable": False}),
        ("not_a_message", {"role": "system"}),
        ("not_a_message", {"role": "tool"}),
        ("below_min_chars", {"minChars": 100_000}),
    ],
)
def test_each_skip_has_its_reason(reason, options):
    assert cut("a word  \n" * 9000, **options).steps[1].reason == reason


@pytest.mark.parametrize("name", ["xomniroute_ccr_retrieve", "omniroute_ccr_retrieve_all", "ccr_retrieve"])
def test_a_like_name_is_not_the_retrieve_tool(name):
    assert not is_retrieve_tool(name)


def repeat(lines, command="./shards --wide", redeemable=True, fuzzy=True, citable=True):
    """The same words as an earlier result, wrapped otherwise, so that no run of lines repeats."""
    history, earlier = History(), "\n".join(LINES).replace(" holds", "\nholds")
    history.entries.append(Shown(Block("tool", earlier, Call("Bash", {"command": "./shards"})), earlier, citable))
    block = Block("tool", "\n".join(lines), Call("Bash", {"command": command}))
    return compress(block, [Step.of("session-dedup", {"fuzzy": fuzzy})], Context(history), redeemable)


def test_a_near_repeat_becomes_a_marker_that_says_how_much_is_new():
    lines = ["shard 9 is offline", *LINES]
    notice, *shown = repeat(lines).text.split("\n")
    assert notice.endswith(ccr_marker("\n".join(lines)))
    assert f"81 are new, of which {len(shown)} follow" in notice
    assert shown[0] == "shard 9 is offline"


def test_what_has_changed_is_shown_before_what_was_only_wrapped_anew():
    assert "shard 9 is offline" in repeat([*LINES, "shard 9 is offline"]).text.split("\n")


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        ([line.replace("holds", "lost") for line in LINES], {}),
        (LINES, {"command": "cat shards.txt"}),
        (LINES, {"redeemable": False}),
        (LINES, {"fuzzy": False}),
        (LINES, {"citable": False}),
    ],
)
def test_no_fuzzy_match_for_other_text_for_a_file_or_where_it_could_not_be_followed(lines, options):
    assert repeat(lines, **options).text == "\n".join(lines)
