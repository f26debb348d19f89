"""The two tests that a change must pass before it is sent: it can be undone, and it saves something."""

import re
from collections import Counter

from tersewire.filters.reversible import Decoder, NotReversible

__all__ = ["MIN_TOKENS_SAVED", "Decoder", "NotReversible", "estimate_tokens", "saves_tokens"]

# Close to how tokenizers split: a word takes one space or sign before it, and a run of white space is one token.
_TOKEN = re.compile(r"[^\w\n]?[A-Za-z]{1,10}|\d{1,3}| ?[!-/:-@\[-`{-~]{1,3}\n*|\s{1,40}|.")
_SURELY_CHARS = 200
_LARGE_CHARS = 100 * _SURELY_CHARS

MIN_TOKENS_SAVED = 4


def estimate_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def saves_tokens(before: str, after: str, least: int = MIN_TOKENS_SAVED) -> bool:
    """Counts only where the lengths leave doubt, so that it is quick on any size."""
    if len(before) - len(after) >= _SURELY_CHARS:
        return True
    if len(before) >= _LARGE_CHARS or after == before:
        return False
    old, new = (Counter(text.splitlines(keepends=True)) for text in (before, after))
    return estimate_tokens("".join((old - new).elements())) - estimate_tokens("".join((new - old).elements())) >= least
