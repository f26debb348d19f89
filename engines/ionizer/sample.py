"""Chooses the rows of a long array that stay."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from tersewire.engines.headroom.values import Value, minified
from tersewire.filters import outliers

_ENDS = 3
_FIELD_DEPTH = 4
_UNUSUAL_PER_TARGET_ROW = 2  # unusual rows may take a sample past its target, but only this far
_ERROR_KEY = re.compile(r"(?:^|[_.-])(?:err|errors?|exception|failure|traceback)(?:$|[_.-]?message$)", re.IGNORECASE)
_STATUS_KEY = re.compile(r"status|code$", re.IGNORECASE)
_FAILING_STATUS = re.compile(r"[45]\d\d")


@dataclass(frozen=True, slots=True)
class Sample:
    indexes: list[int]
    unusual_left_out: int


def choose(rows: Sequence[Value], target: int) -> Sample:
    count = len(rows)
    fields: list[dict[Hashable, str]] = [{} for _ in rows]
    for row, found in zip(rows, fields, strict=True):
        _collect(row, (), found)
    unusual = outliers.find(fields)
    kept = {*range(min(_ENDS, count)), *range(max(0, count - _ENDS), count)}

    # Taken in turns, so that a flood of one sort does not crowd out the others.
    turns = chain.from_iterable(zip_longest(unusual.novel, unusual.rare))
    notable = dict.fromkeys(index for index in chain(turns, unusual.troubled) if index is not None)
    kept.update(islice((index for index in notable if index not in kept), target * _UNUSUAL_PER_TARGET_ROW))

    others = [index for index in range(count) if index not in kept]
    spread = min(len(others), max(target - len(kept), target // 5))
    kept.update(others[(2 * step + 1) * len(others) // (2 * spread)] for step in range(spread))
    return Sample(sorted(kept), len(notable.keys() - kept))


def _collect(value: Value, path: tuple[str, ...], fields: dict[Hashable, str]) -> None:
    """A row's values by path. The path includes the type, so that a string among numbers counts as a new field."""
    key = path[-1] if path else ""
    if _is_error(key, value):
        fields[path, "trouble"] = "error"
    if isinstance(value, dict) and value and len(path) < _FIELD_DEPTH:
        for name, item in value.items():
            _collect(item, (*path, name), fields)
    elif isinstance(value, list) and value and len(path) < _FIELD_DEPTH:
        for position, item in enumerate(value):
            _collect(item, (*path, f"[{position}]"), fields)
    else:
        fields[path, type(value).__name__] = value if isinstance(value, str) else minified(value)


def _is_error(key: str, value: Value) -> bool:
    if isinstance(value, bytes) and _STATUS_KEY.search(key):
        return _FAILING_STATUS.fullmatch(value.decode()) is not None
    return bool(value) and value != b"0" and _ERROR_KEY.search(key) is not None
