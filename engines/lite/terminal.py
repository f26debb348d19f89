"""The frames of a progress display that the next frame drew over, which only a terminal needs."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

_BACK_TO_START = re.compile(r"((?:\r|\x1b\[(?:2K|[01]?G)|\n(?:\x1b\[2K)?\x1b\[1?[AF])+)")

_SHARE = re.compile(r"(?<![\d./])(\d{1,3}(?:\.\d{1,9})?) ?%|(?<![\d./])(\d{1,12}) ?/ ?(\d{1,12})(?![\d/.])")
_SPEED = re.compile(r"[\dkKMG] ?i?B/s|it/s|s/it")
_BAR = re.compile(r"\b(?:eta|ETA) +[\d-]|[\u2580-\u259f━]{2}|\[=*> *\]")
_SPINNER = re.compile(r" *[\u2800-\u28ff]")
# Digits that follow a letter are part of a name.
_CHANGING = re.compile(r"(?:[kKMG]i?)?B\b|(?<![^\W_])\d+|[\W_]")
_TROUBLE = re.compile(r"error|fail|warn|fatal", re.IGNORECASE)
_MAX_FRAME_CHARS = 500


@dataclass(frozen=True, slots=True)
class _Frame:
    label: str  # what stays the same from frame to frame
    done: float  # from 0 to 1
    moves: bool  # it has a spinner, or two of a share, a speed and a bar: no record of data has


def without_redraws(text: str) -> tuple[str, int]:
    """A bare carriage return also ends the records of some files, so a frame goes only if the next one updates it."""
    if "\x1b" not in text and text.count("\r") == text.count("\r\n"):
        return text, 0
    pieces = _BACK_TO_START.split(text)  # text, and what returns to the line's start, in turns
    # Each stretch ends one frame and, after its last line break, begins another.
    shown = [at for at in range(0, len(pieces), 2) if pieces[at].strip(" ")]
    kept, dropped, finishes = list(pieces), 0, False
    frame = lru_cache(2)(_frame)  # each is first the old one of a pair, then the new
    for at, following in reversed(list(pairwise(shown))):
        before, newline, drawn = pieces[at].rpartition("\n")
        update, ends_line, _ = pieces[following][: _MAX_FRAME_CHARS + 1].partition("\n")
        old, new = frame(drawn), frame(update)
        if not (old and new and new.label.startswith(old.label) and old.done <= new.done):
            finishes = False
            continue
        finishes = new.done == 1 or (finishes and not ends_line)
        is_updated = old.done < 1 or update.startswith(drawn.rstrip())  # else the next is another task's
        if is_updated and (finishes or old.moves) and not _TROUBLE.search(drawn):
            kept[at:following] = [before + newline, *[""] * (following - at - 1)]
            dropped += 1
    return "".join(kept), dropped


def _frame(text: str) -> _Frame | None:
    if len(text) > _MAX_FRAME_CHARS:
        return None
    share = _SHARE.search(text)
    signs = bool(share) + bool(_SPEED.search(text)) + bool(_BAR.search(text))
    moves = signs > 1 or _SPINNER.match(text) is not None
    if not (share or moves):
        return None
    done = 0.0 if not share else float(share[1]) / 100 if share[1] else int(share[2]) / max(int(share[3]), 1)
    label = _CHANGING.sub("", text) if moves else re.sub(r"[\s#=>.()\[\]-]", "", _SHARE.sub("", text))
    return _Frame(label, done, moves) if done <= 1 else None
