import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.pipelines import Conversation, numbered, only, sent, steps_of
from support.talk import source_file
from tersewire.engines.blocks import Block, Call
from tersewire.engines.history import Shown
from tersewire.engines.pipeline import compress

SOURCE = source_file().rstrip("\n")
MARKER = r"\[dedup:ref sha=[0-9a-f]{8} (.*)\]"


def read(path="shop.py", **more):
    return Call("Read", {"file_path": path, **more})


def words(text):
    return re.findall(MARKER, text)


def test_a_second_read_points_at_the_first_around_what_changed():
    talk = Conversation()
    talk.result(read(), numbered(SOURCE))
    again = talk.result(read(), numbered(SOURCE.replace("* 6\n", "* 66\n")))
    assert words(again) == [f"lines {span} same as in the Read of shop.py above" for span in ("1-25", "27-47")]
    assert again.split("\n")[1].endswith("* 66")


def test_lines_that_have_moved_are_shown_again():
    talk = Conversation()
    talk.result(read(), numbered(SOURCE))
    assert not words(talk.result(read(), numbered("import os\n" + SOURCE)))


def after(*results, call="cat shop.py", text=SOURCE):
    """The words of the references in `text`, after those results and one that is unrelated."""
    talk = Conversation(only("session-dedup"))
    for earlier in [*results, ("date", "Monday")]:
        talk.result(*earlier)
    return words(talk.result(call, text))


def test_an_empty_output_counts_among_its_commands():
    cat = "cat shop.py"
    assert after((cat, ""), (cat, SOURCE)) == ["47 lines same as the previous output of `cat shop.py` above"]
    assert after((cat, SOURCE), (cat, "")) == ["47 lines same as the first output of `cat shop.py` above"]


def test_a_place_that_would_take_counting_is_no_source():
    assert not after(("cat shop.py", ""), ("cat shop.py", SOURCE), ("cat shop.py", ""))


def test_a_name_is_long_enough_to_fit_one_call():
    assert after((read("a/shop.py"), SOURCE), (read("b/shop.py"), "other")) == [
        "47 lines same as the Read of a/shop.py above"
    ]
    long = "git show origin/a-branch-whose-name-goes-on-and-on-and-on"
    assert after((f"{long}-1:shop.py", SOURCE), (f"{long}-2:shop.py", "other")) == [
        f"47 lines same as the output of `{long}-1:shop…` above"
    ]


def test_a_part_of_a_file_is_named_by_its_first_line():
    parts = [(read(offset=n), numbered(source_file(f"part{n}"), n)) for n in (1, 101, 201)]
    (said,) = after(*parts, call=read(), text=parts[1][1])
    assert said.endswith("same as in the Read of shop.py from line 101 above")


def test_a_file_that_lost_its_last_line_is_not_called_the_same():
    shorter = SOURCE.rpartition("\n")[0]
    assert after(("cat shop.py", SOURCE), text=shorter) == [
        "46 lines same as the start of the output of `cat shop.py` above"
    ]


def test_the_line_that_shows_the_place_occurs_there_once():
    talk, chorus = Conversation(), "the same long line again and again\n"
    talk.result("cat a.txt", f"{chorus}first verse\n{chorus}{SOURCE}")
    *shown, reference = talk.result("cat b.txt", chorus + SOURCE).split("\n")
    assert "continue as in" in reference and shown[-1] in SOURCE and f"{SOURCE}\n".count(shown[-1] + "\n") == 1


@pytest.mark.parametrize(
    "earlier",
    [
        (Call("Task", {"prompt": "look"}), SOURCE),
        ("ruff check", SOURCE),
        (Call("Edit", {"file_path": "shop.py", "old_string": "a", "new_string": SOURCE}), "ok"),
    ],
    ids=["a sub-agent's report", "lint output", "an edit's arguments"],
)
def test_nobody_is_sent_to_look_for_a_file_in(earlier):
    assert not after(earlier)


