"""What kind of line a line is: its template, and whether it reports trouble."""

import re

# Deleting these from a line leaves its wording. The letters go too, or every hash would make a template of its own.
_VARIABLE = b"0123456789abcdef"

_TROUBLE = re.compile(
    r"(?<![a-z_/.-])(?:err(?:ors?|no)?|fail(?:s|ed|ing|ures?)?|fatal|panic(?:ked)?|warn(?:ings?)?|crit(?:ical)?|severe"
    r"|emerg|alert|denied|refused|rejected|abort(?:ed)?|cannot|can't|could not|couldn't|unable|invalid|not found|not ok"
    r"|no such|timed out|killed|crash(?:ed|loopbackoff)?|segmentation|traceback|caused by|deprecated|unhealthy|conflict"
    r"|undefined|unmet|assert(?:ion)?|expected|received|out of memory|oomkilled|fehler|erreur|erro|errore)(?![a-z_/])"
    r"|(?:error|exception|warning)\b(?![./])|^\s*(?:e |> |[✗✕✖✘×●❌])"
    r"|错误|失败|异常|警告|錯誤|エラー|失敗|오류|실패|ошибк"
)
_SEVERITY_CHARS = 400


def templates_of(lines: list[str]) -> list[bytes]:
    """One key a line. Lines that differ only in numbers and hashes share theirs."""
    return "\n".join(lines).encode("utf-8", "surrogatepass").translate(None, _VARIABLE).split(b"\n")


def reports_trouble(line: str) -> bool:
    return _TROUBLE.search(line[:_SEVERITY_CHARS].lower()) is not None


def troubled_templates(lines: list[str], templates: list[bytes]) -> set[bytes]:
    """One line answers for its whole template, so a long log costs little more than a short one."""
    return {template for template, line in dict(zip(templates, lines, strict=True)).items() if reports_trouble(line)}
