"""Reads the folded notation back. It is the proof that folding moves no name, state or ref to another node."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tersewire.filters.accessibility.notation import joined_refs
from tersewire.filters.accessibility.tree import TEXT, Node

_QUOTED = r'"((?:[^"\\]++|\\.)*+)"'
_REF = r"(?:[fs]\d+)?e\d+|\d+_\d+"
_END = r"(?=[ ,()\n]|:(?: |\n))"
_ROLE = re.compile(rf"(?!(?:{_REF})\b)((?:<changed> )?[A-Za-z][\w-]*+){_END}")
_LABEL = re.compile(rf" ?(?:({_REF})(?:={_QUOTED}|{_END})|{_QUOTED})")
_NAME = re.compile(f" ?{_QUOTED}")
_UID = re.compile(r"uid=(\d+_\d+) ?")
_OWN_REF = re.compile(rf" \[ref=({_REF})\]")
_URL = re.compile(rf' url={_QUOTED}| (?!\[)((?=[^/.#?:\s"(),]*+[/.#?:])[^\s"(),]*[^\s"(),:]){_END}')
_STATE = re.compile(rf' (?!\[ref=)(\[[^\[\]]*+\]|placeholder={_QUOTED}|[a-zA-Z]++(?:="[^"]*+"|{_END}))')
_VALUE = re.compile(rf"\({_QUOTED}\)(?=[ ,()\n])|: {_QUOTED}")
_INDENT = re.compile(" *")


def facts(nodes: list[Node], depth: int = 0) -> Iterator[tuple[object, ...]]:
    """All that a tree says, node by node."""
    for node in nodes:
        if node.is_omitted:
            continue
        value, children = node.value, node.children
        if not value and len(children) == 1 and _is_plain_text(children[0]):  # Playwright writes these two alike
            value, children = children[0].name, []
        states = sorted([*node.states, joined_refs(node)] if node.joined_refs else node.states)
        said = node.role, node.ref, node.name, states, value, node.url
        yield (depth, node.verbatim) if node.verbatim else (depth, *said)
        if children:
            yield from facts(children, depth + 1)


def _is_plain_text(node: Node) -> bool:
    return node.role == TEXT and not (node.ref or node.states or node.joined_refs or node.children)


def decode(lines: list[str]) -> list[Node]:
    """Raises ValueError if the lines are not in the notation."""
    return _Reader("\n".join(lines) + "\n").tree() if lines else []


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0

    def tree(self) -> list[Node]:
        roots: list[Node] = []
        parents: list[tuple[int, Node]] = []
        template: list[Node] = []
        row_indent = 0
        while self.position < len(self.text):
            is_row = self._take("| ")
            indent = row_indent if is_row else len((self._match(_INDENT) or [""])[0])
            if not is_row and self._take("rows of "):
                template, row_indent = self._template(), indent
                self._need(":\n")
                continue
            while parents and parents[-1][0] >= indent:
                parents.pop()
            nodes, last = (self._row(template), None) if is_row else self._line()
            (parents[-1][1].children if parents else roots).extend(nodes)
            parents += [(indent, last)] if last else []
            self._need("\n")
        return roots

    def _line(self) -> tuple[list[Node], Node]:
        """Its nodes, and the one that indented lines belong to."""
        start = self.position
        try:
            nodes = self._nodes()
            last = nodes[-1]
            while self._take(" > "):
                last.children = self._nodes()
                last = last.children[-1]
            if self.text[self.position] == "\n":
                return nodes, last
        except ValueError:
            pass
        self.position = self.text.index("\n", start)
        unread = Node("", verbatim=self.text[start : self.position])
        return [unread], unread

    def _nodes(self, role: str = "") -> list[Node]:
        nodes = [self._node(role)]
        while self._take(", "):
            nodes.append(self._node(role))
        return nodes

    def _node(self, role: str) -> Node:
        uid = self._match(_UID)
        named = None if role else self._match(_ROLE)
        node = Node(role or (named[1] if named else TEXT))
        if uid:
            node.ref, node.name = uid[1], name[1] if (name := self._match(_NAME)) else ""
        elif self._label(node) and node.ref and node.role == TEXT and not node.has_uid:
            node.role = "generic"
        self._traits(node)
        if self._take(" (") or self._take("("):
            node.children = self._nodes("option" if self._take("options: ") else "")
            self._need(")")
        return node

    def _label(self, node: Node) -> bool:
        if label := self._match(_LABEL):
            node.ref, node.name = label[1] or "", label[2] or label[3] or ""
        return label is not None

    def _traits(self, node: Node) -> None:
        while True:
            if url := self._match(_URL):
                node.url = url[2] or url[1]
            elif state := self._match(_STATE):
                node.states.append(state[1])
            elif ref := self._match(_OWN_REF):
                node.ref = ref[1]
            elif value := self._match(_VALUE):
                node.value = value[1] or value[2]
            else:
                return

    def _template(self) -> list[Node]:
        nodes: list[Node] = []
        while not nodes or self._take(", "):
            if not (role := self._match(_ROLE)):
                raise ValueError("a template lacks a role")
            nodes.append(node := Node(role[1]))
            while state := self._match(_STATE):
                node.states.append(state[1])
            if self._take("("):
                node.children = self._template()
                self._need(")")
        return nodes

    def _row(self, template: list[Node]) -> list[Node]:
        nodes = [replace(place, states=list(place.states)) for place in template]
        for node in nodes:
            if not self._label(node):
                raise ValueError("a row lacks a cell")
            self._traits(node)
            node.children = self._row(node.children)
        return nodes

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def _take(self, literal: str) -> bool:
        if found := self.text.startswith(literal, self.position):
            self.position += len(literal)
        return found

    def _need(self, literal: str) -> None:
        if not self._take(literal):
            raise ValueError(f"expected {literal!r} at character {self.position}")
