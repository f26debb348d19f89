"""session-dedup: what the conversation has already shown becomes a marker that says where it is.

`index` remembers the lines that were sent, `runs` finds them in a new block, `shapes` narrows each run to what may go,
and `references` words its marker.
"""

from collections import Counter
from dataclasses import replace

from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.classify import classify, gutters
from tersewire.engines.classify.tools import is_edit
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.session_dedup import fuzzy, quotes, references
from tersewire.engines.session_dedup.index import MARKER_START, Index
from tersewire.engines.session_dedup.runs import repeated_runs
from tersewire.engines.session_dedup.shapes import fitted, holds_patch

__all__ = ["ENGINE", "MARKER_START", "SessionDedupConfig"]

# A marker is dense in tokens, and a text in many pieces is hard to read: a run must be this many times as long.
_WORTH = 2.0
# A short repeat in a person's message is emphasis; a long one is pasted material.
_MIN_MESSAGE_RUN_CHARS = 1000


class SessionDedupConfig(Config):
    min_block_chars: int = Field(80, ge=1, le=1_000_000, description="The shortest run of lines that is replaced.")
    fuzzy: bool = Field(False, description="Also replace a text that nearly repeats an earlier one, through CCR.")


def _compress(block: Block, config: SessionDedupConfig, context: Context) -> Outcome | Skipped:
    if block.role not in ("tool", "user"):
        return Skipped(f"{block.role}_text")
    least = config.min_block_chars if block.role == "tool" else max(config.min_block_chars, _MIN_MESSAGE_RUN_CHARS)
    if len(block.text) < least:
        return Skipped("below_min_chars")
    index = context.history.index(Index)
    index.catch_up(context.history.entries)
    if _asks_again(block, index):
        return Skipped("asked_again")

    rules: Counter[str] = Counter()
    lines = _without_repeated_runs(block, index, least, rules)
    if block.kind is Kind.JSON or (block.role == "user" and block.text.startswith("<")):
        lines = _without_repeated_strings(lines, index, least, rules)
    text = "\n".join(lines)
    if config.fuzzy and block.marker and block.kind not in (Kind.FILE, Kind.DIFF):
        near = fuzzy.near_repeat(block, context.history, index)
        if near and len(near) < len(text):
            return Outcome(near, {"near_repeat": 1})
    return Outcome(text, rules)


def _without_repeated_runs(block: Block, index: Index, least: int, rules: Counter[str]) -> list[str]:
    numbers, contents = gutters.split(block)
    referrer = references.Referrer(index, numbers, contents, holds_patch(block), block.role == "user")
    lines = block.text.split("\n")
    kept: list[str] = []
    position = 0
    for found in fitted(repeated_runs(numbers, contents, index), block, lines):
        if not (reference := referrer.refer(found)):
            continue
        run, marker = reference
        # Indentation is nearly free, and a line break is not.
        size = sum(min(len(line) + 1, len(line.strip()) + 3) for line in lines[run.start : run.end])
        if size >= max(least, _WORTH * len(marker)):
            kept += [*lines[position : run.start], marker]
            position = run.end
            rules["repeated_lines"] += 1
    return kept + lines[position:]


def _without_repeated_strings(lines: list[str], index: Index, least: int, rules: Counter[str]) -> list[str]:
    def refer(string: str) -> str:
        source = index.strings.get(hash(string))
        reference = references.to_string(string, source, index) if source else string
        if len(string) < max(least, _WORTH * len(reference)):
            return string
        rules["repeated_string"] += 1
        return reference

    return [quotes.replaced(line, refer) for line in lines] if index.strings else lines


def _asks_again(block: Block, index: Index) -> bool:
    """True if the agent has just been given a marker, and now reads the lines behind it."""
    if block.role != "tool" or (block.call and is_edit(block.call)):
        return False
    # An edit that failed in between changes nothing: the agent still needs to see the text.
    patience = 2 if index.last_failure == index.turn - 1 else 1
    for marked in index.marked:
        if index.turn - marked.turn > patience or marked.shown.block.role != "tool":
            continue
        earlier, _ = classify(marked.shown.block)
        if earlier.call == block.call or (block.command and block.command == earlier.command):
            return True
        if block.path and block.path.rpartition("/")[2] == earlier.path.rpartition("/")[2]:
            sent, _ = classify(replace(earlier, text=marked.shown.sent))
            hidden = set(gutters.split(earlier)[1]) - set(gutters.split(sent)[1])
            if any(len(line.strip()) > 8 for line in hidden.intersection(gutters.split(block)[1])):
                return True
    return False


ENGINE = Engine(
    id="session-dedup",
    stack_priority=3,
    config_type=SessionDedupConfig,
    compress=_compress,
    description="Replaces lines that the conversation has already shown with a reference to them.",
    cuts=lambda config: config.fuzzy,
)
