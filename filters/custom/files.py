"""Reads users' filter files. A project's may come from a stranger, so each must be trusted by its SHA-256."""

import hashlib
import json
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from tersewire.filters.custom.filter import Custom
from tersewire.filters.custom.schema import from_json, from_toml

MAX_FILE_BYTES = 1024 * 1024


@dataclass(frozen=True, slots=True)
class FilterFile:
    path: Path
    sha256: str = ""
    filters: tuple[Custom, ...] = ()
    error: str = ""


def read(path: Path) -> FilterFile:
    """Never raises. The bytes that are hashed are the bytes that are parsed."""
    try:
        return _parsed(path, _content(path))
    except (OSError, ValueError) as error:
        return FilterFile(path, error=getattr(error, "strerror", None) or str(error))


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise ValueError("this is not a file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError("the file is larger than 1 MiB")
    return path.read_bytes()


@lru_cache(maxsize=16)
def _parsed(path: Path, content: bytes) -> FilterFile:
    digest = hashlib.sha256(content).hexdigest()
    try:
        if path.suffix.lower() == ".toml":
            filters = from_toml(tomllib.loads(content.decode("utf-8-sig")))
        else:
            filters = from_json(json.loads(content, object_pairs_hook=_without_repeats)) if content.strip() else []
    except UnicodeDecodeError:
        return FilterFile(path, digest, error="the file is not UTF-8; save it in that encoding")
    except (json.JSONDecodeError, tomllib.TOMLDecodeError) as error:
        syntax = "JSON" if isinstance(error, json.JSONDecodeError) else "TOML"
        return FilterFile(path, digest, error=f"this is not valid {syntax}: {error}")
    except RecursionError:
        return FilterFile(path, digest, error="the file is nested too deeply")
    except ValueError as error:
        return FilterFile(path, digest, error=str(error).encode(errors="backslashreplace").decode())
    return FilterFile(path, digest, tuple(filters))


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"{key[:80]}: this key is given twice")
        found[key] = value
    return found
