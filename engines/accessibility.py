"""Shrinks the browser snapshots in tool results. The work is done in `filters.accessibility`."""

from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.checks import MIN_TOKENS_SAVED
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.filters.accessibility import Collapse, Cuts, TooDeep, shrink

MAX_CHARS = 16 * 1024 * 1024


class AccessibilityConfig(Config):
    enabled: bool = Field(True, description="Whether the modes filter browser snapshots.")
    cut: bool = Field(False, description="Also collapse long runs, leave out link addresses and apply maxTextChars.")
    min_length_to_process: int = Field(2000, ge=0, description="Results of fewer characters are left alone.")
    max_text_chars: int = Field(50_000, ge=500, description="With cuts, a longer result ends at a line before this.")
    collapse_threshold: int = Field(30, ge=2, description="With cuts, a run of this many like items is collapsed.")
    collapse_keep_head: int = Field(10, ge=0, description="How many items stay whole at the start of such a run.")
    collapse_keep_tail: int = Field(5, ge=0, description="How many items stay whole at its end.")


def compress(block: Block, config: AccessibilityConfig, _context: Context) -> Outcome | Skipped:
    if not config.enabled:
        return Skipped("disabled")
    if block.kind is not Kind.SNAPSHOT:
        return Skipped("not_a_snapshot")
    if len(block.text) < config.min_length_to_process:
        return Skipped("too_short")
    if len(block.text) > MAX_CHARS:
        return Skipped("too_large")
    collapse = Collapse(config.collapse_threshold, config.collapse_keep_head, config.collapse_keep_tail)
    try:
        text, rules = shrink(block.text, Cuts(collapse, config.max_text_chars, block.marker) if config.cut else None)
    except TooDeep:
        return Skipped("too_deep")
    return Outcome(text, rules) if len(text) < len(block.text) else Outcome(block.text)


ENGINE = Engine(
    "accessibility",
    12,
    AccessibilityConfig,
    compress,
    "Folds the accessibility trees of Playwright and Chrome DevTools, keeping every ref.",
    cuts=lambda config: config.enabled and config.cut,
    min_tokens_saved=MIN_TOKENS_SAVED,
)
