"""Picks the lines of a result that say the most, within a budget. A line that is shown is shown whole."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from tersewire.engines.blocks import Kind

_LONG_LINE = 400
_TROUBLE = re.compile(
    r"error|fail|panic|fatal|exception|traceback|denied|not found|^E  |✗|✕|错误|失败|エラー", re.IGNORECASE
)
_DIGITS = re.compile(r"\d+")
_DECLARATION = re.compile(
    r"""(?:\ *\d+[\t→:|]\ ?)?(?:
        [ \t]{0,4}(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|async|abstract|final)\ )*
        (?:def|class|func|fn|fun|function|interface|type|struct|enum|trait|impl|module|object)\ [\w(]
      | export\ const\ | \#{2,3}\ \S )""",
    re.VERBOSE,
)
_HIT = re.compile(r"(?:([^\s:]{1,400}):)?(?:\d+([:-]))?")


def pick(kind: Kind, lines: list[str], budget: int) -> list[int]:
    """The places of the lines to keep, in order."""
    kept: set[int] = set()
    for at in _RANKINGS.get(kind, _run_ranking)(lines):
        size = len(lines[at]) + 1
        if at not in kept and size <= max(_LONG_LINE, budget // 8) and lines[at].strip():
            if size > budget:
                break
            kept.add(at)
            budget -= size
    return sorted(kept)


def joined(lines: list[str], kept: list[int]) -> list[str]:
    """The kept lines, with an ellipsis wherever others were left out."""
    excerpt: list[str] = []
    for before, at in zip([-1, *kept], [*kept, len(lines)], strict=True):
        if skipped := lines[before + 1 : at]:
            excerpt.append("…" if any(map(str.strip, skipped)) else "")
        excerpt += lines[at : at + 1]
    return excerpt


def _run_ranking(lines: list[str]) -> Iterable[int]:
    """The verdict, each distinct failure, the start, what follows the failures, then the rare lines and the end."""
    shapes = [_DIGITS.sub("0", line[:_LONG_LINE]) for line in lines]
    counts, firsts = Counter(shapes), {shape: at for at, shape in reversed(list(enumerate(shapes)))}
    troubles = [at for at in sorted(firsts.values()) if _TROUBLE.search(shapes[at])]
    backwards = range(len(lines) - 1, -1, -1)
    reasons = (at + step for step in (1, 2, 3) for at in troubles if at + step < len(lines))
    rare = (at for at in backwards if counts[shapes[at]] == 1)
    return chain(backwards[:4], troubles, range(min(5, len(lines))), reasons, backwards[:50], rare, backwards)


def _hit_ranking(lines: list[str]) -> Iterable[int]:
    """Every file's name, then each file's first hit, then each one's second; context lines last."""
    ranks: list[tuple[bool, int, int]] = []
    hits, file = 0, ""
    for at, line in enumerate(lines):
        found = _HIT.match(line)
        path, separator = found.groups() if found else (None, None)
        if separator and (not path or path.isdigit()):
            hits += 1
        elif path:
            hits, file = hits + 1 if path == file else 0, path
        elif line != "--":
            hits = 0
        ranks.append((separator == "-" or line == "--", hits, at))
    return (at for _, _, at in sorted(ranks))


def _matching(pattern: re.Pattern[str], lines: list[str]) -> Iterator[int]:
    return (at for at, line in enumerate(lines) if pattern.match(line))


_RANKINGS: dict[Kind, Callable[[list[str]], Iterable[int]]] = {
    Kind.FILE: lambda lines: _matching(_DECLARATION, lines),
    Kind.DIFF: lambda lines: _matching(re.compile(r"diff --git |commit "), lines),
    Kind.SEARCH: _hit_ranking,
    Kind.LISTING: lambda lines: range(len(lines)),
    Kind.SNAPSHOT: lambda lines: range(len(lines)),
    Kind.JSON: lambda lines: range(len(lines)),
    Kind.PROSE: lambda lines: chain([0, len(lines) - 1], _matching(re.compile(r"#+ |\*\*|\d+\. "), lines)),
}
