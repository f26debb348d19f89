"""Lines and elements that are not prose: code, front matter, headings, tables, quotations, errors and tagged text."""

from collections.abc import Iterator

from tersewire.engines.protected.scripts import Span, compiled

MAX_LINE_CHARS = 20_000  # a longer line is data

_FENCE = r"[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?(`{3,}+(?!.*`)|~{3,}+)|.*?[^`](`{3,}+)[\w+-]*+\s*+$"
_PATCH = r"diff --git |@@ |--- \S|\*\*\* Begin Patch"
_PATCH_BODY = (" ", "+", "-", "@@", "\\", "***", "index ", "diff ")

_STARTS_AS_NO_SENTENCE = r"""(?x)
    (?:[ ]{4}|[ ]{0,3}\t)(?!\s*+(?:[-*•]|\d++[.)])[ ])      # indented code, but not a nested list
  | \s*+(?:
        [#>|$%@{}\]] | // | /\* | \*/ | --[ ] | \+\S        # headings, quotations, tables, prompts, comments
      | \d++(?:[\t→|]|:(?!\d)|[ ]{2})                       # a line number
      | \S+?:\d++[:-]                                       # a search hit or a compiler's message
      | \[?\d{4}-\d\d-\d\d[T ]\d | \[?\d\d:\d\d:\d\d        # a log line
      | (?:-[ ])?[a-z_][\w.-]*+:(?:\s|$)                    # YAML
      | (?:(?:const|let|var|export)[ ])?[\w.\[\]]++[ ]?[-+:|]?=
      | (?:def|class|fn|func|function)[ ]\w++[ ]?[(:{<] | (?:from[ ]\S++[ ])?import[ ] | return\b | assert[ ]
      | (?:if|elif|for|while|with)[ ].*:\s*+$
      | (?:sudo|git|npm|npx|pnpm|yarn|pip3?|uv|cargo|docker|kubectl|curl|echo|grep|rm|mv|cp|cd|ls|cat|mkdir)[ ]
      | (?:SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|FROM|WHERE)[ ]
      | Traceback[ ] | File[ ]" | at[ ]\S++[ ]?\( | E[ ]{2} | Caused[ ]by:
    )
"""
_HOLDS_NO_SENTENCE = r"""(?x)
    [{;\\]\s*+$ | [ ]\|[ ] | \t[^\t]++\t
  | (?:Error|Exception|Warning|\b(?:error|warning|fatal|panic))(?:\[\w++\]|[ ]TS\d++)?:
  | \b(?:ERROR|FATAL|FAILED|FAIL|WARN|INFO|DEBUG)\b | \bERR!
"""
_UNDERLINE = r"(?:={3,}+|-{3,}+)\s*+$"

_TAG = r"<(/?)([A-Za-z][\w:.-]*+)(?:\s[^<>]{0,2000}+)?/?>"
# Clients put these round what a person or a sub-agent wrote. Any other element may hold a file, or be parsed.
_PROSE_ELEMENTS = frozenset({"task", "task_result", "user_query", "user_message", "user_request", "feedback"})


def find(text: str) -> Iterator[Span]:
    yield from _lines(text)
    yield from _elements(text)


def _lines(text: str) -> Iterator[Span]:
    lines = text.split("\n")
    index = position = 0
    while index < len(lines):
        count = _lines_to_protect(lines, index)
        end = position + sum(len(line) + 1 for line in lines[index : index + (count or 1)])
        if count:
            yield position, end - 1
        index, position = index + (count or 1), end


def _lines_to_protect(lines: list[str], index: int) -> int:
    """How many lines from this one on are not prose."""
    line = lines[index].removeprefix("\ufeff")
    if len(line) > MAX_LINE_CHARS:
        return 1
    if not line.strip():
        return 0
    following = range(index + 1, len(lines))
    if fence := compiled(_FENCE).match(line):
        mark = fence[1] or fence[2]
        last = next((i for i in following if _closes(lines[i], mark, _indent(line) + 3)), len(lines) - 1)
        return last + 1 - index
    if index == 0 and line.strip() in ("---", "+++"):
        return next((i for i in following if lines[i].strip() == line.strip()), 0) + 1
    if compiled(_PATCH).match(line):
        return (
            next((i for i in following if lines[i].strip() and not lines[i].startswith(_PATCH_BODY)), len(lines))
            - index
        )
    if following and compiled(_UNDERLINE).match(lines[index + 1]):
        return 2
    return int(bool(compiled(_STARTS_AS_NO_SENTENCE).match(line) or compiled(_HOLDS_NO_SENTENCE).search(line)))


def _closes(line: str, mark: str, deepest: int) -> bool:
    bare = line.strip(" \t\r>")
    return bare.startswith(mark) and not bare.strip(mark[0]) and _indent(line) <= deepest


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t>-*+.0123456789"))


def _elements(text: str) -> Iterator[Span]:
    opened: dict[str, list[int]] = {}
    for tag in compiled(_TAG).finditer(text):
        closing, name = tag.groups()
        starts = opened.setdefault(name, [])
        if closing and starts:
            yield starts.pop(), tag.end()
        elif not closing and name not in _PROSE_ELEMENTS:
            starts.append(tag.start())
