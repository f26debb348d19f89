"""Our own packs: `lite.yaml`, `full.yaml`, `ultra.yaml`, `prune.yaml` and `words.yaml` in each language's folder.

They are part of the program, so they run on `re`, and may look ahead anywhere. docs/extending.md has the format.
"""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from tersewire.rules import INTENSITIES, LANGUAGES, Intensity
from tersewire.rules.rule import LOOK_CHARS, Guard, Rule, starts_sentence

_UNSPACED = ("ja", "zh")
_WORD_START, _WORD_END = r"(?:(?<![\w'-])|(?=[ ,]))", r"(?:(?<!\w)|(?![\w'-]))"
_BULLET = re.compile(r"(?m)^ *(?:[-*•]|\d+[.)]) +\Z")
_SHARED_LISTS = {
    "stop": r"(?= ?[.!]+(?!\S)|[。！]|\r?\n(?!(?-i:[a-z]))|\Z)",
    "pause": r"(?= ?[.!,]+(?!\S)|[。！，、]|\r?\n(?!(?-i:[a-z]))|\Z)",
    "capital": r"(?-i:[A-ZÄÖÜ])",
}


@cache
def rules(language: str) -> tuple[Rule, ...]:
    if language not in LANGUAGES:
        return ()
    return tuple(_rule(entry, language, level) for level in INTENSITIES for entry in _read(language, level))


@cache
def pruning(language: str) -> tuple[tuple[float, Rule], ...]:
    """The words that the ultra engine may drop, with their scores, the lowest first."""
    entries = _read(language, "prune") if language in LANGUAGES else []
    return tuple((entry["score"], _rule(entry, language, "ultra")) for entry in entries)


@cache
def openers(language: str) -> re.Pattern[str] | None:
    """Words that are known to be ordinary ones, and so may be given a capital."""
    known = language in LANGUAGES and "opener" in _lists(language)
    return re.compile(_expanded("~opener", language)) if known else None


def _rule(entry: Mapping[str, Any], language: str, intensity: Intensity) -> Rule:
    replacements = entry.get("replacementMap", {})
    body = _expanded(entry.get("pattern") or sorted(map(re.escape, replacements), key=len, reverse=True), language)
    if "before" in entry:
        body += f"(?={_whole(entry['before'], language)})"
    if "notBefore" in entry:
        body += f"(?!{_whole(entry['notBefore'], language)})"
    guards = [_behind(entry[key], language, key == "after") for key in ("after", "notAfter") if key in entry]
    if entry.get("opens"):
        guards.append(_opens)
    return Rule(
        name=entry["name"],
        pattern=re.compile(body if language in _UNSPACED else _WORD_START + body + _WORD_END, re.IGNORECASE),
        replacement=entry.get("replacement", ""),
        replacement_map=replacements,
        guards=tuple(guards),
        category=entry.get("category", "ultra" if intensity == "ultra" else "filler"),
        intensity=intensity,
        context=entry.get("context", "all"),
        tests=entry["tests"],
    )


def _opens(text: str, start: int, _end: int) -> bool:
    """At a sentence's start, but not a list item's: "- Hello" is more likely to be data than a greeting."""
    return starts_sentence(text, start) and not _BULLET.search(text, max(0, start - 16), start)


def _whole(pattern: str | list[str], language: str) -> str:
    expanded = _expanded(pattern, language)
    return expanded if language in _UNSPACED else rf"\s*+{expanded}{_WORD_END}"


def _behind(pattern: str | list[str], language: str, wanted: bool) -> Guard:
    edge = "" if language in _UNSPACED else r"(?:(?<!\w)|(?!\w))"
    regex = re.compile(rf"{edge}{_expanded(pattern, language)}\s*\Z", re.IGNORECASE)
    return lambda text, start, _end: bool(regex.search(text, max(0, start - LOOK_CHARS), start)) is wanted


def _expanded(pattern: str | list[str], language: str) -> str:
    """Alternatives joined, plain groups made non-capturing, and each `~name` replaced by that list."""
    joined = re.sub(r"(?<!\\)\((?!\?)", "(?:", pattern if isinstance(pattern, str) else "|".join(pattern))
    lists = _lists(language)
    return "(?:" + re.sub("~([a-z_]+)", lambda name: _expanded(lists[name[1]], language), joined) + ")"


@cache
def _lists(language: str) -> dict[str, str | list[str]]:
    return {**_SHARED_LISTS, **{name: words.split(", ") for name, words in _read(language, "words").items()}}


def _read(language: str, name: str) -> Any:
    import yaml

    source = files("tersewire.rules").joinpath(language, f"{name}.yaml").read_bytes()
    return yaml.load(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
