"""A node of a snapshot, whichever tool wrote it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

TEXT = "text"
POINTER, NO_POINTER = "[cursor=pointer]", "[no pointer]"
_CONTROLS = {
    *("checkbox", "combobox", "radio", "searchbox", "slider", "spinbutton", "switch", "textbox"),
    *("button", "link", "listbox", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "tab", "treeitem"),
    *("ColorWell", "Date", "DateTime", "DisclosureTriangle", "InputTime", "PopUpButton", "ToggleButton"),
}


@dataclass(slots=True, eq=False)
class Node:
    """`name` and `value` are what stood between the quotes, escapes included. The words of a text are its name."""

    role: str
    name: str = ""
    ref: str = ""
    states: list[str] = field(default_factory=list)  # as the tool spelled them: `[checked]`, `level="2"`
    value: str = ""
    url: str | None = None
    children: list["Node"] = field(default_factory=list)
    joined_refs: list[str] = field(default_factory=list)  # of the spans that a cut joined into this text
    verbatim: str = ""  # a line in the tree that we can't read
    is_omitted: bool = False  # a cut has left it, and all below it, out of the tree
    line: int = 0  # in the result, from 1

    # Set by `runs.measure`.
    shape: int = 0  # equal for subtrees with the same roles in the same places
    size: int = 1
    fits_row: bool = False
    fits_line: bool = False

    @property
    def has_uid(self) -> bool:
        """The ref is one of Chrome DevTools' (`3_14`), not one of Playwright's (`e14`)."""
        return "_" in self.ref

    @property
    def is_control(self) -> bool:
        return self.role in _CONTROLS or POINTER in self.states or "focusable" in self.states

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of the page."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)


@dataclass(slots=True)
class Tree:
    indent: int  # of its first line, in spaces
    roots: list[Node]
