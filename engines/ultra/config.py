"""The settings of the ultra engine."""

from typing import Literal

from pydantic import Field

from tersewire.engines.caveman.config import LanguageConfig, Pattern
from tersewire.engines.contract import Config


class UltraConfig(Config):
    enabled: bool = Field(default=False, description="Prune words from prose.")
    compression_rate: float = Field(
        default=0.5, ge=0, le=1, description="Stop pruning when this share of the words is left."
    )
    min_score_threshold: float = Field(default=0.3, ge=0, le=1, description="Only words that score below this may go.")
    slm_fallback_to_aggressive: bool = Field(
        default=True, description="Prune by the heuristic while no model is ready."
    )
    model_path: str | None = Field(default=None, max_length=4096, description="A local LLMLingua-2 model for slm.")
    max_tokens_per_message: int = Field(default=0, ge=0, description="Leave text of up to this many tokens alone.")
    engine: Literal["heuristic", "slm"] = Field(default="heuristic", description="Filled from ultraEngine.")
    preserve_patterns: tuple[Pattern, ...] = Field(default=(), max_length=200, description="Filled from cavemanConfig.")
    language: LanguageConfig = Field(default_factory=LanguageConfig, description="Filled from languageConfig.")
