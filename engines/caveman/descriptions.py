"""Shortens the description of an MCP tool. It sees the text alone, so a schema's structure cannot change."""

from tersewire.engines.blocks import Block
from tersewire.engines.caveman.config import CavemanConfig
from tersewire.engines.caveman.engine import ENGINE
from tersewire.engines.contract import Context, Outcome


def shorten(description: str, context: Context, config: CavemanConfig | None = None) -> str:
    """Always at intensity `full`, whatever the roles in `config`: a tool's contract needs its verbs."""
    settings = (config or CavemanConfig()).model_copy(update={"intensity": "full", "compress_roles": ("system",)})
    outcome = ENGINE.compress(Block("system", description), settings, context)
    return outcome.text if isinstance(outcome, Outcome) else description
