"""The six tools of the CCR store. Each sees only its caller's blocks."""

from pydantic import Field, field_validator

from tersewire.addon.control.mcp_server.tool import McpTool
from tersewire.addon.control.replies import Json
from tersewire.addon.control.routes.ccr import Paging
from tersewire.addon.retrieval import tool as retrieval_tool
from tersewire.addon.retrieval.ccr import Ccr
from tersewire.addon.retrieval.selection import Hash, Retrieval
from tersewire.addon.store.keys import READ, WRITE, Key
from tersewire.engines.contract import Config


class Content(Config):
    content: str
    content_type: str = Field(default="text/plain", min_length=1, max_length=128)
    ttl_seconds: int | None = Field(default=None, ge=60, le=604_800, description="A day if left out.")

    @field_validator("content")
    @classmethod
    def _not_empty(cls, content: str) -> str:
        if not content:
            raise ValueError("there is nothing to store")
        return content


class Address(Config):
    hash: Hash


def ccr_store(ccr: Ccr, caller: Key, arguments: Content) -> Json:
    """Stores a text, and returns a short marker that omniroute_ccr_retrieve redeems."""
    return ccr.put(caller.principal, arguments.content, arguments.content_type, arguments.ttl_seconds)


def ccr_retrieve(ccr: Ccr, caller: Key, arguments: Retrieval) -> Json:
    return ccr.retrieve(caller.principal, arguments)


def ccr_inspect(ccr: Ccr, caller: Key, arguments: Address) -> Json:
    """Gives a stored block's size, age and use, without its text."""
    return ccr.inspect(caller.principal, arguments.hash)


def ccr_list(ccr: Ccr, caller: Key, arguments: Paging) -> Json:
    """Lists the stored blocks, newest first."""
    return ccr.entries(caller.principal, arguments.offset, arguments.limit)


def ccr_delete(ccr: Ccr, caller: Key, arguments: Address) -> Json:
    """Deletes a stored block, unless a conversation holds its marker."""
    return ccr.delete(caller.principal, arguments.hash)


def ccr_stats(ccr: Ccr, caller: Key) -> Json:
    """Gives the number and size of the stored blocks, and the limits."""
    return ccr.stats(caller.principal)


TOOLS = (
    McpTool(ccr_store, WRITE),
    McpTool(ccr_retrieve, READ, retrieval_tool.DESCRIPTION),
    McpTool(ccr_inspect, READ),
    McpTool(ccr_list, READ),
    McpTool(ccr_delete, WRITE),
    McpTool(ccr_stats, READ),
)
