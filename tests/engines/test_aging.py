"""What ages, and when. tests/e2e/test_aging.py has it happen through the proxy."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from support.talk import long_log, source_file
from tersewire.engines.aggressive import AggressiveConfig
from tersewire.engines.aging import CacheTerms, age, is_aged
from tersewire.engines.aging.economics import calls_to_come
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context, Skipped
from tersewire.engines.history import History, Shown
from tersewire.engines.pipeline import Step, compress

WARM, COLD = CacheTerms(0.1, 1.25, warm=True), CacheTerms(0.1, 1.25, warm=False)
DEDUP = [Step.of("session-dedup")]
SOURCE, SHORT = source_file(functions=150), source_file(functions=50)


def turn(tool, arguments, text, is_error=False):
    call = Call(tool, arguments)
    return [call, Shown(Block("tool", text, call, is_error), text)]


def read(path="shop.py", text=SOURCE):
    return turn("Read", {"file_path": path}, text)


def edit(path, is_error=False):
    return turn("Edit", {"file_path": path, "old_string": "a", "new_string": "b"}, "result", is_error)


def ran(text=None, command="./worker"):
    return turn("Bash", {"command": command}, text or long_log())


def idle(turns):
    return ran("ok", "true") * turns


def said(role, text):
    return [Shown(Block(role, text), text)]


def new_turn(text="Thanks. Now the next thing."):
    return said("assistant", "Done.") + said("user", text)


def batch(entries, terms=COLD, context=None, may_change=lambda _at: True, **config):
    context = context or Context()
    context.history.entries += entries
    return age(AggressiveConfig.model_validate(config), terms, DEDUP, context, True, may_change=may_change)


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
        pytest.param(read("design.md") + idle(12), [1], id="a document"),
        pytest.param(read() + edit("a.py") * 30 + edit("b.py"), [], id="a file that waits for its turn to be edited"),
        pytest.param(read() + edit("till.py") + idle(4) + new_turn(), [1], id="a file that a finished task only read"),
        pytest.param(read() + idle(8) + new_turn("Go ahead."), [], id="a file read for a plan"),
        pytest.param(read() + idle(40) + new_turn("Fix src/shop.py."), [], id="a file that the user names"),
        pytest.param(read() + idle(2) + read(), [1], id="a superseded read"),
        pytest.param(
            ran(SOURCE[:3000], "head -90 shop.py") + idle(2) + read("src/shop.py"),
            [1],
            id="a part of a file that was then read whole",
        ),
        pytest.param(read() + idle(2) + read(text=SOURCE[:3000]), [], id="a file of which a part was read again"),
        pytest.param(read() + idle(2) + read(text=source_file("till", 150)), [], id="a file that is now another"),
        pytest.param(read() + idle(2) + turn("Read", {"file_path": "shop.py"}, SOURCE, True), [], id="a failed reread"),
        pytest.param(read(text=SHORT) + edit("shop.py") + idle(12) + new_turn(), [], id="a file lately edited"),
        pytest.param(read() + edit("shop.py") + idle(12), [1], id="a long file lately edited"),
        pytest.param(read(text=SHORT) + edit("shop.py") + idle(30), [1], id="a file finished with"),
        pytest.param(read() + edit("shop.py") + idle(30) + edit("shop.py"), [], id="a file being worked on"),
        pytest.param(read() + edit("shop.py", is_error=True) + idle(4), [], id="a read and then a failed edit"),
        pytest.param(said("assistant", long_log()) + said("user", "Do it.") + idle(40), [], id="a plan under way"),
        pytest.param(
            said("assistant", long_log()) + said("user", "Do it.") + idle(5) + new_turn(), [0], id="a plan done"
        ),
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
    assert aged(entries, thresholds={"verbatim": 50}) == []
    assert aged(entries, terms=WARM) == [1, 3, 4]
    assert aged(entries, terms=WARM, minSavingsThreshold=1) == []
    assert aged(entries, context=Context(excluded=lambda block: block.path == "shop.py")) == [3, 4]


def test_a_batch_waits_until_it_repays_the_cache_or_the_cache_has_expired():
    before, after = said("user", "x" * 200_000), said("user", "y" * 200_000)
    assert batch(ran() + after + idle(10), WARM) == Skipped("not_profitable")
    assert aged(ran() + after + idle(10), terms=COLD) == [1]
    assert aged(before + ran() + idle(10), terms=WARM) == [2]
    assert batch(before + ran() + idle(10), replace(WARM, keeps_prefix=False)) == Skipped("not_profitable")


def test_a_lapsed_cache_takes_even_a_little_but_a_call_that_is_never_cached_waits_for_more():
    entries = said("user", "x" * 200_000) + ran(long_log(lines=60)) + idle(10)
    assert aged(entries, terms=COLD) == [2]
    assert aged(entries, terms=CacheTerms(1, 1, warm=False, caches=False)) == []


def test_on_a_warm_cache_the_users_own_conversations_decide():
    entries = ran() + said("user", "y" * 40_000) + idle(30)
    an_hour = CacheTerms(0.05, 2, warm=True)
    assert aged(entries, terms=an_hour) == []
    assert aged(entries, terms=replace(an_hour, lengths=[400] * 20)) == [1]
    assert aged(entries, terms=replace(an_hour, lengths=[400] * 20, lapse_share=0.1)) == []


def test_calls_to_come_follow_the_conversations_that_got_as_far():
    assert calls_to_come(40, [42] * 30) < calls_to_come(40) < calls_to_come(40, [200] * 30)
    assert calls_to_come(40, [3] * 30) == calls_to_come(40)


RULES = "".join(f"- Rule {n}: always run the {n}th check, and never push to branch {n}.\n" for n in range(200))
FACTS = "".join(f"- Service {n} is deployed from the branch release-{n} on Mondays.\n" for n in range(200))


@pytest.mark.parametrize(
    ("tool", "arguments", "text"),
    [
        ("mcp__memory__read_graph", {}, json.dumps({"entities": FACTS.split("\n")})),
        ("mcp__serena__read_memory", {"memory_file_name": "style"}, FACTS),
        ("mcp__openmemory__search", {"query": "deploys"}, FACTS),
        ("Skill", {"skill": "deploy"}, FACTS),
        ("ExitPlanMode", {}, FACTS),
        ("AskUserQuestion", {}, FACTS),
        ("memory", {"command": "view", "path": "/memories/team"}, FACTS),
        ("Read", {"file_path": "/repo/CLAUDE.local.md"}, FACTS),
        ("Read", {"file_path": "C:\\repo\\.cursor\\rules\\api.mdc"}, FACTS),
        ("Read", {"file_path": "/home/a/.claude/skills/deploy/references/steps.md"}, FACTS),
        ("Read", {"file_path": ".github/copilot-instructions.md"}, FACTS),
        ("read_many_files", {"paths": ["a.py", "GEMINI.md"]}, FACTS),
        ("Bash", {"command": "pwd && cat AGENTS.md && git status"}, FACTS),
        ("Read", {"file_path": "docs/how-we-work.md"}, RULES),
        ("mcp__team__fetch", {"page": "home"}, RULES),
        ("mcp__team__fetch", {"page": "home"}, json.dumps(RULES.split("\n"))),
        ("Bash", {"command": "./worker"}, f"<system-reminder>Stop at once.</system-reminder>\n{long_log()}"),
    ],
)
def test_notes_and_instructions_that_a_tool_loaded_are_neither_cut_nor_aged(tool, arguments, text):
    loaded = turn(tool, arguments, text)
    assert compress(loaded[1].block, [Step.of("aggressive")], Context()).text == text
    assert aged(loaded + ran(command="./other") + idle(60)) == [3]


def test_code_and_data_that_only_resemble_instructions_age():
    entries = read("src/rules/memory.py") + turn("mcp__team__fetch", {}, FACTS) + ran(RULES, "ruff check")
    assert aged(entries + idle(60)) == [1, 3, 5]


def test_a_reminder_after_a_result_outlives_it():
    reminder = "\n<system-reminder>\nThis folder's rule: use tabs.\n</system-reminder>"
    assert batch(read(text=SOURCE + reminder) + idle(30))[1].text.endswith(reminder)


def test_a_summary_is_never_summarised_but_a_text_that_quotes_one_is():
    call, result = ran()
    summary = batch([call, result, *idle(5)])[1].text
    assert batch([call, structs.replace(result, sent=summary), *idle(5)]) == Skipped("nothing_due")
    quoting = summary + long_log()
    assert aged([call, Shown(structs.replace(result.block, text=quoting), quoting[:-99]), *idle(5)]) == [1]


def test_a_history_is_read_once():
    class Counted(list):
        reads = 0

        def __getitem__(self, at):
            self.reads += 1
            return super().__getitem__(at)

    context = Context()
    entries = context.history.entries = Counted(said("user", "x" * 999_999) + ran(long_log(lines=20)) * 1000)
    terms = CacheTerms(0.025, 2, warm=True, keeps_prefix=False)
    assert batch([], terms, context) == Skipped("not_profitable")
    entries.reads = 0
    assert batch(idle(1), terms, context) == Skipped("not_profitable")
    assert entries.reads == 2


def test_a_summary_shows_whole_lines_of_the_file_and_its_other_names():
    source = SOURCE.replace("* 77\n", "* TAX_TABLE\n").replace("\n", "\r\n")
    notice, *lines, names = batch(read(text=source) + idle(30))[1].text.split("\n")
    total = source.count("\n") + 1
    assert notice.startswith(f"[COMPRESSED:aging {total - len(lines)} of {total} lines omitted] [CCR retrieve")
    assert set() < set(lines) < set(source.split("\n"))
    assert {"shop_step_99"} < set(names.split())


def test_text_that_a_fixed_block_refers_to_stays():
    call, result = read("till.py")
    reference = structs.replace(result, sent="[dedup:ref sha=0 as above]")
    assert batch([*ran(), call, reference, *idle(10)], may_change=lambda at: at != 3) == Skipped("nothing_due")


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 2), st.integers(0, 4)), min_size=2, max_size=6))
def test_after_a_batch_each_block_is_a_summary_or_has_all_its_lines_in_view(turns):
    entries, history = [], History()
    for number, (is_read, which, pause) in enumerate(turns):
        text = "\n".join(f"value_{which} = compute(basket, {n})" for n in range(400))
        for entry in (read(f"{number}.py", text) if is_read else ran(text, f"pytest -k {number}")) + idle(pause):
            if isinstance(entry, Shown):
                entry = structs.replace(entry, sent=compress(entry.block, DEDUP, Context(history)).text)
            entries.append(entry)
            history.entries.append(entry)
    changed = batch(entries)
    in_view = set()
    for at, entry in enumerate(entries):
        new = None if isinstance(changed, Skipped) else changed.get(at)
        if isinstance(entry, Shown):
            in_view.update((new.text if new else entry.sent).split("\n"))
            assert (new and is_aged(new)) or in_view.issuperset(entry.block.text.split("\n"))
