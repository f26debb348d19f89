"""Keeps outputs that were shortened, for a person to look at later. The model is never pointed at them."""

import hashlib
import re
import tempfile
import time
from pathlib import Path
from typing import Any

from tersewire.engines.masking import redact
from tersewire.engines.rtk.config import RtkConfig
from tersewire.filters.lines import without_colour

_ID = re.compile(r"[0-9a-f]{24}")
_FAILURE = re.compile(r"(?<!\b0 )(?<!\bno )(?:error|fail|fatal|panic|exception|traceback|denied)", re.IGNORECASE)
_DAY = 86_400
_SWEEP_SECONDS = 3600
_SECRET_CHARS = 10_000  # read past the limit by this much, so that a secret across it is still recognised

# For each folder: when it was last swept, and how many files it holds.
_swept: dict[Path, tuple[float, int]] = {}


def is_wanted(text: str, is_error: bool, config: RtkConfig) -> bool:
    if config.raw_output_retention == "failures":
        return is_error or _FAILURE.search(text) is not None
    return config.raw_output_retention == "always"


def save(text: str, data_dir: Path, config: RtkConfig, principal: str) -> dict[str, Any]:
    """Returns the pointer that the stats hold."""
    plain = without_colour(text[: config.raw_output_max_bytes + _SECRET_CHARS])  # a colour code could split a secret
    redacted = redact(plain)
    content = redacted.encode(errors="replace")
    if len(content) > config.raw_output_max_bytes or len(text) > config.raw_output_max_bytes + _SECRET_CHARS:
        notice = f"\n[the rest of {len(text)} characters was not saved]".encode()
        content = content[: config.raw_output_max_bytes - len(notice)].decode(errors="ignore").encode() + notice
    digest = hashlib.sha256(content).hexdigest()
    folder = _folder(data_dir)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = _path(digest[:24], data_dir, principal)
    with tempfile.NamedTemporaryFile(dir=folder, suffix=".part", delete=False) as part:
        part.write(content)
    Path(part.name).replace(path)
    last_sweep, count = _swept.get(folder, (0.0, 0))
    _swept[folder] = last_sweep, count + 1
    if count >= config.raw_output_max_files or time.time() - last_sweep > _SWEEP_SECONDS:
        sweep(data_dir, config)
    return {
        "id": digest[:24],
        "path": str(path),
        "bytes": len(content),
        "sha256": digest,
        "redacted": redacted != plain,
    }


def read(output_id: str, data_dir: Path, config: RtkConfig, principal: str) -> str | None:
    if not _ID.fullmatch(output_id):
        return None
    path = _path(output_id, data_dir, principal)
    try:
        return None if path.stat().st_mtime < _oldest_kept(config) else path.read_bytes().decode(errors="replace")
    except FileNotFoundError:
        return None


def sweep(data_dir: Path, config: RtkConfig) -> None:
    """Deletes what is too old and, past the limit, the oldest: a tenth more than it must, so that sweeps are rare."""
    folder = _folder(data_dir)
    newest_first = []
    for path in folder.glob("*"):
        try:
            newest_first.append((path.stat().st_mtime, path))
        except FileNotFoundError:  # another process swept it
            continue
    newest_first.sort(reverse=True)
    most = config.raw_output_max_files
    room = most if len(newest_first) <= most else most - most // 10
    kept = min(room, sum(saved >= _oldest_kept(config) for saved, _ in newest_first))
    for _, path in newest_first[kept:]:
        path.unlink(missing_ok=True)
    _swept[folder] = time.time(), kept


def sweep_if_due(data_dir: Path, config: RtkConfig) -> None:
    """Outputs expire even after retention is turned off."""
    if time.time() - _swept.get(_folder(data_dir), (0.0, 0))[0] > _SWEEP_SECONDS:
        sweep(data_dir, config)


def purge_raw_output(data_dir: Path) -> int:
    """Deletes every saved output, and returns how many there were."""
    paths = list(_folder(data_dir).glob("*"))
    for path in paths:
        path.unlink(missing_ok=True)
    return len(paths)


def _path(output_id: str, data_dir: Path, principal: str) -> Path:
    """The name says whose output it is. The data folder's owner needs no mark."""
    owner = "" if principal == "local" else "." + hashlib.sha256(principal.encode(errors="replace")).hexdigest()[:24]
    return _folder(data_dir) / f"{output_id}{owner}.log"


def _folder(data_dir: Path) -> Path:
    return data_dir / "rtk" / "raw-output"


def _oldest_kept(config: RtkConfig) -> float:
    return time.time() - config.raw_output_max_age_days * _DAY