def test_a_checks_report_is_replaced_whole_or_not_at_all():
    report = "".join(f"shop.py:{n}: error: the name total_{n} is not defined\n" for n in range(30))
    assert after(("mypy", report), call="mypy", text=report) == ["30 lines same as the output of `mypy` above"]
    assert not after(("mypy", report), call="mypy", text=report + "a.py:1: error: new\n")


def test_lines_under_a_filters_heading_are_not_taken_apart():
    heading = '[the next 47 lines start with "{}"]\n' + SOURCE
    assert not after(("./job", heading.format("a/")), call="./job", text=heading.format("b/"))


def test_equal_notices_of_cuts_are_not_called_the_same():
    text = f"{SOURCE}\n[40 lines omitted]\n{source_file('tax')}"
    talk = Conversation(only("session-dedup"))
    talk.result("cat a.py", text)
    assert "\n[40 lines omitted]\n" in talk.result("cat b.py", text)


def test_a_long_string_of_json_points_at_the_one_that_opens_so():
    bodies = [f"The same forty characters open each one, then {n}: " + "more words. " * 60 for n in range(2)]
    talk = Conversation()
    talk.result(Call("list_issues"), json.dumps([{"body": body} for body in bodies]))
    shown = json.loads(talk.result(Call("show_issue"), json.dumps({"a": bodies[1], "b": "x" * 500, "c": "x" * 500})))
    assert re.search(r"then 1: .*…` in the list_issues result above", shown["a"])
    assert shown["b"] == "x" * 500 and shown["c"].endswith("…` in this result]")


def test_a_persons_message_stays_though_it_repeats_a_result():
    talk = Conversation()
    talk.result("cat shop.py", SOURCE)
    assert compress(Block("user", SOURCE), steps_of("stacked"), talk.context).text == SOURCE


def test_another_tool_may_have_shown_the_lines():
    talk = Conversation()
    talk.result("cat shop.py", SOURCE)
    assert words(talk.result(read(), numbered(SOURCE))) == ["lines 1-47 same as the output of `cat shop.py` above"]


def test_the_agents_own_write_is_a_source():
    talk = Conversation()
    talk.result(Call("Write", {"file_path": "shop.py", "content": SOURCE}), "ok")
    assert words(talk.result("cat shop.py", SOURCE)) == ["47 lines same as the Write call for shop.py above"]


def test_a_result_that_echoes_its_own_write_points_at_it():
    echo = f"Updated. Here's the result of running `cat -n` on it:\n{numbered(SOURCE)}"
    shown = Conversation().result(Call("Write", {"file_path": "shop.py", "content": SOURCE}), echo)
    assert words(shown) == ["lines 1-47 same as the text that this call wrote above"]


def test_a_read_repeated_right_after_a_marker_is_whole():
    talk = Conversation()
    assert [bool(words(talk.result("cat shop.py", SOURCE))) for _ in range(3)] == [False, True, False]


def test_a_read_after_an_edit_that_failed_is_whole():
    talk = Conversation()
    talk.result("cat shop.py", SOURCE)
    assert words(talk.result("cat shop.py", SOURCE))
    talk.result(
        Call("Edit", {"file_path": "shop.py", "old_string": "a", "new_string": "b"}), "not found", is_error=True
    )
    assert talk.result("cat shop.py", SOURCE) == SOURCE


def test_text_that_the_provider_may_clear_is_no_source():
    talk = Conversation()
    talk.result("cat shop.py", SOURCE, citable=False)
    assert talk.result("cat shop.py", SOURCE) == SOURCE


def test_lines_that_were_cut_are_no_source():
    talk, log = Conversation("rtk"), "".join(f"job {n} done in the usual way\n" for n in range(500))
    assert "omitted" in talk.result("cat a.log", log)
    assert talk.result("cat a.txt", log).count("done in the usual way") > 490


def test_new_sizes_of_the_same_paths_stay():
    talk = Conversation(only("session-dedup"))
    sizes = ["".join(f"{n * factor}\t./build/artifacts/part-{n}\n" for n in range(1, 40)) for factor in (3, 7)]
    assert [talk.result("du", text) for text in sizes] == sizes


