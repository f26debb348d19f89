"""OmniGlyph: a large tool result goes to the model as pages of small print, which cost fewer tokens than its text."""

from tersewire.engines.blocks import Block
from tersewire.engines.contract import Context, Engine, Outcome, Skipped
from tersewire.engines.omniglyph.config import PROFILES, OmniglyphConfig, Profile, ceiling

__all__ = ["ENGINE", "PROFILES", "OmniglyphConfig", "Profile", "ceiling"]


def _compress(block: Block, config: OmniglyphConfig, context: Context) -> Outcome | Skipped:
    return Skipped("model_not_approved")


ENGINE = Engine(
    id="omniglyph",
    stack_priority=90,
    config_type=OmniglyphConfig,
    compress=_compress,
    description="Experimental. Sends a large tool result as images of small print, with its exact strings as text.",
    cuts=lambda config: config.profile != "passthrough",
)
