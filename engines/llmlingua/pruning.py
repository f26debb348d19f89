"""Turns the model's margins into a shorter text. It only ever deletes, so no new space or letter can appear."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby

from tersewire.engines.llmlingua.words import whole_words
from tersewire.engines.protected import Span
from tersewire.engines.protected.scripts import UNSPACED, compiled
from tersewire.engines.protected.words import count_negations

_CLAUSE_END = r"[\n。！？；，、]|[.!?;,](?=\s)"
_OPENS_CONDITION = (
    r"(?i)\b(?:if|unless|until|except|wenn|falls|sofern|außer|si|s['’]ils?|salvo|excepto|sauf|jika|kalau|bila|apabila"
    r"|kecuali|se|caso|exceto)\b|如果|除非|只有|只要|場合|なら|たら|れば"
)
_FREE_BEFORE = rf"[\s{UNSPACED}，、。！？；：]"
_FREE_AFTER = rf"[\s{UNSPACED}，、。！？；,.!?;]"
_COMMAS = ",，、"
_STOPS = ".!?。！？"
_CLOSERS = _COMMAS + _STOPS + ":;：；)）"


def unneeded_words(
    text: str, protected: Sequence[Span], pieces: Sequence[Span], margins: Sequence[float]
) -> list[Span]:
    """The words that the model would drop and that may go. `margins` may cover only the first pieces."""
    guarded = _mask(text, protected)
    starts = [start for start, _ in pieces]
    words = list(whole_words(text))
    spelled = {text[start:end] for start, end in words}
    unneeded = []
    for start, end in words:
        first, last = bisect_left(starts, start), bisect_left(starts, end)
        if last > len(margins):
            break
        if first == last or sum(margins[first:last]) > 0 or any(guarded[start:end]):
            continue
        word = text[start:end]
        may_be_a_name = word != word.lower() and word.lower() not in spelled
        may_be_a_unit = text[max(0, start - 2) : start].rstrip(" ")[-1:].isdigit()
        if not may_be_a_name and not may_be_a_unit and _stands_free(text, start, end):
            unneeded.append((start, end))
    return list(_outside_scopes(text, unneeded))


def without(text: str, words: Sequence[Span], protected: Sequence[Span]) -> str:
    """The text less these words, and less the spaces and stops that they leave stranded."""
    guarded = _mask(text, protected)
    kept: list[str] = []
    position = 0
    for start, end in _runs(text, words, guarded):
        kept.append(text[position:start])
        while kept and not kept[-1]:
            kept.pop()
        before = "".join(kept[-2:])[-8:].rstrip(" ")[-1:] or "\n"
        after = text[end : end + 1] or "\n"
        stop_is_free = end < len(text) and not guarded[end]
        if stop_is_free and after in _COMMAS + _STOPS and before in _COMMAS + _STOPS + "\n":
            if after in _STOPS and before in _COMMAS and not any(guarded[max(0, start - 2) : start]):
                kept[-1] = kept[-1].rstrip(" ").rstrip(_COMMAS)
            else:
                end += 1
                after = text[end : end + 1] or "\n"
        spaced_before = not kept or kept[-1][-1:] in (" ", "\t", "\n", "(")
        if after == " " and spaced_before and not guarded[end]:
            end += 1
        elif kept and after in _CLOSERS + "\r\n" and not guarded[start - 1]:
            kept[-1] = kept[-1].removesuffix(" ")
        position = end
    return "".join(kept) + text[position:]


def _mask(text: str, spans: Sequence[Span]) -> bytearray:
    mask = bytearray(len(text))
    for start, end in spans:
        mask[start:end] = b"\1" * (end - start)
    return mask


def _stands_free(text: str, start: int, end: int) -> bool:
    """False where dropping the word could join its neighbours, or strand a bracket or an emphasis that it touches."""
    before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
    return bool(compiled(_FREE_BEFORE).match(before) and compiled(_FREE_AFTER).match(after))


def _outside_scopes(text: str, words: Sequence[Span]) -> Iterator[Span]:
    """A clause that negates or sets a condition stays whole: with a word less, its "not" could fall on another."""
    ends = [0, *(match.end() for match in compiled(_CLAUSE_END).finditer(text)), len(text)]
    for index, group in groupby(words, key=lambda word: bisect_left(ends, word[1])):
        start, end = ends[index - 1], ends[index]
        clause, inside = text[start:end], list(group)
        pruned = without(clause, [(first - start, last - start) for first, last in inside], ())
        if not (count_negations(clause) or count_negations(pruned) or compiled(_OPENS_CONDITION).search(clause)):
            yield from inside


def _runs(text: str, words: Sequence[Span], guarded: bytearray) -> Iterator[Span]:
    """Neighbouring words as one span."""
    run: Span | None = None
    for start, end in words:
        if run and (run[1] == start or (text[run[1] : start] == " " and not guarded[run[1]])):
            run = run[0], end
            continue
        if run:
            yield run
        run = start, end
    if run:
        yield run
