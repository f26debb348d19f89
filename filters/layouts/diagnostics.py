"""Compilers' and linters' diagnostics: a message is said once, above the places that have it.

Only neighbours are regrouped, so nothing moves past a line that we don't know. The decoder gives back the same
diagnostics between the same lines, though not in their order. Each `file:line` stays in one piece.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import batched, islice
from typing import NamedTuple

from tersewire.filters.layouts import Layout, shared_root
from tersewire.filters.layouts.builds import COMPILER
from tersewire.filters.lines import joined
from tersewire.filters.reversible import Decoder

PATH = r"(?:[A-Z]:)?[\w./\\@~+\[\]-]{1,300}+(?<=[A-Za-z+])"
_PLACE = rf"(?:\[(?:ERROR|WARNING)\] |[ew]: (?:file://)?)?{PATH}(?::\d+(?::\d+)?|\(\d+(?:,\d+)?\)|:\[\d+,\d+\])"
# What belongs to the diagnostic above it: a line of source over its carets, an indented or numbered line, a note.
_BODY = (
    rf"(?:\n(?! at |{_PLACE}).+\n[ \t]*[~^]+ *(?=\n)"
    rf"|\n(?! at )(?:[ \t]+\S|\d+ +(?:\||[-+~](?!\S))|\.\.\.|help: |note: |{_PLACE}: note: ).*+)*+"
)
_PLAIN = (
    rf"(?:\n{PATH}: In (?P<function>(?:member )?function [^,\n]+):)?"
    rf"\n(?P<place>{_PLACE})(?::| -|(?<=\]))? (?!in |note: | )(?P<message>.++)(?P<body>{_BODY})"
)
_ARROW = rf"(?P<title>\S.*+)\n +--> (?P<target>{_PLACE})(?=\n)(?P<frame>{_BODY})"
_STYLISH_ROW = r"\n +(\d+:\d+) +(error|warning) +(\S.*+)"
_STYLISH = rf"(?P<file>{PATH})(?P<rows>(?:{_STYLISH_ROW})++)"
_DIAGNOSTIC = re.compile(rf"\n(?:{_ARROW}|{_STYLISH})|{_PLAIN}")
_START = re.compile(rf"\n(?:{PATH}(?:[:(]\[?\d|: In )|\[[EW]|[ew]: |\S.*+\n +(?:--> |\d+:\d+ +[ew]))")
_EMPTY_LINES = re.compile(r"(?:\n(?=\n))*+")
_ROW = re.compile(_STYLISH_ROW)
_BEFORE_RULE = re.compile(r"  +(?=[\w@/-]+$)")

# A log, too, may put a place before each line, and there the order matters.
_SOUNDS_LIKE_ONE = re.compile(r"^(?:fatal error|error|warning|[A-Z]+\d+\b|[CWEFR]: )| [(\[][a-z-]+[)\]]$")
# Lines that belong to no diagnostic. Any other may introduce the one after it, or go on from the one before.
_NEUTRAL = re.compile(
    r"$|\d+ (?:errors?|warnings?|issues?|files?)\b|Found \d|✖ |> |\$ |g?make\b|Some errors have|Offenses:|Build "
    r"|(?:error: could not|warning: `)|\s+(?:Compiling|Checking) |\[\*\] |" + COMPILER
)
_REMARK = re.compile(r"  (?:missing type|where |  \w+ extends |symbol:|location:)")
_GROUP = re.compile(rf"\n(?P<message>\S.*+)(?P<remarks>(?:\n  .*+)*+)(?P<places>(?:\n at .*+{_BODY})++)")
_AT = re.compile(rf"\n at (.*+)({_BODY})")
_ROOT = re.compile(r"\n\[places under (.+)\](?=\n)")
_PLACES_PER_LINE = 16


class Diagnostic(NamedTuple):
    message: str
    place: str  # `src/a.c:7:23`
    function: str
    body: tuple[str, ...]

    def plain(self) -> list[str]:
        heading = [f"{self.place.partition(':')[0]}: In {self.function}:"] if self.function else []
        return [*heading, f"{self.place}: {self.message}", *self.body]


type Sections = tuple[list[Diagnostic], list[Diagnostic], list[Diagnostic]]


def runs(text: str) -> Iterator[tuple[int, int, list[Diagnostic]]]:
    """Diagnostics that follow one another, with where they start and end."""
    at = 0
    while start := _START.search(text, at):
        run: list[Diagnostic] = []
        end = at = start.start()
        while found := _DIAGNOSTIC.match(text, at):
            run += _parsed(found, run[-1] if run else None)
            end = found.end()
            at = gap.end() if (gap := _EMPTY_LINES.match(text, end)) else end
        at = max(end, start.start() + 1)
        if run:
            yield start.start(), end, run


def rewritten(text: str, change: Callable[[Sections], str]) -> str:
    """`change` gets each run as its first diagnostic, the rest, and its last, and returns "" to leave it.

    The first and the last are set apart only where a line next to them may be theirs, so that they must stay in place.
    """
    pieces: list[str] = []
    done = 0
    for start, end, run in runs(text):
        if len(run) > 1 and all(_SOUNDS_LIKE_ONE.search(each.message) or each.place[0] == "[" for each in run):
            first = 0 if _NEUTRAL.match(text[text.rfind("\n", 0, start) + 1 : start]) else 1
            last = len(run) - (not _NEUTRAL.match(text[end : end + 200].lstrip("\n").partition("\n")[0]))
            pieces += (text[done:start], change((run[:first], run[first:last], run[last:])) or text[start:end])
            done = end
    return "".join(pieces) + text[done:]


def _parsed(found: re.Match[str], before: Diagnostic | None) -> list[Diagnostic]:
    if found["file"]:
        return [
            Diagnostic(f"{level} {_BEFORE_RULE.sub(' ', message)}", f"{found['file']}:{position}", "", ())
            for position, level, message in _ROW.findall(found["rows"])
        ]
    if found["title"]:
        return [Diagnostic(found["title"], found["target"], "", tuple(found["frame"].split("\n")[1:]))]
    # GCC names a function once for all that follows in it.
    goes_on = before and before.function and before.place.partition(":")[0] == found["place"].partition(":")[0]
    function = found["function"] or (before.function if before and goes_on else "")
    return [Diagnostic(found["message"], found["place"], function, tuple(found["body"].split("\n")[1:]))]


def _encode(text: str) -> str:
    if "\n at " in text:
        return text
    is_only_run = cache(lambda: len(list(islice(runs(text), 2))) == 1)

    def regroup(sections: Sections) -> str:
        places = [each.place for section in sections for each in section]
        root = shared_root(places) if places[0][0] == "/" and is_only_run() else ""
        if not root and len({each.message for each in sections[1]}) == len(sections[1]):
            return ""
        grouped = joined(line for section in sections for line in _grouped(section, root))
        return f"\n[places under {root}]{grouped}" if root else grouped

    return rewritten(text, regroup)


def _grouped(diagnostics: list[Diagnostic], root: str) -> Iterator[str]:
    by_message: dict[tuple[str, tuple[str, ...]], list[Diagnostic]] = defaultdict(list)
    for each in diagnostics:
        quoted = len(each.body)
        while quoted and _REMARK.match(each.body[quoted - 1]):
            quoted -= 1
        by_message[each.message, each.body[quoted:]].append(each)
    for (message, remarks), same in by_message.items():
        yield from (message, *remarks)
        places_with: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for each in same:
            place = each.place.removeprefix(root) + (each.function and f" in {each.function}")
            places_with[each.body[: len(each.body) - len(remarks)]].append(place)
        for body, places in places_with.items():
            for batch in batched(places, _PLACES_PER_LINE):
                yield from (" at " + ", ".join(batch), *body)


def _decode(text: str) -> str:
    root = said[1] if (said := _ROOT.search(text)) else ""
    mark = "\n\0" if " in function " in text or " in member function " in text else ""

    def ungroup(group: re.Match[str]) -> str:
        pieces = []
        for places, body in _AT.findall(group["places"] + "\n"):
            rest = f": {group['message']}{body}{group['remarks']}"
            for place, _, function in (place.partition(" in ") for place in places.split(", ")):
                heading = function and f"\n{root}{place.partition(':')[0]}: In {function}:"
                pieces.append(f"{mark}{heading}\n{root}{place}{rest}")
        return "".join(pieces)

    return _GROUP.sub(ungroup, _ROOT.sub("", text))


def _between_the_same_lines(text: str) -> list[object]:
    """The decoder marks each diagnostic that it restored, so that none takes the function of the one before it."""
    parts: list[object] = []
    for piece in text.split("\n\0"):
        done = 0
        for start, end, run in runs(piece + "\n"):
            parts += filter(None, piece[done:start].split("\n"))
            if not (parts and isinstance(parts[-1], Counter)):
                parts.append(Counter())
            if isinstance(found := parts[-1], Counter):
                found.update(run)
            done = end
        parts += filter(None, piece[done:].split("\n"))
    return parts


BY_MESSAGE = Layout(_encode, Decoder(_decode, _between_the_same_lines))
