"""The texts before the history that a user may ask us to shorten: system prompts and MCP tools' descriptions."""

import re

from tersewire.addon.rewrite import rows
from tersewire.addon.rewrite.chain import digest
from tersewire.addon.rewrite.rows import Setup
from tersewire.addon.wire.transcript import TEXT, Part, Transcript

_MCP_NAME = re.compile(r"mcp[_-]")
_BILLING_HEADER = "x-anthropic-billing-header"  # Claude Code's: no prose, and new on every call


def preamble(transcript: Transcript, setup: Setup) -> list[tuple[bytes, Part]]:
    """Each with its key, which depends on its own text alone: clients change and reorder these between calls."""
    found = []
    if setup.get("rewritesSystem"):
        for part in (*transcript.system, *transcript.parts):
            if (
                part.role == "system"
                and part.kind is TEXT
                and part.holder
                and not part.text.startswith(_BILLING_HEADER)
            ):
                found.append((rows.PROMPT + digest(part.text), part))
    if setup.get("shortensDescriptions"):
        for tool in transcript.tools:
            if (tool.is_mcp or _MCP_NAME.match(tool.name)) and (text := tool.definition.get("description")):
                part = Part(TEXT, "system", text, holder=tool.definition, key="description")
                found.append((rows.DESCRIPTION + digest(tool.name, text), part))
    return found
