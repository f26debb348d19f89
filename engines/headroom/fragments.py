"""Minifies indented JSON that does not parse, mostly because `head` or the client cut it short."""

import re

from tersewire.engines.checks import Decoder

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_SCALAR = rf"{_STRING}|-?\d[\d.eE+-]*+|true|false|null|\[\]|\{{\}}"
_LINE = re.compile(rf"[ \t]*+(?:({_STRING}) ?: ?)?([\[{{]|(?:{_SCALAR}|[\]}}]),?)[ \t\r]*+")
_FIRST_LINES = re.compile(r'^[\[{]\r?\n[ \t]+["{\[]', re.MULTILINE)
_MIN_LINES = 8
_SPACE_OUTSIDE_STRINGS = re.compile(rf'({_STRING}|"[^\n]*)|[ \t\r\n]+')
_TOKENS = Decoder(str, lambda text: _SPACE_OUTSIDE_STRINGS.sub(r"\1", text))


def minify(text: str) -> str:
    """From the first line that opens a document, joins the lines that are plainly JSON. All others stay."""
    first = _FIRST_LINES.search(text)
    if not first or text.count("\n", first.start()) < _MIN_LINES:
        return text
    pieces = [text[: first.start()]]
    previous = None  # the line before, if it was JSON; "" if it was not
    for line in text[first.start() :].split("\n"):
        found = _LINE.fullmatch(line) if previous or line[:1] in "[{" else None
        short = "" if not found else f"{found[1]}:{found[2]}" if found[1] else found[2]
        joins = previous and short and (previous[-1] in ",[{" or short[0] in "]}")
        pieces.append((short or line) if previous is None or joins else "\n" + (short or line))
        previous = short
    return _TOKENS.checked(text, "".join(pieces))
