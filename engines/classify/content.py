"""What a text looks like, for results whose call leaves that open."""

import re
from itertools import islice

from tersewire.engines.blocks import Kind
from tersewire.engines.classify.origin import Origin

_SAMPLE_CHARS = 8000
_MIN_ROWS, _MIN_ROWS_IN_AN_OBJECT = 8, 20
_NEXT_ROW = re.compile(r"[}\]],?\s*+[{\[]")
_COLOUR = r"(?:\x1b\[[\d;]*m)*"
_HUNK = re.compile(rf"\n{_COLOUR}(?:@@+ -\d+(?:,\d+)? [-+]\d|diff --git )")
_SNAPSHOT_NODE = re.compile(r"\[ref=(?:f\d+)?e\d+\]|\n *uid=\d+_\d+ ")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|(?:-?[\d.]+|true|false|null)\s*[,\]]))')
_OPENS_DATA = re.compile(r"""^\ufeff?(?:[\[{]\r?$|\[?[\[{(]["'{\[]|\[\(|- \w.*\[ref=)""", re.MULTILINE)
_SHOWS_A_FILE = re.compile(
    r" (?:(?:cat|print|read) |file://|(?!https?:|@)\S*\.(?:\w*json\w?|ipynb|ya?ml|lock|txt|har|map|\w+rc)\b)"
)
_QUERIES = re.compile(r"(?:jq|gh|curl|wget|https?|xh) (?!.*file://)")
# These print a string as it is stored, unless they are asked for JSON.
_SHOWS_A_STRING = re.compile(r"^(?:sqlite3|psql|mysql|mariadb|redis-cli) (?!.*[- ]json)|\bjq (?:-[a-z]*[rj]|--raw-out)")
_HTML_START = re.compile(
    r"\ufeff?\s*+(?:<!--.{0,500}?-->\s*+){0,3}<(?:!doctype html|html[\s>])", re.IGNORECASE | re.DOTALL
)
_FETCHES = re.compile(r"(?:curl|wget|https?|xh) ")
_CODEX_RESULT = re.compile(r'"(?:chunk_id|wall_time_seconds)": ?')
_YAML_KEY = re.compile(r"\n( *+)(?:- )?[a-z][\w./-]*+:(?: |$)", re.MULTILINE)
_SOURCE_LINE = re.compile(
    r"""\n(?:\ *\d+(?:\t|→))?[ \t]*+(?:
        (?:def|class|import|package|func|fn|pub|use|export|const|let|var|function|return|public|private)[ ]
      | \#include[ ]
      | from\ \S+\ import\ | (?:if|for|while|with|else|elif|try|except)\b.*[:{]\r?$
      | [\w.]+\ :?=\ | [})\]]+[;,]?\r?$ | .*[;{]\r?$ )""",
    re.VERBOSE | re.MULTILINE,
)


def refine(origin: Origin, text: str) -> Kind:
    """The kind of `text`, given what its call led us to expect."""
    expected = origin.kind
    if expected is Kind.SEARCH and _HUNK.search(text):
        return Kind.FILE
    if expected not in (Kind.OUTPUT, Kind.OTHER, Kind.LISTING):
        return expected
    if _CODEX_RESULT.search(text, 0, 200):  # several results, or one cut short: we can't see into them
        return Kind.FILE
    if _HUNK.search(text) or text.startswith(("diff --git ", "@@ -")):
        return Kind.DIFF
    if expected is Kind.LISTING:
        return expected
    # A program that we don't know may have printed a file. What it was given to read is then the best hint.
    is_unknown = bool(origin.command) and not origin.reports
    if (is_unknown or _JSON_START.match(text)) and _shows_a_file(origin) and _OPENS_DATA.search(text):
        return Kind.FILE
    if _JSON_START.match(text):
        if is_unknown and not _holds_rows(text):
            return Kind.FILE if text.rstrip().endswith(("}", "]")) and text.count("\n") > 1 else expected
        if origin.reports or text.rstrip().endswith(("}", "]")):
            return Kind.JSON
    if _HTML_START.match(text) and (not origin.command or _FETCHES.match(" ".join(origin.programs))):
        return Kind.PAGE
    may_hold_nodes = not origin.reports and ("[ref=" in text or "uid=" in text)  # far quicker than the pattern
    if may_hold_nodes and (node := _SNAPSHOT_NODE.search(text)) and _SNAPSHOT_NODE.search(text, node.end()):
        return Kind.SNAPSHOT
    may_be_file = origin.fetches or not origin.reports
    return Kind.FILE if may_be_file and _looks_like_source(text[:_SAMPLE_CHARS]) else expected


def _shows_a_file(origin: Origin) -> bool:
    return any(
        _SHOWS_A_STRING.search(program) or (_SHOWS_A_FILE.search(program) and not _QUERIES.match(program))
        for program in origin.programs
    )


def _holds_rows(text: str) -> bool:
    """Many records in a row are data. A document with a few is more likely some configuration."""
    least = _MIN_ROWS if text.lstrip().startswith("[") else _MIN_ROWS_IN_AN_OBJECT
    return next(islice(_NEXT_ROW.finditer(text), least - 2, None), None) is not None


def _looks_like_source(sample: str) -> bool:
    if '": ' in sample and re.search(r'^\s*"[^"\n]+": ', sample, re.MULTILINE) and not re.search(r" = |\(", sample):
        return False  # JSON among other lines, whose braces look like code
    sample = f"\n{sample}"
    lines = sum(1 for line in sample.split("\n") if line.strip())
    if len(keys := _YAML_KEY.findall(sample)) >= max(4, lines * 0.8) and any(keys):
        return True
    return len(_SOURCE_LINE.findall(sample)) >= max(2, lines * 0.4)
