"""Users' patterns, which are written for JavaScript, on RE2: no pattern can then take more than linear time."""

import re
from typing import Any

_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\u\{([0-9a-fA-F]+)\}|\\.", re.DOTALL)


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
