"""Search hits: a file's name is said once, above its hits, as `rg --heading` does. Each hit's text stays exact."""

import re
from dataclasses import dataclass

from tersewire.filters.job import Job
from tersewire.filters.layouts.paths import shared_root

_NAME = r"[\w./~@+$%=#\[\]()\\-]"
# A path holds a slash or ends in an extension. Before a line number it may also hold spaces, or be a plain word.
_NUMBERED = re.compile(
    rf"((?:[A-Z]:(?=\\))?(?:{_NAME}{{0,400}}[^\W\d]|{_NAME}{{0,400}}[./][^\W\d]\w{{0,40}}"
    rf"|[\w./-]{{1,200}}(?: [\w./-]{{1,200}}){{1,4}}\.[a-z]\w{{0,8}})):\d+:"
)
_UNNUMBERED = re.compile(rf"({_NAME}{{0,400}}(?:\.[a-z]\w{{0,8}}|/[^\W\d][\w-]{{0,40}})):(?!\d+$)")
_CONTEXT_GUTTER = re.compile(r"-\d+-")
_CONTEXT_LINE = re.compile(r"\.\w+-\d+-")


@dataclass(slots=True)
class FileHits:
    path: str
    rests: list[str]  # each line after its path: `:12:text`, `-13-context`, `:text`, or the separator `--`


def group_hits(lines: list[str], job: Job) -> list[str]:
    return print_hits(parse_hits(lines))


def parse_hits(lines: list[str]) -> list[FileHits | str]:
    parts: list[FileHits | str] = []
    current: FileHits | None = None
    for line in lines:
        if current and (line == "--" or _belongs(line, current.path)):
            current.rests.append(line.removeprefix(current.path))
        elif path := _path_of(line):
            rests = [line[len(path) :]]
            while parts and isinstance(before := parts[-1], str) and _belongs(before, path):
                rests.append(before[len(path) :])
                parts.pop()
            parts.append(current := FileHits(path, rests[::-1]))
        else:
            parts.append(line)
            current = None
    return parts


def print_hits(parts: list[FileHits | str]) -> list[str]:
    root = shared_root([part.path for part in parts if isinstance(part, FileHits)])
    lines: list[str] = []
    root_said = under_heading = False
    for part in parts:
        # An empty line ends a file's hits, so that what follows is not taken for one of them.
        if under_heading and part != "":
            lines.append("")
        under_heading = False
        if isinstance(part, str):
            lines.append(part)
            continue
        if root and not root_said:
            lines.append(f"[hits under {root}]")
            root_said = True
        path, rests = part.path.removeprefix(root), part.rests[:-1] if part.rests[-1] == "--" else part.rests
        if len(rests) == 1:
            lines.append(path + rests[0])
        else:
            lines += [path, *(rest[1:] if _GUTTER.match(rest) else rest for rest in rests)]
            under_heading = True
    return lines


_GUTTER = re.compile(r":\d+:|-\d+-")


def _path_of(line: str) -> str:
    if ":" not in line:
        return ""
    found = _NUMBERED.match(line) or _UNNUMBERED.match(line)
    return found[1] if found and not _CONTEXT_LINE.search(found[1]) else ""


def _belongs(line: str, path: str) -> bool:
    return line.startswith(path) and (line.startswith(":", len(path)) or bool(_CONTEXT_GUTTER.match(line, len(path))))
