"""The two tests that a change must pass before it is sent: it can be undone, and it saves something."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

# Close to how tokenizers split: a word takes one space or sign before it, and a run of white space is one token.
_TOKEN = re.compile(r"[^\w\n]?[A-Za-z]{1,10}|\d{1,3}| ?[!-/:-@\[-`{-~]{1,3}\n*|\s{1,40}|.")
_SURELY_CHARS = 200
_LARGE_CHARS = 100 * _SURELY_CHARS

MIN_TOKENS_SAVED = 4


class NotReversible(ValueError):
    """A change did not decode to what it was made from. The pipeline drops the step, and counts it."""


@dataclass(frozen=True, slots=True)
class Decoder:
    """Undoes a change from the changed text alone, as a reader would."""

    decode: Callable[[str], str]
    # What must come back, where that is less than every character: for JSON, the values.
    meaning: Callable[[str], object] = str

    def restores(self, before: str, after: str) -> bool:
        try:
            return after == before or self.meaning(self.decode(after)) == self.meaning(before)
        except (ValueError, LookupError):
            return False

    def checked(self, before: str, after: str) -> str:
        """Returns `after`, or raises NotReversible."""
        if not self.restores(before, after):
            raise NotReversible
        return after


def estimate_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def saves_tokens(before: str, after: str, least: int = MIN_TOKENS_SAVED) -> bool:
    """Counts only where the lengths leave doubt, so that it is quick on any size."""
    if len(before) - len(after) >= _SURELY_CHARS:
        return True
    if len(before) >= _LARGE_CHARS:
        return False
    old, new = (Counter(text.splitlines(keepends=True)) for text in (before, after))
    return estimate_tokens("".join((old - new).elements())) - estimate_tokens("".join((new - old).elements())) >= least
