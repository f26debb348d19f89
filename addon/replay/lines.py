"""Reads a transcript's JSON lines, and fields of them that may be missing or of another type."""

import json
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from tersewire.addon.replay.recordings import Json

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class JsonLines:
    """A session that was killed leaves half a line, so a line that is no JSON object is counted and passed over."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unreadable = 0

    def __iter__(self) -> Iterator[Json]:
        self.unreadable = 0
        for line in self._lines():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if isinstance(record, dict):
                yield record
            elif not line.isspace():
                self.unreadable += 1

    def _lines(self) -> Iterator[str]:
        opener = zstd.open if self.path.suffix.lower() == ".zst" else open  # Codex compresses its older rollouts
        with opener(self.path, "rt", encoding="utf-8-sig", errors="replace") as file:
            try:
                yield from file
            except (zstd.ZstdError, EOFError):
                self.unreadable += 1


def field[T](record: Json, name: str, kind: type[T]) -> T:
    """The field, or the empty value of its type."""
    value = record.get(name)
    return value if isinstance(value, kind) else kind()


def objects(values: list[Any]) -> list[Json]:
    return [value for value in values if isinstance(value, dict)]


def tokens(usage: Json, name: str) -> int:
    count = field(usage, name, int)
    return count if 0 <= count < 10**9 else 0


def time_of(record: Json) -> float:
    try:
        return datetime.fromisoformat(field(record, "timestamp", str)).timestamp()
    except (ValueError, OverflowError):
        return 0.0
