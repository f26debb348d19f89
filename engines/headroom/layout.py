"""Chooses how a set of objects is laid out: which values are columns, which are said once, which go beneath."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import cast

from tersewire.engines.headroom.syntax import ABSENT_NOTE, ALIASES, DEFAULTS, Form, Path, cell, column_name
from tersewire.engines.headroom.values import Value

type Record = dict[str, Value]

_MAX_PATH_KEYS = 4
_MAX_PATH_CHARS = 80
_DEFAULT_SHARE = 0.8  # a value that this share of rows has is said once
_COLUMN_SHARE = 0.7  # a key that fewer rows have is named in those rows: a row full of gaps is hard to read
_ALIAS_USES, _ALIAS_TOKENS, _ALIASES_PER_COLUMN = 4, 6, 6
_TOKEN = re.compile(r"[A-Za-z]{1,10}|\d{1,3}|[!#-/:-@\[-~]+|[^\x00-\x7f]")  # close to how tokenizers split


@dataclass(slots=True)
class Row:
    cells: dict[Path, str] = field(default_factory=dict)
    tables: list[tuple[Path, "Layout", Value, range]] = field(default_factory=list)  # and their rows in that layout


@dataclass(slots=True)
class Layout:
    """One layout serves all the tables at the same place in their parents' rows."""

    form: Form
    rows: list[Row]
    columns: list[Path] = field(default_factory=list)
    defaults: dict[Path, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)  # a cell, and the `$1` that stands for it
    has_absent: bool = False

    def heading(self) -> str:
        """What follows `[N rows]`."""
        heading = "".join(f" {column_name(path)}" for path in self.columns)
        if self.defaults:
            heading += DEFAULTS + "".join(f" {column_name(path)}={text}" for path, text in self.defaults.items())
        if self.aliases:
            heading += ALIASES + "".join(f" {alias}={text}" for text, alias in self.aliases.items())
        return heading + ABSENT_NOTE if self.has_absent else heading


def records_of(value: Value) -> list[Record]:
    """The members of an array or object, if all are objects."""
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return cast(list[Record], list(members)) if all(isinstance(member, dict) for member in members) else []


def plan(form: Form, records: Sequence[Record], min_rows: int) -> Layout | None:
    """None if the records are too few or too unlike for a table."""
    if len(records) < min_rows or not _share_keys(records):
        return None
    layout = Layout(form, [Row() for _ in records])
    _spread(layout.rows, records, (), min_rows)
    _choose_columns(layout)
    return layout if layout.columns else None


def _share_keys(records: Collection[Record]) -> bool:
    """True if the keys are a schema that the records share, and not data."""
    uses = Counter(chain.from_iterable(records))
    common = sum(count for count in uses.values() if count >= max(2, len(records) / 5))
    return common * 2 > uses.total()


def _spread(rows: list[Row], records: Sequence[Record], prefix: Path, min_rows: int) -> None:
    """Puts each value of the records into its row: as a cell, as further columns, or as a table beneath."""
    # Two lists, since a pair for each value would keep the garbage collector busy.
    by_key: dict[str, tuple[list[Row], list[Value]]] = defaultdict(lambda: ([], []))
    for row, record in zip(rows, records, strict=True):
        for key, value in record.items():
            holders, values = by_key[key]
            holders.append(row)
            values.append(value)
    for key, (holders, values) in by_key.items():
        path = (*prefix, key)
        entries: Iterable[tuple[Row, Value]] = zip(holders, values, strict=True)
        if {dict, list} & set(map(type, values)):
            entries = _place_containers(list(entries), path, min_rows)
        for row, value in entries:
            row.cells[path] = cell(value)


def _place_containers(entries: list[tuple[Row, Value]], path: Path, min_rows: int) -> list[tuple[Row, Value]]:
    """Returns the entries that are left to be cells."""
    objects = [value for _, value in entries if isinstance(value, dict) and value]
    if len(objects) * 2 >= len(entries) and _flattens(path, objects):
        _spread([row for row, value in entries if isinstance(value, dict) and value], objects, path, min_rows)
        return [(row, value) for row, value in entries if not (isinstance(value, dict) and value)]
    return _nest(entries, path, Form.KEYED if objects else Form.ARRAY, min_rows)


def _flattens(path: Path, objects: list[Record]) -> bool:
    return len(path) < _MAX_PATH_KEYS and sum(map(len, path)) <= _MAX_PATH_CHARS and _share_keys(objects)


def _nest(entries: list[tuple[Row, Value]], path: Path, form: Form, min_rows: int) -> list[tuple[Row, Value]]:
    """Hangs the entries that make tables beneath their rows, and returns the others."""
    container = dict if form is Form.KEYED else list
    members = [records_of(value) if isinstance(value, container) else [] for _, value in entries]
    layout = plan(form, [record for records in members for record in records], min_rows)
    if not layout:
        return entries
    start = 0
    for (row, value), records in zip(entries, members, strict=True):
        if records:
            row.tables.append((path, layout, value, range(start, start + len(records))))
            start += len(records)
    return [entry for entry, records in zip(entries, members, strict=True) if not records]


def _choose_columns(layout: Layout) -> None:
    total = len(layout.rows)
    by_path: dict[Path, list[str]] = defaultdict(list)
    for row in layout.rows:
        for path, text in row.cells.items():
            by_path[path].append(text)
    beneath = Counter(path for row in layout.rows for path, *_ in row.tables)
    for path, texts in by_path.items():
        counts = Counter(texts)
        usual, uses = counts.most_common(1)[0]
        prevails = uses >= total * _DEFAULT_SHARE and uses * _tokens(usual) > (total - uses) * (2 * len(path) + 1)
        if len(texts) + beneath[path] == total and (prevails or path in beneath):
            layout.defaults[path] = usual
        elif len(texts) >= total * _COLUMN_SHARE and path not in beneath:
            layout.columns.append(path)
            layout.has_absent |= len(texts) < total
            _add_aliases(layout, counts)
    if not layout.columns and (first := next((path for path in layout.defaults if path not in beneath), None)):
        del layout.defaults[first]
        layout.columns.append(first)


def _add_aliases(layout: Layout, counts: Counter[str]) -> None:
    """Only where a few long values fill the column: looking up many would cost the reader more than it saves."""
    common = [
        (text, uses)
        for text, uses in counts.most_common(_ALIASES_PER_COLUMN)
        if uses >= _ALIAS_USES and _tokens(text) >= _ALIAS_TOKENS
    ]
    if sum(uses for _, uses in common) >= counts.total() * _DEFAULT_SHARE:
        for text, _ in common:
            layout.aliases.setdefault(text, f"${len(layout.aliases) + 1}")


def _tokens(text: str) -> int:
    return max(1, len(_TOKEN.findall(text, 0, 200)))
