"""lite: removes colour codes, progress that was drawn over, and what a client adds around a result to no purpose.

All other text keeps its spaces, blank lines and line ends, since it may be a file.
"""

import re
import shlex
from collections import Counter

from msgspec.structs import replace
from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.checks import MIN_TOKENS_SAVED, Decoder
from tersewire.engines.classify.colour import undecorated
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.lite import terminal

# These open with a line break, which `re` finds far faster than it tries `^`.
_PADDED_GUTTER = re.compile(r"\n(?: {1,8}+([0-9]++)[\t→]|([0-9]++)→)")
# One or two empty lines between two numbered ones, with their own numbers and without.
_NUMBERED_GAP = re.compile(r"(\n([0-9]{1,9}+)\t.*+)((?:\n[0-9]{1,9}+\t){1,2})(?=\n([0-9]{1,9}+)\t.)")
_BARE_GAP = re.compile(r"(\n([0-9]{1,9}+)\t.*+)(\n{1,2})(?=\n([0-9]{1,9}+)\t.)")
_CODEX_CHUNK = re.compile(
    r"\A(?:Command: (.*)\n)?Chunk ID: \w+\n(?:Wall time: 0\.0+ seconds\n|(?=Wall time))", re.DOTALL
)
_CODEX_TOKEN_COUNT = re.compile(r"^Original token count: \d+\n(?=Output:\n\Z)", re.MULTILINE)


class LiteConfig(Config):
    compress_tool_results: bool = Field(True, description="Clean tool results. A person's words are never changed.")


def _compress(block: Block, config: LiteConfig, _context: Context) -> Outcome | Skipped:
    if block.role != "tool":
        return Skipped(f"{block.role}_text")
    if not config.compress_tool_results:
        return Skipped("tool_results_disabled")
    outcome = _cleaned(block)
    if (head := _without_bookkeeping(block)) == block.head:
        return outcome
    if isinstance(outcome, Skipped):
        outcome = Outcome(block.text)
    return replace(outcome, head=head, rules={**outcome.rules, "client_bookkeeping": 1})


def _cleaned(block: Block) -> Outcome | Skipped:
    text = block.text
    rules: Counter[str] = Counter()
    if block.kind in (Kind.FILE, Kind.LOG_FILE):
        if not block.numbered:
            return Skipped("file_text")
        text, rules["gutter_padding"] = _PADDED_GUTTER.subn(r"\n\1\2\t", f"\n{text}")
        if "\t\n" in text:
            text = _GAPS.checked(text, _NUMBERED_GAP.sub(_without_numbers, before := text))
            rules["empty_line_number"] = text.count("\n\n") - before.count("\n\n")
        return Outcome(text[1:], +rules)
    if block.kind is Kind.PROSE:
        return Outcome(text)
    text = undecorated(block)
    rules["colour"] = block.text.count("\x1b") - text.count("\x1b")
    if block.kind not in (Kind.SEARCH, Kind.DIFF):
        text, rules["redraw"] = terminal.without_redraws(text)
    return Outcome(text, +rules) if text.strip() else Outcome(block.text)


def _without_numbers(gap: re.Match[str]) -> str:
    """The numbers on both sides say where the empty lines are."""
    return gap[1] + "\n" * gap[3].count("\n") if gap[3] == _numbered(gap) else gap[0]


def _with_numbers(text: str) -> str:
    return _BARE_GAP.sub(lambda gap: gap[1] + (_numbered(gap) or gap[3]), text)


def _numbered(gap: re.Match[str]) -> str:
    numbers = range(int(gap[2]) + 1, int(gap[4]))
    return "".join(f"\n{number}\t" for number in numbers) if len(numbers) == gap[3].count("\n") else ""


_GAPS = Decoder(_with_numbers)


def _without_bookkeeping(block: Block) -> str:
    """Codex heads a result with an id that no tool takes, the command again, and a count that only a cut needs."""
    if not (chunk := _CODEX_CHUNK.match(block.head)):
        return block.head
    command = f"Command: {chunk[1]}\n" if chunk[1] and not _echoes(chunk[1], block.command) else ""
    rest = block.head[chunk.end() :]
    return command + (rest if "truncated" in block.text else _CODEX_TOKEN_COUNT.sub("", rest))


def _echoes(launch: str, command: str) -> bool:
    try:
        return shlex.split(launch)[2:] == [command]
    except ValueError:
        return False


ENGINE = Engine(
    id="lite",
    stack_priority=5,
    config_type=LiteConfig,
    compress=_compress,
    description="Removes colour codes, progress that was drawn over, and the padding of line numbers.",
    min_tokens_saved=MIN_TOKENS_SAVED,
)
