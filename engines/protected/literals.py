"""Exact strings inside sentences: quoted text, inline code, math, links, markers, and any token that is not a word."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from tersewire.engines.protected.scripts import LETTER, UNSPACED, Span, compiled, scan

# These may run over several lines.
_QUOTED = rf"""(?x)
    "{{3}}(?s:.*?)"{{3}} | `{{3}}(?s:.*?)`{{3}} | ``[^\n]+?`` | `[^`\n]*+(?:\n[^`\n]++)?`
  | (?<![0-9A-Za-z])"(?:[^"\\]|\\(?s:.))*+"
  | „[^„“”]*+[“”] | “[^“”]*+” | «[^«»]*+» | »[^«»\n]*+« | 「[^「」]*+」 | 『[^『』]*+』 | 《[^《》]*+》
  | (?<!{LETTER})['‘](?:[^'‘’\n]|(?<={LETTER})['’](?={LETTER}))++['’]
  | \$\$[^$]++\$\$ | \\\[(?:[^\\]|\\[^][])*+\\\] | \\\((?:[^\\]|\\[^()])*+\\\)
  | \\begin\{{(?:[^\\]|\\(?!begin|end))*+\\end\{{\w++\*?\}}
"""
_BRACKETED = rf"""(?x)
    \$[^\s$][^$\n]*+(?<!\s)\$                              # math
  | !?\[[^][\n]*+\](?:\([^()\n]*+\))?                      # links, and our markers and notices
  | <[^\s<>][^<>\n]*+>                                     # tags and placeholders
  | \{{(?:[^{{}}\n]|\{{[^{{}}\n]*+\}})*+\}}                # JSON and templates
  | (?<={LETTER})\((?:[^()\n]|\([^()\n]*+\))*+\)           # a call's arguments
  | (?<!\S)[A-Za-z][ ](?:[-+*/%<>]|[<>=!]?=|&&|\|\|)[ ]\w++  # a + b
  | (?<=[-+*/%<>=][ ])[a-z](?=[ ](?:and|or)\b|[^\w ])
"""
_STOPS = "\u3000-\u303f\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f"
_TOKEN = rf"[^\s{_STOPS}{UNSPACED}—]++"
# Chinese and Japanese file names and URLs run on to the next space or stop.
_UNSPACED_PATH = (
    rf"(?<![^\s{_STOPS}])(?=[^\s{_STOPS}]*?[{UNSPACED}](?:[/\\_]|\.[A-Za-z])"
    rf"|[^\s{_STOPS}]*?[/\\_=][{UNSPACED}])[^\s{_STOPS}]++"
)
_KATAKANA = r"[\u30a1-\u30fa][\u30a1-\u30fc]++"
_BESIDE_UNSPACED = rf"(?<=[{UNSPACED}])[ ]?[A-Za-z]|[A-Za-z][ ]?[{UNSPACED}]"
_WORD = r"[^\W\d_]++(?:['’-][^\W\d_]++)*+"
_OPENING, _CLOSING = "([*¿¡\"'“‘«\ufeff", ")]*.,;:!?…\"'”’»"


def find(text: str, any_script: bool) -> Iterator[Span]:
    yield from (match.span() for match in compiled(_QUOTED).finditer(text))
    yield from (match.span() for match in scan(_BRACKETED, text))
    unspaced = bool(compiled(f"[{UNSPACED}]").search(text))
    if unspaced:
        yield from (match.span() for match in scan(f"{_UNSPACED_PATH}|{_KATAKANA}", text))
    for token in scan(_TOKEN, text):
        start, end = token.span()
        core = token[0].lstrip(_OPENING)
        first = end - len(core)
        core = core.rstrip(_CLOSING)
        if token[0] in (".", "..", "*"):
            yield start, end
        elif _is_literal(core, any_script) or (
            unspaced and compiled(_BESIDE_UNSPACED).search(text, start - 1, end + 2)
        ):
            yield first - text.startswith("*.", first - 1), first + len(core)


def _is_literal(token: str, any_script: bool) -> bool:
    """True for numbers, paths, flags, URLs, versions, variables and identifiers: all but a plainly spelled word."""
    if not token.isalpha() and not compiled(_WORD).fullmatch(token):
        return bool(token)
    return token[1:] != token[1:].lower() or not (any_script or max(token) < "\u0250" or "’" in token)


def find_extra(text: str, patterns: Sequence[str]) -> Iterator[Span]:
    if patterns:
        encodable = compiled("[\ud800-\udfff]").sub("\ufffd", text)
        for pattern in patterns:
            yield from (match.span() for match in _users_pattern(pattern).finditer(encodable))


@lru_cache(maxsize=256)
def _users_pattern(pattern: str) -> Any:
    from tersewire.rules.javascript import compile_pattern

    return compile_pattern(pattern)
