import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.pipelines import numbered, only, sent
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import compress

READ = Call("Read", {"file_path": "a.py"})
BAR = "".join(f"\r{n:3}%|{'█' * (n // 10):10}| {n}/100 [00:0{n // 20}<00:01, 9.{n}it/s]" for n in (20, 40, 60))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x1b[1;31mFAILED\x1b[0m a  \r\n\n\n", "FAILED a  \r\n\n\n"),
        ("get 10%\rget 50%\rget 100%\ndone", "get 100%\ndone"),
        ("a\nCounting: 33% (1/3)\rCounting: 66% (2/3)\rCounting: 100% (3/3), done.", "a\nCounting: 100% (3/3), done."),
        (BAR + "\nKilled", "\r" + BAR.rpartition("\r")[2] + "\nKilled"),
        ("a 10%\ra 50%\ra 100%\rb 10%\rb 50%\rb 100%", "a 100%\rb 100%"),
        ("⠋ solving\x1b[2K\x1b[1G⠙ solving\x1b[2K\x1b[1G⠹ solving\nok", "⠹ solving\nok"),
    ],
    ids=["colour", "progress", "git", "a bar that stops", "two tasks", "a spinner"],
)
def test_colour_and_progress_that_was_drawn_over_go(text, expected):
    assert sent(text, "./job", only("lite")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"3/{n}/2026,rent,{n}5.00\r" for n in range(1, 13)),
        "".join(f"{n}/12 rent {n * 7}\r" for n in range(1, 13)),
        "".join(f"{2000 + n};{n * 10}%\r" for n in range(11)),
        "\r".join(f"eth{n} {n * 3} MB/s" for n in range(10)),
        "\r".join(f"{2000 + n} {'█' * (n + 2)}" for n in range(10)),
        "".join(f"\rpart {n} 100% 3MB/s" for n in range(9)),
        "90%\r40%\r70%\r20%\r95%\r10%\r",
        "10%\r20%\r30%\r40%\r50%\r",
        "".join(f"error on disk, {n}0%\r" for n in range(11)),
        "a,b  \r\n\r\n\r\n\r\n1,2 \t\r\n" * 9,
        "name\x1b[12Csize\x1b[3Cdate\n" * 9,
        "\x1b[9mold price\x1b[0m new price\n" * 9,
        "\x1b[0m\x1b[0m\x1b[0m",
    ],
    ids=lambda text: repr(text[:16]),
)
def test_what_only_looks_like_a_terminals_noise_stays(text):
    assert sent(text, "./export", only("lite")) == text


def test_colour_that_tells_old_words_from_new_stays():
    text = "@@ -1 +1 @@\n" + "limit = \x1b[31m10\x1b[m\x1b[32m20\x1b[m\n" * 9
    assert sent(text, "git diff --color-words", only("lite")) == text


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("grep -rn --color=never RED .", 'a.sh:1:RED="{}"\n' * 3),
        ("grep -rn color .", 'a.sh:1:color="{}"\n' * 3),
        ("grep -rn --color=always RED .", '\x1b[35m\x1b[Ka.sh\x1b[m\x1b[K:1:RED="{}"\n' * 3),
        ("git diff --no-color", "@@ -1 +1 @@\n" + "-b\n+{}\n" * 3),
        ("git diff --color", "\n\x1b[36m@@ -1 +1 @@\x1b[m\n" + "\x1b[31m-b\x1b[m\n\x1b[32m+{}\x1b[m\n" * 3),
    ],
)
def test_a_files_own_colour_stays_in_hits_and_patches(command, text):
    red = "\x1b[31mb\x1b[0m"
    assert sent(text.replace("{}", red), command).count(red) == 3
    assert "\x1b" not in sent(text.replace("{}", "b"), command)


def test_colour_that_a_test_printed_stays():
    printed = "--- Captured stdout call ---\n\x1b[31mdb\x1b[0m \x1b[32mweb\x1b[0m\n"
    assert printed in sent(f"F\n{printed}1 failed in 0.1s\n", "pytest -q")
    assert "\x1b" not in sent(f"\x1b[31mF\x1b[0m\n{printed}\x1b[31m1 failed\x1b[0m in 0.1s\n", "pytest -q")


def test_a_read_loses_only_its_gutters_padding_and_the_numbers_of_empty_lines():
    text = "     8→a  \n     9→\n    10→\tb\r\n    11→ \n    12→\n    40→c"
    assert sent(text, READ, only("lite")) == "8\ta  \n\n10\t\tb\r\n11\t \n12\t\n40\tc"


@given(st.lists(st.sampled_from(["", "", " ", "a", "\tb\r", "  7\tc", "3→d"]), min_size=9), st.integers(1, 99))
def test_each_line_of_a_read_keeps_its_text_and_its_number(lines, start):
    shown = sent(numbered("\n".join(lines), start), READ, only("lite")).split("\n")
    assert [re.sub(rf"^ *{number}[\t→]", "", line) for number, line in enumerate(shown, start)] == lines


def test_a_files_own_first_column_is_no_gutter():
    text = "".join(f"{n * 37:6}\tparts\n" for n in range(40))
    assert sent(text, READ, only("lite")) == text


@pytest.mark.parametrize(
    ("output", "count"), [("ok", ""), ("", ""), ("a…9 tokens truncated…b", "Original token count: 12\n")]
)
def test_codex_loses_its_bookkeeping(output, count):
    facts = "Wall time: 0.1 seconds\nProcess exited with code 1\n"
    text = f"Command: /bin/bash -lc './a b'\nChunk ID: 3ef12d\n{facts}Original token count: 12\nOutput:\n{output}"
    assert sent(text, Call("exec_command", {"cmd": "./a b"})) == f"{facts}{count}Output:\n{output}"
    assert sent(text, Call("exec_command", {"cmd": "./other"})).startswith("Command: /bin/bash -lc './a b'\nWall")


@pytest.mark.parametrize("call", ["cat a.txt", "grep a a.txt", Call("unknown_tool")])
def test_what_may_be_a_files_text_is_left_alone(call):
    text = "    12\ta  \r\n\n\n\nb"
    assert sent(text, call, only("lite")) == text


@pytest.mark.parametrize("role", ["user", "system", "assistant"])
def test_a_message_is_never_changed(role):
    text = "Roses are red,  \nviolets are \x1b[34mblue\x1b[0m.  \n\n\n\n" * 20
    assert compress(Block(role, text), only("lite"), Context()).text == text


def test_tool_results_can_be_left_alone():
    text = "\x1b[1;31mFAILED\x1b[0m\n" * 9
    assert sent(text, "make", only("lite", compressToolResults=False)) == text != sent(text, "make", only("lite"))
