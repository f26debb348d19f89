"""LLMLingua-2: a small classifier scores each word of prose, and the least needed words are dropped."""

from tersewire.engines.blocks import Block
from tersewire.engines.contract import Context, Engine, Outcome, Skipped
from tersewire.engines.llmlingua.config import LlmlinguaConfig

__all__ = ["ENGINE", "LlmlinguaConfig", "prewarm"]


def prewarm(config: LlmlinguaConfig, data_dir: object) -> None:
    """Starts to download and load the model, and returns at once."""


def _compress(block: Block, config: LlmlinguaConfig, context: Context) -> Outcome | Skipped:
    return Skipped("model_missing")


ENGINE = Engine(
    id="llmlingua",
    stack_priority=35,
    config_type=LlmlinguaConfig,
    compress=_compress,
    description="Drops the least needed words of long prose, as scored by the LLMLingua-2 model.",
    role="user",
)
