"""The routes of the caller's CCR blocks. They answer as the MCP tools do."""

from pydantic import Field

from tersewire.addon.control.routing import ApiError, Call, Json, Routes
from tersewire.addon.settings.errors import validate
from tersewire.addon.store.ccr_selection import Retrieval, Selection
from tersewire.engines.contract import Config

routes = Routes()


class Paging(Config):
    offset: int = Field(default=0, ge=0, le=10**9)
    limit: int = Field(default=25, ge=1, le=100)


@routes.get("/api/context/ccr")
def list_blocks(call: Call, query: Paging) -> Json:
    """The blocks, newest first."""
    return call.runtime.ccr.entries(call.caller.principal, query.offset, query.limit)


@routes.get("/api/context/ccr/stats")
def get_stats(call: Call) -> Json:
    """How much is stored, and the limits."""
    return call.runtime.ccr.stats(call.caller.principal)


@routes.get("/api/context/ccr/{hash}")
def retrieve_block(call: Call, hash: str, query: Selection) -> Json:
    """A block, or a part of it. This is not counted as a retrieval by the model."""
    wanted = validate(Retrieval, {**query.model_dump(), "hash": hash})
    result = call.runtime.ccr.retrieve(call.caller.principal, wanted, counts=False)
    if not result["found"]:
        raise ApiError(404, "There is no such block.")
    return result


@routes.delete("/api/context/ccr/{hash}")
def delete_block(call: Call, hash: str) -> Json:
    """Deletes a block, unless a conversation cites it."""
    return call.runtime.ccr.delete(call.caller.principal, hash.lower())
