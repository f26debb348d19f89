"""What an old block becomes: a notice, the lines that say the most, and the exact names that it held."""

from tersewire.engines.aggressive import excerpts, names
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Config, Context, Engine, Outcome
from tersewire.engines.history import Shown
from tersewire.engines.pipeline import Step

ENGINE_ID = "aging"
NOTICE_START = "[COMPRESSED:aging "
_PAGES_START = "[omniglyph:"

_LINES_SHARE, _MAX_LINES_CHARS = 0.03, 300
_NAMES_SHARE, _MAX_NAMES_CHARS = 0.12, 1500


def is_summary(shown: Shown) -> bool:
    """Whether the block goes out as a summary or as pages, even if its own text quotes such a notice."""
    text, sent = shown.block.text, shown.sent
    return sent != text and any(
        start in sent and sent[sent.index(start) :].partition("\n")[0] not in text
        for start in (NOTICE_START, _PAGES_START)
    )


def expected_chars(sent_chars: int) -> int:
    """About how long the summary of a block will be."""
    return 150 + int(
        min(sent_chars * _LINES_SHARE, _MAX_LINES_CHARS) + min(sent_chars * _NAMES_SHARE, _MAX_NAMES_CHARS)
    )


def summarising_step(known: set[str], newer: str = "") -> Step:
    """A summary repeats neither the `known` names, which stay in view, nor a `newer` text of the same thing."""

    def summarise(block: Block, _config: Config, _context: Context) -> Outcome:
        size, lines = len(block.text), block.text.split("\n")
        kept = []
        if not newer and block.kind not in (Kind.SEARCH, Kind.LISTING):
            kept = excerpts.pick(block.kind, lines, min(int(size * _LINES_SHARE), _MAX_LINES_CHARS))
        excerpt = [lines[at] for at in kept]
        in_view = known, names.names_in(newer or "\n".join(excerpt))
        sheet = names.sheet(block.text, in_view, min(int(size * _NAMES_SHARE), _MAX_NAMES_CHARS))
        way_back = block.marker or ("Read it again before you quote it." if block.kind is Kind.FILE else "")
        notice = f"{NOTICE_START}{len(lines) - len(kept)} of {len(lines)} lines omitted] {way_back}".rstrip()
        text = "\n".join([notice, *excerpt, *([f"Names: {' '.join(sheet)}"] if sheet else [])])
        return Outcome(min(block.text, text, key=len), {f"aged_{block.kind.value}": 1})

    return Step(Engine(ENGINE_ID, 0, Config, summarise, cuts=lambda _config: True), Config())
