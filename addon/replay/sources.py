"""Finds recordings, and tells by its content which reader takes each."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from tersewire.addon.replay import claude_code, codex, lines
from tersewire.addon.replay.recordings import Facts, Recording, UnreadableError

SUFFIXES = (".jsonl", ".jsonl.zst", ".har", ".mitm", ".flow", ".flows", ".dump")  # looked for in a folder
_HEAD_BYTES, _PEEKED_BYTES = 4096, 2**16
_FLOW_FILE = re.compile(r"[0-9]+:[0-9]+:")
_HAR = re.compile(r'\s*\{\s*"log"\s*:')
_TIME = re.compile(rb'"timestamp": ?"([^"]{10,40})"')


def usual_folders() -> list[Path]:
    """Where Claude Code and Codex keep their transcripts, whether or not they are there."""
    home = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    of_claude = _named_in("CLAUDE_CONFIG_DIR") or [home / ".claude", config / "claude"]
    of_codex = _named_in("CODEX_HOME") or [home / ".codex"]
    return [
        *(folder / "projects" for folder in of_claude),
        *(folder / name for folder in of_codex for name in ("sessions", "archived_sessions")),
    ]


def misnamed() -> list[str]:
    """A sentence for each folder that a variable names in vain."""
    return [
        f"{variable} names {folder}, but there is no folder {folder / inner}."
        for variable, inner in (("CLAUDE_CONFIG_DIR", "projects"), ("CODEX_HOME", "sessions"))
        for folder in _named_in(variable)
        if not (folder / inner).is_dir()
    ]


def oldest_first(paths: Iterable[Path], since: float) -> list[tuple[float, int, str]]:
    """The files that were written to since then: when each began, its size and its name.

    A file or folder that can't be looked at is among them, so that reading it fails and is reported.
    """
    found, closed = {}, list[OSError]()
    for file in (file for path in paths for file in _files_under(path.resolve(), closed)):
        try:
            if (status := file.stat()).st_mtime >= since:
                found[str(file)] = _start_of(file), status.st_size, str(file)
        except OSError as error:
            closed.append(error)
    names = (str(error.filename) for error in closed if not isinstance(error, FileNotFoundError))
    return sorted({*found.values(), *((0, 0, name) for name in names)})


def project_named(text: str) -> str:
    """A name as it is, and a path such as `.` in full."""
    text = text.strip()
    return str(Path(text).expanduser().resolve()) if re.match(r"(~|\.\.?)($|[/\\])", text) else text


def is_in_project(folder: str, project: str) -> bool:
    """A transcript may come from another system, and Windows' paths take either separator."""
    parts, wanted = (PureWindowsPath(each.casefold()).parts for each in (folder, project))
    return any(parts[start : start + len(wanted)] == wanted for start in range(len(parts)))


def read(path: Path, size: int) -> Recording:
    """Raises UnreadableError or OSError."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).decode("utf-8-sig", "replace")
    if _FLOW_FILE.match(head) or _HAR.match(head) or path.suffix.lower() == ".har":
        from tersewire.addon.replay import captures  # mitmproxy is slow to import

        return captures.read_flows(path) if _FLOW_FILE.match(head) else captures.read_har(path)
    records, is_json = lines.JsonLines(path, size), False
    for record in records:
        is_json = True
        for reader in (claude_code, codex):
            if reader.recognises(record):
                recording: Recording = reader.read(records, path)
                recording.facts.noted["damaged_lines"] = records.damaged
                return recording
    if records.damaged and not is_json:
        raise UnreadableError("it is no Claude Code or Codex transcript in UTF-8, no mitmproxy flow file and no HAR")
    recording = Recording(Facts(""))  # as of a session that was opened and closed
    recording.facts.noted["damaged_lines"] = records.damaged
    return recording


def _named_in(variable: str) -> list[Path]:
    """Commas part several folders, unless the whole is one folder's name. `os.path` raises for no name."""
    text = os.environ.get(variable, "")
    whole, *parts = (os.path.expanduser(name.strip()) for name in (text, *text.split(",")))  # noqa: PTH111
    return [Path(name) for name in ([whole] if os.path.isdir(whole) else parts) if name]  # noqa: PTH112


def _files_under(path: Path, errors: list[OSError]) -> Iterator[Path]:
    """A project's folder may be a link, as after a move. Each folder is walked once."""
    if not path.is_dir():
        yield path
        return
    walked = set()
    for folder, inner, names in path.walk(on_error=errors.append, follow_symlinks=True):
        if (real := folder.resolve()) in walked:
            inner.clear()
        else:
            walked.add(real)
            yield from (real / name for name in names if name.lower().endswith(SUFFIXES))


def _start_of(path: Path) -> float:
    """0 if its first lines don't tell."""
    with suppress(OSError, *lines.DAMAGED_ARCHIVE), lines.opened(path) as file:
        times = (lines.moment(text.decode(errors="replace")) for text in _TIME.findall(file.read(_PEEKED_BYTES)))
        return min(filter(None, times), default=0)
    return 0
