"""How an MCP tool is declared: a function whose docstring describes it.

Its parameters' names say what it is handed: `arguments`, the `caller`'s key, or one of the `Parts`.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from tersewire.addon.control.parts import Parts
from tersewire.addon.control.replies import Json
from tersewire.addon.settings.errors import validate
from tersewire.addon.store.keys import Key
from tersewire.engines.contract import Config


class NoArguments(Config):
    pass


@dataclass(frozen=True, slots=True)
class McpTool:
    handler: Callable[..., Json]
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
        model: type[Config] = inspect.get_annotations(self.handler).get("arguments", NoArguments)
        return model

    def run(self, parts: Parts, caller: Key, arguments: Json) -> Json:
        own = {"caller": caller, "arguments": validate(self.arguments, arguments)}
        names = inspect.signature(self.handler).parameters
        return self.handler(**{name: own[name] if name in own else getattr(parts, name) for name in names})

    def input_schema(self) -> Json:
        """Without titles and null alternatives: each request pays for this text, and Gemini refuses null."""
        schema = self.arguments.model_json_schema()
        properties = {}
        for name, field in schema["properties"].items():
            plain = field | field.get("anyOf", [{}])[0]
            properties[name] = {key: v for key, v in plain.items() if key not in ("anyOf", "title") and v is not None}
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties, **required}
