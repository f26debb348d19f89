"""A rule, ours or a user's, ready to run: it proposes edits, and knows nothing of what is protected."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tersewire.rules import Intensity

LOOK_CHARS = 80  # how far a guard sees on either side of a match
STAND_IN = "\ufffc"  # what a rule sees in place of a long protected span

type Guard = Callable[[str, int, int], bool]  # the text, and a match's start and end

# What follows a colon may be text to use as it stands, so it starts no sentence.
_SENTENCE_START = re.compile(
    r"(?:\A\ufeff?\s*|(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?][)*]*\s+|[。！？]\s*|[^:：\s][ \r]*\n\s*\n\s*"
    rf"|(?:\A|\n) *(?:[-*•]|\d+[.)]) +|[{STAND_IN}>`]\r?\n)[¿¡]?\Z"
)
_NEW_LINE = re.compile(r"[^:：\s][ \r]*\n\Z")
_REFERENCE = re.compile(r"\$(?:(\d)|<(\w+)>|([$&]))")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    pattern: Any  # of `re` for ours, of RE2 for users'
    replacement: str | None = ""  # None: a match that the map lacks stays
    replacement_map: Mapping[str, str] = field(default_factory=dict)
    guards: tuple[Guard, ...] = ()
    category: str = "filler"
    intensity: Intensity = "lite"
    context: str = "all"
    first_only: bool = False
    tests: Mapping[str, str | None] = field(default_factory=dict)  # text -> its result, or None if it must stay

    def edits(self, text: str) -> Iterator[Edit]:
        for match in self.pattern.finditer(text):
            start, end = match.span()
            template = self.replacement_map.get(map_key(match[0]), self.replacement)
            if start == end or template is None or not all(guard(text, start, end) for guard in self.guards):
                continue
            if text[start].isupper() and starts_sentence(text, start):
                template = template[:1].upper() + template[1:]
            yield Edit(start, end, _filled(template, match))
            if self.first_only:
                return


def map_key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().replace("’", "'").split())


def starts_sentence(text: str, at: int) -> bool:
    window = max(0, at - 16), at
    return bool(_SENTENCE_START.search(text, *window) or (text[at].isupper() and _NEW_LINE.search(text, *window)))


def _filled(template: str, match: Any) -> str:
    """With JavaScript's references in it replaced: `$1`, `$<name>`, `$&` and `$$`."""

    def value(reference: re.Match[str]) -> str:
        number, name, sign = reference.groups()
        if sign:
            return "$" if sign == "$" else str(match[0])
        group = match.re.groupindex.get(name, 0) if name else int(number)
        return (match[group] or "") if 0 < group <= match.re.groups else reference[0]

    return _REFERENCE.sub(value, template)
