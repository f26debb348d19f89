"""Reads tables back into JSON. It is the proof that they lose nothing, and their exact definition."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from tersewire.engines.headroom import syntax
from tersewire.engines.headroom.syntax import Form, Path
from tersewire.engines.headroom.values import DECODER, Value, masked, minified, unmasked

_FORMS = "|".join(Form)
_HEADING = re.compile(rf"\[(\d+) ({_FORMS})\]")
_STRING_OR_HEADING = re.compile(rf'"[^"\n]*+"?|(?=\[\d+ (?:{_FORMS})\])')
# A number, a string, or any other word. What is left starts with `"`, `[` or `{`.
_SIMPLE_CELL = re.compile(
    r'(-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?)(?=;*+(?:[ \n]|\Z))|"([^"\\\x00-\x1f]*+)"|(?!["\[{])([^ \n]*[^ \n;])'
)
_ALIAS = re.compile(r"\$\d+")
_MISSING = object()
_CONSTANTS = {syntax.ABSENT: _MISSING, "true": True, "false": False, "null": None}


@dataclass(slots=True)
class _Columns:
    paths: list[Path] = field(default_factory=list)
    defaults: dict[Path, object] = field(default_factory=dict)
    aliases: dict[str, object] = field(default_factory=dict)
    nested: dict[Path, "_Columns"] = field(default_factory=dict)


def decode(text: str) -> str:
    """Returns `text` with each table as minified JSON. Raises ValueError if a table is damaged."""
    return unmasked("".join(_Reader(masked(text)).pieces()))


def read_table(text: str) -> Value:
    """The value of the table that `text` opens with. Raises ValueError if it is damaged."""
    return _Reader(masked(text)).table(_Columns(), "")[1]


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0

    def pieces(self) -> Iterator[str]:
        scanned = 0
        while found := _STRING_OR_HEADING.search(self.text, scanned):
            scanned = found.end()
            if found[0]:
                continue
            before, self.position = self.text[self.position : scanned], scanned
            try:
                form, value = self.table(_Columns(), "")
                lines = value if form is Form.LINES and isinstance(value, list) else [value]
                yield before + "\n".join(map(minified, lines))
            except RecursionError:
                raise self._expected("less nesting") from None
            # Inside a document, the line break after the last row is the table's own.
            if before.endswith((":", ",", "[")):
                self._take("\n")
            scanned = self.position
        yield self.text[self.position :]

    def table(self, columns: _Columns, indent: str) -> tuple[Form, Value]:
        heading = self._match(_HEADING, "[N rows]")
        form = Form(heading[2])
        if not columns.paths:
            self._read_heading(columns)
        keys: list[str] = []
        rows: list[Value] = []
        for _ in range(int(heading[1])):
            self._need("\n" + indent)
            if form is Form.KEYED:
                keys.append(self._key(syntax.BARE_ROW_KEY))
                self._need(": ")
            rows.append(self._row(columns, indent))
        return form, dict(zip(keys, rows, strict=True)) if form is Form.KEYED else rows

    def _read_heading(self, columns: _Columns) -> None:
        while self._take(" "):
            columns.paths.append(self._path())
        if not columns.paths:
            raise self._expected("the names of columns")
        if self._take(syntax.DEFAULTS):
            columns.defaults = self._named_cells(columns)
        if self._take(syntax.ALIASES):
            while self._take(" "):
                alias = self._match(_ALIAS, "an alias")[0]
                self._need("=")
                columns.aliases[alias] = self._cell(columns)
        self._take(syntax.ABSENT_NOTE)

    def _row(self, columns: _Columns, indent: str) -> Value:
        cells: dict[Path, object] = {}
        for path in columns.paths:
            if cells:
                self._need(" ")
            cells[path] = self._cell(columns)
        cells |= columns.defaults | self._named_cells(columns)
        while (path_beneath := self._label(indent)) is not None:
            cells[path_beneath] = self.table(columns.nested.setdefault(path_beneath, _Columns()), indent + " ")[1]
        return self._assemble(cells)

    def _label(self, indent: str) -> Path | None:
        """The key of a table beneath the row, if one follows."""
        start = self.position
        if self._take(f"\n{indent} "):
            try:
                path = self._path()
                if self._take(": ") and _HEADING.match(self.text, self.position):
                    return path
            except ValueError:
                pass
        self.position = start
        return None

    def _assemble(self, cells: dict[Path, object]) -> Value:
        row: dict[str, Any] = {}
        for path, value in cells.items():
            if value is _MISSING:
                continue
            if len(path) == 1:
                row[path[0]] = value
                continue
            parent = row
            for length, key in enumerate(path[:-1], 1):
                if cells.get(path[:length], _MISSING) is not _MISSING:
                    raise self._expected(f"one value for {key}")
                parent = parent.setdefault(key, {})
            parent[path[-1]] = value
        return row

    def _named_cells(self, columns: _Columns) -> dict[Path, object]:
        cells = {}
        while self._take(" "):
            path = self._path()
            self._need("=")
            cells[path] = self._cell(columns)
        return cells

    def _cell(self, columns: _Columns) -> object:
        if not (found := _SIMPLE_CELL.match(self.text, self.position)):
            value, self.position = DECODER.raw_decode(self.text, self.position)
            return value
        self.position = found.end()
        number, string, word = found.groups()
        if word is None:
            return number.encode() if number else string
        if word in _CONSTANTS:
            return _CONSTANTS[word]
        return word.encode() if syntax.NOT_A_STRING.fullmatch(word) else columns.aliases.get(word, word)

    def _path(self) -> Path:
        keys = [self._key(syntax.BARE_KEY)]
        while self._take("."):
            keys.append(self._key(syntax.BARE_KEY))
        return tuple(keys)

    def _key(self, bare: re.Pattern[str]) -> str:
        if not self.text.startswith('"', self.position):
            return self._match(bare, "a key")[0]
        key, self.position = DECODER.raw_decode(self.text, self.position)
        return str(key)

    def _take(self, literal: str) -> bool:
        if found := self.text.startswith(literal, self.position):
            self.position += len(literal)
        return found

    def _need(self, literal: str) -> None:
        if not self._take(literal):
            raise self._expected(repr(literal))

    def _match(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        if not (found := pattern.match(self.text, self.position)):
            raise self._expected(what)
        self.position = found.end()
        return found

    def _expected(self, what: str) -> ValueError:
        return ValueError(f"damaged table: expected {what} at character {self.position}")
