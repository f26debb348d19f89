"""Runs a language's rules over a block of prose."""

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.caveman.config import CavemanConfig
from tersewire.engines.caveman.prose import Prose, read
from tersewire.engines.contract import Context, Engine, Outcome, Skipped
from tersewire.rules import INTENSITIES, catalogue


def _compress(block: Block, config: CavemanConfig, context: Context) -> Outcome | Skipped:
    if block.kind is not Kind.PROSE:
        return Skipped("not_prose")
    if block.role not in config.compress_roles:
        return Skipped("role_not_selected")
    if len(block.text) < config.min_message_length:
        return Skipped("too_short")
    prose = read(block.text, config.language, config.preserve_patterns, context.data_dir)
    if not isinstance(prose, Prose):
        return prose
    intensities = INTENSITIES[: INTENSITIES.index(config.intensity) + 1]
    # A sub-agent's report arrives as a tool's result, but a model wrote it.
    contexts = "all", "assistant" if block.role == "tool" else block.role
    for rule in catalogue.rules(prose.language, context.data_dir):
        if rule.intensity in intensities and rule.context in contexts and rule.name not in config.skip_rules:
            prose.apply(rule)
    return prose.outcome()


ENGINE = Engine(
    id="caveman",
    stack_priority=20,
    config_type=CavemanConfig,
    compress=_compress,
    description="Drops courtesies, filler and articles from prose, by rules for its language.",
    role="user",
)
