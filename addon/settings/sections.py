"""The parts of the settings whose types belong to engines.

Such a part holds only the keys that a user gave, checked against the engine's own type. That type is imported when it
is first needed, so that a proxy never loads an engine that it does not run.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from tersewire.engines import registry
from tersewire.engines.contract import Config

type Json = dict[str, Any]

UNCHANGED: Json = {}  # a section's default; pydantic copies it


@dataclass(frozen=True, slots=True)
class Section:
    """An annotation. `source` is an engine's id, or `module:Class`."""

    source: str

    @property
    def config_type(self) -> type[Config]:
        found: type[Config] = resolve_name(self.source) if ":" in self.source else registry.get(self.source).config_type
        return found

    def given(self, value: object) -> Json:
        """The keys that were given, in camelCase. Raises ValidationError."""
        return self.config_type.model_validate(value).model_dump(mode="json", exclude_unset=True)

    def whole(self, given: Mapping[str, Any]) -> Json:
        return self.config_type.model_validate(given).model_dump(mode="json")

    def __get_pydantic_core_schema__(self, _source: object, _handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.given)

    def __get_pydantic_json_schema__(self, _schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        self.config_type.model_rebuild()
        return handler(self.config_type.__pydantic_core_schema__)


def merged(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> Json:
    """Mappings are merged at every depth. Any other value of `upper` replaces that of `lower`."""
    both = dict(lower)
    for key, value in upper.items():
        below = both.get(key)
        both[key] = merged(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return both
