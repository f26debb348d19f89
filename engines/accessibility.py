"""Shrinks the browser snapshots in tool results. The work is done in `filters.accessibility`."""

from pydantic import Field

from tersewire.engines.contract import Config, Engine, Skipped


class AccessibilityConfig(Config):
    enabled: bool = Field(True, description="Whether the modes filter browser snapshots.")
    cut: bool = Field(False, description="Also collapse long runs, leave out link addresses and apply maxTextChars.")
    min_length_to_process: int = Field(2000, ge=0, description="Results of fewer characters are left alone.")
    max_text_chars: int = Field(50_000, ge=500, description="With cuts, a longer result ends at a line before this.")
    collapse_threshold: int = Field(30, ge=2, description="With cuts, a run of this many like items is collapsed.")
    collapse_keep_head: int = Field(10, ge=0, description="How many items stay whole at the start of such a run.")
    collapse_keep_tail: int = Field(5, ge=0, description="How many items stay whole at its end.")


ENGINE = Engine("accessibility", 12, AccessibilityConfig, lambda _block, _config, _context: Skipped("not_built"))
