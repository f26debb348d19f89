"""Shrinks browser snapshots: Playwright's (`[ref=e5]`) and Chrome DevTools' (`uid=1_5`).

`parse` reads the trees, `tidy` drops what a reader can put back, `runs` finds like siblings, and `render` writes them
in the `notation`. `decoder` reads that back, to check it. The cuts are in `collapse`, `spans` and here.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from tersewire.filters.accessibility import decoder, notation
from tersewire.filters.accessibility.collapse import Collapse
from tersewire.filters.accessibility.parse import TooDeep, parse
from tersewire.filters.accessibility.render import Line, Renderer
from tersewire.filters.accessibility.runs import measure
from tersewire.filters.accessibility.spans import join_spans
from tersewire.filters.accessibility.tidy import Tidier, without_blanks
from tersewire.filters.accessibility.tree import Node, Tree
from tersewire.filters.reversible import NotReversible

__all__ = ["Collapse", "Cuts", "TooDeep", "shrink"]

_HINT_ROOM = 300


@dataclass(frozen=True, slots=True)
class Cuts:
    collapse: Collapse
    max_chars: int
    marker: str = ""  # what redeems the original, if anything can


def shrink(text: str, cuts: Cuts | None = None) -> tuple[str, Counter[str]]:
    """Returns the text, longer for a tiny tree, and the rules that fired. Raises TooDeep or NotReversible."""
    parts = parse(text)
    trees = [part for part in parts if isinstance(part, Tree)]
    if not trees:
        return text, Counter()
    renderer = Renderer(cuts.collapse if cuts else None)
    example = next(node for tree in trees for node in notation.walk(tree.roots) if node.ref)
    rules = renderer.rules
    rules["drop_empty"] = sum(without_blanks(tree.roots) for tree in trees)
    tidier = Tidier([node for tree in trees for node in notation.walk(tree.roots)])
    for tree in trees:
        said = list(decoder.facts(tree.roots))
        tidier.tidy(tree.roots)
        if list(decoder.facts(tidier.restored(tree.roots))) != said:
            raise NotReversible
        rules["join_spans"] += join_spans(tree.roots) if cuts else 0
        measure(tree.roots, {})
    if cuts:
        rules["omit_address"] = _omit_addresses([node for tree in trees for node in notation.walk(tree.roots)])

    legend_at = 0
    for part in parts:
        if isinstance(part, str):
            renderer.lines.append(Line(part))
            continue
        if part is trees[0]:
            legend_at = len(renderer.lines)
        start = len(renderer.lines)
        renderer.siblings(part.roots, " " * (part.indent // 2))
        _check(part, renderer.lines[start:])

    preface = [notation.legend(example, tidier.relative_addresses > 0, tidier.pointing_roles)]
    if cuts and (rules["omit_address"] or rules["join_spans"] or (rules["collapse"] and cuts.marker)):
        preface.append(_cut_notice(rules["omit_address"], rules["join_spans"], cuts.marker))
    lines = renderer.lines
    lines[legend_at:legend_at] = map(Line, preface)
    if cuts and _length(lines) > cuts.max_chars + 1:
        lines = _truncate(lines, cuts)
        rules["truncate"] = 1
    return "\n".join(line.text for line in lines), +rules


def _check(tree: Tree, lines: list[Line]) -> None:
    try:
        read = decoder.decode([line.text for line in lines if not line.is_of_a_cut])
    except ValueError:
        raise NotReversible from None
    if list(decoder.facts(read)) != list(decoder.facts(tree.roots)):
        raise NotReversible


def _omit_addresses(nodes: list[Node]) -> int:
    """An agent follows a link by its ref. The address stays where nothing else says what the node is."""
    named = [
        node
        for node in nodes
        if node.url and node.ref and node.role != "RootWebArea" and not node.url.startswith(("mailto:", "tel:"))
        if node.fits_row and any(inner.name or inner.value for inner in node.walk())
    ]
    if sum(len(node.url or "") for node in named) < _HINT_ROOM // 2:
        return 0
    for node in named:
        node.url = None
    return len(named)


def _cut_notice(addresses: int, spans: int, marker: str) -> str:
    notes = [
        f"{addresses} addresses of links and images omitted" if addresses else "",
        f"formatting of {spans} spans of text omitted" if spans else "",
        marker and f"full: {marker}",
    ]
    return f"[{'; '.join(filter(None, notes))}]"


def _truncate(lines: list[Line], cuts: Cuts) -> list[Line]:
    # What follows the tree stays: the end of its fence, a dialog, console errors.
    ending = list(takewhile(lambda line: not line.source, reversed(lines)))[::-1]
    if _length(ending) > (cuts.max_chars - _HINT_ROOM) // 2:
        ending = []
    room, kept = cuts.max_chars - _HINT_ROOM - _length(ending), 0
    while (room := room - len(lines[kept].text) - 1) >= 0:
        kept += 1
    omitted = lines[kept : len(lines) - len(ending)]
    how = "take a snapshot of one element, search the page, or save the snapshot to a file and read that"
    if cuts.marker:
        source = next((line.source for line in omitted if line.source), 0)
        how = f"retrieve {cuts.marker}" + (f' with mode "lines" from line {source}, or' if source else " with")
        how += ' mode "grep"'
    hint = f"... [snapshot cut: {len(omitted)} more lines ({_length(omitted)} chars) not shown. To go on, {how}]"
    return [*lines[:kept], Line(hint), *ending]


def _length(lines: list[Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)
