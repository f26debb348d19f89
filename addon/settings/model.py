"""Every setting, with its default and its bounds. The keys are OmniRoute's, and ours follow them."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from tersewire.addon.settings.modes import LOSSLESS
from tersewire.addon.settings.sections import UNCHANGED, Json, Section
from tersewire.addon.settings.steps import EngineId, Mode, Pipeline, StepSpec
from tersewire.engines.contract import Config

_KIB, _MIB, _DAY = 1024, 1024**2, 86_400
_CAVEMAN = "tersewire.engines.caveman.config"

LANGUAGE = Section(f"{_CAVEMAN}:LanguageConfig")
OUTPUT_MODE = Section(f"{_CAVEMAN}:OutputModeConfig")
OUTPUT_STYLE = Section(f"{_CAVEMAN}:OutputStyle")

# An engine's fields that are set under another key.
FILLED_FROM = {
    "cavemanConfig.language": "languageConfig",
    "ultra.language": "languageConfig",
    "ultra.engine": "ultraEngine",
    "ultra.preservePatterns": "cavemanConfig.preservePatterns",
}


def _distinct(patterns: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, patterns))))


Pattern = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Patterns = Annotated[tuple[Pattern, ...], Field(max_length=200), AfterValidator(_distinct)]
# No name of a model or a tool holds a comma, so one that was typed there parts two patterns.
NamePatterns = Annotated[Patterns, AfterValidator(lambda patterns: _distinct(",".join(patterns).split(",")))]
Dollars = Annotated[float, Field(ge=0, le=1_000_000)]
ComboId = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class EngineToggle(Config):
    enabled: bool = Field(default=False, description="Run this engine.")
    level: str | None = Field(default=None, max_length=40, description="Its intensity, if it has one.")


class FixedCommand(Config):
    command: Annotated[Pattern, Field(min_length=1)] = Field(description="The command that the tool runs.")


class OwnPrice(Config):
    """US dollars for a million tokens. The cache's prices default to the usual multiples of `input`."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None
    cache_write_1h: Dollars | None = Field(default=None, alias="cacheWrite1h")


class CacheLevers(Config):
    marks: bool = Field(default=True, description="Add a cache mark to a conversation that has none near its end.")
    lifetime: bool = Field(default=True, description="Ask for a longer-lived cache where your pauses make it pay.")
    keep_warm: bool = Field(default=False, description="Refresh the cache in pauses, at your cost. On under `run`.")
    max_refreshes: int = Field(default=12, ge=1, le=100, description="The most refreshes in one pause.")
    max_refresh_dollars: Dollars = Field(default=5, description="The most that one person's refreshes cost in a day.")


class Capture(Config):
    enabled: bool = Field(default=True, description="Keep each call's original and sent text, for the dashboard.")
    hours: float = Field(default=24, gt=0, le=24 * 366, description="How long that text is kept.")
    max_megabytes: float = Field(default=50, gt=0, le=100_000, description="Past this size, the oldest goes.")


class Budgets(Config):
    """US dollars for a calendar month, in UTC. The name `*` stands for each one that is not listed."""

    people: dict[Pattern, Dollars] = Field(default={}, max_length=10_000, description="Dollars a month, by person.")
    projects: dict[Pattern, Dollars] = Field(default={}, max_length=10_000, description="Dollars a month, by project.")
    refuse: bool = Field(default=False, description="Refuse calls past a budget. Otherwise they only get a warning.")


class Retention(Config):
    calls_days: int = Field(default=30, ge=1, le=3650, description="How long single calls are listed. Totals stay.")


class CcrLimits(Config):
    """These bind the memory tier and `ccr_store`, never a block that the proxy cut."""

    max_entries: int = Field(default=5000, ge=1, le=1_000_000, description="The most blocks.")
    max_block_bytes: int = Field(default=2 * _MIB, ge=1, le=16 * _MIB, description="The largest block.")
    max_principal_bytes: int = Field(default=16 * _MIB, ge=1, le=2**40, description="The most for one principal.")
    max_global_bytes: int = Field(default=64 * _MIB, ge=1, le=2**40, description="The most for all of them.")
    default_ttl_seconds: int = Field(
        default=_DAY, ge=60, le=7 * _DAY, description="How long ccr_store keeps a text, unless its caller says."
    )
    max_ttl_seconds: int = Field(
        default=7 * _DAY, ge=60, le=7 * _DAY, description="The longest that a caller may ask for."
    )
    max_mcp_full_bytes: int = Field(
        default=256 * _KIB, ge=_KIB, le=16 * _MIB, description="The largest answer to one retrieve call."
    )


