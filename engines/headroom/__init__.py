"""Minifies JSON and turns its arrays of objects into tables, losing no value."""

from pydantic import Field

from tersewire.engines.contract import Config, Engine, Skipped


class HeadroomConfig(Config):
    min_rows: int = Field(8, ge=2, le=100_000, description="The fewest objects that become a table.")


ENGINE = Engine("headroom", 15, HeadroomConfig, lambda _block, _config, _context: Skipped("not_built"))
