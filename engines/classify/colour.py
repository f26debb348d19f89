"""Tells the colour that a program adds to its report from colour that may be the data."""

import re

from tersewire.engines.blocks import Block, Kind
from tersewire.filters.builtin import for_command
from tersewire.filters.lines import without_colour

# In these, only the colour tells the old words from the new.
_IS_THE_FACT = re.compile(r"color-words|word-diff[= ]colou?r|color-moved|\b(?:difft|dwdiff|icdiff|delta)\b")
_STRIKE_THROUGH = re.compile(r"\x1b\[0?9m")
_RESET = re.compile(r"\x1b\[(?:0*|39)m")
# A program colours a value from outside its quotes, and a line of a diff from before its sign.
_BEFORE_DATA = re.compile(
    r"""[^"]*+(?:"[^"]*+"[^"]*+)*+"|.*(?<!\w)'[^']*+$|[ \t]*+(?:E {3}|[-+](?: |$)|[-+]\w|[\w.]*Error: +\S)"""
    r"|.*\b(?i:expected|actual|received|got|want|left|right)\b[\w ]{0,12}(?:[:=]|$)"
)


def undecorated(block: Block) -> str:
    text = block.text
    if "\x1b" not in text or _IS_THE_FACT.search(block.command):
        return text
    if block.kind in (Kind.SEARCH, Kind.DIFF):
        # A file's own code never opens a line here. The program ends its colours in one way, so any other is a file's.
        is_the_programs = "\n\x1b" in f"\n{text}" and len(set(_RESET.findall(text))) == 1
        return without_colour(text) if is_the_programs else text
    return text if _was_printed_by_tests(block) else _without_decoration(text)


def _was_printed_by_tests(block: Block) -> bool:
    """A test runner that colours does so in its heading or its verdict too."""
    filters = [for_command(each) for each in block.programs if not each.startswith("echo ")]
    is_a_runner = len(filters) == 1 and filters[0] is not None and filters[0].category == "test"
    text = block.text.strip()
    return is_a_runner and "\x1b" not in text.partition("\n")[0] + text.rpartition("\n")[2]


def _without_decoration(text: str) -> str:
    """Without colour, but on lines where it may be data: inside a string, or in a value that a test compares."""
    if "\x1b" not in text or _STRIKE_THROUGH.search(text):  # struck-out words would read as standing
        return text

    def plain(line: str) -> str:
        before, code, _ = line.partition("\x1b")
        return line if not code or _BEFORE_DATA.match(before.replace('\\"', "")) else without_colour(line)

    return "\n".join(map(plain, text.split("\n")))