def test_short_equal_results_and_retrieved_text_stay():
    talk = Conversation()
    assert [talk.result("make", "ok") for _ in range(2)] == ["ok", "ok"]
    talk.result("cat shop.py", SOURCE)
    assert talk.result(Call("mcp__any__omniroute_ccr_retrieve"), SOURCE) == SOURCE


def test_a_patch_loses_only_whole_files():
    def patch(name, last):
        added = "".join(f"+{line}\n" for line in source_file(name).splitlines())
        header = f"diff --git a/{name} b/{name}\nindex 1a..2b 100644\n--- a/{name}\n+++ b/{name}\n"
        return f"{header}@@ -1 +1,50 @@\n start\n{added}+{last}\n"

    talk = Conversation()
    talk.result("git diff", patch("cart", "a") + patch("tax", "a"))
    marker, rest = talk.result("git diff HEAD", patch("cart", "a") + patch("tax", "b")).split("\n", 1)
    assert re.search(r"lines from `.* ?a/cart.*` same as in the output of `git diff` above", marker)
    assert rest == patch("tax", "b").split("\n", 2)[2]


edits = st.lists(
    st.tuples(st.integers(0, 47), st.integers(0, 5), st.lists(st.sampled_from(["", "},", "new = 1", "9\tx"])))
)


@given(edits)
def test_following_the_markers_gives_the_file(changes):
    before = SOURCE.split("\n")
    after = list(before)
    for at, count, lines in changes:
        after[at : at + count] = lines
    talk = Conversation()
    talk.result(read(), numbered(SOURCE))
    followed = []
    for line in talk.result(read(), numbered("\n".join(after))).split("\n"):
        if said := words(line):
            first, last = map(int, re.fullmatch(r"lines (\d+)-(\d+) same as in the Read .*", said[0]).groups())
            assert first == len(followed) + 1
            followed += before[first - 1 : last]
        else:
            followed.append(line.removeprefix(f"{len(followed) + 1}\t"))
    assert followed == after


reads = st.sampled_from(["cat shop.py", "cat -n shop.py", "sed -n 1,99p shop.py", "read", "write"])


@given(st.lists(st.tuples(reads, edits), min_size=2, max_size=5))
def test_every_reference_passes_its_own_decoding(versions):
    """`Conversation` fails on any step that the pipeline had to drop."""
    talk, lines = Conversation(), SOURCE.split("\n")
    for how, changes in versions:
        for at, count, new in changes[:2]:
            lines[at : at + count] = new
        text = "\n".join(lines)
        if how == "write":
            talk.result(Call("Write", {"file_path": "shop.py", "content": text}), "ok")
        else:
            text = numbered(text) if how in ("read", "cat -n shop.py") else text
            assert len(talk.result(read() if how == "read" else how, text)) <= len(text)


def test_a_result_that_codex_sends_after_a_heading_of_its_own_can_be_pointed_at():
    talk, call = Conversation(), Call("exec", {"input": 'text(await tools.exec_command({"cmd": "cat shop.py"}));'})
    heading = "Script completed\nWall time 0.5 seconds\nOutput:\n"
    result = json.dumps({"chunk_id": "7be635", "exit_code": 0, "output": SOURCE}, separators=(",", ":"))
    talk.result(call, heading)
    talk.context.history.entries.append(Shown(Block("tool", result, call), result, True))
    assert "`cat shop.py` above" in talk.result(Call(call.name, call.arguments), result)


def test_a_near_repeat_says_how_it_differs():
    talk = Conversation(only("session-dedup", fuzzy=True))
    lines = [f"tests/test_shop.py:{n}: the total of order {n} is wrong" for n in range(60)]
    talk.result("mypy", "\n".join(lines))
    shown = sent("\n".join([*lines[2:], "a new line"]), "mypy .", talk.steps, context=talk.context, redeemable=True)
    assert re.fullmatch(r".*; 2 are gone; 1 are new, of which 1 follow\] \[CCR retrieve .*\]\na new line", shown)
