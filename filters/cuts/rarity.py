"""Which lines of a log tell something new."""

import re
from collections import Counter, defaultdict
from itertools import batched

_SEPARATORS = str.maketrans(',="\t', "    ")
_TIME = re.compile(r"\d:\d\d|\d{4}-\d\d-\d\d")
_FEW_VALUES = 6
_MIN_SAMPLE = 20  # fewer lines than this don't show what is usual
_BATCH = 20_000  # bounds the memory that words take


def by_template(templates: list[bytes]) -> dict[bytes, list[int]]:
    places: dict[bytes, list[int]] = defaultdict(list)
    for at, template in enumerate(templates):
        places[template].append(at)
    return places


def widened(places: dict[bytes, list[int]], troubled: set[bytes]) -> dict[bytes, list[int]]:
    """Merges templates that differ only in a few uncommon words, such as names and random ids."""
    words_of = {template: re.split(rb"[ ,=/]", template[:400]) for template in places if template not in troubled}
    uses = Counter(word for words in words_of.values() for word in words)
    common = {word for word, count in uses.items() if count >= max(5, len(words_of) // 20)}
    merged: dict[bytes, list[int]] = defaultdict(list)
    for template, lines in places.items():
        words = words_of.get(template, [])
        known = [word if word in common else b"*" for word in words]
        fixed = sum(map(bool, known)) - known.count(b"*")
        merged[b" ".join(known) if fixed >= max(2, known.count(b"*")) else template] += lines
    return {template: sorted(lines) for template, lines in merged.items()}


def odd_values(lines: list[str], places: list[int]) -> set[int]:
    """Among lines of one template, those with an unusual code, such as a 500 among 200s, or an outsize number."""
    odd: set[int] = set()
    for batch in batched(places, _BATCH):
        if len(batch) < _MIN_SAMPLE:
            continue
        words = " ".join([lines[at] for at in batch]).translate(_SEPARATORS).split(" ")
        width, ragged = divmod(len(words), len(batch))
        for column in range(0 if ragged else width):
            odd.update(batch[row] for row in _odd_rows(words[column::width]))
    return odd


def _odd_rows(column: list[str]) -> list[int]:
    if _TIME.search(column[0][:100]):
        return []
    values = set(column)
    if len(values) == 1:
        return []
    if len(values) <= _FEW_VALUES:
        rare = {value for value in values if column.count(value) <= 3}
        rows = [row for row, value in enumerate(column) if value in rare] if rare else []
        return rows + [column.index(value) for value in values]
    lengths = sorted(map(len, column[:: len(column) // 200 + 1]))
    usual = lengths[len(lengths) * 9 // 10]
    outsize = sorted((value for value in values if len(value) >= usual + 2), key=lambda value: (len(value), value))
    return [column.index(value) for value in outsize[-3:]]
