"""Which filter files of projects the user trusts. The record is in the data folder, where no repository can write."""

import hashlib
import os
from pathlib import Path


def trusted_hash(path: Path, data_dir: Path | None) -> str:
    """The SHA-256 that the file at `path` had when it was trusted, or ""."""
    try:
        return _record(path, data_dir).read_bytes()[:64].decode(errors="replace") if data_dir else ""
    except OSError:
        return ""


def grant(path: Path, sha256: str, data_dir: Path) -> None:
    record = _record(path, data_dir)
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    record.write_bytes(f"{sha256}  ".encode() + _place(path) + b"\n")


def _record(path: Path, data_dir: Path) -> Path:
    return data_dir / "rtk" / "trusted" / hashlib.sha256(_place(path)).hexdigest()[:32]


def _place(path: Path) -> bytes:
    """Only the project's folder is resolved, so a link inside a repository cannot borrow another project's trust."""
    return os.fsencode(path.parent.parent.resolve() / path.parent.name / path.name)
