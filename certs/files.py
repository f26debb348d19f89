"""Writing files that several processes may race to write."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def write_once(path: Path, content: bytes) -> None:
    """Makes the file, whole and with mode 0600, unless it is there. The first writer wins."""
    if not path.exists():
        with _draft(path, content) as draft, suppress(FileExistsError):
            path.hardlink_to(draft)


def write_whole(path: Path, content: bytes) -> None:
    """Gives the file this content. A reader sees the old or the new, never a part."""
    if not path.exists() or path.read_bytes() != content:
        with _draft(path, content) as draft:
            draft.replace(path)


@contextmanager
def _draft(path: Path, content: bytes) -> Iterator[Path]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=".draft")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
