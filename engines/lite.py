"""lite: removes what a terminal would not show, and what a read's line numbers waste. It never truncates."""

import re
from collections import Counter

from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped

_PADDED_GUTTER = re.compile(r"^(?: {1,8}([0-9]+)[\t→]|([0-9]+)→)", re.MULTILINE)
_NUMBERED_EMPTY_LINE = re.compile(r"\n([0-9]{1,9})\t(?=\n([0-9]{1,9})\t.)")
_COLOUR = re.compile(r"\x1b\[[\d;:]*[mK]")
_COLOURED_DIFF = re.compile(r"^\x1b\[[\d;]*m(?:@@|diff )", re.MULTILINE)
_LINK = re.compile(r"\x1b\]8;[^;\x07\x1b]*;(https?://[^\x07\x1b]+)(?:\x07|\x1b\\)(?!\1)")
_TO_LINE_START = re.compile(r"\x1b\[[01]?G|\x1b\[2K|\n(?:\x1b\[[012]?K)?\x1b\[1?[AF]|\x08{3,}")
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B]|[=>78M])|[^\n]\x08")
_PROGRESS = re.compile(r"\d ?%|\d ?/ ?\d|B/s|\d:\d\d|[\u2580-\u259f\u2800-\u28ff━]|[#=.]{3}|^\W*$|^[|/\\-] | [|/\\-]$")
_TROUBLE = re.compile(r"error|fail|warn|fatal", re.IGNORECASE)
# A line of a diff, a quoted line of source, or a value that a test compares: its last space may be the very fault.
_QUOTES_TEXT = re.compile(
    r"(?:E(?= ))?\s*+(?:[-+<>](?![-+=<>]{3})|\d++ *+[|│+~-])"
    r"|.{0,80}?\b(?i:expected|actual|received|got|want|left|right)\b *+[:=]"
)
_BLANK_RUN = re.compile(r"\n\n\n+")
_FENCED = re.compile(r"(^ *(?:```|~~~).*?(?:^ *(?:```|~~~)|\Z))", re.MULTILINE | re.DOTALL)
_PASTED_FILE = re.compile(r"^(?:[ \t]++\S|[0-9]+[\t→]|<\w|@@ )", re.MULTILINE)


class LiteConfig(Config):
    compress_tool_results: bool = Field(True, description="Clean tool results too, not only the user's messages.")


def _compress(block: Block, config: LiteConfig, context: Context) -> Outcome | Skipped:
    if block.role == "assistant":
        return Skipped("assistant_text")
    if block.role == "tool" and not config.compress_tool_results:
        return Skipped("tool_results_disabled")
    rules: Counter[str] = Counter()
    text = block.text
    match block.kind:
        case Kind.FILE | Kind.LOG_FILE if block.numbered:
            # A tab joins the indentation after it in one token; an arrow is a token of its own.
            text, rules["gutter_padding"] = _PADDED_GUTTER.subn(lambda gutter: f"{gutter[1] or gutter[2]}\t", text)
            text, rules["empty_line_number"] = _NUMBERED_EMPTY_LINE.subn(_without_number, text)
        case Kind.FILE | Kind.LOG_FILE:
            return Skipped("file_text")
        case Kind.SEARCH | Kind.DIFF:
            # An escape may be the file's own, unless the command is known to have added colour.
            if "\x1b" in text and ("color" in block.command or _COLOURED_DIFF.search(text)):
                text, rules["colour"] = _COLOUR.subn("", text)
        case Kind.OTHER if block.call and "\x1b[" not in text:
            return Skipped("may_be_file_text")
        case Kind.PROSE:
            text = _tidy_prose(text, rules)
        case _:
            text = _tidy(_as_displayed(text, rules), rules)
    return Outcome(text, +rules) if text.strip() else Outcome(block.text)


def _without_number(empty: re.Match[str]) -> str:
    """The number of the line after it says where an empty line is."""
    return "\n" if int(empty[1]) + 1 == int(empty[2]) else empty[0]


def _as_displayed(text: str, rules: Counter[str]) -> str:
    if "\x1b" in text or "\x08" in text:
        text, rules["colour"] = _ESCAPE.subn("", _TO_LINE_START.sub("\r", _LINK.sub(r"\1 ", text)))
    if "\r" in text:
        text = "\n".join(_last_drawn(line, rules) if "\r" in line else line for line in text.split("\n"))
    return text


def _last_drawn(line: str, rules: Counter[str]) -> str:
    """Drops the progress that was drawn over. Any other text under a redraw gets a line of its own."""
    *earlier, last = [frame for frame in line.split("\r") if frame.strip()] or [""]
    kept = [
        frame
        for frame, following in zip(earlier, [*earlier, last][1:], strict=True)
        if frame != following and (_TROUBLE.search(frame) or not _PROGRESS.search(frame))
    ]
    rules["redraw"] += len(earlier) - len(kept)
    return "\n".join([*kept, last])


def _tidy(text: str, rules: Counter[str]) -> str:
    trimmed = text
    if " \n" in text or "\t\n" in text or text.endswith((" ", "\t")):
        trimmed = "\n".join([_trimmed(line) if line[-1:].isspace() else line for line in text.split("\n")])
    rules["trailing_space"] += trimmed != text
    trimmed, runs = _BLANK_RUN.subn("\n\n", trimmed)
    rules["blank_lines"] += runs
    return trimmed


def _trimmed(line: str) -> str:
    if line.isspace():
        return ""
    return line if _QUOTES_TEXT.match(line) else line.rstrip(" ")  # a final tab stays: it may end an empty cell


def _tidy_prose(text: str, rules: Counter[str]) -> str:
    parts = _FENCED.split(text)
    if any(_PASTED_FILE.search(part) for part in parts[::2]):
        return text
    parts[::2] = [_tidy(_as_displayed(part, rules) if "\x1b" in part else part, rules) for part in parts[::2]]
    return "".join(parts)


ENGINE = Engine(
    id="lite",
    stack_priority=5,
    config_type=LiteConfig,
    compress=_compress,
    description="Removes colour codes, progress redraws, trailing space, blank runs and line-number padding.",
)
