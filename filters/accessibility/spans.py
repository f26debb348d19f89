"""The cut of formatting: spans of one sentence become one text, and their refs follow it."""

from itertools import groupby

from tersewire.filters.accessibility.tree import TEXT, Node

_SPANS = frozenset({TEXT, "generic", "code", "emphasis", "strong"})
_SENTENCES = frozenset({"paragraph", "term", "heading", "link", "code"})


def join_spans(nodes: list[Node]) -> int:
    """Changes the trees in place, and returns how many spans with a ref were joined."""
    joined = 0
    for node in nodes:
        if not node.has_uid and (node.role in _SENTENCES or any(child.role == TEXT for child in node.children)):
            children: list[Node] = []
            for is_plain, run in groupby(node.children, _is_plain):
                siblings = list(run)
                spans = [span for sibling in siblings for span in sibling.walk()] if is_plain else []
                words = " ".join(filter(None, (span.name or span.value for span in spans)))
                if len(spans) > 1 and words:
                    refs = [span.ref for span in spans if span.ref]
                    siblings = [Node(TEXT, words, joined_refs=refs, line=spans[0].line)]
                    joined += len(refs)
                children += siblings
            node.children = children
        joined += join_spans(node.children)
    return joined


def _is_plain(node: Node) -> bool:
    says_more = node.states or node.url is not None or node.verbatim or (node.name and node.value)
    return node.role in _SPANS and not says_more and all(map(_is_plain, node.children))
