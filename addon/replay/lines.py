"""Reads a transcript's JSON lines, and fields of them that may be missing or of another type."""

import math
import sys
from collections.abc import Iterator
from datetime import datetime
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from tersewire.addon.replay.recordings import Json
from tersewire.addon.wire import json_text

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGED_ARCHIVE = zstd.ZstdError, EOFError
_LATEST = 2**33  # in the year 2242


def opened(path: Path) -> BufferedIOBase:
    return zstd.open(path) if _is_packed(path) else path.open("rb")


def _is_packed(path: Path) -> bool:
    """Codex compresses its older rollouts."""
    return path.suffix.lower() == ".zst"


class JsonLines:
    """A session that was killed leaves half a line, so a line that is no JSON object is counted and passed over."""

    def __init__(self, path: Path, size: int) -> None:
        """What a running agent adds past `size` is left out, so that each pass over the file sees the same calls."""
        self.path, self._size = path, math.inf if _is_packed(path) else size
        self.damaged = 0

    def __iter__(self) -> Iterator[Json]:
        self.damaged = 0
        for line in self._lines():
            try:
                record = json_text.loads(line)
            except ValueError:
                record = None
            if isinstance(record, dict):
                yield record
            elif line.decode("utf-8-sig", "replace").strip():
                self.damaged += 1

    def _lines(self) -> Iterator[bytes]:
        left = self._size
        with opened(self.path) as file:
            try:
                for line in file:
                    if (left := left - len(line)) < 0:
                        return
                    yield line
            except DAMAGED_ARCHIVE:
                self.damaged += 1


def field[T](record: Json, name: str, kind: type[T]) -> T:
    """The field, or the empty value of its type."""
    value = record.get(name)
    return value if isinstance(value, kind) else kind()


def objects(values: list[Any]) -> list[Json]:
    return [value for value in values if isinstance(value, dict)]


def moment(text: str) -> float:
    """0 if it is none."""
    try:
        at = datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
    return at if 0 < at < _LATEST else 0.0


def time_of(record: Json) -> float:
    return moment(field(record, "timestamp", str))
