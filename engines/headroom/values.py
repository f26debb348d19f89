"""JSON values that keep the spelling of their numbers, and their shortest text."""

import json
import re
from json.encoder import encode_basestring
from typing import Any

# A number is held as the bytes that spelled it, so that `1.10`, `1e999` and big integers survive.
type Value = bool | bytes | str | list[Value] | dict[str, Value] | None

MAX_DEPTH = 100

# Characters that a reader could not see, or that UTF-8 cannot carry, are written as escapes.
_INVISIBLE = re.compile("[\x7f-\xa0\xad\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ud800-\udfff]")
_NOT_SPACE = re.compile(r"\S")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("an object repeats a key")
    return members


DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode
)


def parse(text: str) -> Value:
    """Raises ValueError if `text` is not JSON, repeats a key or nests deeper than MAX_DEPTH."""
    try:
        value: Value = DECODER.decode(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if text.count("[") + text.count("{") > MAX_DEPTH and _too_deep(value):
        raise ValueError("nested too deeply")
    return value


def parse_all(text: str) -> list[Value]:
    """The documents of a text that holds nothing else but white space."""
    values, position = [], 0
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
    literal = encode_basestring(text)
    return literal if literal.isascii() else _INVISIBLE.sub(lambda found: f"\\u{ord(found[0]):04x}", literal)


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
