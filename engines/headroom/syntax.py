"""How a table spells its headings, column names and cells. The writer and the decoder share it."""

import re
from enum import StrEnum

from tersewire.engines.headroom.values import Value, minified, quoted

type Path = tuple[str, ...]  # the keys that lead from a row to one of its values


class Form(StrEnum):
    """What the rows were, as the heading `[N …]` says it."""

    ARRAY = "rows"
    KEYED = "rows by key"  # an object of objects
    LINES = "rows of JSON lines"


ABSENT = "-"
ABSENT_NOTE = "; - means absent"
DEFAULTS = "; unless stated:"
ALIASES = "; where"

BARE_KEY = re.compile(r"[\w@/+-]+")
BARE_ROW_KEY = re.compile(r"[\w@/+.-]+")
_BARE_CELL = re.compile(r'(?![\[{(\'$]|[\w.-]*+=)[^ "\\]++(?<!;)')
# What a reader would take for a value of another type, in JSON, Python, SQL or JavaScript.
NOT_A_STRING = re.compile(
    r"[-+]?(?:(?:\d++(?:\.\d*+)?|\.\d++)(?:[eE][+-]?\d++)?|0[xob][\da-fA-F]++|\d{1,3}(?:_\d{3})++|Infinity|inf)|-"
    r"|true|false|null|NaN|True|False|None|nan|TRUE|FALSE|NULL|nil|undefined"
)


def cell(value: Value) -> str:
    """JSON, except that a string drops its quotes where it can't be taken for anything else."""
    if isinstance(value, str) and _BARE_CELL.fullmatch(value) and value.isprintable():
        return f'"{value}"' if NOT_A_STRING.fullmatch(value) else value
    return minified(value)


def column_name(path: Path) -> str:
    return ".".join(key if BARE_KEY.fullmatch(key) else quoted(key) for key in path)


def row_key(key: str) -> str:
    return key if BARE_ROW_KEY.fullmatch(key) else quoted(key)
