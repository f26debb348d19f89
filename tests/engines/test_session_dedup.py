import re

from hypothesis import given
from hypothesis import strategies as st

from support.pipelines import Conversation, numbered, only
from support.talk import source_file
from tersewire.engines.blocks import Call

SOURCE = source_file().rstrip("\n")
MARKER = r"\[dedup:ref sha=[0-9a-f]{8} (.*)\]"


def read(path="shop.py", **more):
    return Call("Read", {"file_path": path, **more})


def words(text):
    return re.findall(MARKER, text)


def test_a_second_read_points_at_the_first_around_what_changed():
    talk = Conversation()
    talk.result(read(), numbered(SOURCE))
    again = talk.result(read(), numbered(SOURCE.replace("* 6\n", "* 6\n    total += 1\n")))
    assert re.sub(MARKER, r"\1", again).split("\n") == [
        "lines 1-26 same as in the Read of shop.py above",
        "27\t    total += 1",
        "lines 28-48 same as lines 27-47 in the Read of shop.py above",
    ]


def test_another_tool_may_have_shown_the_lines():
    talk = Conversation()
    talk.result("cat shop.py", SOURCE)
    assert words(talk.result(read(), numbered(SOURCE))) == ["lines 1-47 same as the output of `cat shop.py` above"]


def test_the_agents_own_write_is_a_source():
    talk = Conversation()
    talk.result(Call("Write", {"file_path": "shop.py", "content": SOURCE}), "ok")
    assert words(talk.result("cat shop.py", SOURCE)) == ["47 lines same as the Write call for shop.py above"]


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
    assert "(the diff of cart) same as in the output of `git diff` above" in marker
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
            spans = [(int(first), int(last)) for first, last in re.findall(r"lines (\d+)-(\d+)", said[0])]
            assert spans[0][0] == len(followed) + 1
            followed += before[spans[-1][0] - 1 : spans[-1][1]]
        else:
            followed.append(line.removeprefix(f"{len(followed) + 1}\t"))
    assert followed == after
