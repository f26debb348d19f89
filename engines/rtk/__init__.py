"""RTK: filters for what commands print."""

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Context, Engine, Outcome, Skipped
from tersewire.engines.rtk.config import RtkConfig


def _compress(block: Block, config: RtkConfig, context: Context) -> Outcome | Skipped:
    from tersewire.filters.job import Job

    return Skipped("wip")
    from tersewire.filters.layouts.hits import group_hits
    from tersewire.filters.layouts.paths import fold_paths

    layout = {Kind.SEARCH: group_hits, Kind.LISTING: fold_paths}.get(block.kind)
    if layout is None:
        return Skipped("not_command_output")
    return Outcome(min(block.text, "\n".join(layout(block.text.split("\n"), Job())), key=len))


ENGINE = Engine(
    id="rtk",
    stack_priority=10,
    config_type=RtkConfig,
    compress=_compress,
    description="Regroups and filters what commands print: tests, builds, searches, listings and logs.",
    cuts=lambda config: config.intensity != "lossless",
)

__all__ = ["ENGINE", "RtkConfig"]
