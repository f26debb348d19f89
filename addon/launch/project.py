"""The project that a run's spend is filed under."""

import re
from pathlib import Path

from tersewire.addon.launch import output_of

_PATIENCE_SECONDS = 2


def repository_name() -> str:
    """By its `origin`, so that all its clones agree; else by its folder. "" outside a git repository."""
    if not (git_folder := _git("rev-parse", "--git-common-dir")):  # the same for all its worktrees
        return ""
    folder = Path(git_folder).resolve()
    origin = re.split(r"[?#]", _git("config", "--get", "remote.origin.url"))[0].removesuffix("/.git")
    name = re.split(r"[/:@]", origin.rstrip("/"))[-1] or (folder.parent if folder.name == ".git" else folder).name
    return name.removesuffix(".git")


def _git(*arguments: str) -> str:
    return output_of("git", *arguments, seconds=_PATIENCE_SECONDS).decode(errors="replace").strip()
