"""Rows that Python printed (`str(rows)`) become a table like JSON's, under a note of the types that JSON lacks.

[Python list of dicts; day is date, total is Decimal]
[20 rows] id day total
1 2026-03-01 19.90
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from typing import Any

from tersewire.engines.checks import NotReversible
from tersewire.engines.headroom.decoder import read_table
from tersewire.engines.headroom.layout import Record
from tersewire.engines.headroom.syntax import NOT_A_STRING, column_name
from tersewire.engines.headroom.values import Value, masked
from tersewire.engines.headroom.writer import Writer

MAX_CHARS = 2 * 1024 * 1024
OPENING = re.compile(r"\s*+(?:\[\s*+)?(?:\{'|\([^\s()])")

_STRING = r"""'(?:[^'\\\n]++|\\[\\'nrtxuU])*+'|"(?:[^"\\\n]++|\\[\\nrtxuU])*+\""""
_BRACKET = re.compile(rf"""{_STRING}|(?P<opens>[\[({{])|(?P<closes>[\])}}])|(?P<stray>["'\\])""")
_LIST = re.compile(rf"{_STRING}|(?P<list>\[)\s*+(?=[({{])|['\"].*")
_NEXT_IN_LIST = re.compile(r"\s*+(?:,\s*+(?=[({])|(?P<end>\]))")
_NEXT_LINE = re.compile(r"\r?\n(?=[({])|(?P<end>)(?=\r?\n|\Z)")
_MAX_ROW_CHARS = 100_000
_PLAIN, _CODE = "", "Python code"
_NONE = b"None"
_MOMENTS: dict[str, Callable[..., date | time]] = {"date": date, "datetime": datetime, "time": time}

type _Cell = tuple[str, Value]  # its type, and its value as a table holds it


def tabulated(text: str, min_rows: int) -> tuple[str, int]:
    """The text, and how many tables it got. It is a list of rows, a dict that holds such lists, or a row a line."""
    start = len(text) - len(text.lstrip())
    if text[start] != "[" and (found := _table(text, start, _NEXT_LINE, "lines", min_rows)):
        return text[:start] + found[0] + text[found[1] :], 1
    pieces: list[str] = []
    position = scanned = 0
    while opening := _LIST.search(text, scanned):
        scanned = opening.end()
        if opening["list"]:
            if not (found := _table(text, scanned, _NEXT_IN_LIST, "list", min_rows)):
                break  # trying each list inside this one would not be linear
            pieces.append(text[position : opening.start()] + found[0] + "\n" * bool(text[found[1] :][:9].strip()))
            position = scanned = found[1]
    return "".join([*pieces, text[position:]]), len(pieces)


def _table(text: str, at: int, between: re.Pattern[str], form: str, min_rows: int) -> tuple[str, int] | None:
    """The table of the rows from `at` on, and where they end."""
    sources: list[str] = []
    while (end := _row_end(text, at)) and (gap := between.match(text, end)):
        sources.append(text[at:end])
        at = gap.end()
        if gap["end"] is not None:
            break
    else:
        return None
    if len(sources) < min_rows or len({source[0] for source in sources}) > 1:
        return None
    try:
        records, types = _records(sources)
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        return None
    table = Writer(min_rows).documents([list(records)])
    if not table.startswith(f"[{len(records)} rows]"):
        return None
    try:
        restored = read_table(table)
    except ValueError:  # a list in a cell is read as JSON, which has no `None`
        return None
    if restored != records:
        raise NotReversible
    rows = "dicts" if sources[0][0] == "{" else "tuples"
    notes = ", ".join(f"{column_name((key,))} is {name}" for key, name in types.items() if name)
    return f"[Python {form} of {rows}{'; ' * bool(notes)}{notes}]\n{table}", at


def _row_end(text: str, start: int) -> int:
    depth = 0
    for token in _BRACKET.finditer(text, start, start + _MAX_ROW_CHARS):
        depth += bool(token["opens"]) - bool(token["closes"])
        if token["stray"] or not depth:
            return token.end() if token["closes"] else 0
    return 0


def _records(sources: list[str]) -> tuple[list[Record], dict[str, str]]:
    """A column has one type, which the note states. One of mixed types keeps each value as Python wrote it."""
    rows = [{key: _cell(node) for key, node in _members(source).items()} for source in sources]
    found: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for key, (name, value) in row.items():
            found[key].update([name] * (value != _NONE))
    types = {key: _CODE if len(names) > 1 else next(iter(names), _PLAIN) for key, names in found.items()}
    records = [{key: value for key, (_, value) in row.items()} for row in rows]
    if mixed := {key for key, names in found.items() if len(names) > 1}:
        for record, source in zip(records, sources, strict=True):
            unplain = (each for each in _members(source).items() if each[0] in mixed and not _is_literal(each[1]))
            record |= {key: _code(node) for key, node in unplain}
    return records, types


def _members(source: str) -> dict[str, ast.expr]:
    row = ast.parse(source, mode="eval").body
    if isinstance(row, ast.Tuple):
        return {f"col{position}": item for position, item in enumerate(row.elts)}
    return _items(row)


def _items(node: ast.expr) -> dict[str, ast.expr]:
    match node:
        case ast.Dict(keys, values):
            names = [_string(key) for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
            if len(set(names)) == len(values):
                return dict(zip(names, values, strict=True))
    raise ValueError("not a dict whose keys are different strings")


def _cell(node: ast.expr) -> _Cell:
    try:
        return _typed(node) if isinstance(node, ast.Call) else (_PLAIN, _plain(node))
    except (ValueError, TypeError, OverflowError):
        return _CODE, _code(node)


def _typed(call: ast.Call) -> _Cell:
    name = ast.unparse(call.func).removeprefix("datetime.")
    arguments: list[Any] = [argument.value for argument in call.args if isinstance(argument, ast.Constant)]
    keywords = [ast.unparse(keyword) for keyword in call.keywords]
    if len(arguments) == len(call.args):
        if name in _MOMENTS and keywords in ([], ["tzinfo=datetime.timezone.utc"]):
            return name, _MOMENTS[name](*arguments, **dict.fromkeys(["tzinfo"] * len(keywords), UTC)).isoformat()
        if name in ("Decimal", "UUID") and not keywords and [type(argument) for argument in arguments] == [str]:
            is_number = name == "Decimal" and re.fullmatch(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?", arguments[0])
            return name, arguments[0].encode() if is_number else _quotable(repr(arguments[0])[1:-1])
    raise ValueError("no type that a table states")


def _is_literal(node: ast.expr) -> bool:
    """A number, `True` or `None` is its own code. In quotes it would read as a string."""
    name, value = _cell(node)
    return name == _PLAIN and isinstance(value, bytes)


def _code(node: ast.expr) -> str:
    return _quotable(_as_written(node))


def _string(node: ast.Constant) -> str:
    return _quotable(_as_written(node)[1:-1])


def _as_written(node: ast.expr) -> str:
    """With its escapes: `\\u202f` may be the very thing that the agent looks for."""
    code = repr(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
    is_wrapped = node.end_lineno != node.lineno  # by pprint
    if not is_wrapped and len(code.encode()) != (node.end_col_offset or 0) - node.col_offset:
        raise SyntaxError("Python would not have printed this so")
    return code


def _quotable(spelling: str) -> str:
    return masked(spelling.replace('"', '\\"'))


def _plain(node: ast.expr) -> Value:
    match node:
        case ast.Constant(None | bool() as value):
            return repr(value).encode()
        case ast.Constant(str()):
            return _string(node)
        case ast.Constant(int() | float()) | ast.UnaryOp(ast.USub(), ast.Constant(int() | float())):
            if NOT_A_STRING.fullmatch(number := _as_written(node)):
                return number.encode()
        case ast.Name("nan" | "inf") | ast.UnaryOp(ast.USub(), ast.Name("inf")):
            return _as_written(node).encode()
        case ast.List(items):
            return [_plain(item) for item in items]
        case ast.Dict():
            return {key: _plain(item) for key, item in _items(node).items()}
    raise ValueError("no JSON value")
