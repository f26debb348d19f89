"""How nodes are spelled: alone on a line, several to a line, and as a row under a template."""

import re
from collections.abc import Collection, Iterator

from tersewire.filters.accessibility.runs import are_options
from tersewire.filters.accessibility.tree import POINTER, TEXT, Node

_BARE_ADDRESS = re.compile(r'(?=[^/.#?:]*+[/.#?:])[^\s"(),\[][^\s"(),]*+(?<!:)')


def legend(example: Node, relative_addresses: bool, pointing_roles: list[str]) -> str:
    ref = example.ref
    spelled = f"uid={ref}" if example.has_uid else f"[ref={ref}]"
    addresses = "; addresses are relative to the page's" if relative_addresses else ""
    pointers = f"; {', '.join(pointing_roles)}: {POINTER[1:-1]}" if pointing_roles else ""
    return f'[Folded: {ref}="x" is the element {spelled} named x; ( ) and > nest{addresses}{pointers}]'


def alone(node: Node) -> str:
    """A node with a line to itself keeps its ref as the tool wrote it."""
    if node.verbatim:
        return node.verbatim
    name = f'"{node.name}"' if node.name else ""
    role = "" if node.role == TEXT else node.role
    if node.has_uid:
        words = [f"uid={node.ref}", role, name, *node.states]
    else:
        words = [role, name, *node.states, f"[ref={node.ref}]" if node.ref else ""]
    return _join([*words, _address(node), joined_refs(node)]) + (f': "{node.value}"' if node.value else "")


def head(node: Node) -> str:
    """A node among others, without its children."""
    is_implied = node.role == TEXT or (node.role == "generic" and node.ref and not node.has_uid)
    return atom(node, held=True) if is_implied else _join([node.role, atom(node)])


def inline(node: Node) -> str:
    if not node.children:
        return head(node)
    if are_options(node.children):
        inside = "options: " + ", ".join(atom(option, held=True) for option in node.children)
    else:
        inside = ", ".join(map(inline, node.children))
    return f"{head(node)}{' ' if node.url else ''}({inside})"


def atom(node: Node, said: Collection[str] = (), held: bool = False) -> str:
    """All of a node but its role, its children and the states that are `said` already.

    Where no role stands before it, its place is `held` by "", so that its states can't pass for its neighbour's.
    """
    label = "=".join(filter(None, (node.ref, f'"{node.name}"' if node.name else ""))) or '""' * held
    words = _join([label, *(state for state in node.states if state not in said), _address(node)])
    return f'{words}("{node.value}")' if node.value else _join([words, joined_refs(node)])


def shared_states(rows: list[list[Node]]) -> list[list[str]]:
    """For each place in the rows, the states that all rows have there."""
    places = zip(*(walk(row) for row in rows), strict=True)
    shared = []
    for nodes in places:
        common = set(nodes[0].states).intersection(*(node.states for node in nodes[1:]))
        shared.append([state for state in nodes[0].states if state in common])
    return shared


def template(nodes: list[Node], states: Iterator[list[str]]) -> str:
    return ", ".join(
        _join([node.role, *next(states)]) + (f"({template(node.children, states)})" if node.children else "")
        for node in nodes
    )


def row(nodes: list[Node], states: list[list[str]]) -> str:
    return " ".join(atom(node, said, held=True) for node, said in zip(walk(nodes), states, strict=True))


def walk(nodes: list[Node]) -> Iterator[Node]:
    return (node for top in nodes for node in top.walk())


def joined_refs(node: Node) -> str:
    return f"[in {' '.join(node.joined_refs)}]" if node.joined_refs else ""


def _address(node: Node) -> str:
    if node.url is None:
        return ""
    return node.url if _BARE_ADDRESS.fullmatch(node.url) else f'url="{node.url}"'


def _join(words: list[str]) -> str:
    return " ".join(filter(None, words))
