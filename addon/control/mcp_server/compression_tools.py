"""The five tools of the settings, the combos and the analytics."""

from typing import Literal

from pydantic import Field

from tersewire.addon.bill import queries
from tersewire.addon.bill.accountant import Accountant
from tersewire.addon.control.mcp_server.tool import McpTool
from tersewire.addon.control.replies import Json
from tersewire.addon.control.routes.combos import list_combos
from tersewire.addon.control.routing import whose_calls
from tersewire.addon.settings import LiveSettings, Settings, SettingsError
from tersewire.addon.settings.editor import Editor
from tersewire.addon.settings.plan import Target
from tersewire.addon.settings.steps import Mode
from tersewire.addon.store import Store
from tersewire.addon.store.keys import READ, WRITE, Key
from tersewire.engines.contract import Config
from tersewire.rules import Intensity

_TARGET_RATIO = 0.7  # OmniRoute reports this whatever is set
_SETTING_OF = {"strategy": "defaultMode", "maxTokens": "autoTriggerTokens"}


class Configuration(Config):
    enabled: bool | None = None
    strategy: Mode | None = Field(default=None, description="The default mode.")
    max_tokens: int | None = Field(default=None, ge=0, description="From this size on, use autoTriggerMode; 0 never.")
    auto_trigger_mode: Mode | None = None
    target_ratio: float | None = Field(default=None, ge=0, le=1, description="Has no effect.")
    preserve_system_prompt: bool | None = None
    mcp_description_compression_enabled: bool | None = None


class EngineChoice(Config):
    engine: Literal["off", "caveman", "rtk", "stacked"] | None = None
    caveman_intensity: Intensity | None = None
    rtk_intensity: Literal["lossless", "minimal", "standard", "aggressive"] | None = None
    output_mode: bool | None = Field(default=None, description="Ask the model to answer tersely.")


class StatsQuery(Config):
    combo_id: str = Field(default="", max_length=200, description="Leave out for all.")
    since: str = Field(default="7d", max_length=40, description="24h, 7d, 30d or all.")


def compression_status(store: Store, settings: LiveSettings, accountant: Accountant, caller: Key) -> Json:
    """Gives the compression settings, the saving so far and the use of the provider's cache."""
    now = settings.refresh().planner.settings
    accountant.flush()
    strategy = settings.plan(Target()).mode if now.enabled else now.default_mode
    figures = queries.status(store, principal=whose_calls(caller))
    return {"enabled": now.enabled, "strategy": strategy, "settings": _five_of(now)} | figures


def compression_configure(settings: LiveSettings, arguments: Configuration) -> Json:
    """Changes the given compression settings. Text that was sent already stays as it is."""
    given = arguments.model_dump(exclude_none=True)
    change = {_SETTING_OF.get(key, key): value for key, value in given.items() if key != "targetRatio"}
    if arguments.preserve_system_prompt is not None:
        change["preserveSystemPromptMode"] = "always" if arguments.preserve_system_prompt else "never"
    warnings = Editor(settings).save(change, merge=True)
    if "targetRatio" in given:
        warnings.append("targetRatio has no effect.")
    now = settings.current()
    summary = {"enabled": now.enabled, "strategy": now.default_mode, **_five_of(now)}
    return {"success": True, "updated": change, "settings": summary, "warnings": warnings}


def set_compression_engine(settings: LiveSettings, arguments: EngineChoice) -> Json:
    """Chooses the engine and its intensity, and turns compression on unless the engine is off."""
    change: Json = {}
    if engine := arguments.engine:
        mode = "standard" if engine == "caveman" else engine
        change = {"enabled": engine != "off", "defaultMode": mode, "activeComboId": None}
    if arguments.caveman_intensity:
        change["cavemanConfig"] = {"intensity": arguments.caveman_intensity}
    if arguments.rtk_intensity:
        change["rtkConfig"] = {"intensity": arguments.rtk_intensity}
    if arguments.output_mode is not None:
        change["cavemanOutputMode"] = {"enabled": arguments.output_mode}
    warnings = Editor(settings).save(change, merge=True)
    return {"success": True, "settings": settings.current().whole(), "warnings": warnings}


def list_compression_combos(settings: LiveSettings) -> Json:
    """Lists the combos: named pipelines of engines."""
    return list_combos(Editor(settings))


def compression_combo_stats(store: Store, accountant: Accountant, caller: Key, arguments: StatsQuery) -> Json:
    """Gives the saving of one combo, or all the analytics."""
    accountant.flush()
    try:
        return queries.combo_stats(store, arguments.combo_id, arguments.since, whose_calls(caller))
    except ValueError as error:
        raise SettingsError(f"since: {error}") from None


def _five_of(settings: Settings) -> Json:
    return {
        "maxTokens": settings.auto_trigger_tokens,
        "autoTriggerMode": settings.auto_trigger_mode,
        "targetRatio": _TARGET_RATIO,
        "preserveSystemPrompt": settings.preserve_system_prompt,
        "mcpDescriptionCompressionEnabled": settings.mcp_description_compression_enabled,
    }


TOOLS = (
    McpTool(compression_status, READ),
    McpTool(compression_configure, WRITE),
    McpTool(set_compression_engine, WRITE),
    McpTool(list_compression_combos, READ),
    McpTool(compression_combo_stats, READ),
)
