"""JSON values that keep the spelling of their numbers and strings, and their shortest text."""

import json
import re
from typing import Any

# A number is held as the bytes that spelled it, so that `1.10`, `1e999` and big integers survive.
type Value = bool | bytes | str | list[Value] | dict[str, Value] | None

MAX_DEPTH = 100

# A string is held with its escapes as they were written. These two non-characters hide them from the parser.
_BACKSLASH, _QUOTE = "\ufdd0", "\ufdd1"
_NOT_SPACE = re.compile(r"\S")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("an object repeats a key")
    return members


DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode
)


def masked(text: str) -> str:
    """What DECODER reads. Raises ValueError if `unmasked` could not give the text back."""
    if _BACKSLASH in text or _QUOTE in text:
        raise ValueError("holds a non-character")
    return text.replace("\\\\", 2 * _BACKSLASH).replace('\\"', _BACKSLASH + _QUOTE).replace("\\", _BACKSLASH)


def unmasked(text: str) -> str:
    return text if text.isascii() else text.replace(_BACKSLASH, "\\").replace(_QUOTE, '"')


def parse(text: str) -> Value:
    """Raises ValueError if `text` is not JSON, repeats a key or nests deeper than MAX_DEPTH."""
    try:
        value: Value = DECODER.decode(masked(text))
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if text.count("[") + text.count("{") > MAX_DEPTH and _too_deep(value):
        raise ValueError("nested too deeply")
    return value


def parse_all(text: str) -> list[Value]:
    """The documents of a text that holds nothing else but white space."""
    values, position, text = [], 0, masked(text)
    while start := _NOT_SPACE.search(text, position):
        value, position = DECODER.raw_decode(text, start.start())
        values.append(value)
    return values


def minified(value: Value) -> str:
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, dict):
        return "{" + ",".join([f"{quoted(key)}:{minified(item)}" for key, item in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([minified(item) for item in value]) + "]"
    return "null" if value is None else "true" if value else "false"


def quoted(text: str) -> str:
    return f'"{unmasked(text)}"'


def _too_deep(value: Value) -> bool:
    level = [value] if isinstance(value, list | dict) else []
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (list, dict))
        ]
    return bool(level)
