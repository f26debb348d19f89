"""The line numbers that a tool puts before a file's lines."""

import re

from tersewire.engines.blocks import Block, Kind

_SAMPLE_CHARS = 8000
_READ = r" {0,8}([0-9]{1,9})(?:\t|→|: ?|\| ?)"
_FIRST = re.compile(rf"^{_READ}", re.MULTILINE)
_READ_LINE = re.compile(rf"^(?:{_READ})?(.*)", re.MULTILINE)
_HIT_LINE = re.compile(r"^(?:([0-9]{1,9})[:-])?(.*)", re.MULTILINE)
# Editing tools that show the lines around an edit say so when they number them.
_ANNOUNCED = re.compile(r"[^\n]{0,600}the result of running `cat -n`")


def present(text: str, expected: bool) -> bool:
    return bool((expected or _ANNOUNCED.match(text)) and _FIRST.search(text, 0, _SAMPLE_CHARS))


def split(block: Block) -> tuple[list[int], list[str]]:
    """Each line's number, or 0 where the tool gave it none, and its text without that number."""
    if not block.numbered:
        lines = block.text.split("\n")
        return [0] * len(lines), lines
    found = (_HIT_LINE if block.kind is Kind.SEARCH else _READ_LINE).findall(block.text)
    numbers = [int(number) if number else 0 for number, _ in found]
    if block.kind is not Kind.SEARCH:
        # `lite` takes the number off an empty line.
        for at in (at for at, line in enumerate(found) if at and line == ("", "") and numbers[at - 1]):
            numbers[at] = numbers[at - 1] + 1
    return numbers, [text for _, text in found]
