"""session-dedup: what the conversation has already shown becomes a reference that says where it is.

`index` finds the earlier results that a block may repeat, and `places` names them. `runs` and `strings` write the
references, and `references` follows them again before the block is sent.
"""

import re
from collections import Counter

from msgspec.structs import replace
from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.checks import Decoder
from tersewire.engines.classify import classify
from tersewire.engines.classify.tools import is_edit
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.history import Shown
from tersewire.engines.recent import for_recent_texts
from tersewire.engines.session_dedup import fuzzy, runs, strings
from tersewire.engines.session_dedup.index import Index
from tersewire.engines.session_dedup.places import written_by
from tersewire.engines.session_dedup.references import MARKER_START, Lines, expand

__all__ = ["ENGINE", "MARKER_START", "SessionDedupConfig"]

_OWN_CALL = "the text that this call wrote above"
_READS = (Kind.FILE, Kind.LOG_FILE)
_READ_BY_LINE = (*_READS, Kind.DIFF, Kind.SEARCH, Kind.LISTING, Kind.OUTPUT)
_SHARED_HEADING = re.compile(
    r"\[(?:the next \d+ lines|\d+ (?:entries|rows)|hits under|places under|by .+, \d{4} |the same report|Python l)"
)
_UNDER_A_MESSAGE = re.compile(r"\n at \S+:\d")  # apart, since `re` is quick only if a pattern opens with fixed text
_CHECKS = re.compile(r"lint|check|ruff|mypy|pyright|flake8|tsc|biome|vet|clippy")
_MIN_PART_OF_A_REPORT = 600
# Searching a source takes time in step with its size, which a small block does not repay.
_ALWAYS_SEARCHED_CHARS, _MAX_SIZE_RATIO = 200_000, 50


class SessionDedupConfig(Config):
    min_block_chars: int = Field(80, ge=1, le=1_000_000, description="The shortest run of lines that is replaced.")
    fuzzy: bool = Field(False, description="Also replace a text that nearly repeats an earlier one, through CCR.")


def _compress(block: Block, config: SessionDedupConfig, context: Context) -> Outcome | Skipped:
    if block.role != "tool" and not (block.role == "user" and config.fuzzy):
        return Skipped(f"{block.role}_text")
    if len(block.text) < config.min_block_chars:
        return Skipped("below_min_chars")
    if MARKER_START in block.text:
        return Skipped("holds_a_reference")
    if block.kind is Kind.OUTPUT and "\x1b" in block.text:  # whether it is still there may be the question
        return Skipped("holds_colour")
    index = Index.of(context)
    if _asks_again(block, index):
        return Skipped("asked_again")
    outcome = Outcome(block.text) if block.kind is Kind.PROSE else _exactly(block, index, config.min_block_chars)
    if config.fuzzy and block.marker and block.kind not in (Kind.FILE, Kind.DIFF):
        near = fuzzy.near_repeat(block, context.history)
        if near and len(near) < len(outcome.text):
            return Outcome(near, {"near_repeat": 1})
    return outcome


def _exactly(block: Block, index: Index, least: int) -> Outcome:
    own, now = Lines.of(block), index.order_of(block.call)
    text, rules = block.text, Counter[str]()
    written = [Block("assistant", text) for _, _, text in written_by(block.call)] if block.call else []
    echoed = [runs.Source(Lines.of(written[0]), _OWN_CALL, 1)] if len(written) == 1 else []
    if sources := echoed + _sources(block, own, index, now):
        text, rules["repeated_lines"] = runs.without_repeats(block, own, sources, least)
    if block.kind is Kind.JSON and text == block.text:
        text, rules["repeated_string"] = strings.without_repeats(text, index, now, least)

    def source(name: str) -> Block:
        if name == _OWN_CALL:
            return written[0]
        if not (place := index.places.named(name, now)) or place.entry < 0:
            raise LookupError(name)
        return index.block_at(place)

    decoder = Decoder(lambda sent: expand(sent, source), lambda whole: Lines.of(replace(block, text=whole)))
    return Outcome(text, +rules, decoder=decoder)


def _sources(block: Block, own: Lines, index: Index, now: int) -> list[runs.Source]:
    sources = []
    for place in index.candidates(own):
        entry = index.entries[place.entry]
        size = len(entry.sent) if isinstance(entry, Shown) else 0
        if size > max(_ALWAYS_SEARCHED_CHARS, _MAX_SIZE_RATIO * len(block.text)):
            continue
        earlier = index.block_at(place)
        # Nobody looks for a file's lines in the report that quoted them.
        if (block.kind not in _READS or earlier.kind in _READS) and (name := index.places.name(place, now)):
            unlike = _only_alike_as_shown(block, earlier)
            sources.append(runs.Source(Lines.of(earlier), name, _least_part(block, earlier), unlike))
    return sources


def _only_alike_as_shown(block: Block, earlier: Block) -> frozenset[str]:
    """Lines that may stand for different text in the two, such as a count of other tests, or a word that was red."""
    mine, theirs = block.written or block.text, earlier.written or earlier.text
    if mine == theirs or {block.kind, earlier.kind} <= {*_READS}:
        return frozenset()
    if block.text.rstrip("\n") == earlier.text.rstrip("\n") and mine.rstrip("\n") != theirs.rstrip("\n"):
        return frozenset(Lines.of(block).texts)
    changed = (each for each in (block, earlier) if each.written and not _is_only_laid_out(each))
    return frozenset(line for each in changed for line in set(each.text.split("\n")) - set(each.written.split("\n")))


def _is_only_laid_out(block: Block) -> bool:
    return block.kind in (*_READS, Kind.SEARCH, Kind.LISTING) and "\x1b" not in block.written


def _least_part(block: Block, earlier: Block) -> int:
    """The fewest characters of `block` that may point into `earlier`, or 0 if only the whole may."""
    both = block, earlier
    if not all(map(_lines_stand_alone, both)):
        return 0
    if not any(each.reports for each in both):
        return 1
    # Which findings of a check are left is the very question. A long trace in a test run again is not.
    is_run_again = block.programs == earlier.programs and not _CHECKS.search(block.command)
    return _MIN_PART_OF_A_REPORT if is_run_again else 0


def _lines_stand_alone(block: Block) -> bool:
    """A row means little without its table's heading, and so does a line under a heading that a filter wrote."""
    return block.kind in _READ_BY_LINE and not _has_heading(block.text)


@for_recent_texts
def _has_heading(text: str) -> bool:
    return bool(_SHARED_HEADING.search(text) or _UNDER_A_MESSAGE.search(text))


def _asks_again(block: Block, index: Index) -> bool:
    """True if the agent has just been given a reference, and now reads the lines behind it."""
    # An edit that failed in between changes nothing: the agent still needs to see the text.
    patience = 2 if index.last_failure == index.turn - 1 else 1
    recent = [index.entries[marked.entry] for marked in index.marked if index.turn - marked.turn <= patience]
    if not recent or not block.call or is_edit(block.call):
        return False
    for shown in (entry for entry in recent if isinstance(entry, Shown)):
        earlier, _ = classify(shown.block, index.tool_kinds)
        if earlier.call == block.call or (block.command and block.command == earlier.command):
            return True
        if block.path and block.path.rpartition("/")[2] == earlier.path.rpartition("/")[2]:
            sent, _ = classify(replace(earlier, text=shown.sent), index.tool_kinds)
            hidden = set(Lines.of(earlier).texts) - set(Lines.of(replace(sent, numbered=earlier.numbered)).texts)
            if any(len(line.strip()) > 8 for line in hidden.intersection(Lines.of(block).texts)):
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
