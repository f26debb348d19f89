"""Text under edit. It refuses an edit that touches a locked span, and repairs spaces and capitals round the others."""

import re
from collections.abc import Iterable, Sequence
from os.path import commonprefix

from tersewire.engines.protected import Span
from tersewire.engines.protected.scripts import is_spaced_letter
from tersewire.rules.rule import LOOK_CHARS, STAND_IN, Edit, starts_sentence

# `Draft._locks` holds one of these for each character.
_FREE, _LOCKED, _FOLDED = " ", "#", "@"
_FOLD_CHARS = 60  # a longer span is one character while the rules run, so that they need not read code
_FOR_RULES = {ord("’"): "'"} | dict.fromkeys(range(0xD800, 0xE000), "\ufffd")

_AFTER_AN_OPENING = re.compile(r"[ ,，、]*+(?:[.!?]++(?!\S) *+|[。！？]++ *+)?")
_LINE_ENDS = re.compile(r"(?:\r?\n)*+")
_BEFORE_A_STOP = re.compile(r" *+(?=[.,;:!?)](?![^\s.!?)])|[。，、！？]|\r?\n|\Z)")
_WORD = re.compile(r"\w++(?:['’]\w++)?(?![\w-])")


class Draft:
    def __init__(self, text: str, locked: Sequence[Span], openers: re.Pattern[str] | None = None) -> None:
        """`openers` are the words that may be given a capital. Any other might be a name in code."""
        self._openers = openers
        self._folded: list[str] = []
        pieces, locks, position = list[str](), list[str](), 0
        for start, end in locked:
            folds = end - start > _FOLD_CHARS
            if folds:
                self._folded.append(text[start:end])
            pieces += text[position:start], STAND_IN if folds else text[start:end]
            locks += _FREE * (start - position), _FOLDED if folds else _LOCKED * (end - start)
            position = end
        self._set("".join(pieces) + text[position:], "".join(locks) + _FREE * (len(text) - position))

    def text(self) -> str:
        folded = iter(self._folded)
        return "".join(
            next(folded) if lock == _FOLDED else character
            for character, lock in zip(self._text, self._locks, strict=True)
        )

    def edit(self, edits: Iterable[Edit], limit: int | None = None) -> int:
        """Makes up to `limit` of these edits, which are in order and refer to `view`. Returns how many."""
        pieces: list[str] = []
        locks: list[str] = []
        position = made = 0
        for proposed in edits:
            if made == limit:
                break
            if proposed.start < position:
                continue
            start, end, new = self._narrowed(proposed) if proposed.text else self._removal(proposed, position)
            if self._allows(start, end, new):
                pieces += self._text[position:start], new
                locks += self._locks[position:start], _FREE * len(new)
                position, made = end, made + 1
        if made:
            self._set("".join(pieces) + self._text[position:], "".join(locks) + self._locks[position:])
        return made

    def _set(self, text: str, locks: str) -> None:
        self._text, self._locks = text, locks
        self.view = text.translate(_FOR_RULES)

    def _narrowed(self, edit: Edit) -> Edit:
        """Without what it leaves as it is at either end, which may then be locked."""
        start, end, new = edit
        same = len(commonprefix([self.view[start:end], new]))  # noqa: RUF071
        start, new = start + same, new[same:]
        same = len(commonprefix([self.view[start:end][::-1], new[::-1]]))  # noqa: RUF071
        return Edit(start, end - same, new[: len(new) - same])

    def _removal(self, edit: Edit, floor: int) -> Edit:
        """Widened to take the spaces and punctuation that would be left over."""
        text, (start, end, _) = self._text, edit
        before = text[max(floor, start - LOOK_CHARS) : start]
        if starts_sentence(self.view, start) and text[start] != " ":
            end = _past(_AFTER_AN_OPENING, text, end)
            if start == 0 or text[start - 1] == "\n":
                end = _past(_LINE_ENDS, text, end)
            if end == len(text):
                start -= len(before) - len(before.rstrip())
            elif text[end] in "\r\n":
                start -= len(before) - len(before.rstrip(" "))
            elif text[start].isupper() and self._may_capitalise(end):
                return Edit(start, end + 1, text[end].upper())
        elif stop := _BEFORE_A_STOP.match(text, end):
            start, end = start - (len(before) - len(before.rstrip(" ,，、"))), stop.end()
        elif text[start - 1] in " (\n" and text[end] == " ":
            end += 1
        return Edit(start, end, "")

    def _may_capitalise(self, at: int) -> bool:
        word = _WORD.match(self.view, at)
        return bool(word and self._locks[at] == _FREE and self._openers and self._openers.fullmatch(word[0]))

    def _allows(self, start: int, end: int, new: str) -> bool:
        if start == end:
            return bool(new) and self._locks[max(0, start - 1) : end + 1] != _LOCKED * 2
        if self._locks[start:end].strip(_FREE):
            return False
        # Removing a Chinese or Japanese particle must not make one name or number of two.
        sides = self._text[max(0, start - 1) : start] + self._text[end : end + 1]
        return bool(new) or self._locks[start - 1 : start] in ("", _FREE) or not _both_letters(sides)


def _both_letters(sides: str) -> bool:
    return len(sides) == 2 and all(map(is_spaced_letter, sides))


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at
