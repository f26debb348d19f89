"""How an MCP tool is declared: a function of a `Call` and of its arguments' model, whose docstring describes it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tersewire.addon.control.routing import Call, Json
from tersewire.engines.contract import Config


class NoArguments(Config):
    pass


@dataclass(frozen=True, slots=True)
class Tool:
    handler: Callable[[Call, Any], Json]
    scope: str
    own_description: str = ""

    @property
    def name(self) -> str:
        return f"omniroute_{self.handler.__name__}"

    @property
    def description(self) -> str:
        return self.own_description or inspect.getdoc(self.handler) or ""

    @property
    def arguments(self) -> type[Config]:
        model: type[Config] = list(inspect.signature(self.handler).parameters.values())[1].annotation
        return model

    def input_schema(self) -> Json:
        """Without titles and null alternatives: each request pays for this text, and Gemini refuses null."""
        schema = self.arguments.model_json_schema()
        properties = {}
        for name, field in schema["properties"].items():
            plain = field | field.get("anyOf", [{}])[0]
            properties[name] = {key: v for key, v in plain.items() if key not in ("anyOf", "title") and v is not None}
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties, **required}
