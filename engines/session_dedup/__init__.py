"""session-dedup: lines that the conversation has already shown become a marker that says where they are."""

from dataclasses import replace

from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.classify import classify, gutters
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.markers import content_hash
from tersewire.engines.session_dedup.index import MARKER_START, Index
from tersewire.engines.session_dedup.runs import Run, repeated_runs
from tersewire.engines.session_dedup.shapes import fitted

__all__ = ["ENGINE", "MARKER_START", "SessionDedupConfig"]

# A marker is dense in tokens, and a text in many pieces is hard to read: a run must be this many times as long.
_WORTH = 2.0


class SessionDedupConfig(Config):
    min_block_chars: int = Field(80, ge=1, le=1_000_000, description="The shortest run of lines that is replaced.")
    fuzzy: bool = Field(False, description="Also replace a result that nearly repeats an earlier one, through CCR.")


def _compress(block: Block, config: SessionDedupConfig, context: Context) -> Outcome | Skipped:
    if block.role != "tool":
        return Skipped("not_a_tool_result")
    if len(block.text) < config.min_block_chars:
        return Skipped("below_min_chars")
    index = context.history.index(Index)
    index.catch_up(context.history.entries)
    numbers, contents = gutters.split(block)
    if _asks_again(block, contents, index):
        return Skipped("asked_again")

    lines = block.text.split("\n")
    kept: list[str] = []
    position = references = 0
    for found in fitted(repeated_runs(numbers, contents, index), block, numbers, lines):
        if not (run := _trimmed(found, block, contents, index)):
            continue
        marker = _marker(run, numbers, contents, index)
        size = sum(len(line.strip()) + 3 for line in lines[run.start : run.end])
        if size >= max(config.min_block_chars, _WORTH * len(marker)):
            kept += [*lines[position : run.start], marker]
            position, references = run.end, references + 1
    if not references:
        return Outcome(block.text)
    return Outcome("\n".join(kept + lines[position:]), {"back_reference": references})


def _asks_again(block: Block, contents: list[str], index: Index) -> bool:
    """True if the agent has just been given a marker, and now reads the lines behind it."""
    # An edit that failed in between changes nothing: the agent still needs to see the text.
    patience = 2 if index.last_failure == index.turn - 1 else 1
    for marked in index.marked:
        if index.turn - marked.turn > patience:
            continue
        earlier, _ = classify(marked.shown.block)
        if earlier.call == block.call or (block.command and block.command == earlier.command):
            return True
        if block.path and block.path.rpartition("/")[2] == earlier.path.rpartition("/")[2]:
            sent, _ = classify(replace(earlier, text=marked.shown.sent))
            if not (set(gutters.split(earlier)[1]) - set(gutters.split(sent)[1])).isdisjoint(contents):
                return True
    return False


def _trimmed(run: Run, block: Block, contents: list[str], index: Index) -> Run | None:
    start, end = run.start, run.end
    while start < end and not contents[end - 1].strip():
        end -= 1
    whole = start == 0 and index.starts_source(run.shift)
    if start < end and not whole and not index.numbers[start + run.shift] and block.kind is not Kind.DIFF:
        # Nobody can count to a line of a text without numbers, so the run's first telling line stays, to find it by.
        start = next((at for at in range(start, end) if len(contents[at].strip()) > 8), start) + 1
    return replace(run, start=start, end=end) if start < end else None


def _marker(run: Run, numbers: list[int], contents: list[str], index: Index) -> str:
    here = _span(numbers[run.start : run.end])
    there = _span(index.numbers[run.start + run.shift : run.end + run.shift].tolist())
    source = index.describe(index.source_at(run.start + run.shift))
    count = f"{len(run)} line{'s' * (len(run) > 1)}"
    if there and there != here:
        words = f"{here or count} same as {there} in {source}"
    else:
        words = f"{here or count} same as in {source}"
    return f"{MARKER_START}sha={content_hash('\n'.join(contents[run.start : run.end]))[:8]} {words} above]"


def _span(numbers: list[int]) -> str:
    if not numbers[0] or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return ""
    return f"lines {numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else f"line {numbers[0]}"


ENGINE = Engine(
    id="session-dedup",
    stack_priority=3,
    config_type=SessionDedupConfig,
    compress=_compress,
    description="Replaces lines that the conversation has already shown with a reference to them.",
    cuts=lambda config: config.fuzzy,
)
