"""The routes of the settings."""

from tersewire.addon.control.routing import Call, Json, Routes
from tersewire.addon.settings import Settings
from tersewire.addon.settings.editor import Editor
from tersewire.addon.settings.errors import schema_of
from tersewire.engines.accessibility import AccessibilityConfig
from tersewire.engines.contract import Config
from tersewire.engines.rtk import RtkConfig

routes = Routes()


@routes.get("/api/context/caveman/config")
@routes.get("/api/settings/compression")
def get_settings(call: Call) -> Json:
    """Every setting as it is in force."""
    state = call.runtime.settings.refresh()
    return state.planner.settings.whole() | {"warnings": state.warnings}


@routes.put("/api/context/caveman/config")
@routes.put("/api/settings/compression")
def replace_settings(call: Call, body: Settings) -> Json:
    """Replaces each top-level key that is given, and returns every setting."""
    return _save(call, body.given(), merge=False)


@routes.patch("/api/settings/compression")
def merge_settings(call: Call, body: Settings) -> Json:
    """Changes only the values that are given, at any depth, and returns every setting."""
    return _save(call, body.given(), merge=True)


@routes.get("/api/settings/schema", scope="")
def get_schema(_call: Call) -> Json:
    """The JSON Schema of the settings and of their file."""
    return schema_of(Settings)


@routes.get("/api/settings/compression/mcp-accessibility")
def get_accessibility(call: Call) -> Json:
    """The settings of the accessibility filter."""
    return dict(get_settings(call)["mcpAccessibility"])


@routes.put("/api/settings/compression/mcp-accessibility")
def merge_accessibility(call: Call, body: AccessibilityConfig) -> Json:
    """Changes the given settings of the accessibility filter."""
    return _merge_section(call, "mcpAccessibility", body)


@routes.get("/api/context/rtk/config")
def get_rtk(call: Call) -> Json:
    """RTK's settings."""
    return dict(get_settings(call)["rtkConfig"])


@routes.put("/api/context/rtk/config")
def merge_rtk(call: Call, body: RtkConfig) -> Json:
    """Changes the given settings of RTK."""
    return _merge_section(call, "rtkConfig", body)


def _save(call: Call, change: Json, merge: bool) -> Json:
    warnings = Editor(call.runtime.settings).save(change, merge)
    return call.runtime.settings.current().whole() | {"warnings": warnings}


def _merge_section(call: Call, key: str, change: Config) -> Json:
    whole = _save(call, {key: change.model_dump(mode="json", exclude_unset=True)}, merge=True)
    warnings = [warning for warning in whole["warnings"] if warning.startswith(key)]
    return dict(whole[key]) | ({"warnings": warnings} if warnings else {})
