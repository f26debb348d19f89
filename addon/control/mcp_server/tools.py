"""The eleven tools: five of the settings, the combos and the analytics, and six of their caller's own CCR blocks."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field, field_validator

from tersewire.addon.bill import queries
from tersewire.addon.bill.listings import Since
from tersewire.addon.control.parts import Parts
from tersewire.addon.control.replies import Json
from tersewire.addon.control.routes.ccr import Paging
from tersewire.addon.control.routes.combos import list_combos
from tersewire.addon.control.routing import whose_calls
from tersewire.addon.retrieval.selection import Hash, Retrieval
from tersewire.addon.retrieval.tool import DESCRIPTION
from tersewire.addon.settings import Settings
from tersewire.addon.settings.editor import Editor
from tersewire.addon.settings.plan import Target
from tersewire.addon.settings.steps import Mode
from tersewire.addon.store.keys import READ, WRITE, Key
from tersewire.engines.contract import Config
from tersewire.rules import Intensity

_TARGET_RATIO = 0.7  # OmniRoute reports this whatever is set
_SETTING_OF = {"strategy": "defaultMode", "maxTokens": "autoTriggerTokens"}

type Handler = Callable[[Parts, Key, Any], Json]


@dataclass(frozen=True, slots=True)
class Tool:
    run: Handler
    scope: str
    description: str
    arguments: type[Config]


TOOLS: dict[str, Tool] = {}


def _tool(scope: str, description: str = "") -> Callable[[Handler], None]:
    """A function gives its tool the name, the type of `arguments` and, by its docstring, the description."""

    def declare(run: Handler) -> None:
        arguments = inspect.get_annotations(run)["arguments"]
        TOOLS[f"omniroute_{run.__name__}"] = Tool(run, scope, description or run.__doc__ or "", arguments)

    return declare


class NoArguments(Config):
    pass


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
    since: Since = "7d"


class Content(Config):
    content: str
    content_type: str = Field(default="text/plain", min_length=1, max_length=128)
    ttl_seconds: int | None = Field(default=None, ge=60, le=604_800, description="A day if left out.")

    @field_validator("content")
    @classmethod
    def _not_empty(cls, content: str) -> str:
        if not content:
            raise ValueError("there is nothing to store")
        return content


class Address(Config):
    hash: Hash


@_tool(READ)
def compression_status(parts: Parts, caller: Key, arguments: NoArguments) -> Json:
    """Gives the compression settings, the saving so far and the use of the provider's cache."""
    now = parts.settings.refresh().planner.settings
    parts.accountant.flush()
    strategy = parts.settings.plan(Target()).mode if now.enabled else now.default_mode
    figures = queries.status(parts.store, principal=whose_calls(caller))
    return {"enabled": now.enabled, "strategy": strategy, "settings": _five_of(now)} | figures


@_tool(WRITE)
def compression_configure(parts: Parts, caller: Key, arguments: Configuration) -> Json:
    """Changes the given compression settings. Text that was sent already stays as it is."""
    given = arguments.model_dump(exclude_none=True)
    change = {_SETTING_OF.get(key, key): value for key, value in given.items() if key != "targetRatio"}
    if arguments.preserve_system_prompt is not None:
        change["preserveSystemPromptMode"] = "always" if arguments.preserve_system_prompt else "never"
    warnings = Editor(parts.settings).save(change, merge=True)
    if "targetRatio" in given:
        warnings.append("targetRatio has no effect.")
    now = parts.settings.current()
    summary = {"enabled": now.enabled, "strategy": now.default_mode, **_five_of(now)}
    return {"success": True, "updated": change, "settings": summary, "warnings": warnings}


@_tool(WRITE)
def set_compression_engine(parts: Parts, caller: Key, arguments: EngineChoice) -> Json:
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
    warnings = Editor(parts.settings).save(change, merge=True)
    return {"success": True, "settings": parts.settings.current().whole(), "warnings": warnings}


@_tool(READ)
def list_compression_combos(parts: Parts, caller: Key, arguments: NoArguments) -> Json:
    """Lists the combos: named pipelines of engines."""
    return list_combos(Editor(parts.settings))


@_tool(READ)
def compression_combo_stats(parts: Parts, caller: Key, arguments: StatsQuery) -> Json:
    """Gives the saving of one combo, or all the analytics."""
    parts.accountant.flush()
    return queries.combo_stats(parts.store, arguments.combo_id, arguments.since, whose_calls(caller))


@_tool(WRITE)
def ccr_store(parts: Parts, caller: Key, arguments: Content) -> Json:
    """Stores a text, and returns a short marker that omniroute_ccr_retrieve redeems."""
    return parts.ccr.put(caller.principal, arguments.content, arguments.content_type, arguments.ttl_seconds)


@_tool(READ, DESCRIPTION)
def ccr_retrieve(parts: Parts, caller: Key, arguments: Retrieval) -> Json:
    return parts.ccr.retrieve(caller.principal, arguments)


@_tool(READ)
def ccr_inspect(parts: Parts, caller: Key, arguments: Address) -> Json:
    """Gives a stored block's size, age and use, without its text."""
    return parts.ccr.inspect(caller.principal, arguments.hash)


@_tool(READ)
def ccr_list(parts: Parts, caller: Key, arguments: Paging) -> Json:
    """Lists the stored blocks, newest first."""
    return parts.ccr.entries(caller.principal, arguments.offset, arguments.limit)


@_tool(WRITE)
def ccr_delete(parts: Parts, caller: Key, arguments: Address) -> Json:
    """Deletes a stored block, unless a conversation holds its marker."""
    return parts.ccr.delete(caller.principal, arguments.hash)


@_tool(READ)
def ccr_stats(parts: Parts, caller: Key, arguments: NoArguments) -> Json:
    """Gives the number and size of the stored blocks, and the limits."""
    return parts.ccr.stats(caller.principal)


def _five_of(settings: Settings) -> Json:
    return {
        "maxTokens": settings.auto_trigger_tokens,
        "autoTriggerMode": settings.auto_trigger_mode,
        "targetRatio": _TARGET_RATIO,
        "preserveSystemPrompt": settings.preserve_system_prompt,
        "mcpDescriptionCompressionEnabled": settings.mcp_description_compression_enabled,
    }
