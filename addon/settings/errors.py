"""Turns a failed validation into a message with the place and the nearest right name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tersewire import UserError

type Place = tuple[str | int, ...]

_MAX_PROBLEMS = 10
_MAX_QUOTED = 80
_MAX_CHOICES_LISTED = 15


class SettingsError(UserError, ValueError):
    """The message is fit for a user. Nothing was changed. `fields` says what is wrong with each value, by its path."""

    def __init__(self, message: str, fields: Mapping[str, str] | None = None) -> None:
        super().__init__(message.encode(errors="backslashreplace").decode())
        self.fields = dict(fields or {})


def wrong(field: str, problem: str) -> SettingsError:
    return SettingsError(f"{field}: {problem}", {field: problem})


def validate[M: BaseModel](model: type[M], data: object, locate: Callable[[Place], str] = lambda _place: "") -> M:
    """Raises SettingsError. `locate` gives what goes before a problem, such as a file's name and line."""
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        raise explained(model, invalid.errors(), locate) from None


def explained(
    model: type[BaseModel], errors: Sequence[ErrorDetails], locate: Callable[[Place], str] = lambda _place: ""
) -> SettingsError:
    problems = [(error["loc"], _explain(error, schema_of(model))) for error in errors[:_MAX_PROBLEMS]]
    lines = (f"{locate(place)}{_dotted(place)}{problem}" for place, problem in problems)
    return SettingsError("\n".join(lines), {_dotted(place)[:-2]: problem for place, problem in problems if place})


@cache
def schema_of(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def unknown(what: str, name: object, choices: Iterable[str]) -> str:
    """Says that `name` is none of `choices`, and which was likely meant."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    said = f"unknown {what} {quote(name)}"
    if nearest := get_close_matches(str(name).lower()[:_MAX_QUOTED], by_lower_case, 1):
        return f"{said}; did you mean {by_lower_case[nearest[0]]!r}?"
    if 0 < len(by_lower_case) <= _MAX_CHOICES_LISTED or what != "key":
        return f"{said}; choose from {', '.join(by_lower_case.values())}"
    return said


def quote(value: object) -> str:
    text = repr(value)
    return text if len(text) <= _MAX_QUOTED else f"{text[:_MAX_QUOTED]}..."


def _dotted(place: Place) -> str:
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:_MAX_QUOTED]}" for part in place)
    return f"{path.removesuffix('.[key]').removeprefix('.')}: " if place else ""


def _explain(error: ErrorDetails, schema: dict[str, Any]) -> str:
    place = error["loc"]
    match error["type"]:
        case "extra_forbidden":
            return unknown("key", place[-1], _schema_at(schema, place[:-1]).get("properties", ()))
        case "literal_error" if choices := _schema_at(schema, place).get("enum"):
            return unknown("value", error["input"], map(str, choices))
        case "missing":
            return "this is required"
        case "value_error":
            return str(error["ctx"]["error"])
        case "tuple_type" | "list_type":
            return f"should be a list, not {quote(error['input'])}"
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"should be keys with values, not {quote(error['input'])}"
    message = error["msg"].removeprefix("Input ").replace("Tuple", "The list").replace(" after validation", "")
    return message if error["type"].startswith("too_") else f"{message}, not {quote(error['input'])}"


def _schema_at(root: dict[str, Any], place: Place) -> dict[str, Any]:
    def resolved(node: object) -> dict[str, Any]:
        if not isinstance(node, dict):
            return {}
        if "$ref" in node:
            return resolved(root["$defs"][node["$ref"].rpartition("/")[2]])
        return resolved(node["anyOf"][0]) if "anyOf" in node else node

    node = resolved(root)
    for part in place:
        named = node.get("properties", {}).get(part)
        node = resolved(named or node.get("items") or node.get("additionalProperties"))
    return node
