"""The settings of the aggressive engine, which also govern aging."""

from pydantic import Field

from tersewire.engines.blocks import Block, Kind
from tersewire.engines.contract import Config

CHARS_PER_TOKEN = 4


class Thresholds(Config):
    """Ages in turns: calls to the model since a block was first sent."""

    full_summary: int = Field(default=5, ge=0, le=1000, description="From this age, file reads and prose may age.")
    moderate: int = Field(default=3, ge=0, le=1000, description="Past this age, finished runs and searches may age.")
    light: int = Field(default=2, ge=0, le=1000, description="Past this age, a result that was fetched again may age.")
    verbatim: int = Field(default=2, ge=0, le=1000, description="Up to this age, nothing ages.")


class ToolStrategies(Config):
    file_content: bool = Field(default=True, description="Reduce old file reads and diffs to their outlines.")
    grep_search: bool = Field(default=True, description="Shorten searches and listings.")
    shell_output: bool = Field(default=True, description="Shorten what commands and other tools print.")
    json_data: bool = Field(default=True, alias="json", description="Shorten JSON results.")
    error_message: bool = Field(default=True, description="Shorten results that are errors.")


class AggressiveConfig(Config):
    thresholds: Thresholds = Field(default_factory=Thresholds, description="How old a block must be to age.")
    tool_strategies: ToolStrategies = Field(default_factory=ToolStrategies, description="Which results are shortened.")
    summarizer_enabled: bool = Field(default=True, description="Summarise old replies and sub-agents' reports.")
    max_tokens_per_message: int = Field(
        default=2048, ge=64, le=1_000_000, description="A new result is cut to about this size, unless it is a file."
    )
    min_savings_threshold: float = Field(
        default=0.05, ge=0, le=1, description="The least share of a result, or of the history, that is worth cutting."
    )

    def allows(self, block: Block) -> bool:
        """Whether the strategy for this classified block is switched on."""
        strategies = self.tool_strategies
        if block.role not in ("tool", "assistant") or block.kind is Kind.RETRIEVED:
            return False
        if block.is_error:
            return strategies.error_message
        match block.kind:
            case Kind.PROSE:
                return self.summarizer_enabled
            case Kind.FILE | Kind.DIFF:
                return strategies.file_content
            case Kind.SEARCH | Kind.LISTING:
                return strategies.grep_search
            case Kind.JSON:
                return strategies.json_data
        return strategies.shell_output
