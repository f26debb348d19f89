"""Drawn trees, as from `tree` and `npm ls`: a space a level, and leaves that are siblings on one line."""

import re
from itertools import batched, groupby

from tersewire.filters.job import Job
from tersewire.filters.lines import each_line, rewrite, runs_of

_BRANCH = r"[│| \xa0]*(?:[├└]─[─┬]?|[|`+\\]--?-?)[ \xa0]"
_TREE = runs_of(rf"{_BRANCH}\S.*", 5)
_BULLETS = runs_of(r" +- [\w.@+-]+/?", 8)
_PREFIX = re.compile(rf"{_BRANCH}| +- ")
_DEDUPED = each_line(rf"{_BRANCH}\S+@\S+ deduped")
_MANY = 20
_LEAVES_PER_LINE = 40


def flatten(text: str, job: Job) -> str:
    return rewrite(_TREE, text, _flatten)


def cut_deduped(text: str, job: Job) -> str:
    """npm lists a package again under each that needs it."""
    without, count = _DEDUPED.subn("", text)
    return f"{without}{job.omitted(count, 'deduped entries')}\n" if count >= _MANY else text


def flatten_bullets(text: str, job: Job) -> str:
    """The form in which agents' own tools list a folder."""
    return rewrite(_BULLETS, text, _flatten)


def _flatten(lines: list[str]) -> list[str]:
    widths = [prefix.end() if (prefix := _PREFIX.match(line)) else 0 for line in lines]
    depth_of = {width: depth for depth, width in enumerate(sorted(set(widths)), 1)}
    nodes = [
        (depth_of[width], next_width <= width, line[width:])
        for line, width, next_width in zip(lines, widths, [*widths[1:], 0], strict=True)
    ]
    rows: list[str] = []
    for (depth, are_leaves), siblings in groupby(nodes, lambda node: node[:2]):
        names = [name for _, _, name in siblings]
        share_lines = are_leaves and not any("," in name or len(name) > 100 for name in names)
        separator = ", " if any(" " in name for name in names) else " "
        rows += (" " * depth + separator.join(row) for row in batched(names, _LEAVES_PER_LINE if share_lines else 1))
    return rows
