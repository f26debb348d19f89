"""Search hits: a file's name is said once, above its hits, as `rg --heading` does. Each hit's text stays exact."""

import re
from dataclasses import dataclass

from tersewire.filters.layouts import Layout, shared_root
from tersewire.filters.lines import framed, joined, unframed
from tersewire.filters.reversible import Decoder

_NAME = r"[\w./~@+$%=#\[\]()\\-]"
_PATH = rf"(?:[A-Z]:(?=\\))?{_NAME}{{1,400}}+|[\w./-]{{1,200}}+(?: [\w./-]{{1,200}}+){{1,4}}(?<=\w)"
_NUMBERED = re.compile(rf"({_PATH}):\d+:")
_UNNUMBERED = re.compile(rf"({_NAME}{{1,400}}+):")
_HEADING = re.compile(_PATH)
_ANY_NUMBER = re.compile(rf"\n(?:(?:{_PATH}):)?\d+:")
_EXTENSION = re.compile(r"\.[a-zA-Z]\w{0,8}$")
_NO_PATH = re.compile(r"(?:^|[ T\[-])\d+$|\.\w+-\d+-|^\d+-")  # a time, or a line of context
_REST_OF_A_NAME = re.compile(r"[^\s:]*\.[a-zA-Z]\w*[:-]")  # the file is `x:1:y.txt`
_GUTTER = re.compile(r":\d+:|-\d+-")
_BARE_GUTTER = re.compile(r"\d+([:-])")
_ROOT = re.compile(r"\[hits under (.+)\]")
_SAME_TEXT = re.compile(r"\n\d++:(.{20,}+)((?:\n\d++:\1(?=\n)){2,}+)")
_SAID_ONCE = re.compile(r"\n\d++:(.++)\n\[the same text at lines ([\d ]+)\](?=\n)")
_CONTEXT = rf"(?={_NAME}{{1,400}}?-\d+-)"
_ABSOLUTE_CONTEXT = re.compile(rf"\n(/{_NAME}{{1,400}}?)-\d+-.*\n({_NAME}{{1,400}}+):\d+:")
_CONTEXT_ROOT = re.compile(r"\n\[paths are under (.+)\](?=\n)")


@dataclass(slots=True)
class FileHits:
    path: str
    rests: list[str]  # each line after its path: `:12:text`, `-13-context`, `:text`, or the separator `--`


def parse(text: str) -> list[FileHits | str]:
    numbered = bool(_ANY_NUMBER.search(text))
    parts: list[FileHits | str] = []
    current: FileHits | None = None
    for line in unframed(text).split("\n"):
        if current and (line == "--" or _belongs(line, current.path, numbered)):
            current.rests.append(line if line == "--" else line[len(current.path) :])
        elif path := _path_of(line, numbered):
            rests = [line[len(path) :]]
            while numbered and parts and isinstance(before := parts[-1], str) and _belongs(before, path, True):
                rests.append(before[len(path) :])
                parts.pop()
            parts.append(current := FileHits(path, rests[::-1]))
        else:
            parts.append(line)
            current = None
    others = sum(isinstance(part, str) for part in parts)
    # Without numbers a line of a Makefile passes for a hit, so nearly all lines must be hits.
    return parts if numbered or others <= 1 + text.count("\n") // 10 else list(unframed(text).split("\n"))


def _encode(text: str) -> str:
    parts = parse(text)
    others = [part if isinstance(part, str) else "" for part in parts]
    if any(_opens_a_group(others, at, _BARE_GUTTER) for at in range(len(others))):  # some hits have headings already
        return text
    root = shared_root([part.path for part in parts if isinstance(part, FileHits)])
    root = "" if " " in root else root
    lines: list[str] = []
    root_said = under_heading = False
    for part in parts:
        # An empty line ends a file's hits, so that what follows is not taken for one of them.
        if under_heading and not (isinstance(part, str) and part.startswith("[")):
            lines.append("")
        under_heading = isinstance(part, FileHits) and len(part.rests) > 1
        if isinstance(part, str):
            lines.append(part)
            continue
        if root and not root_said:
            lines.append(f"[hits under {root}]")
            root_said = True
        path = part.path.removeprefix(root)
        if under_heading:
            lines += [path, *(rest[1:] if _GUTTER.match(rest) else rest for rest in part.rests)]
        else:
            lines.append(path + part.rests[0])
    return framed("\n".join(lines))


def _decode(text: str) -> str:
    numbered = bool(_ANY_NUMBER.search(text))
    gutter = _BARE_GUTTER if numbered else re.compile("(:)")
    lines, restored = unframed(text).split("\n"), []
    root = path = ""
    for at, line in enumerate(lines):
        if path and line == "--":
            restored.append(line)
        elif path and (found := gutter.match(line)):
            restored.append(path + (found[1] if numbered else "") + line)
        elif path and not line:
            path = ""
        elif said := _ROOT.fullmatch(line):
            root = said[1]
        elif _opens_a_group(lines, at, gutter):
            path = root + line
        else:
            restored.append(root + line if root and _path_of(line, numbered) else line)
            path = ""
    return framed("\n".join(restored))


def _opens_a_group(lines: list[str], at: int, gutter: re.Pattern[str]) -> bool:
    line = lines[at]
    is_name = at + 1 < len(lines) and gutter.match(lines[at + 1]) and _HEADING.fullmatch(line)
    return bool(is_name and line.strip("-=#") and not _NO_PATH.search(line))


def _path_of(line: str, numbered: bool) -> str:
    found = (_NUMBERED if numbered else _UNNUMBERED).match(line)
    if not found or _NO_PATH.search(path := found[1]) or not path.strip("-=#"):
        return ""
    if _EXTENSION.search(path):
        return path if numbered or "/" in path else ""
    return path if numbered and " " not in path and not _REST_OF_A_NAME.match(line, found.end()) else ""


def _belongs(line: str, path: str, numbered: bool) -> bool:
    return line.startswith(path) and bool(
        _GUTTER.match(line, len(path)) if numbered else line.startswith(":", len(path))
    )


def _fold_same_text(text: str) -> str:
    def fold(run: re.Match[str]) -> str:
        numbers = " ".join(line.partition(":")[0] for line in run[2].split("\n")[1:])
        return f"{text[run.start() : run.start(2)]}\n[the same text at lines {numbers}]"

    return _SAME_TEXT.sub(fold, text)


def _unfold_same_text(text: str) -> str:
    def unfold(run: re.Match[str]) -> str:
        return text[run.start() : run.end(1)] + joined(f"{number}:{run[1]}" for number in run[2].split())

    return _SAID_ONCE.sub(unfold, text)


def _shorten_context(text: str) -> str:
    """Claude Code's Grep gives a hit's path from the project's folder, and that of its context from the root."""
    found = _ABSOLUTE_CONTEXT.search(text, 0, 20_000)
    if not found or not found[1].endswith(f"/{found[2]}"):
        return text
    root = found[1].removesuffix(found[2])
    shortened = f"\n[paths are under {root}]" + re.sub(rf"\n{re.escape(root)}{_CONTEXT}", "\n", text)
    return shortened if _lengthen_context(shortened) == text else text


def _lengthen_context(text: str) -> str:
    said = _CONTEXT_ROOT.match(text)
    return re.sub(rf"\n(?!/){_CONTEXT}", lambda _: f"\n{said[1]}", text[said.end() :]) if said else text


ONE_FORM_OF_PATH = Layout(_shorten_context, Decoder(_lengthen_context))
SAME_TEXT = Layout(_fold_same_text, Decoder(_unfold_same_text))
BY_FILE = Layout(_encode, Decoder(_decode))
