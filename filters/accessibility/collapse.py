"""The cut of long runs: their ends and their odd items stay whole, and of the others only controls and refs."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from tersewire.filters import outliers
from tersewire.filters.accessibility import notation
from tersewire.filters.accessibility.runs import Item
from tersewire.filters.accessibility.tree import TEXT, Node

_PROSE = frozenset({TEXT, "paragraph", "heading", "code", "blockquote"})
_MIN_CHARS_CUT = 200  # the notices cost about this much


@dataclass(frozen=True, slots=True)
class Collapse:
    threshold: int
    keep_head: int
    keep_tail: int


def collapse(items: list[Item], settings: Collapse) -> int:
    """Abridges items in place, and returns how many."""
    return sum(_abridge(run, settings) for run in _runs(items) if len(run) >= settings.threshold)


def _runs(items: list[Item]) -> Iterator[list[Item]]:
    """Neighbours of one role. Rows of several siblings may have an odd row's loose nodes between them."""
    run: list[Item] = []
    loose = 0
    for item in items:
        if run and _roles(item) != _roles(run[0]):
            loose += 1
            if len(item.nodes) == 1 < len(run[0].nodes) and loose <= 2 * len(run[0].nodes):
                continue
            yield run
            run = []
        loose = 0
        if not _PROSE.issuperset(_roles(item)):
            run.append(item)
    yield run


def _roles(item: Item) -> list[str]:
    return [node.role for node in item.nodes]


def _abridge(run: list[Item], settings: Collapse) -> int:
    rows = [list(notation.walk(item.nodes)) if _is_small(item) else [] for item in run]
    unusual = outliers.find([_fields(item, nodes) for item, nodes in zip(run, rows, strict=True)])
    whole = {*unusual.novel, *unusual.rare, *unusual.troubled}
    middle = [i for i in range(settings.keep_head, len(run) - settings.keep_tail) if rows[i] and i not in whole]
    controls = {index: list(_controls(run[index].nodes)) for index in middle}
    # Where every row offers the same "Edit" and "Delete", only its own text tells the agent which to press.
    names = {tuple(name for _, name in found) for found in controls.values()}
    needs_text = len(names) < len(middle) / 2

    abridged: dict[int, str] = {}
    other_refs: list[str] = []
    for index in middle:
        shown = dict(controls[index])
        if shown and needs_text:
            shown |= _first_words(rows[index], shown)
        abridged[index] = " ".join(_control(node, shown[node]) for node in rows[index] if node in shown)
        other_refs += [node.ref for node in rows[index] if node.ref and node not in shown]
        other_refs += [ref for node in rows[index] for ref in node.joined_refs]
    before = sum(len(notation.atom(node)) + 1 for index in middle for node in rows[index])
    if before - sum(map(len, abridged.values())) - len(" ".join(other_refs)) < _MIN_CHARS_CUT:
        return 0

    for index, text in abridged.items():
        run[index].abridged = text
        for node in run[index].nodes:
            node.is_omitted = True
    but = ", but for their controls (~ lines)" if any(abridged.values()) else ""
    role = ", ".join(_roles(run[0]))
    run[middle[0]].notice_before = f'... [{len(middle)} similar "{role}" items omitted{but}; unusual ones stay whole]'
    run[middle[-1]].notice_after = f"... [other refs in the omitted items: {' '.join(other_refs)}]" * bool(other_refs)
    return len(middle)


def _is_small(item: Item) -> bool:
    return all(node.fits_row for node in item.nodes)


def _fields(item: Item, nodes: list[Node]) -> dict[Hashable, str]:
    shapes = tuple(item.shapes)
    fields: dict[Hashable, str] = {}
    for place, node in enumerate(nodes):
        fields[shapes, place] = node.name + node.value
        fields[shapes, place, "states"] = " ".join(node.states)
    return fields


def _controls(nodes: list[Node]) -> Iterator[tuple[Node, str]]:
    """Each control with its name. One that has none is named by the words inside it, as browsers do."""
    for node in nodes:
        if node.is_control:
            yield node, node.name or " ".join(_own_words(node.children))
        yield from _controls(node.children)


def _own_words(nodes: list[Node]) -> Iterator[str]:
    for node in nodes:
        if not node.is_control:
            yield from filter(None, (node.name, node.value))
            yield from _own_words(node.children)


def _first_words(nodes: list[Node], shown: dict[Node, str]) -> dict[Node, str]:
    first = next((node for node in nodes if node not in shown and (node.name or node.value).strip()), None)
    return {first: first.name} if first else {}


def _control(node: Node, name: str) -> str:
    label = Node(node.role, name, node.ref, node.states, node.value, None if name else node.url)
    return notation.atom(label) if name or node.value else notation.head(label)
