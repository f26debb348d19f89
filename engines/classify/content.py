"""What a text looks like, for results whose call leaves that open."""

import re

from tersewire.engines.blocks import Kind
from tersewire.engines.classify.origin import Origin

_SAMPLE_CHARS = 8000
_COLOUR = r"(?:\x1b\[[\d;]*m)*"
_HUNK = re.compile(rf"\n{_COLOUR}(?:@@+ -\d+(?:,\d+)? [-+]\d|diff --git )")
_SNAPSHOT_NODE = re.compile(r"\[ref=(?:f\d+)?e\d+\]|\n *uid=\d+_\d+ ")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|(?:-?[\d.]+|true|false|null)\s*[,\]]))')
_CODEX_RESULT = re.compile(r'"(?:chunk_id|wall_time_seconds)": ?')
_YAML_KEY = re.compile(r"^( *+)(?:- )?[a-z][\w./-]*+:(?: |$)", re.MULTILINE)
_SOURCE_LINE = re.compile(
    r"""^(?:\ *\d+(?:\t|→))?[ \t]*+(?:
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
    if _JSON_START.match(text) and text.rstrip().endswith(("}", "]")):
        return Kind.JSON
    may_hold_nodes = "[ref=" in text or "uid=" in text  # far quicker than the pattern
    if may_hold_nodes and (node := _SNAPSHOT_NODE.search(text)) and _SNAPSHOT_NODE.search(text, node.end()):
        return Kind.SNAPSHOT
    return Kind.FILE if not origin.reports and _looks_like_source(text[:_SAMPLE_CHARS]) else expected


def _looks_like_source(sample: str) -> bool:
    if '": ' in sample and re.search(r'^\s*"[^"\n]+": ', sample, re.MULTILINE) and not re.search(r" = |\(", sample):
        return False  # JSON among other lines, whose braces look like code
    lines = sum(1 for line in sample.split("\n") if line.strip())
    if len(keys := _YAML_KEY.findall(sample)) >= max(4, lines * 0.8) and any(keys):
        return True
    return len(_SOURCE_LINE.findall(sample)) >= max(2, lines * 0.4)
