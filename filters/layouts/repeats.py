"""What repeats is said once: a line, a paragraph, or the way that many lines begin."""

import os.path
import re
from itertools import batched, groupby

from tersewire.filters.job import Job
from tersewire.filters.lines import rewrite
from tersewire.filters.templates import templates_of, troubled_templates

_SAME_START = re.compile(r"\n([^\s\[{].{10}|\[\d[\d:T -]{9}).*+(?:\n\1.*+){5,}+")
_BREAK = re.compile(r".*(?:\s|::|\d[T:](?=\d?$))")
_LINES_PER_HEADING = 50  # so that the heading is never far away
_MIN_START = 11
_MIN_PARAGRAPH = 200
_MIN_GAIN = 20


def fold_lines(text: str, at_least: int) -> str:
    def fold(run: re.Match[str]) -> str:
        folded = f"\n{run[1]}\n[line repeated {run[0].count('\n')}x]"
        return folded if len(run[0]) - len(folded) > _MIN_GAIN else run[0]

    return re.sub(rf"\n(.++)(?:\n\1(?=\n)){{{at_least - 1},}}+", fold, text)


def fold_paragraphs(text: str, job: Job) -> str:
    """A paragraph, such as a stack trace, keeps only its first line if the last one to open so was the same."""
    last_under: dict[str, str] = {}
    paragraphs = text.split("\n\n")
    for at, paragraph in enumerate(paragraphs):
        opening, _, rest = paragraph.strip("\n").partition("\n")
        if len(rest) >= _MIN_PARAGRAPH and "\n" in rest and last_under.get(opening) == rest:
            paragraphs[at] = paragraph.replace(rest, f"[the same {rest.count('\n') + 1} lines as last time]")
        last_under[opening] = rest
    return "\n\n".join(paragraphs)


def fold_starts(text: str, job: Job) -> str:
    return rewrite(_SAME_START, text, _fold_starts)


def starts_with(count: int, start: str) -> str:
    return f'[the next {count} lines start with "{start}"]'


def _fold_starts(lines: list[str]) -> list[str]:
    """A line that reports trouble stays whole, ready to be quoted or searched for."""
    templates = templates_of(lines)
    troubled = troubled_templates(lines, templates)
    folded: list[str] = []
    at = 0
    for is_trouble, run in groupby(templates, troubled.__contains__):
        start, at = at, at + len(list(run))
        if is_trouble:
            folded += lines[start:at]
            continue
        for batch in batched(lines[start:at], _LINES_PER_HEADING):
            shared = _shared_start(batch)
            if len(shared) >= _MIN_START and len(shared) * (len(batch) - 1) >= 140:
                folded.append(starts_with(len(batch), shared))
                folded += [line[len(shared) :] for line in batch]
            else:
                folded += batch
    return folded


def _shared_start(lines: tuple[str, ...]) -> str:
    """It ends between words, or between the fields of a time, and leaves something of every line."""
    common = os.path.commonprefix([min(lines), max(lines)])  # noqa: RUF071
    found = _BREAK.match(common[: min(200, min(map(len, lines)) - 1)])
    return found[0] if found else ""
