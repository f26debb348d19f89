"""Finds the repeated structure among siblings: one shape over and over, or, in a flat tree, one sequence."""

from dataclasses import dataclass

from tersewire.filters.accessibility.tree import TEXT, Node

_MIN_ROWS = 3
_MAX_PERIOD = 16
_MAX_ROW_NODES = 60
_MAX_LINE_NODES, _MAX_SENTENCE_NODES = 10, 80
_MAX_OPTIONS = 1000


@dataclass(slots=True)
class Item:
    """One sibling, or the several that make one row."""

    nodes: list[Node]
    in_run: bool = False
    abridged: str | None = None  # all that a cut leaves of it
    notice_before: str = ""
    notice_after: str = ""

    @property
    def shapes(self) -> list[int]:
        return [node.shape for node in self.nodes]


def measure(nodes: list[Node], shapes: dict[object, int]) -> None:
    for node in nodes:
        children = node.children
        measure(children, shapes)
        node.shape = shapes.setdefault((node.role, not node.ref, *(child.shape for child in children)), len(shapes))
        node.size = 1 + sum(child.size for child in children)
        node.fits_row = not node.verbatim and node.size <= _MAX_ROW_NODES and all(c.fits_row for c in children)
        node.fits_line = not node.verbatim and all(child.fits_line for child in children) and _is_short(node)


def are_options(nodes: list[Node]) -> bool:
    return len(nodes) > _MIN_ROWS and all(node.role == "option" and not node.children for node in nodes)


def _is_short(node: Node) -> bool:
    if are_options(node.children):
        return node.size <= _MAX_OPTIONS
    if any(child.role == TEXT for child in node.children) and node.role not in ("RootWebArea", "main"):
        return node.size <= (_MAX_LINE_NODES if node.has_uid else _MAX_SENTENCE_NODES)
    return node.size <= _MAX_LINE_NODES


def items_of(siblings: list[Node]) -> list[Item]:
    # A sibling that is too big for a row equals no other.
    shapes = [node.shape if node.fits_row else -1 - index for index, node in enumerate(siblings)]
    items: list[Item] = []
    pattern: list[int] = []  # of the latest run, which goes on after an odd one out
    index = search_from = 0
    while index < len(siblings):
        if pattern and shapes[index : index + len(pattern)] == pattern:
            items.append(Item(siblings[index : index + len(pattern)], in_run=True))
            index += len(pattern)
            continue
        if index >= search_from and (run := _run_at(siblings, shapes, index)):
            period, search_from = run
            # With nodes left over we can't tell where a row begins, and a cell might go with the wrong row.
            if (search_from - index) % period == 0:
                pattern, search_from = shapes[index : index + period], index
                continue
        items.append(Item([siblings[index]]))
        index += 1
    return items


def _run_at(siblings: list[Node], shapes: list[int], start: int) -> tuple[int, int] | None:
    """The period and the end of the shortest sequence that repeats from here."""
    # Playwright gives each row a parent. DevTools leaves it out, so that a row is several siblings.
    longest = _MAX_PERIOD if siblings[start].has_uid else 1
    for period in range(1, min(longest, (len(shapes) - start) // _MIN_ROWS) + 1):
        if shapes[start] != shapes[start + period] or _is_running_text(siblings[start : start + period]):
            continue
        end = start + period
        while end < len(shapes) and shapes[end] == shapes[end - period]:
            end += 1
        if end - start >= period * _MIN_ROWS:
            return period, end
    return None


def _is_running_text(row: list[Node]) -> bool:
    roles = [node.role for node in row]
    texts, links = roles.count(TEXT), roles.count("link")
    return texts + links == len(roles) and links in (0, texts)
