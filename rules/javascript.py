"""Users' patterns, which are written for JavaScript, on RE2: no pattern can then take more than linear time."""

import re
from typing import Any

from tersewire.rules.rule import LOOK_CHARS, Guard

_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\u\{([0-9a-fA-F]+)\}|\\.", re.DOTALL)
_ATOM = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]|.", re.DOTALL)
_BOUNDARY = r"\b"


def compile_pattern(pattern: str, flags: str = "") -> Any:
    """Raises ValueError, with the cause, for a pattern that RE2 does not take."""
    import re2

    options = re2.Options()
    options.log_errors = False
    inline = "".join(flag for flag in "ims" if flag in flags)
    translated = _ESCAPE.sub(lambda m: rf"\x{{{m[1] or m[2]}}}" if m[1] or m[2] else m[0], pattern)
    try:
        return re2.compile(f"(?{inline}){translated}" if inline else translated, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        hint = " (RE2 has no lookaround or back-references)" if re.search(r"\(\?<?[=!]|\\[1-9]", pattern) else ""
        raise ValueError(f"{cause}{hint}") from None


def compile_guarded(pattern: str, flags: str = "") -> tuple[Any, tuple[Guard, ...]]:
    """Also takes lookbehinds that open the pattern and lookaheads that close it, and returns them as guards."""
    parts = _top_level_parts(pattern)
    if "|" in parts:
        return compile_pattern(pattern, flags), ()
    plain = [i for i, part in enumerate(parts) if part != _BOUNDARY and not re.match(r"\(\?<?[=!]", part)]
    first, last = (plain[0], plain[-1]) if plain else (0, len(parts))
    kept, guards = [], []
    for index, part in enumerate(parts):
        if index < first and part.startswith("(?<"):
            guards.append(_behind(compile_pattern(rf"(?:{part[4:]}\z", flags), part[3] == "="))
        elif index > last and part.startswith(("(?=", "(?!")):
            guards.append(_ahead(compile_pattern(f"(?:{part[3:]}", flags), part[2] == "="))
        else:
            kept.append(part)
    return compile_pattern("".join(kept), flags), tuple(guards)


def _top_level_parts(pattern: str) -> list[str]:
    parts: list[str] = []
    depth = 0
    for atom in _ATOM.findall(pattern):
        parts.append(parts.pop() + atom if depth > 0 else atom)
        depth += (atom == "(") - (atom == ")")
    return parts


def _behind(regex: Any, wanted: bool) -> Guard:
    return lambda text, start, _end: bool(regex.search(text[max(0, start - LOOK_CHARS) : start])) is wanted


def _ahead(regex: Any, wanted: bool) -> Guard:
    return lambda text, _start, end: bool(regex.match(text[end : end + LOOK_CHARS])) is wanted
