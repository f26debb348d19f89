"""Drawn trees, as from `tree` and `npm ls`: indentation in place of the drawing, and sibling leaves as a list."""

import re
from itertools import batched, groupby

from tersewire.filters.layouts import Layout
from tersewire.filters.lines import each_line, joined, rewrite, runs_of
from tersewire.filters.reversible import Decoder

BRANCH = r"(?:[│| \xa0][ \xa0])*(?:[├└]─[─┬]|[|`+]--)[ \xa0]"

_NODE = each_line(rf"({BRANCH})(\S.*)")
_NODES = runs_of(rf"{BRANCH}\S.*", 1)
_INDENTED = each_line(r"( +)(\S.*)")
_OTHER_INDENT = re.compile(rf"\n(?!{BRANCH}\S) +\S")
_LEAVES_PER_LINE = 40


def _encode(text: str) -> str:
    if _OTHER_INDENT.search(text) or len(_NODE.findall(text)) < 5:
        return text
    return rewrite(_NODES, text, _indented)


def _indented(lines: list[str]) -> list[str]:
    nodes = [(len(branch) // 2 - 1, name) for branch, name in _NODE.findall(joined(lines) + "\n")]
    below = [*(indent for indent, _ in nodes[1:]), 0]
    kinds = [
        (indent, following <= indent and len(name) < 100 and not re.search(r"[,{}\r]| $", name), name)
        for (indent, name), following in zip(nodes, below, strict=True)
    ]
    rows: list[str] = []
    for (indent, can_share), siblings in groupby(kinds, lambda node: node[:2]):
        for names in batched((name for _, _, name in siblings), _LEAVES_PER_LINE if can_share else 1):
            separator = ", " if any(" " in name for name in names) else " "
            rows.append(" " * indent + (f"{{{separator.join(names)}}}" if len(names) > 1 else names[0]))
    return rows


def _decode(text: str) -> str:
    def drawn(row: re.Match[str]) -> str:
        listed = re.fullmatch(r"\{([^{}]* [^{}]*)\}", row[2])
        names = listed[1].split(", " if ", " in listed[1] else " ") if listed else [row[2]]
        return joined(f"{'│ ' * (len(row[1]) - 1)}├── {name}" for name in names)

    return _INDENTED.sub(drawn, text)


def _depths(text: str) -> str:
    return _NODE.sub(lambda node: f"\n\0{len(node[1])}\0{node[2]}", text)


INDENTED = Layout(_encode, Decoder(_decode, _depths))
