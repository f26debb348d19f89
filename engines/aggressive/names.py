"""The exact names in a text: what an agent would otherwise have to fetch it again for."""

import re
from collections import Counter
from collections.abc import Container, Sequence

_WORD = re.compile(r"(?<![\w\\])[A-Za-z0-9_][\w.-]{4,79}+(?![\w.-])")
_NOT_PLAIN = re.compile(r"[_.\d-]|[a-z][A-Z]")
_CONTEXT_GUTTER = re.compile(r"(?m)^(?:([^\s:]{1,400}\.[A-Za-z]{1,5})-)?\d++-(?!\d)")  # grep's, which would join a name
# Most words that start with a digit are numbers, dates or drawing data.
_WORTHY_AFTER_A_DIGIT = re.compile(r"(?=.*[a-f])[0-9a-f-]{7,}|.*[A-Za-z]{3}.*")
_FILE_NAME = re.compile(r"[^.]+(?:\.(?:test|spec|d))?\.[a-z]{1,4}")


def names_in(text: str) -> Counter[str]:
    names: Counter[str] = Counter()
    for word, count in Counter(_WORD.findall(_CONTEXT_GUTTER.sub(r"\1 ", text))).items():
        name = word.rstrip(".-")
        if _NOT_PLAIN.search(name) and (not name[0].isdigit() or _WORTHY_AFTER_A_DIGIT.fullmatch(name)):
            names[name] += count
    return names


def sheet(text: str, known: Sequence[Container[str]], budget: int) -> list[str]:
    """The names in `text` that are in none of `known`: files first, then the most used, as far as the budget goes."""
    names = names_in(text)
    chosen: list[str] = []
    for name in sorted(names, key=lambda name: (not _FILE_NAME.fullmatch(name), -names[name])):
        if not any(name in seen for seen in known):
            if (budget := budget - len(name) - 1) < 0:
                break
            chosen.append(name)
    return chosen
