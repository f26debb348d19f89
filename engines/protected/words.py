"""The words on which a sentence's meaning turns, in all eight languages at once, and names."""

from collections.abc import Iterator

from tersewire.engines.protected import vocabulary
from tersewire.engines.protected.scripts import LETTER, UNSPACED, Span, compiled, scan

_WORD = rf"{LETTER}++(?:['’]{LETTER}++)*+"
_BEFORE_A_SENTENCE = "\n.!?:。！？"
_DECORATION = ' \t\r*_-•>()¿¡"“«\ufeff'


def find(text: str) -> Iterator[Span]:
    yield from (match.span("word") for match in scan(vocabulary.MENTIONED, text))
    text = _without_courtesies(text)
    names: set[str] = set()
    openers: list[tuple[str, Span]] = []
    for match in scan(_WORD, text):
        word = match[0]
        folded = _folded(word)
        if folded in vocabulary.PIVOTS or _negates(folded):
            yield match.span()
        elif word[0].isupper() and word not in vocabulary.CAPITALISED_PRONOUNS:
            if _opens_sentence(text, match.start()):
                openers.append((word, match.span()))
            else:
                names.add(word)
                yield match.span()
    yield from (span for word, span in openers if word in names and word.lower() not in vocabulary.ARTICLES)
    yield from (match.span() for match in scan(vocabulary.PIVOT_PHRASES, text))
    if compiled(f"[{UNSPACED}]").search(text):
        yield from (
            match.span() for match in scan(f"{vocabulary.UNSPACED_NEGATIONS}|{vocabulary.UNSPACED_PIVOTS}", text)
        )


def wording_matters(text: str) -> bool:
    """Whether the text asks for work on its own words, such as a translation."""
    return any(scan(vocabulary.WORK_ON_WORDING, text))


def dictated(text: str) -> Iterator[Span]:
    return (match.span("words") for match in compiled(vocabulary.DICTATED).finditer(text))


def count_negations(text: str) -> int:
    return _negations_in(_without_courtesies(text))


def negated_courtesies(text: str) -> Iterator[Span]:
    return (match.span() for match in scan(vocabulary.COURTESIES, text) if _negations_in(match[0]))


def _negations_in(text: str) -> int:
    spaced = sum(_negates(_folded(match[0])) for match in scan(_WORD, text))
    return spaced + (0 if text.isascii() else sum(1 for _ in scan(vocabulary.UNSPACED_NEGATIONS, text)))


def _folded(word: str) -> str:
    return word.lower().replace("’", "'")


def _negates(word: str) -> bool:
    return word in vocabulary.NEGATIONS or word.endswith("n't") or word.startswith("n'")


def _opens_sentence(text: str, start: int) -> bool:
    before = text[max(0, start - 12) : start].rstrip(_DECORATION)
    return not before or before[-1] in _BEFORE_A_SENTENCE


def _without_courtesies(text: str) -> str:
    pieces, position = list[str](), 0
    for match in scan(vocabulary.COURTESIES, text):
        pieces += text[position : match.start()], "~" * len(match[0])
        position = match.end()
    return "".join(pieces) + text[position:]
