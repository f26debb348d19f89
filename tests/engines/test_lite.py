import pytest

from support.pipelines import only, sent
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import compress


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\x1b[1;31mFAILED\x1b[0m a", "FAILED a"),
        ("10%\r50%\r100%\ndone", "100%\ndone"),
        ("9%\rerror at 10%\r100%", "error at 10%\n100%"),
        ("a  \r\n\r\n\r\n\r\nb\t", "a\n\nb\t"),
        ("\x1b]8;;https://example.com/run\x07the run\x1b]8;;\x07", "https://example.com/run the run"),
        ("\x1b[0m\x1b[2K", "\x1b[0m\x1b[2K"),
        ("word\n" * 5000, "word\n" * 5000),
    ],
    ids=["colour", "progress", "an error drawn over", "space", "link", "never empty", "never truncated"],
)
def test_output_becomes_what_a_terminal_shows(text, expected):
    assert sent(text, "make", only("lite")) == expected


@pytest.mark.parametrize(
    "quoted",
    [
        "E         - the report\nE         + the report \nE         next line\nE         last line",
        "E       if a:\nE           b()\nE       else:\nE           c()",
        "- name: x \n?        -\n+ name: x",
        '5 | b = "x"   \n  - b = "x"   \n5 + b = "x"\n6 |   ',
        "a.py:3: trailing whitespace.\n+    x = 1   ",
        "    sum_test.go:9: got: total \n    Expected: total  ",
    ],
)
def test_space_in_text_that_an_output_quotes_may_be_the_fault_and_stays(quoted):
    assert quoted in sent(f"checking   \n{quoted}\ndone", "./check")


def test_a_read_loses_only_its_gutters_padding_and_the_numbers_of_empty_lines():
    text = "     8→a  \n     9→\n    10→\tb\r\n    11→ \n    12→\n    40→c"
    assert sent(text, Call("Read", {"file_path": "a.py"}), only("lite")) == "8\ta  \n\n10\t\tb\r\n11\t \n12\t\n40\tc"


@pytest.mark.parametrize("call", ["cat a.txt", "grep a a.txt", Call("unknown_tool")])
def test_what_may_be_a_files_text_is_left_alone(call):
    text = "    12\ta  \r\n\n\n\nb"
    assert sent(text, call, only("lite")) == text


def test_a_message_is_tidied_outside_its_code():
    result = compress(Block("user", "Look  \n\n\n\n```\na  \n\n\n\n```"), only("lite"), Context())
    assert result.text == "Look\n\n```\na  \n\n\n\n```"


def test_tool_results_can_be_left_alone():
    assert sent("a  \n", "make", only("lite", compressToolResults=False)) == "a  \n"
