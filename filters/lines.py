"""Finding and rewriting lines at the speed of the regex engine.

Filters work on *framed* text, which has a newline before and after every line. A pattern can then open with a literal
newline, which `re` scans for far faster than it tries `^`.
"""

import re
from collections.abc import Callable, Iterable

# Our patterns never see a longer line, which bounds what backtracking can cost.
LONG_LINE = 1200

_LONG = re.compile(rf"(\n.{{{LONG_LINE // 2}}})(.{{{LONG_LINE // 2}}}.+)")
_STAND_IN = re.compile(r"\0(\d+)\0")
_COLOUR = re.compile(r"\x1b\[(?:[\d;:]{0,64}[mK]|\?25[hl])|\x1b\(B")


def framed(text: str) -> str:
    return f"\n{text}\n"


def unframed(text: str) -> str:
    return text[1:-1]


def each_line(pattern: str) -> re.Pattern[str]:
    """Matches whole lines, with the newline before them."""
    return re.compile(rf"\n(?:{pattern})(?=\n)")


def runs_of(pattern: str, at_least: int) -> re.Pattern[str]:
    line = rf"\n(?:{pattern})(?=\n)"
    return re.compile(rf"{line}(?:{line}){{{at_least - 1},}}+")


def joined(lines: Iterable[str]) -> str:
    """What takes the place of a match of `each_line` or `runs_of`."""
    return "".join(f"\n{line}" for line in lines)


def weight(text: str) -> float:
    """A line break is a token of its own, where a space joins the word after it."""
    return len(text) + text.count("\n") / 2


def rewrite(runs: re.Pattern[str], text: str, lay_out: Callable[[list[str]], Iterable[str]]) -> str:
    """Lays out each run anew, where that makes it cheaper."""
    return runs.sub(lambda run: min(run[0], joined(lay_out(run[0][1:].split("\n"))), key=weight), text)


def sparing_long_lines(text: str, change: Callable[[str], str]) -> str:
    """Runs `change` with the end of each long line out of its sight."""
    if "\0" in text:  # not text, and it could pass for a stand-in
        return text
    long_lines: list[str] = []

    def put_aside(line: re.Match[str]) -> str:
        long_lines.append(line[2])
        return f"{line[1]}\0{len(long_lines) - 1}\0"

    changed = change(_LONG.sub(put_aside, text))
    return _STAND_IN.sub(lambda stand_in: long_lines[int(stand_in[1])], changed) if long_lines else changed


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def with_lf(text: str) -> tuple[str, str]:
    """The text with LF, and the line end to put back. Mixed line ends tell something, so they stay as they are."""
    if "\r\n" in text and text.count("\r\n") == text.count("\n"):
        return text.replace("\r\n", "\n"), "\r\n"
    return text, "\n"
