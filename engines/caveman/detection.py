"""Which language a block is in, and which of its sentences are in another."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from tersewire.engines.protected import Span

_SAMPLE_CHARS = 4000
_MIN_CONFIDENCE = 0.4
_FOREIGN_ODDS = 4  # a sentence is foreign if some other language is this many times as likely as the block's
_SENTENCE = re.compile(r"\w(?:[^.!?。！？\n]|\n(?=[a-z]))*+")
# The model takes these for languages of their own, and often gives them plain English, Chinese or Indonesian.
_SAME_AS = {"pcm": "en", "wuu": "zh", "yue": "zh", "ms": "id"}
_loading = threading.Lock()


def words_only(text: str, spans: Sequence[Span]) -> str:
    """The text with spaces in place of code, paths and quotations, which say nothing of its language."""
    pieces, position = list[str](), 0
    for start, end in spans:
        if not re.sub("['’]", "", text[start:end]).isalpha():
            pieces += text[position:start], " " * (end - start)
            position = end
    return "".join(pieces) + text[position:]


def language_of(words: str) -> str:
    """An ISO 639 code, or "" where the text does not tell."""
    [(code, confidence)] = _likelihoods(words).most_common(1)
    return code if confidence >= _MIN_CONFIDENCE else ""


def foreign_sentences(words: str, code: str) -> Iterator[Span]:
    for sentence in _SENTENCE.finditer(words):
        likelihoods = _likelihoods(sentence[0])
        if max(likelihoods.values()) > _FOREIGN_ODDS * likelihoods[code]:
            yield sentence.start(), sentence.start() + len(sentence[0].rstrip())


def _likelihoods(words: str) -> Counter[str]:
    with _loading:
        identifier = _identifier()
    likelihoods = Counter(dict(identifier.rank(" ".join(words.split())[:_SAMPLE_CHARS])))
    for variety, code in _SAME_AS.items():
        likelihoods[code] += likelihoods.pop(variety)
    return likelihoods


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
