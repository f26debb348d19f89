"""Writes JSON values as minified text with tables in it."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from tersewire.engines.headroom.layout import Layout, Row, plan, records_of
from tersewire.engines.headroom.syntax import ABSENT, Form, column_name, row_key
from tersewire.engines.headroom.values import Value, minified, quoted


class Writer:
    def __init__(self, min_rows: int) -> None:
        self.rules: Counter[str] = Counter()
        self._min_rows = min_rows
        self._name = cache(column_name)

    def documents(self, values: list[Value]) -> str:
        if len(values) > 1 and (table := self._table(values, Form.LINES)):
            return table.removesuffix("\n")
        return "\n".join(self._value(value).removesuffix("\n") for value in values)

    def _value(self, value: Value) -> str:
        if isinstance(value, dict):
            members = (f"{quoted(key)}:{self._value(item)}" for key, item in value.items())
            return self._table(value, Form.KEYED) or "{" + ",".join(members) + "}"
        if isinstance(value, list):
            return self._table(value, Form.ARRAY) or "[" + ",".join(map(self._value, value)) + "]"
        return minified(value)

    def _table(self, value: list[Value] | dict[str, Value], form: Form) -> str:
        layout = plan(form, records_of(value), self._min_rows) if len(value) >= self._min_rows else None
        if not layout:
            return ""
        return "".join(f"{line}\n" for line in self._lines(layout, value, range(len(value)), "", ""))

    def _lines(self, layout: Layout, value: Value, rows: range, indent: str, label: str) -> Iterator[str]:
        self.rules["table"] += 1
        # Only the first of the tables that share a layout names its columns.
        yield f"{indent}{label}[{len(rows)} {layout.form}]{'' if rows.start else layout.heading()}"
        keys = [f"{row_key(key)}: " for key in value] if isinstance(value, dict) else [""] * len(rows)
        for key, index in zip(keys, rows, strict=True):
            row = layout.rows[index]
            yield indent + key + self._cells(layout, row)
            for path, nested, members, nested_rows in row.tables:
                yield from self._lines(nested, members, nested_rows, indent + " ", f"{self._name(path)}: ")

    def _cells(self, layout: Layout, row: Row) -> str:
        rest = dict(row.cells)
        words = [layout.aliases.get(text := rest.pop(path, ABSENT), text) for path in layout.columns]
        words += [f"{self._name(path)}={text}" for path, text in rest.items() if text != layout.defaults.get(path)]
        return " ".join(words)
