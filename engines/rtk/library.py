"""The filters in force: a project's, the user's global ones, and ours."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from tersewire.engines.rtk.config import RtkConfig
from tersewire.engines.rtk.raw_output import purge_raw_output
from tersewire.filters.builtin import BuiltIn, built_ins
from tersewire.filters.custom.filter import Custom

__all__ = ["Library", "Problem", "diagnostics", "filter_files", "load", "purge_raw_output"]

TRUST_VARIABLE = "OMNIROUTE_RTK_TRUST_PROJECT_FILTERS"
_FILE_NAMES = ("filters.json", "filters.toml")

type Source = Literal["project", "global", "builtin"]

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Problem:
    source: Source
    path: str
    level: Literal["warning", "error"]
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


class Library(Struct, frozen=True):
    custom: dict[Source, list[Custom]] = {}  # a project's first, each by priority
    problems: list[Problem] = []

    def listed(self) -> list[dict[str, Any]]:
        """Users' filters first, under OmniRoute's keys."""
        sources: dict[Source, Sequence[Custom | BuiltIn]] = {**self.custom}
        sources["builtin"] = sorted(built_ins().values(), key=lambda each: each.id)
        return [
            {
                "id": each.id,
                "name": each.label,
                "description": each.description,
                "commandTypes": list(each.output_types),
                "category": each.category,
                "priority": each.priority,
                "source": source,
            }
            for source, filters in sources.items()
            for each in filters
        ]


def load(data_dir: Path | None, project_dir: Path | None, config: RtkConfig) -> Library:
    """The files are looked at on every call, so a change needs no restart."""
    library = Library()
    for source, path in filter_files(data_dir, project_dir) if config.custom_filters_enabled else ():
        trusts_all = config.trust_project_filters or os.environ.get(TRUST_VARIABLE, "").strip() == "1"
        found = _read(source, path, trusts_all or source == "global", data_dir)
        if isinstance(found, Problem):
            library.problems.append(found)
        else:
            filters = [*library.custom.get(source, []), *found]
            library.custom[source] = sorted(filters, key=lambda each: (-each.priority, each.id))
    library.problems.extend(_unknown_ids(config, library))
    return library


def diagnostics(data_dir: Path | None, project_dir: Path | None, config: RtkConfig | None = None) -> list[str]:
    """One message for each filter file that is skipped, and each id in the settings that no filter has."""
    return [str(problem) for problem in load(data_dir, project_dir, config or RtkConfig.model_validate({})).problems]


def filter_files(data_dir: Path | None, project_dir: Path | None) -> Iterator[tuple[Source, Path]]:
    places: list[tuple[Source, Path | None, str]] = [("project", project_dir, ".rtk"), ("global", data_dir, "rtk")]
    for source, parent, folder in places:
        # Most people have neither folder, and this runs for every result.
        if parent and os.access(f"{parent}/{folder}", os.F_OK):
            paths = (parent / folder / name for name in _FILE_NAMES)
            yield from ((source, path) for path in paths if os.access(path, os.F_OK))


@lru_cache(maxsize=64)
def report_once(problem: Problem) -> None:
    logger.warning("%s", problem)


def _unknown_ids(config: RtkConfig, library: Library) -> Iterator[Problem]:
    """Only a warning, since a filter of that id may be another project's."""
    for key, ids in (("enabledFilters", config.enabled_filters), ("disabledFilters", config.disabled_filters)):
        known = (*built_ins(), *(each.id.lower() for found in library.custom.values() for each in found)) if ids else ()
        for name in (name for name in ids if name.strip().lower() not in known):
            yield Problem("builtin", f"rtkConfig.{key}", "warning", _no_such_filter(name, known))


@lru_cache(maxsize=1000)
def _no_such_filter(name: str, known: tuple[str, ...]) -> str:
    hint = "".join(f"; did you mean {nearest!r}?" for nearest in get_close_matches(name[:80], known, 1))
    return f"no filter has the id {name[:80]!r}{hint}"


def _read(source: Source, path: Path, trusted: bool, data_dir: Path | None) -> tuple[Custom, ...] | Problem:
    from tersewire.filters.custom import files, trust

    file = files.read(path)
    if file.error:
        return Problem(source, str(path), "error", f"skipped: {file.error}")
    if not trusted and file.sha256 != (granted := trust.trusted_hash(path, data_dir)):
        state = "it has changed since it was trusted" if granted else "it is not trusted"
        return Problem(source, str(path), "warning", f"skipped: {state}. Read it, then run `tersewire filters trust`")
    return file.filters
