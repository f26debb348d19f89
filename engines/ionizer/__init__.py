"""Samples very large JSON arrays."""

from pydantic import Field

from tersewire.engines.contract import Config, Engine, Skipped


class IonizerConfig(Config):
    threshold: int = Field(200, ge=1, le=1_000_000, description="Arrays of more rows than this are sampled.")
    target_rows: int = Field(50, ge=1, le=100_000, description="How many rows a sample aims at.")


ENGINE = Engine("ionizer", 13, IonizerConfig, lambda _block, _config, _context: Skipped("not_built"))