class Settings(Config):
    """Tersewire's settings."""

    enabled: bool = Field(default=True, description="While this is off, requests go out as they came.")
    default_mode: Mode = Field(default="stacked", description="The mode, where nothing else chooses one.")
    stacked_pipeline: Pipeline = Field(default_factory=lambda: LOSSLESS, description="What the mode stacked runs.")
    engines: dict[EngineId, EngineToggle] = Field(
        default={}, description="Engines to run in place of the default mode. They run by their priority."
    )
    engines_explicit: bool = Field(default=False, description="Choosing any engine above turns this on.")
    active_combo_id: ComboId | None = Field(default=None, description="A combo to run in place of the default.")
    combo_overrides: dict[Pattern, Mode] = Field(
        default={}, max_length=200, description="A mode for each pattern of model or provider/model."
    )
    auto_trigger_mode: Mode = Field(default="lite", description="What a conversation runs once it is long.")
    auto_trigger_tokens: int = Field(
        default=0,
        ge=0,
        le=10**9,
        description="From this size on, a conversation runs the mode for long ones. 0 is never.",
    )

    exclusions: NamePatterns = Field(
        default=(), description="Models, or provider/model, whose requests are left alone."
    )
    excluded_tools: NamePatterns = Field(default=(), description="Tools whose results are left alone.")
    excluded_commands: Patterns = Field(default=(), description="Shell commands whose output is left alone.")
    excluded_paths: Patterns = Field(default=(), description="Results of calls that name these files are left alone.")
    tool_kinds: dict[Pattern, Literal["shell", "read"] | FixedCommand] = Field(
        default={}, max_length=200, description="What your own tools are, by name: a shell, a read, or a command."
    )

    hidden_tools: NamePatterns = Field(default=(), description="Tools or MCP servers, by name, to leave out.")
    tools_on_demand: bool = Field(default=False, description="The model loads an MCP tool's schema when it needs it.")

    preserve_system_prompt: bool = Field(default=True, description="Leave the system prompt alone.")
    preserve_system_prompt_mode: Literal["always", "whenNoCache", "never"] = Field(
        default="always", description="Engines that reword prose may shorten it, unless it is left alone."
    )
    mcp_description_compression_enabled: bool = Field(default=False, description="Shorten MCP tools' descriptions.")
    cache_minutes: float = Field(
        default=5, ge=0, le=1440, description="Aging treats the cache as warm for at least this long after a call."
    )
    cache: CacheLevers = Field(default_factory=CacheLevers)

    lite: Annotated[Json, Section("lite")] = UNCHANGED
    session_dedup: Annotated[Json, Section("session-dedup")] = UNCHANGED
    ccr: Annotated[Json, Section("ccr")] = UNCHANGED
    rtk_config: Annotated[Json, Section("rtk")] = UNCHANGED
    mcp_accessibility: Annotated[Json, Section("accessibility")] = UNCHANGED
    readable: Annotated[Json, Section("readable")] = UNCHANGED
    ionizer: Annotated[Json, Section("ionizer")] = UNCHANGED
    headroom: Annotated[Json, Section("headroom")] = UNCHANGED
    caveman_config: Annotated[Json, Section("caveman")] = UNCHANGED
    language_config: Annotated[Json, LANGUAGE] = UNCHANGED
    caveman_output_mode: Annotated[Json, OUTPUT_MODE] = UNCHANGED
    output_styles: tuple[Annotated[Json, OUTPUT_STYLE], ...] = Field(
        default=(),
        max_length=20,
        description="Styles that the model is asked to answer in, as JSON such as "
        '[{"id": "terse-prose", "level": "lite"}]. The other ids are less-code, ponytail, i-have-adhd and terse-cjk.',
    )
    aggressive: Annotated[Json, Section("aggressive")] = UNCHANGED
    llmlingua: Annotated[Json, Section("llmlingua")] = UNCHANGED
    ultra: Annotated[Json, Section("ultra")] = UNCHANGED
    ultra_engine: Literal["heuristic", "slm"] = Field(default="heuristic", description="slm prunes by LLMLingua-2.")
    ultra_slm_prewarm: bool = Field(default=False, description="Load that model before the first prose needs it.")
    omniglyph: Annotated[Json, Section("omniglyph")] = UNCHANGED

    max_retrieval_rounds: int = Field(default=4, ge=1, le=20, description="The most retrieval rounds in one call.")
    engine_timeout_seconds: float = Field(
        default=10, gt=0, le=600, description="The engines' time for one request. Blocks left then go out as they are."
    )
    conversation_memory_megabytes: int = Field(
        default=40, ge=1, le=100_000, description="Memory for recent conversations. A change needs a restart."
    )
    retention_days: int = Field(default=30, ge=30, le=3650, description="How long an unused conversation is kept.")
    max_store_megabytes: int = Field(
        default=2000,
        ge=10,
        le=1_000_000,
        description="Past this size of the data folder's database, the least recently used conversations are deleted.",
    )
    ccr_store: CcrLimits = Field(default_factory=CcrLimits)
    prices: dict[Pattern, OwnPrice] = Field(
        default={}, max_length=1000, description="Your own prices, by pattern of model or provider/model."
    )
    budgets: Budgets = Field(default_factory=Budgets)
    capture: Capture = Field(default_factory=Capture)
    retention: Retention = Field(default_factory=Retention)

    compression_combo_id: ComboId | None = Field(default=None, description="OmniRoute's; no effect here.")
    context_budget: Json | None = Field(default=None, description="OmniRoute's; no effect here.")
    context_editing: Json | None = Field(default=None, description="OmniRoute's; no effect here.")
    live_zone: Json | None = Field(default=None, description="OmniRoute's; no effect here.")
    codex_responses_config: Json | None = Field(default=None, description="OmniRoute's; no effect here.")

    @model_validator(mode="before")
    @classmethod
    def _drop_what_only_describes(cls, value: Any) -> Any:
        """So that what the route answered, or an editor annotated, can be given back."""
        if not isinstance(value, dict):
            return value
        return {key: item for key, item in value.items() if key not in ("warnings", "$schema")}

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        for engine_id, toggle in self.engines.items():
            try:
                StepSpec(engine=engine_id, intensity=toggle.level)
            except ValueError:
                raise ValueError(
                    f"engines.{engine_id}.level: {toggle.level!r} is no intensity of that engine"
                ) from None
        return self

    def given(self) -> Json:
        """The keys that were given, as JSON in camelCase."""
        return self.model_dump(mode="json", exclude_unset=True)

    def of_engine(self, engine_id: str) -> Json:
        """What these settings change in an engine's own defaults."""
        own: Json = getattr(self, SECTION_OF_ENGINE[engine_id]) if engine_id in SECTION_OF_ENGINE else {}
        match engine_id:
            case "rtk":
                return {"intensity": "standard"} | own
            case "caveman":
                return own | {"language": self.language_config}
            case "ultra":
                shared = {"language": self.language_config, "engine": self.ultra_engine}
                return own | shared | {"preservePatterns": self.caveman_config.get("preservePatterns", [])}
        return own

    def whole(self) -> Json:
        """Every setting as JSON, the engines' defaults included."""
        document = self.model_dump(mode="json")
        for name, section in SECTIONS.items():
            given = self.of_engine(section.source) if section.source in SECTION_OF_ENGINE else getattr(self, name)
            document[key_of(name)] = section.whole(given)
        for place in FILLED_FROM:
            section_key, _, key = place.partition(".")
            del document[section_key][key]
        return document


def key_of(field_name: str) -> str:
    return Settings.model_fields[field_name].alias or field_name


SECTIONS = {
    name: mark for name, field in Settings.model_fields.items() for mark in field.metadata if isinstance(mark, Section)
}
SECTION_OF_ENGINE = {section.source: name for name, section in SECTIONS.items() if ":" not in section.source}
