"""Users' patterns. They are written for JavaScript or Rust and run on re2, which takes linear time."""

import re
from typing import Any

import re2

MAX_PATTERN_CHARS = 2000

_JS_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,6})\}|.)", re.DOTALL)
_REFERENCE = re.compile(r"\$(?:(\$)|(&)|(\d\d?)|[<{](\w+)[>}])")


class Pattern:
    def __init__(self, source: str, flags: str = "") -> None:
        """Raises ValueError with a message for the pattern's author."""
        if len(source) > MAX_PATTERN_CHARS:
            raise ValueError(f"a pattern may have at most {MAX_PATTERN_CHARS} characters")
        options = re2.Options()
        options.log_errors = False
        spelled = _JS_ESCAPE.sub(lambda it: rf"\x{{{it[1] or it[2]}}}" if it.lastindex else it[0], source)
        try:
            self._compiled = re2.compile(_encoded(f"(?{flags}){spelled}" if flags else spelled), options)
        except re2.error as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
            hint = "; re2 has no look-around or back-references" if re.search(r"\(\?<?[=!]|\\[1-9k]", source) else ""
            raise ValueError(f"re2 cannot compile {source[:80]!r} ({reason[:80]}){hint}") from None
        self.source = source

    def found_in(self, text: str) -> bool:
        return self._compiled.search(_encoded(text)) is not None

    def replace(self, text: str, replacement: str) -> str:
        """`replacement` may use `$1`, `$&`, `$<name>`, `${name}` and `$$`."""
        replaced: bytes = self._compiled.sub(lambda found: self._expand(replacement, found), _encoded(text))
        return replaced.decode(errors="replace") if replaced != _encoded(text) else text

    def _expand(self, replacement: str, found: Any) -> bytes:
        def value(reference: re.Match[str]) -> str:
            dollar, whole, number, name = reference.groups()
            name = "0" if whole else number or name or ""
            index = int(name) if name.isdecimal() else self._compiled.groupindex.get(name.encode())
            if index is None or index > self._compiled.groups:
                return dollar or reference[0]
            return str((found[index] or b"").decode(errors="replace"))

        return _encoded(_REFERENCE.sub(value, replacement))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
