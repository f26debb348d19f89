"""Picks the strings that go beside the pages as text: those that one misread glyph would make wrong."""

import re
from dataclasses import dataclass

MAX_STRINGS = 96
MAX_STRING_CHARS = 200

_TOKEN = re.compile(r"""[^\s"'`<>()\[\]{}|,;\\\ud800-\udfff]++(?:\\[\w.-]++)*+""")
_SEARCH_HIT = re.compile(r"([^:]+\.[A-Za-z]{1,5})(?::\d|-\d++-)")
_TROUBLE = re.compile(r"(?i)error|fail|fatal|panic|exception|warn")

# From the hardest to guess from its surroundings to the easiest. A token belongs to the first that it matches.
_KINDS = tuple(
    re.compile(pattern)
    for pattern in (
        r"\w://",  # a URL
        r"(?<![0-9A-Za-z])(?=[a-fA-F]*+\d)[0-9a-fA-F]{7,}+(?![0-9A-Za-z])",  # a hash, a UUID or a long number
        r"[\w.~:-][/\\][\w.]|^/\w|\w\w\.[a-z]{1,5}$",  # a path
        r"(?=[0-9A-Za-z]{8})(?:[A-Za-z]++\d++){2}|\d\.\d++\.\d",  # an id, a version or an address
        r"^--[a-z]|[0-9A-Za-z]_[0-9A-Za-z]|[a-z][A-Z][a-z]|[A-Z]\d\d",  # a flag, an identifier or a code
        r"\d{3}|\d\.\d",  # a number
    )
)


@dataclass(frozen=True, slots=True)
class Sheet:
    strings: tuple[str, ...]  # in the text's order
    found: int


def exact_strings(text: str) -> Sheet:
    """Lines that tell of trouble go first. The kinds take turns, so that a thousand ids do not crowd out one path."""
    tokens = _tokens(text)
    troubled = _tokens("\n".join(line for line in text.split("\n") if _TROUBLE.search(line)))
    kinds: list[list[str]] = [[] for _ in _KINDS]
    for token in troubled | tokens:
        kind = next((index for index, pattern in enumerate(_KINDS) if pattern.search(token)), None)
        if kind is not None:
            kinds[kind].append(token)
    turns = sorted((turn, kind, token) for kind, members in enumerate(kinds) for turn, token in enumerate(members))
    chosen = {token for _, _, token in turns[:MAX_STRINGS]}
    return Sheet(tuple(token for token in tokens if token in chosen), len(turns))


def _tokens(text: str) -> dict[str, None]:
    """Each once, in order."""
    return {_trimmed(token): None for token in dict.fromkeys(_TOKEN.findall(text)) if len(token) <= MAX_STRING_CHARS}


def _trimmed(token: str) -> str:
    """Without the stop after it, or the line number after a file's name: each file then counts once."""
    hit = _SEARCH_HIT.match(token)
    return hit[1] if hit else token.rstrip(".:!?*")
