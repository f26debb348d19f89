"""The routes of the caller's CCR blocks. They answer as the MCP tools do."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from tersewire.addon.control.routing import ApiError, Caller, Json, TheCuts, router
from tersewire.addon.retrieval.selection import Retrieval, Selection
from tersewire.addon.settings.errors import validate
from tersewire.engines.contract import Config

routes = router()


class Paging(Config):
    offset: int = Field(default=0, ge=0, le=10**9)
    limit: int = Field(default=25, ge=1, le=100)


@routes.get("/api/context/ccr")
def list_blocks(cuts: TheCuts, caller: Caller, query: Annotated[Paging, Query()]) -> Json:
    """The blocks, newest first."""
    return cuts.entries(caller.principal, query.offset, query.limit)


@routes.get("/api/context/ccr/stats")
def get_stats(cuts: TheCuts, caller: Caller) -> Json:
    """How much is stored, and the limits."""
    return cuts.stats(caller.principal)


@routes.get("/api/context/ccr/{hash}")
def retrieve_block(cuts: TheCuts, caller: Caller, hash: str, query: Annotated[Selection, Query()]) -> Json:
    """A block, or a part of it. This is not counted as a retrieval by the model."""
    wanted = validate(Retrieval, {**query.model_dump(), "hash": hash})
    result = cuts.retrieve(caller.principal, wanted, counts=False)
    if not result["found"]:
        raise ApiError(404, "There is no such block.")
    return result


@routes.delete("/api/context/ccr/{hash}")
def delete_block(cuts: TheCuts, caller: Caller, hash: str) -> Json:
    """Deletes a block, unless a conversation cites it."""
    return cuts.delete(caller.principal, hash.lower())
