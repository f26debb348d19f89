"""The calls that a reference may name, and the words that name each. The writer and the decoder read names alike."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from tersewire.engines.blocks import Block, Call, Kind, ToolKinds
from tersewire.engines.classify import classify
from tersewire.engines.classify.tools import is_edit, js_string, origin_of, path_of
from tersewire.engines.classify.wrappers import unwrap
from tersewire.engines.history import Shown

_WIDTHS = (40, 64, 120)  # of a command in a name: the longer is used where the shorter fits several
_MAX_SUBJECT_CHARS = 300
_MAX_RIVALS = 500
_LONG_PATH = re.compile(r"(?<![\w.~/-])[\w.~@-]*+(?:/[\w.@-]++){3,}")
_CHANGE_OF_FOLDER = re.compile(r"^\s*cd \S+ *(?:&&|;|\n)\s*")
_ADDED_FILE = re.compile(r"^\*\*\* Add File: (.+)\n((?:\+.*\n)+)", re.MULTILINE)
_SCRIPT_STRING = re.compile(r'"(\*\*\* Begin Patch(?:[^"\\]++|\\.)*+)"')
_NAME = re.compile(
    r"the (?:(previous|first) )?(output of|patch that adds|\S+ (?:of|call for|result for|result))"
    r"(?: `(.*)`| (.+?))?(?: from line (\d+))? above"
)


@dataclass(slots=True, eq=False)
class Place:
    """A call's result, or a whole file that a call wrote."""

    title: str  # "output of", "Read of", "Write call for"
    subject: str  # the command, the path or the first argument
    order: int  # of its call in the history
    is_path: bool = False
    is_written: bool = False
    is_numbered: bool = False
    entry: int = -1  # where its text is in the history, once that may be referred to
    first_line: int = 0  # of a numbered read

    def block(self, entries: list[Shown | Call], tool_kinds: ToolKinds) -> Block:
        """Its text as the model saw it."""
        entry = entries[self.entry]
        if isinstance(entry, Shown):
            shown = classify(replace(entry.block, text=entry.sent), tool_kinds)[0]
            return shown if entry.sent == entry.block.text else replace(shown, written=unwrap(entry.block.text)[0])
        text = next(text for _, path, text in written_by(entry) if _one_line(path) == self.subject)
        return Block("assistant", text, kind=Kind.FILE)


class Places:
    def __init__(self) -> None:
        self._by_title: dict[str, list[Place]] = defaultdict(list)

    def add(self, call: Call, order: int, tool_kinds: ToolKinds) -> list[Place]:
        """The place of the call's result, then those of the files that it wrote. An empty result has a place too."""
        origin, tool = origin_of(call, tool_kinds), _tool(call)
        if origin.command:
            result = Place("output of", _one_line(_CHANGE_OF_FOLDER.sub("", origin.command[:2000])), order)
        elif origin.path and not is_edit(call):
            result = Place(f"{tool} of", _one_line(origin.path), order, is_path=True, is_numbered=origin.numbered)
        else:
            subject = next((value for value in call.arguments.values() if isinstance(value, str) and value), "")
            result = Place(f"{tool} result for" if subject.strip() else f"{tool} result", _one_line(subject), order)
        places = [result, *(Place(title, _one_line(path), order, True, True) for title, path, _ in written_by(call))]
        for place in places:
            self._by_title[place.title].append(place)
        return places

    def name(self, place: Place, now: int) -> str:
        """The shortest words that fit this place alone, seen from the call at `now`. "" if it would take counting."""
        subjects = _path_endings(place.subject) if place.is_path else _abbreviations(place.subject)
        ranges = ["", f" from line {place.first_line}"] if place.first_line else [""]
        names = (
            f"the {which}{place.title}{subject}{lines} above"
            for whiches in (("",), ("previous ", "first "))
            for subject in subjects
            for lines in ranges
            for which in whiches
        )
        return next((name for name in names if self.named(name, now) is place), "")

    def named(self, name: str, now: int) -> Place | None:
        if not (words := _NAME.fullmatch(name)):
            return None
        which, title, quoted, path, first_line = words.groups()
        alike = self._by_title.get(title, [])
        if len(alike) > _MAX_RIVALS and which != "previous":
            return None
        ending = path or (quoted or "").rpartition("…")[2]  # a quick look first
        fitting = [
            place
            for place in alike[-_MAX_RIVALS:]
            if place.subject.endswith(ending)
            and place.order != now
            and (_ends_with(place.subject, path) if path else _abbreviates(quoted or "", place.subject))
            and (not first_line or place.first_line == int(first_line))
        ]
        if not which:
            return fitting[0] if len(fitting) == 1 else None
        earlier = [place for place in fitting if place.order < now]
        return earlier[0 if which == "first" else -1] if earlier else None


def written_by(call: Call) -> Iterator[tuple[str, str, str]]:
    """The title, path and text of each whole file. An edit's fragments are hard to find, and are left out."""
    if path := path_of(call.arguments):
        text = call.arguments.get("content") or call.arguments.get("file_text")
        if isinstance(text, str) and is_edit(call):
            yield f"{_tool(call)} call for", path, text
        return
    for value in call.arguments.values():
        if isinstance(value, str) and "*** Add File: " in value:
            patches = [js_string(literal) for literal in _SCRIPT_STRING.findall(value) if "\n" not in literal]
            for path, lines in _ADDED_FILE.findall("\n".join(patches) or value):
                yield "patch that adds", path, lines[1:].replace("\n+", "\n")


def _tool(call: Call) -> str:
    return call.name.rpartition("__")[2]


def _one_line(text: str) -> str:
    line = " ".join(text[: 4 * _MAX_SUBJECT_CHARS].split())
    is_whole = len(line) <= _MAX_SUBJECT_CHARS and len(text) <= 4 * _MAX_SUBJECT_CHARS
    return line if is_whole else line[:_MAX_SUBJECT_CHARS] + "…"


def _path_endings(path: str) -> list[str]:
    starts = [0, *(separator.end() for separator in re.finditer(r"[/\\]", path))]
    return [f" {path[start:]}" for start in reversed(starts[-4:])]


def _ends_with(path: str, ending: str) -> bool:
    return path == ending or path.endswith((f"/{ending}", f"\\{ending}"))


def _abbreviations(command: str) -> list[str]:
    if not command:
        return [""]
    names = []
    for width in _WIDTHS:
        line = command
        if len(line) > width:
            line = _LONG_PATH.sub(lambda path: "…/" + path[0].rpartition("/")[2], line)
        names.append(f" `{line if len(line) <= width else line[:width] + '…'}`")
    return list(dict.fromkeys(names))


def _abbreviates(short: str, command: str) -> bool:
    """Each … stands for any text."""
    if "…" not in short:
        return short == command
    first, *others = short.split("…")
    if not command.startswith(first):
        return False
    position = len(first)
    for part in others[:-1]:
        if (position := command.find(part, position)) < 0:
            return False
        position += len(part)
    return command.endswith(others[-1], position)
