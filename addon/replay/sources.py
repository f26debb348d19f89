"""Finds the recordings under a path, and tells by its content which reader takes each."""

import re
from dataclasses import replace
from pathlib import Path

from tersewire.addon.replay import captures, claude_code, codex
from tersewire.addon.replay.lines import JsonLines
from tersewire.addon.replay.recordings import Recording, UnreadableError

_SUFFIXES = (".jsonl", ".jsonl.zst", ".har", ".mitm", ".flow", ".flows", ".dump")  # looked for in a folder
_HEAD_BYTES = 4096
_FLOW_FILE = re.compile(r"[0-9]+:[0-9]+:")
_HAR = re.compile(r'\s*\{\s*"log"\s*:')
_DAMAGED = "A transcript has lines that are not JSON; its other lines were used."


def files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if file.name.lower().endswith(_SUFFIXES) and file.is_file())


def read(path: Path) -> Recording:
    """Raises UnreadableError or OSError."""
    recording = _by_content(path)
    if not recording.count:
        raise UnreadableError("it holds no call to a model")
    return recording


def _by_content(path: Path) -> Recording:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).decode("utf-8-sig", "replace")
    if _FLOW_FILE.match(head):
        return captures.read_flows(path)
    if _HAR.match(head) or path.suffix.lower() == ".har":
        return captures.read_har(path)
    lines = JsonLines(path)
    for record in lines:
        for reader in (claude_code, codex):
            if reader.recognises(record):
                recording: Recording = reader.read(lines)
                return replace(recording, lacks=(*recording.lacks, _DAMAGED)) if lines.unreadable else recording
    raise UnreadableError("it is no Claude Code or Codex transcript in UTF-8, no mitmproxy flow file and no HAR")
