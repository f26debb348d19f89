"""ccr: a long message becomes its opening and a marker, with which the model can fetch the rest."""

from pydantic import Field

from tersewire.engines.blocks import Block
from tersewire.engines.contract import Config, Context, Engine, Outcome, Skipped
from tersewire.engines.markers import content_hash

_OPENING_CHARS = 200
_RETRIEVALS_THAT_EXEMPT = 3


class CcrConfig(Config):
    min_chars: int = Field(600, ge=1, le=10_000_000, description="The shortest message that is cut.")
    retrieval_ramp_factor: float = Field(
        2, ge=1, le=100, description="How fast that minimum grows for a text that the model has had to fetch."
    )


def _compress(block: Block, config: CcrConfig, context: Context) -> Outcome | Skipped:
    if block.role not in ("user", "assistant"):
        return Skipped("not_a_message")
    if len(block.text) < config.min_chars:
        return Skipped("below_min_chars")
    if not block.marker:
        return Skipped("no_retrieve_tool")
    # The marker names the original, which an earlier step may have changed.
    retrievals = context.retrievals(block.marker.partition("hash=")[2][: len(content_hash(""))])
    ramped_minimum = config.min_chars * (1 + (config.retrieval_ramp_factor - 1) * retrievals)
    if retrievals >= _RETRIEVALS_THAT_EXEMPT or len(block.text) < ramped_minimum:
        return Skipped("often_retrieved")
    opening = block.text[:_OPENING_CHARS]
    # Half a word, a path or a number would read as a whole one.
    opening = opening[: max(opening.rfind(" "), opening.rfind("\n"), 0)] or opening
    cut = f"{opening}… {block.marker}"
    return Outcome(cut, {"ccr_cut": 1}) if len(cut) < len(block.text) else Outcome(block.text)


ENGINE = Engine(
    id="ccr",
    stack_priority=4,
    config_type=CcrConfig,
    compress=_compress,
    description="Replaces a long message with its opening and a marker that the model can redeem.",
    cuts=lambda _config: True,
    role="user",
)
