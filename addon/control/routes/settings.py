"""The routes of the settings."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from tersewire.addon.access.budgets import limit_of
from tersewire.addon.control.routing import VERSIONED, WRITE, Caller, Json, TheEditor, TheSettings, needs, router
from tersewire.addon.settings import LiveSettings, Settings
from tersewire.addon.settings.editor import Editor
from tersewire.addon.settings.errors import schema_of
from tersewire.engines.accessibility import AccessibilityConfig
from tersewire.engines.contract import Config
from tersewire.engines.rtk import RtkConfig

routes = router()


class Merging(Config):
    replace: list[str] = Field(default=[], description="The path of a mapping to replace whole.", examples=[["prices"]])


@routes.get("/api/context/caveman/config", dependencies=VERSIONED)
@routes.get("/api/settings/compression", dependencies=VERSIONED)
def get_settings(settings: TheSettings, caller: Caller) -> Json:
    """Every setting as it is in force. Of the budgets, a member gets only their own."""
    state = settings.refresh()
    whole, budgets = state.planner.settings.whole(), state.planner.settings.budgets
    if caller.is_admin or WRITE in caller.scopes:  # one who saved a part of the budgets back would erase the rest
        return whole | {"warnings": state.warnings}
    own = limit_of(caller.principal, budgets.people)
    whole["budgets"] |= {"people": {} if own is None else {caller.principal: own}, "projects": {}}
    return whole | {"warnings": []}  # they may quote a budget, and are for those who can act on them


@routes.put("/api/context/caveman/config")
@routes.put("/api/settings/compression")
def replace_settings(settings: TheSettings, editor: TheEditor, body: Settings) -> Json:
    """Replaces each top-level key that is given, and returns every setting."""
    return _whole(settings, editor.save(body.given()))


@routes.patch("/api/settings/compression")
def merge_settings(
    settings: TheSettings, editor: TheEditor, body: Settings, query: Annotated[Merging, Query()]
) -> Json:
    """Changes only the values that are given, at any depth, and returns every setting."""
    return _whole(settings, editor.save(body.given(), merge=True, replacing=query.replace))


@routes.get("/api/settings/schema", openapi_extra=needs(""))
def get_schema() -> Json:
    """The JSON Schema of the settings and of their file."""
    return schema_of(Settings)


@routes.get("/api/settings/compression/mcp-accessibility")
def get_accessibility(settings: TheSettings) -> Json:
    """The settings of the accessibility filter."""
    return dict(settings.refresh().planner.settings.whole()["mcpAccessibility"])


@routes.put("/api/settings/compression/mcp-accessibility")
def merge_accessibility(settings: TheSettings, editor: TheEditor, body: AccessibilityConfig) -> Json:
    """Changes the given settings of the accessibility filter."""
    return _merge_section(settings, editor, "mcpAccessibility", body)


@routes.get("/api/context/rtk/config")
def get_rtk(settings: TheSettings) -> Json:
    """RTK's settings."""
    return dict(settings.refresh().planner.settings.whole()["rtkConfig"])


@routes.put("/api/context/rtk/config")
def merge_rtk(settings: TheSettings, editor: TheEditor, body: RtkConfig) -> Json:
    """Changes the given settings of RTK."""
    return _merge_section(settings, editor, "rtkConfig", body)


def _whole(settings: LiveSettings, warnings: list[str]) -> Json:
    return settings.current().whole() | {"warnings": warnings}


def _merge_section(settings: LiveSettings, editor: Editor, key: str, change: Config) -> Json:
    whole = _whole(settings, editor.save({key: change.model_dump(mode="json", exclude_unset=True)}, merge=True))
    warnings = [warning for warning in whole["warnings"] if warning.startswith(key)]
    return dict(whole[key]) | ({"warnings": warnings} if warnings else {})
