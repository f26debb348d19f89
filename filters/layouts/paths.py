"""Lists of paths: a folder is said once for its files."""

import os.path
import re
from itertools import batched, groupby

from tersewire.filters.job import Job

# No spaces, quotes or commas, so that names which share a line cannot be misread.
_PATH = re.compile(r"[\w./~@+$\[(-][\w./~@+$%=#\[\]()-]{0,500}")
_NAMES_PER_LINE = 60
_MIN_RUN = 6
_MIN_ROOT = 24  # a shorter root is cheap, and whole paths are easier to quote


def fold_paths(lines: list[str], job: Job) -> list[str]:
    folded: list[str] = []
    for are_paths, run in groupby(lines, lambda line: _PATH.fullmatch(line) is not None):
        paths = list(run)
        folded += _fold(paths) if are_paths and len(paths) >= _MIN_RUN else paths
    return folded


def shared_root(paths: list[str]) -> str:
    """The folder that holds all of `paths`, if saying it once is worth a line."""
    prefix = os.path.commonprefix([min(paths), max(paths)]) if len(paths) >= 4 else ""  # noqa: RUF071
    root = prefix[: prefix.rfind("/", 0, min(map(len, paths), default=0) - 1) + 1]
    return root if len(root) >= _MIN_ROOT else ""


def _fold(paths: list[str]) -> list[str]:
    rows: list[str] = []
    for folder, run in groupby(paths, _folder):
        for names in batched((path[len(folder) :] for path in run), _NAMES_PER_LINE):
            rows.append(f"{folder}: {' '.join(names)}" if folder and len(names) > 1 else folder + " ".join(names))
    if len(rows) >= 4 and (root := shared_root(paths)):
        rows = [row.removeprefix(root) for row in rows]
        return [f"[under {root}]", *(f"./{row}" if row.startswith(": ") else row for row in rows)]
    return rows


def _folder(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]
