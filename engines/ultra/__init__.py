"""Ultra: prunes the words of prose that carry least, by a table of scores or by the LLMLingua-2 model."""

import math
import re

from tersewire.engines import llmlingua, protected
from tersewire.engines.blocks import Block, Kind
from tersewire.engines.caveman.prose import Prose, read
from tersewire.engines.contract import Context, Engine, Outcome, Skipped
from tersewire.engines.protected.scripts import LETTER, UNSPACED
from tersewire.engines.ultra.config import UltraConfig
from tersewire.rules import built_in

__all__ = ["ENGINE", "UltraConfig"]

_CHARS_A_TOKEN = 4
_WORD = rf"{LETTER}+|[{UNSPACED}]{{1,2}}"  # a Chinese or Japanese word is about two characters


def _compress(block: Block, config: UltraConfig, context: Context) -> Outcome | Skipped:
    if block.kind is not Kind.PROSE:
        return Skipped("not_prose")
    if len(block.text) <= config.max_tokens_per_message * _CHARS_A_TOKEN:
        return Skipped("too_short")
    if config.engine == "slm":
        outcome = _by_model(block, config, context)
        if isinstance(outcome, Outcome) or not config.slm_fallback_to_aggressive:
            return outcome
    return _by_scores(block, config, context)


def _by_model(block: Block, config: UltraConfig, context: Context) -> Outcome | Skipped:
    rate = min(max(config.compression_rate, 0.1), 0.9)
    settings = llmlingua.LlmlinguaConfig(compression_rate=rate, model_path=config.model_path)
    outcome = llmlingua.prune(block.text, settings, context)
    if isinstance(outcome, Outcome) and not protected.intact(block.text, outcome.text, config.preserve_patterns):
        return Skipped("validation_failed")
    return outcome


def _by_scores(block: Block, config: UltraConfig, context: Context) -> Outcome | Skipped:
    prose = read(block.text, config.language, config.preserve_patterns, context.data_dir)
    if not isinstance(prose, Prose):
        return prose
    words = len(re.findall(_WORD, block.text))
    to_drop = words - math.ceil(words * config.compression_rate)
    for score, rule in built_in.pruning(prose.language):
        if score < config.min_score_threshold:
            to_drop -= prose.apply(rule, to_drop)
    return prose.outcome()


ENGINE = Engine(
    id="ultra",
    stack_priority=40,
    config_type=UltraConfig,
    compress=_compress,
    description="Prunes the words of prose that carry least.",
    role="user",
)
