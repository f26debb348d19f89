"""Takes out of a tree what a reader can put back, and puts it back to check that."""

import re
from collections import Counter
from dataclasses import replace

from tersewire.filters.accessibility.tree import NO_POINTER, POINTER, TEXT, Node

_SAYS_NOTHING_WHEN_EMPTY = frozenset({TEXT, "generic", "group", "none"})
_NAMED_BY_CONTENT = frozenset({"row", "cell", "gridcell", "columnheader", "rowheader"})
_ORIGIN = re.compile(r"https?://[^/?#]+")
_MAX_ECHO_CHARS = 2000


def without_blanks(nodes: list[Node]) -> int:
    """Drops, in place, what says nothing: an empty container, and a row's name that is just its cells. Counts those."""
    dropped = 0
    for node in nodes:
        if node.role in _NAMED_BY_CONTENT and 0 < len(node.name) <= _MAX_ECHO_CHARS:
            content = "".join(child.name + child.value for child in node.children)
            node.name = "" if "".join(node.name.split()) == "".join(content.split()) else node.name
        dropped += without_blanks(node.children) if node.children else 0
    kept = [node for node in nodes if not _is_empty(node)]
    dropped += len(nodes) - len(kept)
    nodes[:] = kept
    return dropped


class Tidier:
    """What it leaves out, the legend says."""

    def __init__(self, nodes: list[Node]) -> None:
        self.relative_addresses = 0
        pointing = Counter((node.role, POINTER in node.states) for node in nodes)
        self.pointing_roles = [role for role in ("link", "button") if pointing[role, True] > 2 * pointing[role, False]]

    def tidy(self, nodes: list[Node], page: str = "", is_top: bool = True) -> None:
        """In place. `page` is the address of the document that the nodes are in, if the snapshot gives it."""
        for node in nodes:
            if node.url and node.role != "RootWebArea" and (short := _relative(node.url, page)) != node.url:
                node.url = short
                self.relative_addresses += 1
            if node.role in self.pointing_roles:
                others = [state for state in node.states if state != POINTER]
                node.states = others if POINTER in node.states else [*others, NO_POINTER]
            if node.children:
                if (text := _only_text(node)) and text.name == node.name:
                    text.name = ""
                self.tidy(node.children, _page_of(node, page, is_top), is_top=False)

    def restored(self, nodes: list[Node], page: str = "", is_top: bool = True) -> list[Node]:
        """As a reader would."""
        restored = []
        for node in nodes:
            states, url = node.states, node.url
            if node.role in self.pointing_roles:
                states = [each for each in states if each != NO_POINTER] if NO_POINTER in states else [*states, POINTER]
            if url and node.role != "RootWebArea":
                url = _absolute(url, page)
            children = node.children and self.restored(node.children, _page_of(node, page, is_top), is_top=False)
            if (text := _only_text(node)) and not text.name:
                children = [replace(text, name=node.name)]
            is_same = states is node.states and url is node.url and not children
            restored.append(node if is_same else replace(node, states=states, url=url, children=children))
        return restored


def _only_text(node: Node) -> Node | None:
    """DevTools lists a link's words again beneath it. Their uid stays, to show that they are on the page."""
    only = node.children[0] if len(node.children) == 1 else None
    return only if only and only.role == TEXT and only.ref and not only.children else None


def _page_of(node: Node, outer: str, is_top: bool) -> str:
    if node.role != "RootWebArea":
        return outer
    # In a frame an address stays whole, or it would be taken for one of the outer page's.
    return (node.url or "").partition("#")[0] if is_top else ""


def _relative(url: str, page: str) -> str:
    if page and url.startswith(page + "#"):
        return url.removeprefix(page)
    origin = _ORIGIN.match(page)
    is_same_site = origin and url.startswith(origin[0] + "/") and not url.startswith(origin[0] + "//")
    return url[origin.end() :] if origin and is_same_site else url


def _absolute(url: str, page: str) -> str:
    if page and url.startswith("#"):
        return page + url
    origin = _ORIGIN.match(page)
    return origin[0] + url if origin and url.startswith("/") and not url.startswith("//") else url


def _is_empty(node: Node) -> bool:
    has_content = node.ref or node.name or node.value or node.states or node.children or node.url is not None
    return node.role in _SAYS_NOTHING_WHEN_EMPTY and not has_content
