"""What repeats is said once: a line, or the way that many lines begin."""

import os.path
import re
from functools import cache, partial

from tersewire.filters.layouts import Layout
from tersewire.filters.lines import framed, joined, unframed
from tersewire.filters.reversible import Decoder
from tersewire.filters.templates import templates_of, troubled_templates

_REPEATED = re.compile(r"\n(.++)\n\[line repeated (\d{1,8})x\](?=\n)")
_HEADING = re.compile(r'\[the next (\d\d?) lines start with "(.+)"\]')
_BETWEEN_WORDS = re.compile(r".*(?:[ \t]|::|\d[T:](?=\d?$)|:\d\d\.(?=\d*$))")
_BETWEEN_FOLDERS = re.compile(r"[^ {]*/")
_LINES_PER_HEADING = 50  # so that the heading is never far away
_MIN_START = 11
_MUCH_LONGER = 24
_MIN_GAIN = 90  # characters, of which the heading takes 35


@cache
def equal_lines(at_least: int) -> Layout:
    runs = re.compile(rf"\n(.++)(?:\n\1(?=\n)){{{at_least - 1},}}+")

    def fold(run: re.Match[str]) -> str:
        folded = f"\n{run[1]}\n[line repeated {run[0].count('\n')}x]"
        return folded if len(run[0]) - len(folded) > 20 else run[0]

    def encode(text: str) -> str:
        return text if _REPEATED.search(text) else runs.sub(fold, text)

    return Layout(encode, Decoder(partial(_REPEATED.sub, lambda run: f"\n{run[1]}" * int(run[2]))))


def _fold_log(text: str) -> str:
    """A line that reports trouble stays whole, ready to be quoted or searched for."""
    lines = unframed(text).split("\n")
    templates = templates_of(lines)
    troubled = troubled_templates(lines, templates)
    foldable = ["" if template in troubled else line for line, template in zip(lines, templates, strict=True)]
    return _fold(lines, foldable, _BETWEEN_WORDS, "")


def _fold_paths(text: str) -> str:
    """The indent shows where the heading ends, since the rest of a path looks like a whole one."""
    lines = unframed(text).split("\n")
    return _fold(lines, lines, _BETWEEN_FOLDERS, " ")


def _fold(lines: list[str], foldable: list[str], boundary: re.Pattern[str], indent: str) -> str:
    folded: list[str] = []
    at = 0
    while at < len(lines):
        start, count = _best_start(foldable, at, boundary)
        if start:
            folded.append(f'[the next {count} lines start with "{start}"]')
            folded += [indent + line[len(start) :] for line in lines[at : at + count]]
        else:
            folded += lines[at : at + count]
        at += count
    return framed("\n".join(folded))


def _best_start(lines: list[str], at: int, boundary: re.Pattern[str]) -> tuple[str, int]:
    """Takes one more line as long as that saves more. Something is left of every line."""
    start, count = lines[at][:201], 1
    if at + 3 > len(lines) or len(start) <= _MIN_START or not lines[at + 2].startswith(start[:_MIN_START]):
        return "", 1
    for line in lines[at + 1 : at + _LINES_PER_HEADING]:
        if count > 1 and _opens_a_better_run(lines, at + count, len(start), boundary):
            break
        if count == 1 or len(line) == len(start) or not line.startswith(start):
            found = boundary.match(os.path.commonprefix([start[:-1] if count == 1 else start, line[:-1]]))  # noqa: RUF071
            if (
                not found
                or len(found[0]) < _MIN_START
                or (count > 1 and len(found[0]) * count < len(start) * (count - 1))
            ):
                break
            start = found[0]
        count += 1
    is_worth_it = count > 2 and len(start) * (count - 1) >= _MIN_GAIN and not start[0].isspace()
    return (start, count) if is_worth_it else ("", 1)


def _opens_a_better_run(lines: list[str], at: int, shared: int, boundary: re.Pattern[str]) -> bool:
    longer = lines[at][: shared + _MUCH_LONGER]
    if at + 5 > len(lines) or not all(line.startswith(longer) for line in lines[at + 1 : at + 5]):
        return False
    found = boundary.match(os.path.commonprefix(lines[at : at + 5])[:200])  # noqa: RUF071
    return found is not None and len(found[0]) >= shared + _MUCH_LONGER


def _unfold(indent: str, text: str) -> str:
    lines: list[str] = []
    start, left = "", 0
    for line in unframed(text).split("\n"):
        if left:
            lines.append(start + line.removeprefix(indent))
            left -= 1
        elif line.startswith("[the next ") and (heading := _HEADING.fullmatch(line)):
            start, left = heading[2], int(heading[1])
        else:
            lines.append(line)
    return joined(lines) + "\n"


LOG = Layout(_fold_log, Decoder(partial(_unfold, "")))
FOLDERS = Layout(_fold_paths, Decoder(partial(_unfold, " ")))
