"""Minified, a JSON record is one line, so its repeats show only in its long strings."""

import json

from tersewire.engines.session_dedup import references
from tersewire.engines.session_dedup.index import Index
from tersewire.engines.session_dedup.places import Place
from tersewire.engines.session_dedup.runs import WORTH

_OPENING_CHARS = (32, 80)
_MAX_STRINGS = 500  # each is compared with all of its source's


def without_repeats(text: str, index: Index, now: int, least: int) -> tuple[str, int]:
    """The text, which stays valid JSON, and how many references it got."""
    own = references.long_strings(text)
    if not 0 < len(own) <= _MAX_STRINGS:
        return text, 0
    sources: dict[Place, tuple[str, list[str]]] = {}
    long, shown, count = set(own), set[str](), 0

    def source_of(string: str) -> tuple[str, list[str]]:
        if string in shown:
            return references.THIS_RESULT, own
        for place in index.holding_string(string):
            if place not in sources:
                sources[place] = index.places.name(place, now), references.long_strings(index.block_at(place).text)
            if sources[place][0]:
                return sources[place]
        return "", []

    def refer(string: str) -> str:
        nonlocal count
        name, strings = source_of(string)
        for chars in _OPENING_CHARS if name else ():
            opening = references.string_opening(string, chars)
            words = f"same string as `{opening}…` in {name}"
            reference = json.dumps(references.marker(string, words), ensure_ascii=False)
            is_worth_it = len(string) >= max(least, WORTH * len(reference))
            if is_worth_it and references.strings_opening(strings, opening) == {string}:
                count += 1
                return reference
        shown.add(string)
        return string

    return references.with_strings_changed(text, long.__contains__, refer), count
