"""Splits text twice: into the pieces that the model scores, and into the whole words that may be dropped."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from tersewire.engines.protected import Span
from tersewire.engines.protected.scripts import HAN, KANA, UNSPACED, compiled

_ACCENTS = "\u0300-\u036f\u3099\u309a"
_PIECE = rf"(?:[^\W_{HAN}]|[{_ACCENTS}])++|[^\s\ud800-\udfff]"
_LETTERS = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f])++"
_WORD = rf"{_LETTERS}(?:['’-]{_LETTERS})*+|((?:(?=\w)[{UNSPACED}]|[\u3099\u309a])++)"
_LONGEST_SPAN_SHOWN = 200
_LONGEST_CLAUSE = 400  # Chinese or Japanese that runs on for longer without a stop is not prose


def pieces(text: str, protected: Sequence[Span]) -> list[Span]:
    """What the model reads. It is spared long protected spans, such as code, which it could not shorten."""
    found: list[Span] = []
    position = 0
    unread = [(start, end) for start, end in protected if end - start > _LONGEST_SPAN_SHOWN]
    for start, end in (*unread, (len(text), len(text))):
        found += (match.span() for match in compiled(_PIECE).finditer(text, position, start))
        position = end
    return found


def whole_words(text: str) -> Iterator[Span]:
    for match in compiled(_WORD).finditer(text):
        if not match[1]:
            yield match.span()
        elif len(match[1]) <= _LONGEST_CLAUSE:
            yield from pairwise(match.start() + at for at in _boundaries(match[1]))


def _boundaries(clause: str) -> list[int]:
    """Where words meet in Chinese, or phrases in Japanese. Without kana the script is open, so all must agree."""
    parsers = _parsers()
    asked = parsers[:1] if re.search(f"[{KANA}]", clause) else parsers[1:]
    opinions = [set(accumulate(map(len, parser.parse(clause)), initial=0)) for parser in asked]
    return sorted(set.intersection(*opinions))


@cache
def _parsers() -> tuple[Any, ...]:
    import budoux

    return (
        budoux.load_default_japanese_parser(),
        budoux.load_default_simplified_chinese_parser(),
        budoux.load_default_traditional_chinese_parser(),
    )
