"""Compares two texts exactly: by lines, and by words within the lines that differ."""

import re
import sys
import time
from collections.abc import Iterator, Sequence

from diff_match_patch import diff_match_patch

from tersewire.addon.control.replies import Json

_SECONDS = 2  # after this, what is left counts as replaced: coarser, but still true
_MOST_CHARS_BY_WORDS = 20_000
_LEAST_ALIKE = 0.3
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_WORD = re.compile(r"\w+|\W")

type Run = tuple[bool, str, str]  # whether the two sides are the same, and their text


def by_lines(original: str, sent: str) -> list[Run]:
    return _runs(_LINE.findall(original), _LINE.findall(sent), time.time() + _SECONDS)


def compare(original: str, sent: str, clipped: bool = False) -> Json:
    """Each of its `hunks` is `{same}` or `{removed, added}`, whose pieces are in turn unchanged and changed text.

    Where a text is only the start of a longer one, what follows the last common lines is marked `clipped`.
    """
    began = time.time()
    runs = by_lines(original, sent)
    timed_out, deadline = time.time() - began >= _SECONDS, time.time() + _SECONDS
    hunks: list[Json] = [{"same": old} if same else _by_words(old, new, deadline) for same, old, new in runs]
    if clipped and runs and not runs[-1][0]:
        hunks[-1]["clipped"] = True
    return {"hunks": hunks, "timedOut": timed_out}


def _by_words(old: str, new: str, deadline: float) -> Json:
    whole = {"removed": ["", old], "added": ["", new]}
    if len(old) + len(new) > _MOST_CHARS_BY_WORDS or time.time() > deadline:
        return whole
    runs = _runs(_WORD.findall(old), _WORD.findall(new), deadline)
    if sum(len(text) for same, text, _ in runs if same) < _LEAST_ALIKE * min(len(old), len(new)):
        return whole  # all that they share is a space here and there
    start = [] if runs[0][0] else [""]
    return {"removed": start + [run[1] for run in runs], "added": start + [run[2] for run in runs]}


def _runs(old: Sequence[str], new: Sequence[str], deadline: float) -> list[Run]:
    """Same and different runs, in turn. Only pieces that both sides hold are searched, which is what makes it quick."""
    in_new = set(new)
    shared = dict(zip(dict.fromkeys(filter(in_new.__contains__, old)), map(chr, range(sys.maxunicode)), strict=False))
    old_places, new_places = ([n for n, piece in enumerate(side) if piece in shared] for side in (old, new))
    old_codes, new_codes = ("".join(shared.get(piece, "") for piece in side) for side in (old, new))

    spans: list[list[int]] = []  # of matches that follow each other: start in old, start in new, length
    for in_old_codes, in_new_codes in _matches(old_codes, new_codes, deadline):
        i, j = old_places[in_old_codes], new_places[in_new_codes]
        if spans and (i - spans[-1][0], j - spans[-1][1]) == (spans[-1][2], spans[-1][2]):
            spans[-1][2] += 1
        else:
            spans.append([i, j, 1])

    runs, old_done, new_done = [], 0, 0
    for i, j, length in [*spans, [len(old), len(new), 0]]:
        same = "".join(old[i : i + length])
        runs += [(False, "".join(old[old_done:i]), "".join(new[new_done:j])), (True, same, same)]
        old_done, new_done = i + length, j + length
    return [run for run in runs if run[1] or run[2]]


def _matches(old: str, new: str, deadline: float) -> Iterator[tuple[int, int]]:
    differ = diff_match_patch()
    differ.Diff_Timeout = 0  # turns off a shortcut that marks more than has changed
    i = j = 0
    for kind, text in differ.diff_main(old, new, False, deadline):
        if kind == differ.DIFF_EQUAL:
            yield from ((i + n, j + n) for n in range(len(text)))
        i += 0 if kind == differ.DIFF_INSERT else len(text)
        j += 0 if kind == differ.DIFF_DELETE else len(text)
