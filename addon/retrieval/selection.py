"""The retrieve modes: which part of a block a call asks for, in pages that are not too large."""

import json
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tersewire.addon.store.cuts import count_lines, to_bytes
from tersewire.engines.contract import Config
from tersewire.rules.javascript import compile_pattern

MAX_MATCHES = 1000
DEFAULT_LINES = 100

_HASH = re.compile(r"(?<![0-9a-f])[0-9a-f]{24}(?![0-9a-f])")


def _hash_in(value: object) -> object:
    """A whole marker or a ccr:// address stands for its hash."""
    found = _HASH.search(value.lower()) if isinstance(value, str) else None
    return found[0] if found else value


Hash = Annotated[str, Field(max_length=200, description="The marker's 24 hex digits."), BeforeValidator(_hash_in)]


class Selection(Config):
    mode: Literal["full", "head", "tail", "lines", "grep", "stats"] = Field(
        default="full", description="Which part to give. Without it, `pattern` means grep, `start` lines and `n` head."
    )
    n: int = Field(default=DEFAULT_LINES, ge=1, le=10_000, description="head, tail: how many lines.")
    start: int | None = Field(default=None, ge=1, description="lines: the first, from 1.")
    end: int | None = Field(default=None, ge=1, description="lines: the last.")
    pattern: str | None = Field(default=None, max_length=512, description="grep: an RE2 pattern.")
    unique: bool = Field(default=False, description="grep: drop repeated lines.")
    offset: int | None = Field(default=None, ge=0, description="Continues a long answer from this character.")

    @model_validator(mode="before")
    @classmethod
    def _take_as_meant(cls, value: Any) -> Any:
        """Some models fill every argument, with null, 0 or "" for those that they do not mean."""
        if not isinstance(value, dict):
            return value
        blank = (None, "", 0)
        given = {key: item for key, item in value.items() if item not in blank or (key, item) == ("offset", 0)}
        if "end" in given and value.get("start") == 0:
            given["start"] = 1
        implied = (mode for key, mode in (("pattern", "grep"), ("start", "lines"), ("n", "head")) if key in given)
        return {"mode": next(implied, "full")} | given

    @model_validator(mode="after")
    def _check_mode(self) -> Self:
        if self.mode == "lines" and not (self.start and self.end and self.start <= self.end):
            raise ValueError("mode lines needs start and end, with 1 <= start <= end")
        if self.mode == "grep":
            if not self.pattern:
                raise ValueError("mode grep needs a pattern")
            try:
                compile_pattern(self.pattern)
            except ValueError as error:
                raise ValueError(f"pattern: {error}") from None
        return self


class Retrieval(Selection):
    hash: Hash


@dataclass(frozen=True, slots=True)
class Selected:
    text: str
    note: str = ""  # what was left out, or why there is nothing


def select(text: str, selection: Selection, numbered: bool = False) -> Selected:
    """`numbered` puts its line number before each of grep's matches."""
    if selection.mode == "full":
        return Selected(text)
    if selection.mode == "stats":
        return Selected(json.dumps({"lines": count_lines(text), "chars": len(text), "bytes": len(to_bytes(text))}))
    lines = text.removesuffix("\n").split("\n")
    if selection.mode == "grep":
        return _grep(lines, selection, numbered)
    if selection.mode == "head":
        return Selected("\n".join(lines[: selection.n]))
    if selection.mode == "tail":
        return Selected("\n".join(lines[-selection.n :]))
    first = (selection.start or 1) - 1
    note = f"The block has only {len(lines)} lines." if first >= len(lines) else ""
    return Selected("\n".join(lines[first : selection.end]), note)


def page(text: str, offset: int, max_bytes: int) -> tuple[str, int | None]:
    """The text from `offset` that fits, ending with a whole line if it can, and the offset of the rest."""
    part = text[offset : offset + max_bytes]
    while (size := len(to_bytes(part))) > max_bytes:
        part = part[: len(part) * max_bytes // size]
    if offset + len(part) >= len(text):
        return part, None
    part = part[: part.rfind("\n", len(part) // 2) + 1] or part
    return part, offset + len(part)


def _grep(lines: list[str], selection: Selection, numbered: bool) -> Selected:
    search = compile_pattern(selection.pattern or "").search
    matches: list[str] = []
    seen: set[str] = set()
    for number, line in enumerate(lines, 1):
        if line in seen or not search(line.removesuffix("\r").encode(errors="replace")):
            continue
        if len(matches) == MAX_MATCHES:
            note = f"Only the first {MAX_MATCHES} matches are given; the next is on line {number}. Narrow the pattern."
            return Selected("\n".join(matches), note)
        matches.append(f"{number}:{line}" if numbered else line)
        if selection.unique:
            seen.add(line)
    return Selected("\n".join(matches), "" if matches else f"None of the {len(lines)} lines matches.")
