"""What the finders share: the scripts that are written without spaces, and scanning in short steps."""

import re
from collections.abc import Iterator
from functools import cache

type Span = tuple[int, int]

KANA = "\u3040-\u30ff\uff66-\uff9f"
HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff"
UNSPACED = KANA + HAN
LETTER = rf"[^\W{UNSPACED}]"  # a letter, digit or underscore of a script that has spaces

_STEP = 20_000
_VISIBLE = re.compile(r"[^\n]")


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiles on first use, which keeps importing cheap."""
    return re.compile(pattern)


def is_spaced_letter(character: str) -> bool:
    return character.isalnum() and not "\u3005" <= character <= "\u9fff" and not "\uff66" <= character <= "\uff9f"


def scan(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """Matches that lie within a line, found a few lines at a time so that other threads get their turn."""
    regex, position = compiled(pattern), 0
    while visible := _VISIBLE.search(text, position):
        position = text.find("\n", visible.start() + _STEP) + 1 or len(text)
        yield from regex.finditer(text, visible.start(), position)
