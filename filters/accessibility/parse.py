"""Splits a result into snapshot trees and other lines. It reads Playwright's YAML and Chrome DevTools' lines."""

import re
from collections.abc import Iterator
from json.encoder import encode_basestring

from tersewire.filters.accessibility.tree import TEXT, Node, Tree

MAX_DEPTH = 150

_QUOTED = r'"((?:[^"\\]++|\\.)*+)"'
_ITEM = re.compile(r"( *+)- (?:'((?:[^']++|'')*+)'|((?:[^:]++|:(?! |$))++))(?::(?: (.*))?)?")
_KEY = re.compile(rf"((?:<changed> )?[a-z][a-z-]*+)(?: {_QUOTED}| (/[^\[]*/|/))?((?: \[[^\[\]]*+\])*+)")
_STATE = re.compile(r"\[[^\]]*\]")
_REF = re.compile(r"\[ref=((?:[fs]\d+)?e\d+)\]")
_STRING = re.compile(_QUOTED)

_UID = re.compile(r"( *+)uid=(\d+_\d+)(?: ([A-Za-z][\w-]*+))?(?= |$)")
# DevTools escapes nothing, so a name ends at the first quote after which only attributes follow.
_ATTRIBUTE = re.compile(r' ([a-zA-Z]++(?:="[^"]*+")?+|\[selected in [^\]"]*+\])')
_NAME_AND_ATTRIBUTES = re.compile(rf'(?: "(.*?)")?((?:{_ATTRIBUTE.pattern}){{0,40}}+)', re.DOTALL)
_MAX_LINES_OF_A_NAME = 500


class TooDeep(ValueError):
    pass


def parse(text: str) -> list[str | Tree]:
    """Raises TooDeep past MAX_DEPTH."""
    parts: list[str | Tree] = []
    for block in _blocks(text.split("\n")):
        if isinstance(block, str):
            parts.append(block)
        elif any(node.ref for _, node, _ in block):
            parts.append(_tree(block))
        else:  # a Markdown list
            parts += [source for *_, source in block]
    return parts


type _Entry = tuple[int, Node, str]  # indent, node, and the line as it came


def _blocks(lines: list[str]) -> Iterator[str | list[_Entry]]:
    block: list[_Entry] = []
    index = 0
    while index < len(lines):
        line, count = lines[index].removesuffix("\r"), 1
        node = None
        if uid := _UID.match(line):
            node, count = _devtools_node(uid, lines, index)
        elif item := _ITEM.fullmatch(line):
            node = _playwright_node(item)
        indent = len(line) - len(line.lstrip(" "))
        # A line that we can't read joins a tree, but never starts one.
        if node and (not node.verbatim or node.ref or (block and indent > block[0][0])):
            node.line = index + 1
            block.append((indent, node, lines[index]))
        else:
            if block:
                yield block
            block = []
            yield lines[index]
        index += count
    if block:
        yield block


def _tree(block: list[_Entry]) -> Tree:
    roots: list[Node] = []
    open_nodes: list[tuple[int, Node]] = []
    for indent, node, _ in block:
        while open_nodes and open_nodes[-1][0] >= indent:
            open_nodes.pop()
        parent = open_nodes[-1][1] if open_nodes else None
        if node.role.startswith("/") and parent and not parent.verbatim:
            if node.role == "/url" and parent.url is None:
                parent.url = node.value
            else:
                parent.states.append(f'{node.role[1:]}="{node.value}"')
            continue
        (parent.children if parent else roots).append(node)
        open_nodes.append((indent, node))
        if len(open_nodes) > MAX_DEPTH:
            raise TooDeep
    return Tree(block[0][0], roots)


def _playwright_node(item: re.Match[str]) -> Node:
    key = item[3] or item[2].replace("''", "'")
    value = _inside_quotes(item[4] or "")
    if key in ("/url", "/placeholder"):
        return Node(key, value=value, verbatim=item[0].lstrip())
    if key == TEXT:
        return Node(TEXT, value)
    if not (found := _KEY.fullmatch(key)):
        return Node("", verbatim=item[0].lstrip())
    node = Node(found[1], found[2] or encode_basestring(found[3] or "")[1:-1], value=value)
    for state in _STATE.findall(found[4]):
        if not node.ref and (ref := _REF.fullmatch(state)):
            node.ref = ref[1]
        else:
            node.states.append(state)
    return node


def _inside_quotes(scalar: str) -> str:
    return (scalar if _STRING.fullmatch(scalar) else encode_basestring(scalar))[1:-1]


def _devtools_node(uid: re.Match[str], lines: list[str], index: int) -> tuple[Node, int]:
    """The node, and how many lines it takes: its name or value may hold line breaks."""
    rest, count = uid.string[uid.end() :], 1
    found = _NAME_AND_ATTRIBUTES.fullmatch(rest)
    if not found or rest.count('"') % 2:
        more = _continuation(lines, index + 1)
        if more and (longer := _NAME_AND_ATTRIBUTES.fullmatch("\n".join([rest, *more]))):
            found, count = longer, 1 + len(more)
    if not found:
        return Node("", ref=uid[2], verbatim=uid.string.lstrip()), 1
    name = encode_basestring(found[1] or "")[1:-1]
    node = Node(TEXT if uid[3] in (None, "StaticText") else uid[3], name, uid[2])
    for attribute in _ATTRIBUTE.findall(found[2]):
        if attribute.startswith('url="') and node.url is None:
            node.url = attribute[5:-1]
        else:
            node.states.append(attribute)
    return node, count


def _continuation(lines: list[str], start: int) -> list[str]:
    """The lines up to the next node."""
    for end in range(start, min(len(lines), start + _MAX_LINES_OF_A_NAME)):
        if _UID.match(lines[end]):
            return [line.removesuffix("\r") for line in lines[start:end]]
    return []
