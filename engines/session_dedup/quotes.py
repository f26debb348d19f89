"""Long strings in JSON. Minified, a record is one line, so its repeats show only in its strings."""

import re
from collections.abc import Callable

_MIN_CHARS = 240
_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+"?')


def long_strings(line: str) -> list[str]:
    """With their quotes."""
    if len(line) < _MIN_CHARS:
        return []
    return [string for string in _STRING.findall(line) if _is_long(string)]


def replaced(line: str, replacement: Callable[[str], str]) -> str:
    if len(line) < _MIN_CHARS:
        return line
    return _STRING.sub(lambda found: replacement(found[0]) if _is_long(found[0]) else found[0], line)


def _is_long(string: str) -> bool:
    return len(string) >= _MIN_CHARS and string.endswith('"')
