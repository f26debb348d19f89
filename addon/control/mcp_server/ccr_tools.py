"""The six tools of the CCR store. Each sees only its caller's blocks."""

from pydantic import Field, field_validator

from tersewire.addon.control.mcp_server.tool import NoArguments, Tool
from tersewire.addon.control.routes.ccr import Paging
from tersewire.addon.control.routing import READ, WRITE, Call, Json
from tersewire.addon.retrieval import tool as retrieval_tool
from tersewire.addon.store.ccr_selection import Hash, Retrieval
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


def ccr_store(call: Call, arguments: Content) -> Json:
    """Stores a text, and returns a short marker that omniroute_ccr_retrieve redeems."""
    return call.runtime.ccr.put(call.caller.principal, arguments.content, arguments.content_type, arguments.ttl_seconds)


def ccr_retrieve(call: Call, arguments: Retrieval) -> Json:
    return call.runtime.ccr.retrieve(call.caller.principal, arguments)


def ccr_inspect(call: Call, arguments: Address) -> Json:
    """Gives a stored block's size, age and use, without its text."""
    return call.runtime.ccr.inspect(call.caller.principal, arguments.hash)


def ccr_list(call: Call, arguments: Paging) -> Json:
    """Lists the stored blocks, newest first."""
    return call.runtime.ccr.entries(call.caller.principal, arguments.offset, arguments.limit)


def ccr_delete(call: Call, arguments: Address) -> Json:
    """Deletes a stored block, unless a conversation holds its marker."""
    return call.runtime.ccr.delete(call.caller.principal, arguments.hash)


def ccr_stats(call: Call, _arguments: NoArguments) -> Json:
    """Gives the number and size of the stored blocks, and the limits."""
    return call.runtime.ccr.stats(call.caller.principal)


TOOLS = (
    Tool(ccr_store, WRITE),
    Tool(ccr_retrieve, READ, retrieval_tool.DESCRIPTION),
    Tool(ccr_inspect, READ),
    Tool(ccr_list, READ),
    Tool(ccr_delete, WRITE),
    Tool(ccr_stats, READ),
)
