"""What ages, and when. tests/e2e/test_aging.py has it happen through the proxy."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.talk import long_log, source_file
from tersewire.engines.aggressive import AggressiveConfig
from tersewire.engines.aging import CachePrices, Past, age, is_aged
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context, Skipped
from tersewire.engines.history import History, Shown
from tersewire.engines.pipeline import Step, compress

WARM, COLD = CachePrices(0.1, 1.25), CachePrices(0.1, 1.25, expired=True)
DEDUP = [Step.of("session-dedup")]
SOURCE = source_file(functions=150)


def turn(tool, arguments, text, is_error=False):
    call = Call(tool, arguments)
    return [call, Past(Block("tool", text, call, is_error), text)]


def read(path="shop.py", text=SOURCE):
    return turn("Read", {"file_path": path}, text)


def edit(path, is_error=False):
    return turn("Edit", {"file_path": path, "old_string": "a", "new_string": "b"}, "result", is_error)


def ran(text=None, command="./worker"):
    return turn("Bash", {"command": command}, text or long_log())


def idle(turns):
    return ran("ok", "true") * turns


def said(role, text):
    return [Past(Block(role, text), text)]


def batch(entries, prices=COLD, context=None, **config):
    return age(entries, AggressiveConfig.model_validate(config), prices, DEDUP, context or Context(), redeemable=True)


def aged(entries, **options):
    result = batch(entries, **options)
    return [] if isinstance(result, Skipped) else [at for at, block in result.items() if is_aged(block)]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        pytest.param(ran() + idle(3), [], id="a recent run"),
        pytest.param(ran() + idle(4), [1], id="a finished run"),
        pytest.param(read() + idle(20), [], id="a file read before any edit"),
        pytest.param(read() + idle(30), [1], id="a file never come back to"),
        pytest.param(read() + idle(2) + read(), [1], id="a superseded read"),
        pytest.param(read() + idle(2) + turn("Read", {"file_path": "shop.py"}, SOURCE, True), [], id="a failed reread"),
        pytest.param(read() + edit("shop.py") + idle(12), [1], id="a file finished with"),
        pytest.param(read() + edit("shop.py") + idle(30) + edit("shop.py"), [], id="a file being worked on"),
        pytest.param(read() + edit("shop.py", is_error=True) + idle(4), [], id="a read and then a failed edit"),
        pytest.param(said("user", long_log()) + said("system", long_log()) + idle(40), [], id="instructions"),
    ],
)
def test_only_what_the_agent_has_finished_with_ages(entries, expected):
    assert aged(entries) == expected


def test_the_settings_and_exclusions_hold_it_back():
    entries = read() + ran() + said("assistant", long_log("reply")) + idle(31)
    assert aged(entries) == [1, 3, 4]
    assert aged(entries, toolStrategies={"fileContent": False}) == [3, 4]
    assert aged(entries, summarizerEnabled=False) == [1, 3]
    assert aged(entries, thresholds={"fullSummary": 50}) == [3]
    assert aged(entries, thresholds={"verbatim": 50}) == aged(entries, minSavingsThreshold=1) == []
    assert aged(entries, context=Context(excluded=lambda block: block.path == "shop.py")) == [3, 4]


def test_a_batch_waits_until_it_repays_the_cache_or_the_cache_has_expired():
    before, after = said("user", "x" * 200_000), said("user", "y" * 200_000)
    assert batch(ran() + after + idle(10), WARM) == Skipped("not_profitable")
    assert aged(ran() + after + idle(10), prices=COLD) == [1]
    assert aged(before + ran() + idle(10), prices=WARM) == [2]
    assert batch(before + ran() + idle(10), replace(WARM, keeps_prefix=False)) == Skipped("not_profitable")


def test_a_summary_shows_whole_lines_of_the_file_and_its_other_names():
    source = SOURCE.replace("* 77\n", "* TAX_TABLE\n").replace("\n", "\r\n")
    notice, *lines, names = batch(read(text=source) + idle(30))[1].text.split("\n")
    total = source.count("\n") + 1
    assert notice.startswith(f"[COMPRESSED:aging {total - len(lines)} of {total} lines omitted] [CCR retrieve")
    assert set() < set(lines) < set(source.split("\n"))
    assert {"shop_step_99"} < set(names.split())


def test_text_that_a_bound_block_refers_to_stays():
    call, result = read("till.py")
    reference = replace(result, sent="[dedup:ref sha=0 as above]", rewritable=False)
    assert batch([*ran(), call, reference, *idle(10)]) == Skipped("bound")


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 2), st.integers(0, 4)), min_size=2, max_size=6))
def test_after_a_batch_each_block_is_a_summary_or_has_all_its_lines_in_view(turns):
    entries, history = [], History()
    for number, (is_read, which, pause) in enumerate(turns):
        text = "\n".join(f"value_{which} = compute(basket, {n})" for n in range(400))
        for entry in (read(f"{number}.py", text) if is_read else ran(text, f"pytest -k {number}")) + idle(pause):
            if isinstance(entry, Past):
                entry = replace(entry, sent=compress(entry.block, DEDUP, Context(history)).text)
            entries.append(entry)
            history.entries.append(Shown(entry.block, entry.sent) if isinstance(entry, Past) else entry)
    changed = batch(entries)
    in_view = set()
    for at, entry in enumerate(entries):
        new = None if isinstance(changed, Skipped) else changed.get(at)
        if isinstance(entry, Past):
            in_view.update((new.text if new else entry.sent).split("\n"))
            assert (new and is_aged(new)) or in_view.issuperset(entry.block.text.split("\n"))
