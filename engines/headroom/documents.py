"""Finds the JSON in a result: all of it, or documents that stand on lines of their own among other text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Skipped
from tersewire.engines.headroom.values import Value, parse

KINDS = (Kind.JSON, Kind.OUTPUT, Kind.OTHER)
MAX_CHARS = 16 * 1024 * 1024
_MIN_CHARS_AMONG_TEXT = 200  # a short document in a log is left as the program printed it

_OPENER = r"""(?:\{[ \t\r]*+["\n]|\[[ \t\r]*+[\n"\[\]{\d-])"""
_HOLDS_JSON = re.compile(rf"\n\ufeff?{_OPENER}")  # `re` finds a newline far faster than it tries `^`
# The spaces or the order of keys may be the very difference between two values.
_COMPARES = re.compile(
    r"^[^\w\"\n]{0,20}(?:expected|actual|received|got|want|left|right)\b", re.IGNORECASE | re.MULTILINE
)
# JSON in a document's code block, or in a script's here-document or string, is there to be copied.
_CODE_BLOCK = re.compile(
    r"```|^ *~~~|<(?:pre|code|script)[ >]|^(?:\[source|#\+(?i:begin)_|\\begin\{|\{code)"
    r"""|<<[-~]? ?["']?[A-Za-z_]|(?:"{3}|'{3}|[=(] ?[`'])\r?$""",
    re.MULTILINE,
)
# A line that opens a document, then, unless it also closes it, the indented lines and the closing one.
_CANDIDATE = re.compile(rf"^(?={_OPENER})(?:.*[\]}}][ \t\r]*+$|.*+(?:\n[ \t].*+)*+\n[\]}}]++[ \t\r]*+$)", re.MULTILINE)


@dataclass(slots=True)
class _Run:
    """JSON documents on lines that follow each other, at `text[start:end]`. Several are JSON lines."""

    start: int
    end: int
    values: list[Value]


def reason_to_skip(block: Block) -> Skipped | None:
    if block.kind not in KINDS:
        return Skipped("file_text" if block.kind in (Kind.FILE, Kind.LOG_FILE) else "not_json")
    if len(block.text) > MAX_CHARS:
        return Skipped("too_large")
    if block.kind is Kind.JSON:
        return None
    if not _HOLDS_JSON.search("\n" + block.text):
        return Skipped("not_json")
    if _CODE_BLOCK.search(_CANDIDATE.sub("", block.text)):
        return Skipped("file_text")
    return Skipped("compared_values") if _COMPARES.search(block.text) else None


def split(block: Block) -> Iterator[str | tuple[str, list[Value]]]:
    """The block's text in order: other text as it is, and each run of documents as its source and its values."""
    text, position = block.text.removeprefix("\ufeff"), 0
    yield block.text[: len(block.text) - len(text)]
    for run in _runs(text):
        if block.kind is Kind.JSON or run.end - run.start >= _MIN_CHARS_AMONG_TEXT:
            yield text[position : run.start]
            yield text[run.start : run.end], run.values
            position = run.end
    yield text[position:]


def _runs(text: str) -> list[_Run]:
    if text.lstrip().startswith(("[", "{")):
        try:
            return [_Run(0, len(text), [parse(text)])]
        except ValueError:
            pass
    runs: list[_Run] = []
    for candidate in _CANDIDATE.finditer(text):
        try:
            value = parse(candidate[0])
        except ValueError:
            continue
        if runs and text[runs[-1].end : candidate.start()] == "\n":
            runs[-1].values.append(value)
            runs[-1].end = candidate.end()
        else:
            runs.append(_Run(candidate.start(), candidate.end(), [value]))
    return runs
