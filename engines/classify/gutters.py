"""The line numbers that a tool puts before a file's lines."""

import re
from itertools import pairwise

_SAMPLE_CHARS = 8000
_OTHER_LINES = 6  # a tool's own words around the lines
_READ = r" {0,8}+([0-9]{1,9}+)(?:\t|→|: ?|\| ?)"
_NUMBER = re.compile(rf"\n{_READ}")
_READ_LINE = re.compile(rf"\n(?:{_READ})?+(.*+)")
# Editing tools that show the lines around an edit say so when they number them.
_ANNOUNCED = re.compile(r"[^\n]{0,600}the result of running `cat -n`")


def present(text: str, expected: bool) -> bool:
    """Numbers that count up before most lines. Others may be the file's own first column."""
    if not (expected or _ANNOUNCED.match(text)):
        return False
    sample = text[:_SAMPLE_CHARS]
    numbers = list(map(int, _NUMBER.findall(f"\n{sample}")))
    steps = sum(0 < after - before <= 3 for before, after in pairwise(numbers))
    lines = sample.count("\n") - sample.count("\n\n")
    return bool(numbers) and 2 * len(numbers) >= lines - _OTHER_LINES and 2 * steps >= len(numbers) - 1


def first_number(text: str) -> int:
    return int(first[1]) if (first := _NUMBER.search(f"\n{text[:_SAMPLE_CHARS]}")) else 0


def split(text: str, numbered: bool) -> tuple[list[int], list[str]]:
    """Each line's number, or 0 where the tool gave it none, and its text without that number."""
    if not numbered:
        lines = text.split("\n")
        return [0] * len(lines), lines
    found = _READ_LINE.findall(f"\n{text}")
    numbers = [int(number) if number else 0 for number, _ in found]
    # `lite` takes the numbers off one or two empty lines.
    for at in range(1, len(found) - 1):
        if found[at] == ("", "") and (before := numbers[at - 1]):
            after = at + 1 + (found[at + 1] == ("", ""))
            numbers[at] = before + 1 if numbers[after : after + 1] == [before + 1 + after - at] else 0
    return numbers, [line for _, line in found]
