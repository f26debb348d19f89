"""The bitmap font, and the spelling that lets a page show any text without ambiguity."""

import re
from functools import cache
from importlib.resources import files

CELL_WIDTH, CELL_HEIGHT = 5, 8
NEWLINE, TAB, END = "↵", "⇥", "∎"
ESCAPE_OPEN, ESCAPE_CLOSE = "‹", "›"
LEGEND = f"{NEWLINE} line break, {TAB} tab, {ESCAPE_OPEN}hex{ESCAPE_CLOSE} code point, {END} end"


@cache
def glyphs() -> dict[str, bytes]:
    """Each character's rows, a byte a row with the leftmost pixel in the highest bit."""
    lines = files("tersewire.engines.omniglyph").joinpath("glyphs.txt").read_text("ascii").splitlines()
    fields = (line.split() for line in lines if not line.startswith("#"))
    return {chr(int(code, 16)): bytes.fromhex(rows) for code, rows in fields}


def spell(text: str) -> str:
    """The text as cells. A character that has no glyph, or that is one of our marks, becomes its code point."""
    escaped = _needs_escape().sub(lambda match: f"{ESCAPE_OPEN}{ord(match[0]):X}{ESCAPE_CLOSE}", text)
    return escaped.replace("\n", NEWLINE).replace("\t", TAB) + END


def letters_without_glyph(text: str) -> int:
    return sum(map(str.isalpha, _needs_escape().findall(text)))


@cache
def _needs_escape() -> re.Pattern[str]:
    plain = sorted(glyphs().keys() - {NEWLINE, TAB, END, ESCAPE_OPEN, ESCAPE_CLOSE})
    return re.compile(f"[^\n\t{re.escape(''.join(plain))}]")
