"""What a model or a person gets for each way of asking for a block."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.proxy import tersewire
from tersewire.addon.retrieval import tool as retrieval_tool
from tersewire.addon.retrieval.ccr import Ccr
from tersewire.addon.retrieval.selection import Retrieval
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import open_store
from tersewire.engines.markers import ccr_marker, content_hash

TEXT = "alpha\r\nbeta é\r\n\r\nbeta é\r\ngamma\r\n"
HASH = content_hash(TEXT)


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("ccr")


@pytest.fixture(scope="module")
def ask(data_dir):
    (config := data_dir / "config.yaml").write_text("ccrStore: {maxMcpFullBytes: 8192}")
    store = open_store(data_dir)
    blocks = Ccr(store, LiveSettings(store, config))
    blocks.put("local", TEXT)

    def answer(text=TEXT, **arguments):
        return blocks.answer("local", {"hash": blocks.put("local", text)["reference"]["hash"], **arguments})

    return answer


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, TEXT),
        ({"hash": ccr_marker(TEXT)}, TEXT),
        ({"hash": f" ccr://{HASH.upper()} "}, TEXT),
        ({"mode": "full", "n": 0, "pattern": "", "start": None, "reason": "to see"}, TEXT),
        ({"mode": "head", "n": 1}, "alpha\r"),
        ({"n": "1"}, "alpha\r"),
        ({"mode": "tail", "n": 2}, "beta é\r\ngamma\r"),
        ({"mode": "lines", "start": 4, "end": 99}, "beta é\r\ngamma\r"),
        ({"start": 0, "end": 1}, "alpha\r"),
        ({"start": 3, "end": 3}, "[These lines are blank.]"),
        ({"start": 6, "end": 7}, "[The block has only 5 lines.]"),
        ({"mode": "grep", "pattern": "é$"}, "2:beta é\r\n4:beta é\r"),
        ({"pattern": "(?i)BETA", "unique": True}, "2:beta é\r"),
        ({"pattern": "delta"}, "[None of the 5 lines matches.]"),
        ({"mode": "stats"}, json.dumps({"lines": 5, "chars": 32, "bytes": 34})),
        ({"offset": 99}, "[The answer has only 32 characters.]"),
    ],
)
def test_each_mode(ask, arguments, expected):
    assert ask(**arguments) == expected


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"hash": "0" * 24}, "repeat the original call"),
        ({"hash": HASH[:8]}, "Copy all 24 hex digits"),
        ({"hash": None}, "hash"),
        ({"mode": "middle"}, "mode"),
        ({"mode": "lines", "start": 4, "end": 2}, "start <= end"),
        ({"mode": "grep"}, "needs a pattern"),
        ({"pattern": "(?<=a)b"}, "RE2 has no lookaround"),
        ({"pattern": "a" * 513}, "512"),
        ({"mode": "head", "n": 10_001}, "10000"),
    ],
)
def test_a_wrong_call_is_told_what_to_correct(ask, arguments, advice):
    answer = ask(**arguments)
    assert answer.startswith("Error: ")
    assert advice in answer


@given(st.dictionaries(st.sampled_from(list(Retrieval.model_fields)), st.from_type(int | str | list[int] | None)))
def test_no_arguments_raise_or_get_an_empty_answer(ask, arguments):
    assert ask(**arguments).strip()


def test_the_model_is_told_of_every_argument():
    assert retrieval_tool.PARAMETERS["properties"].keys() == Retrieval.model_fields.keys()


@pytest.mark.parametrize("text", ["日本語 and more\n" * 2000, "😀" * 9000])
def test_a_large_block_says_how_to_page_and_its_pages_add_up(ask, text):
    assert "give offset 0" in ask(text)
    pages, offset = [], 0
    while more := re.search(r"\n\[\d+ more characters .* offset (\d+)\.\]\Z", answer := ask(text, offset=offset)):
        pages.append(answer[: more.start()])
        offset = int(more[1])
    assert "".join([*pages, answer]) == text
    assert 4096 < max(len(page.encode()) for page in pages) <= 8192


def test_grep_stops_at_a_thousand_matches_and_says_so(ask):
    *matches, note = ask("x\n" * 1500, pattern="x").split("\n")
    assert len(matches) == 1000
    assert "the next is on line 1001" in note


@pytest.mark.usefixtures("ask")
def test_the_command_prints_the_exact_text_or_a_part(data_dir):
    whole = tersewire("retrieve", ccr_marker(TEXT), "--data-dir", data_dir, text=False)
    assert (whole.returncode, whole.stdout) == (0, TEXT.encode())
    assert tersewire("retrieve", HASH, "--pattern", "gam", "--data-dir", data_dir).stdout == "5:gamma\n"


@pytest.mark.usefixtures("ask")
@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--principal", "bob"], "no block"), (["--pattern", "("], "pattern")]
)
def test_the_command_names_the_cause_of_a_failure(data_dir, arguments, cause):
    result = tersewire("retrieve", HASH, *arguments, "--data-dir", data_dir)
    assert result.returncode != 0
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
