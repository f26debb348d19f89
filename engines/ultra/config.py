"""The settings of the ultra engine."""

from typing import Literal

from pydantic import Field

from tersewire.engines.contract import Config


class UltraConfig(Config):
    enabled: bool = Field(False, description="Prune words from prose.")
    compression_rate: float = Field(0.5, ge=0, le=1, description="Stop pruning when this share of the words is left.")
    min_score_threshold: float = Field(0.3, ge=0, le=1, description="Only words that score below this may go.")
    slm_fallback_to_aggressive: bool = Field(True, description="Prune by the heuristic while no model is ready.")
    model_path: str | None = Field(None, max_length=4096, description="A local LLMLingua-2 model for slm.")
    max_tokens_per_message: int = Field(0, ge=0, description="Leave text of up to this many tokens alone.")
    engine: Literal["heuristic", "slm"] = Field("heuristic", description="Filled from ultraEngine.")
