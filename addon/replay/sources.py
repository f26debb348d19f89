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
    home, named = Path.home(), os.environ.get("CLAUDE_CONFIG_DIR", "").split(",")
    claude = [Path(name.strip()) for name in named if name.strip()]
    claude = claude or [home / ".claude", Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "claude"]
    codex_home = Path(os.environ.get("CODEX_HOME", "").strip() or home / ".codex")
    folders = *(folder / "projects" for folder in claude), codex_home / "sessions", codex_home / "archived_sessions"
    return [folder.expanduser() for folder in folders]


def oldest_first(paths: Iterable[Path], since: float) -> list[tuple[float, int, str]]:
    """The files that were written to since then: when each began, its size and its name."""
    found = {}
    for file in (file for path in paths for file in _files_under(path.resolve())):
        with suppress(FileNotFoundError):
            if (status := file.stat()).st_mtime >= since:
                found[str(file)] = _start_of(file), status.st_size, str(file)
    return sorted(found.values())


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


def _files_under(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, _, names in path.walk():
        yield from (folder / name for name in names if name.lower().endswith(SUFFIXES))


def _start_of(path: Path) -> float:
    """0 if its first lines don't tell."""
    with suppress(OSError, *lines.DAMAGED_ARCHIVE), lines.opened(path) as file:
        times = (lines.moment(text.decode(errors="replace")) for text in _TIME.findall(file.read(_PEEKED_BYTES)))
        return min(filter(None, times), default=0)
    return 0
