"""What kind of line a line is: its template, and whether it reports trouble."""

import re
from functools import cache
from itertools import batched
from typing import Any

# Deleting these from a line leaves its wording. The letters go too, or every hash would make a template of its own.
_VARIABLE = b"0123456789abcdef"

_WORDS = (
    r"err(?:ors?|no|eur|ore?)?|fail(?:s|ed|ing|ures?)?|fatal|panic(?:ked)?|warn(?:ings?)?|crit(?:ical)?|severe|emerg"
    r"|alert|denied|refused|rejected|abort(?:ed)?|cannot|can't|could not|couldn't|unable|invalid|not found|not ok"
    r"|no such|timed out|killed|crash(?:ed|loopbackoff)?|segmentation|traceback|caused by|deprecated|unhealthy|conflict"
    r"|undefined|unmet|assert(?:ion)?|expected|received|out of memory|oomkilled|fehler"
)
_SIGNS = (
    r"(?:error|exception|warning)\b[^./]|^ *(?:e |> |[✗✕✖✘×●❌])|错误|失败|异常|警告|錯誤|エラー|失敗|오류|실패|ошибк"
)
_TROUBLE = re.compile(rf"(?<![a-z_/.-])(?:{_WORDS})(?![a-z_/])|{_SIGNS}")
_BATCH = 64
_SEVERITY_CHARS = 400


def templates_of(lines: list[str]) -> list[bytes]:
    """One key a line. Lines that differ only in numbers and hashes share theirs."""
    return "\n".join(lines).encode("utf-8", "surrogatepass").translate(None, _VARIABLE).split(b"\n")


def reports_trouble(line: str) -> bool:
    return _TROUBLE.search(line[:_SEVERITY_CHARS].lower() + "\n") is not None


def troubled_templates(lines: list[str], templates: list[bytes]) -> set[bytes]:
    """One line answers for its whole template, so a long log costs little more than a short one."""
    examples = dict(zip(templates, lines, strict=True))
    if len(examples) <= _BATCH:
        return {template for template, line in examples.items() if reports_trouble(line)}
    troubled: set[bytes] = set()
    for batch in batched(examples.items(), _BATCH):
        text = "".join([f"{line}\n" for _, line in batch]).lower()
        if _sieve().search(text.encode(errors="replace")):
            troubled.update(template for template, line in batch if reports_trouble(line))
    return troubled


@cache
def _sieve() -> Any:
    """Finds all that `_TROUBLE` does and a little more, many times faster."""
    import re2

    return re2.compile(rf"(?m)\b(?:{_WORDS})\b|\d(?:{_WORDS})|(?:{_WORDS})\d|{_SIGNS}".encode())
