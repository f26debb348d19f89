"""A result is read, compared and checked, and on the next calls read again as a source. So what was found is kept."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate

_TEXTS_KEPT, _MOST_CHARS = 16, 100_000


def for_recent_texts[**P, T](read: Callable[Concatenate[str, P], T]) -> Callable[Concatenate[str, P], T]:
    """`read` takes a text first. Nobody may change what it gives."""
    kept: Callable[..., T] = lru_cache(_TEXTS_KEPT)(read)

    @wraps(read)
    def reading(text: str, /, *more: P.args, **named: P.kwargs) -> T:
        return (kept if len(text) <= _MOST_CHARS else read)(text, *more, **named)

    return reading
