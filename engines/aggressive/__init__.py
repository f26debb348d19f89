"""aggressive: cuts a new result that is oversized. Its settings also govern `engines.aging`, which cuts old ones."""

from tersewire.engines.aggressive import excerpts, json_sample, names
from tersewire.engines.aggressive.config import CHARS_PER_TOKEN, AggressiveConfig
from tersewire.engines.aggressive.instructions import holds_instructions
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Context, Engine, Outcome, Skipped

__all__ = ["ENGINE", "AggressiveConfig"]

# The agent has just asked for the other kinds in order to read all of them.
_CUT_AT_FIRST_SIGHT = (Kind.SEARCH, Kind.LISTING, Kind.OUTPUT, Kind.LOG_FILE, Kind.JSON, Kind.PAGE)
_NAMES_SHARE = 0.25


def _compress(block: Block, config: AggressiveConfig, context: Context) -> Outcome | Skipped:
    if block.kind not in _CUT_AT_FIRST_SIGHT:
        return Skipped("kept_until_old")
    if not config.allows(block):
        return Skipped("strategy_disabled")
    budget = config.max_tokens_per_message * CHARS_PER_TOKEN
    if len(block.text) <= budget:
        return Skipped("below_max_tokens")
    if holds_instructions(block):
        return Skipped("instructions")
    text = _cut(block, budget)
    if len(text) > len(block.text) * (1 - config.min_savings_threshold):
        return Skipped("below_min_savings")
    return Outcome(text, {f"cut_{block.kind.value}": 1})


def _cut(block: Block, budget: int) -> str:
    names_budget = int(budget * _NAMES_SHARE)
    budget -= names_budget
    lines = block.text.split("\n")
    kept = excerpts.pick(block.kind, lines, budget)
    if block.kind is Kind.JSON and (sample := json_sample.sampled(block.text, budget)):
        excerpt, omitted = sample, f"JSON cut from {len(block.text)} to {len(sample)} chars"
    elif sum(len(lines[at]) for at in kept) > budget // 4:
        excerpt = "\n".join(excerpts.joined(lines, kept))
        omitted = f"{len(lines) - len(kept)} of {len(lines)} lines omitted at …"
    elif block.kind in (Kind.SEARCH, Kind.LOG_FILE):
        excerpt = "\n".join(excerpts.joined(lines, kept))
        omitted = f"{len(lines) - len(kept)} of {len(lines)} lines omitted as too long"
    else:
        excerpt = f"{block.text[: budget // 2]}\n…\n{block.text[-budget // 2 :]}"
        omitted = f"{len(block.text) - budget} of {len(block.text)} chars omitted at …"
    sheet = names.sheet(block.text, [names.names_in(excerpt)], names_budget)
    notice = f"[COMPRESSED: {omitted}] {block.marker}".rstrip()
    return "\n".join([excerpt, notice, *([f"Names in the omitted part: {' '.join(sheet)}"] if sheet else [])])


ENGINE = Engine(
    id="aggressive",
    stack_priority=30,
    config_type=AggressiveConfig,
    compress=_compress,
    description="Cuts oversized results, and ages old ones into summaries when that repays the cache rewrite.",
    cuts=lambda _config: True,
)
