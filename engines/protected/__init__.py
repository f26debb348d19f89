"""The parts of prose that no engine may change: one place finds them, and checks a rewrite against them.

`layout` finds whole lines and elements that are not prose, `literals` the exact strings inside sentences, and `words`
the negations, conditions, modals, quantifiers and names. All err towards protecting.
"""

from collections.abc import Iterable, Sequence

from tersewire.engines.protected import layout, literals, words
from tersewire.engines.protected.scripts import Span, is_spaced_letter

__all__ = ["Span", "intact", "merged", "spans", "spans_for_pruning", "survive"]


def spans(text: str, extra_patterns: Sequence[str] = (), *, any_script: bool = False) -> list[Span]:
    r"""Sorted (start, end) pairs that do not overlap. `extra_patterns` are users' patterns, for RE2.

    A sentence's first word counts as a name only if it is also capitalised inside a sentence. An engine that may drop
    words that it does not know can keep the others too, by passing the pattern `\p{Lu}\pL+`.

    Words in a script whose negations we do not know are all protected, unless `any_script` is set.
    """
    found = merged(layout.find(text))
    prose = _blanked(text, found)
    if words.wording_matters(prose):
        return [(0, len(text))]
    found += literals.find(prose, any_script)
    found += words.find(prose)
    found += words.dictated(text)
    found += literals.find_extra(text, extra_patterns)
    return merged(found)


def spans_for_pruning(text: str) -> list[Span]:
    """For an engine that drops single words. A rule may drop "if you don't mind" whole, but half of it misleads."""
    return merged([*spans(text), *words.negated_courtesies(text)])


def intact(original: str, rewritten: str, extra_patterns: Sequence[str] = ()) -> bool:
    """Whether each protected span is still there, exact, whole and in order, and no negation was added."""
    return original == rewritten or survive(original, spans(original, extra_patterns), rewritten)


def survive(original: str, found: Sequence[Span], rewritten: str) -> bool:
    """`intact`, for a caller that has the original's spans already."""
    position = 0
    for start, end in found:
        needle = original[start:end]
        joins = _joins(original, start), _joins(original, end)
        at = rewritten.find(needle, position)
        while at >= 0 and (_joins(rewritten, at), _joins(rewritten, at + len(needle))) != joins:
            at = rewritten.find(needle, at + 1)
        if at < 0:
            return False
        position = at + len(needle)
    return words.count_negations(rewritten) <= words.count_negations(original)


def _joins(text: str, at: int) -> bool:
    """Whether this position is inside a word."""
    return 0 < at < len(text) and is_spaced_letter(text[at - 1]) and is_spaced_letter(text[at])


def merged(found: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(found):
        if result and start < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        elif start < end:
            result.append((start, end))
    return result


def _blanked(text: str, found: Sequence[Span]) -> str:
    """The text with line ends in place of these spans, so that a quote mark in code opens nothing in the prose."""
    pieces, position = list[str](), 0
    for start, end in found:
        pieces += text[position:start], "\n" * (end - start)
        position = end
    return "".join(pieces) + text[position:]
