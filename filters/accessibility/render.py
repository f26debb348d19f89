"""Lays a tree out in lines."""

from collections import Counter, defaultdict
from typing import NamedTuple

from tersewire.filters.accessibility import notation
from tersewire.filters.accessibility.collapse import Collapse, collapse
from tersewire.filters.accessibility.runs import Item, items_of
from tersewire.filters.accessibility.tree import TEXT, Node

_WIDTH = 240  # running text goes on in the same line until it is this long


class Line(NamedTuple):
    text: str
    source: int = 0  # where its first node was in the result; 0 for a line that is no part of a tree
    is_of_a_cut: bool = False


class Renderer:
    def __init__(self, cut: Collapse | None) -> None:
        self.lines: list[Line] = []
        self.rules: Counter[str] = Counter()
        self._cut = cut
        self._template: object = None  # the one that `|` rows are read by at this point

    def siblings(self, nodes: list[Node], indent: str) -> None:
        items = items_of(nodes)
        if self._cut and len(items) >= self._cut.threshold:
            self.rules["collapse"] += collapse(items, self._cut)
        rows: dict[tuple[int, ...], list[list[Node]]] = defaultdict(list)
        for item in items:
            if item.in_run:
                rows[tuple(item.shapes)].append(item.nodes)
        states = {shapes: notation.shared_states(alike) for shapes, alike in rows.items()}

        loose: list[Node] = []
        for item in items:
            if not item.in_run and item.abridged is None:
                loose += item.nodes
                continue
            self._loose(loose, indent)
            loose = []
            if item.abridged is None:
                self._row(item, states[tuple(item.shapes)], indent)
            else:
                lines = (item.notice_before, item.abridged and f"~ {item.abridged}", item.notice_after)
                self.lines += [Line(text, item.nodes[0].line, is_of_a_cut=True) for text in lines if text]
        self._loose(loose, indent)

    def _row(self, item: Item, states: list[list[str]], indent: str) -> None:
        source = item.nodes[0].line
        if self._template is not states:
            self._template = states
            self.lines.append(Line(f"{indent}rows of {notation.template(item.nodes, iter(states))}:", source))
        self.lines.append(Line(f"| {notation.row(item.nodes, states)}", source))
        self.rules["fold"] += 1

    def _loose(self, nodes: list[Node], indent: str) -> None:
        """Siblings that are in no run. A sentence and the links in it share a line."""
        start = 0
        while start < len(nodes):
            end, width = start + 1, _width(nodes[start])
            while end < len(nodes) and width < _WIDTH and _run_on(nodes[end - 1], nodes[end]):
                width += _width(nodes[end])
                end += 1
            if end - start == 1:
                self._node(nodes[start], indent)
            else:
                self.lines.append(Line(indent + ", ".join(map(notation.inline, nodes[start:end])), nodes[start].line))
            start = end

    def _node(self, node: Node, indent: str) -> None:
        if node.fits_line:
            self.lines.append(Line(indent + (notation.inline if node.children else notation.alone)(node), node.line))
            return
        chain = [node]
        while len(below := chain[-1].children) == 1 and not (node.verbatim or below[0].verbatim):
            chain += below
        if at := next((at for at, link in enumerate(chain) if link.fits_line), 0):
            text = " > ".join([*map(notation.head, chain[:at]), notation.inline(chain[at])])
            self.lines.append(Line(indent + text, node.line))
            return
        text = notation.alone(node) if len(chain) == 1 else " > ".join(map(notation.head, chain))
        self.lines.append(Line(indent + text, node.line))
        self.siblings(chain[-1].children, indent + " ")


def _run_on(left: Node, right: Node) -> bool:
    roles = (left.role, right.role)
    return left.fits_line and right.fits_line and TEXT in roles and "heading" not in roles


def _width(node: Node) -> int:
    return len(notation.inline(node)) if node.fits_line else 0
