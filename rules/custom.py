"""Users' packs: `rules/<language>/<category>.json` in the data folder, in OmniRoute's format."""

import json
import logging
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from tersewire.rules import Intensity, base_language
from tersewire.rules.javascript import compile_guarded
from tersewire.rules.rule import Rule, map_key

MAX_FILE_BYTES = 1_000_000
MAX_RULES = 1000

logger = logging.getLogger(__name__)

_Folded = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_Category = Annotated[Literal["filler", "context", "structural", "dedup", "terse", "ultra"], _Folded]


class _Format(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", defer_build=True)


class _RuleEntry(_Format):
    name: str = Field(min_length=1, max_length=200)
    pattern: str = Field(min_length=1, max_length=10_000)
    flags: Annotated[str, Field(pattern="^[gimsu]*$"), _Folded] = "gi"
    replacement: str | None = Field(None, max_length=1000)
    replacement_map: dict[str, Annotated[str, Field(max_length=1000)]] | None = None
    context: Annotated[Literal["all", "user", "system", "assistant"], _Folded] = "all"
    category: _Category = "filler"
    min_intensity: Annotated[Intensity, _Folded] = "lite"
    description: str | None = None


class _PackFile(_Format):
    schema_address: str = Field("", alias="$schema")
    language: str | None = None
    category: str | None = None
    description: str | None = None
    rules: list[_RuleEntry] = Field(max_length=MAX_RULES)


@dataclass(frozen=True, slots=True)
class Pack:
    path: Path
    rules: tuple[Rule, ...] = ()
    problems: tuple[str, ...] = ()  # each names its field

    @property
    def language(self) -> str:
        return self.path.parent.name.strip()


def packs(data_dir: Path | None) -> list[Pack]:
    """In alphabetical order. A file is read, and its faults logged, once for each time that it is saved."""
    if data_dir is None:
        return []
    paths = (data_dir / "rules").glob("*/[!.]*.json", case_sensitive=False)
    return [_pack(path, _version(path)) for path in sorted(paths, key=lambda path: str(path).lower())]


def _version(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@lru_cache(maxsize=512)
def _pack(path: Path, _version: object) -> Pack:
    pack = _load(path)
    for problem in pack.problems:
        logger.warning("%s: %s", path, problem)
    return pack


def _load(path: Path) -> Pack:
    try:
        parsed = _parse(path)
    except ValidationError as invalid:
        causes = [f"{_field(error['loc'])}: {error['msg']}" for error in invalid.errors()[:10]]
        return Pack(path, problems=tuple(f"{cause}; the file is not used" for cause in causes))
    except (OSError, ValueError, RecursionError) as error:
        return Pack(path, problems=(f"{error}; the file is not used",))
    rules, problems = [], []
    for index, entry in enumerate(parsed.rules):
        try:
            rules.append(_rule(entry))
        except ValueError as error:
            problems.append(f"rules[{index}].{error}; the rule {entry.name!r} is not used")
    return Pack(path, tuple(rules), tuple(problems))


def _parse(path: Path) -> _PackFile:
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"not a file of at most {MAX_FILE_BYTES:,} bytes")
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"not JSON in UTF-8: {error}") from None
    if not isinstance(content, dict):
        raise ValueError("expected an object with language, category and rules")
    parsed = _PackFile.model_validate(content)
    if parsed.language and base_language(parsed.language) != base_language(path.parent.name):
        raise ValueError(f"language: {parsed.language!r} is not the folder's, {path.parent.name!r}")
    return parsed


def _field(location: tuple[Any, ...]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")


def _rule(entry: _RuleEntry) -> Rule:
    if entry.replacement is None and not entry.replacement_map:
        raise ValueError('replacement: give this ("" to delete) or a replacementMap')
    try:
        # Rules see every apostrophe as a straight one.
        pattern, guards = compile_guarded(unicodedata.normalize("NFC", entry.pattern).replace("’", "'"), entry.flags)
    except ValueError as error:
        raise ValueError(f"pattern: {error}") from None
    return Rule(
        name=entry.name.strip(),
        pattern=pattern,
        replacement=entry.replacement,
        replacement_map={map_key(key): value for key, value in (entry.replacement_map or {}).items()},
        guards=guards,
        category=entry.category,
        intensity=entry.min_intensity,
        context=entry.context,
        first_only="g" not in entry.flags,
    )
