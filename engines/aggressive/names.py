"""The exact names in a text: what an agent would otherwise have to fetch it again for."""

import re
from collections import Counter
from collections.abc import Container

_WORD = re.compile(r"(?<![\w\\])[A-Za-z0-9_][\w.-]{4,79}")
_NOT_PLAIN = re.compile(r"[_.\d-]|[a-z][A-Z]")
_FILE_NAME = re.compile(r"[^.]+(?:\.(?:test|spec|d))?\.[a-z]{1,4}")


def names_in(text: str) -> Counter[str]:
    names: Counter[str] = Counter()
    for word, count in Counter(_WORD.findall(text)).items():
        if _NOT_PLAIN.search(name := word.rstrip(".-")) and not name[:-1].strip("0123456789.-T") == "":
            names[name] += count
    return names


def sheet(text: str, known: Container[str], budget: int) -> list[str]:
    """The names in `text` that are not `known`: files first, then the most used, as far as the budget goes."""
    names = names_in(text)
    chosen: list[str] = []
    for name in sorted(names, key=lambda name: (not _FILE_NAME.fullmatch(name), -names[name])):
        if name not in known:
            if (budget := budget - len(name) - 1) < 0:
                break
            chosen.append(name)
    return chosen
