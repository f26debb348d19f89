"""What mitmweb and mitmproxy show of a rewrite: a comment on the flow, and a content view with the difference."""

import difflib

from mitmproxy import contentviews, ctx, http

from tersewire.addon.conversation.request import Rewrite

_CHANGES = "tersewire_changes"
_MOST_LINES_COMPARED = 3000  # difflib is quadratic


class Difference(contentviews.Contentview):
    name = "Tersewire"

    def prettify(self, data: bytes, metadata: contentviews.Metadata) -> str:
        changes = metadata.flow.metadata.get(_CHANGES) if metadata.flow else None
        if not changes:
            return "Tersewire changed nothing in this request."
        return "\n\n".join(_difference(original.decode(), sent.decode()) for original, sent in changes)


def keeps_flows() -> bool:
    """Whether anyone can look at a flow later."""
    return "web_port" in ctx.options or "console_layout" in ctx.options or bool(ctx.options.save_stream_file)


def annotate(flow: http.HTTPFlow, rewrite: Rewrite) -> None:
    miss = rewrite.record.cache.miss
    if not ((rewrite.changed or miss) and keeps_flows()):
        return
    before, after = rewrite.tokens()
    flow.comment = (
        f"Tersewire ({rewrite.record.mode}): about {before:,} -> {after:,} tokens, {1 - after / max(before, 1):.0%} off"
    )
    if miss:
        flow.comment += f". Cache miss: {miss.cause}, {miss.tokens:,} tokens"
    texts = [(change.original, change.sent) for change in rewrite.record.changes]
    flow.metadata[_CHANGES] = [[text.encode(errors="replace") for text in pair] for pair in texts]


def _difference(original: str, sent: str) -> str:
    before, after = original.splitlines(), sent.splitlines()
    if len(before) > _MOST_LINES_COMPARED:
        return "\n".join([f"--- original ({len(before):,} lines, too long to compare)", "+++ sent", *after])
    return "\n".join(difflib.unified_diff(before, after, "original", "sent", lineterm="", n=2))
