"""Takes out of a tree what says nothing, or says again what a neighbour says."""

import re

from tersewire.filters.accessibility.tree import FORM_FIELDS, POINTER, TEXT, Node

_SAYS_NOTHING_WHEN_EMPTY = frozenset({TEXT, "generic", "group", "none"})
_NAMED_BY_CONTENT = frozenset({"row", "cell", "gridcell", "columnheader", "rowheader"})
_ORIGIN = re.compile(r"https?://[^/?#]+")
_MAX_ECHO_CHARS = 2000


class Tidier:
    def __init__(self) -> None:
        self.empty_nodes = 0
        self.relative_addresses = 0

    def tidy(self, nodes: list[Node], page: str = "", is_top: bool = True) -> list[Node]:
        """`page` is the address of the document that the nodes are in, if the snapshot gives it."""
        for node in nodes:
            is_document = node.role == "RootWebArea"
            if node.url and page and not is_document:
                self._shorten_address(node, page)
            if node.children:
                _drop_echoes(node)
                # In a frame an address stays whole, or it would be taken for one of the outer page's.
                own = (node.url or "").partition("#")[0] if is_top else ""
                node.children = self.tidy(node.children, own if is_document else page, is_top=False)
            implied = (f'description="{node.name}"', POINTER if node.role in ("link", "button") else "")
            node.states = [state for state in node.states if state not in implied]
        _drop_labels(nodes)
        kept = [node for node in nodes if not _is_empty(node)]
        self.empty_nodes += len(nodes) - len(kept)
        return kept

    def _shorten_address(self, node: Node, page: str) -> None:
        url = node.url or ""
        if url.startswith(page + "#"):
            node.url = url.removeprefix(page)
        elif (origin := _ORIGIN.match(page)) and url.startswith(origin[0] + "/") and url[origin.end() + 1 :][:1] != "/":
            node.url = url[origin.end() :]
        self.relative_addresses += node.url != url


def _is_empty(node: Node) -> bool:
    has_content = node.ref or node.name or node.value or node.states or node.children or node.url is not None
    return node.role in _SAYS_NOTHING_WHEN_EMPTY and not has_content


def _drop_echoes(node: Node) -> None:
    if not node.name or len(node.name) > _MAX_ECHO_CHARS:
        return
    if node.role in _NAMED_BY_CONTENT:
        if _squeezed(node.name) == _squeezed("".join(child.name + child.value for child in node.children)):
            node.name = ""
    elif all(child.role == TEXT for child in node.children) and node.name == _joined(node.children):
        for child in node.children:
            child.name = ""


def _drop_labels(siblings: list[Node]) -> None:
    """A form field's name is its label, so the text beside it need not say it too."""
    for index, field in enumerate(siblings):
        if field.role in FORM_FIELDS and field.name:
            for neighbour in siblings[max(0, index - 1) : index + 2]:
                if neighbour.role == TEXT and neighbour.name.strip() == field.name.strip():
                    neighbour.name = ""
                    break


def _joined(texts: list[Node]) -> str:
    return "".join(text.name for text in texts).strip()


def _squeezed(text: str) -> str:
    return "".join(text.split())
