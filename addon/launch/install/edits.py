"""Adding one line or one setting to a file of the user's, and taking it out again with all else left as it is."""

import codecs
import json
import re
from dataclasses import dataclass
from typing import NamedTuple

MARK = "# added by tersewire install"
_OUR_LINE = re.compile(rf"(?:^|(?<=\ufeff))[^\n\ufeff]*{MARK}[ \t\r]*(?:\n|\Z)", re.MULTILINE)
_TOKEN = re.compile(r'(//[^\r\n]*|/\*.*?\*/|[\s\ufeff]+)|"(?:[^"\\]|\\.)*"|[\w.+-]+|.', re.DOTALL)


class UneditableError(Exception):
    """The message is the cause."""


class Insertion(NamedTuple):
    at: int
    text: str


@dataclass(frozen=True)
class Line:
    """The last line of a shell's start-up file."""

    command: str

    def __str__(self) -> str:
        return f"{self.command} {MARK}"

    def insertion(self, text: str) -> Insertion | None:
        """None if it is there already."""
        if any(not line.lstrip().startswith("#") for line in _OUR_LINE.findall(text)):
            return None
        if "# SIG # Begin signature block" in text:
            raise UneditableError("it is signed")
        ending = _line_ending(text)
        is_open = text.lstrip("\ufeff") and not text.endswith("\n")
        is_continued = text.rstrip("\r\n").endswith(("\\", "`"))
        return Insertion(len(text), ending * (bool(is_open) + is_continued) + str(self) + ending)

    def removed_from(self, text: str) -> str:
        return _OUR_LINE.sub("", text)


@dataclass(frozen=True)
class Setting:
    """A key of an editor's settings, which are JSON with comments and trailing commas."""

    key: str
    value: str

    def __str__(self) -> str:
        return f"{json.dumps(self.key)}: {json.dumps(self.value)}"

    def insertion(self, text: str) -> Insertion | None:
        tokens, ending = _tokens(text), _line_ending(text)
        if not tokens:
            return Insertion(len(text), f"{ending * bool(text)}{{{ending}    {self}{ending}}}{ending}")
        if self.key in (settings := _parsed(tokens)):
            if settings[self.key] == self.value:
                return None
            raise UneditableError(f"{self.key} has a value of yours")
        indent = found[0] if (found := re.search(r'^[ \t]+(?=")', text, re.MULTILINE)) else "    "
        return Insertion(tokens[0].end(), f"{ending}{indent}{self}{',' * bool(settings)}")

    def removed_from(self, text: str) -> str:
        """Wherever the editor has moved it, and however it has respelled it. A value of the user's stays."""
        tokens = _tokens(text)
        for before, key, colon, value, after in zip(*(tokens[skip:] for skip in range(5)), strict=False):
            if key[0] == json.dumps(self.key) and colon[0] == ":" and _spells(value[0], self.value):
                start = key.start()
                if own_line := re.search(r"\r?\n[ \t]*\Z", text[:start]):
                    is_alone = re.match(r"[ \t]*,?[ \t]*\r?\n", text[value.end() :])
                    start = own_line.start() if is_alone else start
                cuts = [(start, value.end()), *[comma.span() for comma in (after, before) if comma[0] == ","][:1]]
                for cut_start, cut_end in sorted(cuts, reverse=True):
                    text = text[:cut_start] + text[cut_end:]
                break
        return text


def codec_of(content: bytes) -> tuple[str, str]:
    """The encoding and the handler of errors with which these bytes become text, and the same bytes again."""
    for mark, name in ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")):
        if content.startswith(mark) and len(content) % 2 == 0:
            return name, "surrogatepass"
    if b"\0" in content:
        raise UneditableError("its encoding is unknown")
    return "utf-8", "surrogateescape"  # what we add is ASCII, so any code page will do


def _line_ending(text: str) -> str:
    return "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if not token[1]]


def _parsed(tokens: list[re.Match[str]]) -> dict[str, object]:
    words = [token[0] for token in tokens]
    kept = [each for each, after in zip(words, [*words[1:], ""], strict=True) if (each, after) not in _TRAILING_COMMAS]
    try:
        if isinstance(settings := json.loads(" ".join(kept), strict=False), dict):
            return settings
    except (ValueError, RecursionError):
        pass
    raise UneditableError("it is not valid JSON")


def _spells(token: str, value: str) -> bool:
    try:
        return bool(json.loads(token) == value)
    except ValueError:
        return False


_TRAILING_COMMAS = ((",", "}"), (",", "]"))
