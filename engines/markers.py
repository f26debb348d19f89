"""The CCR marker and the tool that redeems it. The names are OmniRoute's."""

import hashlib
import re

RETRIEVE_TOOL = "omniroute_ccr_retrieve"
_RETRIEVE_NAME = re.compile(rf"(?:^|[_./:-]){RETRIEVE_TOOL}$")


def content_hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:24]


def ccr_marker(text: str) -> str:
    return f"[CCR retrieve hash={content_hash(text)} chars={len(text)}]"


def is_retrieve_tool(name: str) -> bool:
    """True under any prefix that a client gives to an MCP server's tools."""
    return RETRIEVE_TOOL in name and _RETRIEVE_NAME.search(name) is not None
