"""What an old block becomes: a notice, the lines that say the most, and the exact names that it held."""

from tersewire.engines.aggressive import excerpts, names
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Config, Context, Engine, Outcome
from tersewire.engines.pipeline import Step

ENGINE_ID = "aging"

_LINES_SHARE, _MAX_LINES_CHARS = 0.05, 400
_NAMES_SHARE, _MAX_NAMES_CHARS = 0.12, 1500


def expected_chars(sent_chars: int) -> int:
    """About how long the summary of a block will be."""
    return 150 + int(
        min(sent_chars * _LINES_SHARE, _MAX_LINES_CHARS) + min(sent_chars * _NAMES_SHARE, _MAX_NAMES_CHARS)
    )


def summarising_step(known: set[str]) -> Step:
    """`known` holds the names that stay in view, which a summary need not repeat."""

    def summarise(block: Block, _config: Config, _context: Context) -> Outcome:
        size, lines = len(block.text), block.text.split("\n")
        kept = []
        if block.kind not in (Kind.SEARCH, Kind.LISTING):
            kept = excerpts.pick(block.kind, lines, min(int(size * _LINES_SHARE), _MAX_LINES_CHARS))
        excerpt = [lines[at] for at in kept]
        in_view = known, names.names_in("\n".join(excerpt))
        sheet = names.sheet(block.text, in_view, min(int(size * _NAMES_SHARE), _MAX_NAMES_CHARS))
        notice = f"[COMPRESSED:aging {len(lines) - len(kept)} of {len(lines)} lines omitted] {block.marker}".rstrip()
        text = "\n".join([notice, *excerpt, *([f"Names: {' '.join(sheet)}"] if sheet else [])])
        return Outcome(min(block.text, text, key=len), {f"aged_{block.kind.value}": 1})

    return Step(Engine(ENGINE_ID, 0, Config, summarise, cuts=lambda _config: True), Config())
