"""The routes that read the analytics, and the one that purges the text kept for the view of a call."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from tersewire.addon.analytics import listings, prometheus, queries
from tersewire.addon.control.replies import TextReply
from tersewire.addon.control.routing import ApiError, Caller, CountedStore, Json, router, whose_calls
from tersewire.engines.contract import Config

_MAX_ID_DIGITS = 18

routes = router()


class Period(Config):
    since: str = Field(default="24h", max_length=40, description="24h, 7d, 30d, a date, or all.", examples=["7d"])


class CallFilter(Config):
    limit: int = Field(default=50, ge=1, le=500)
    before: int | None = Field(default=None, ge=0, lt=10**_MAX_ID_DIGITS, description="Only calls with a lower id.")
    conversation: str = Field(default="", max_length=200)


@routes.get("/api/context/analytics")
def get_analytics(store: CountedStore, caller: Caller, query: Annotated[Period, Query()]) -> Json:
    """The saving by mode, engine, combo, provider, model, conversation and hour, with skips and faults."""
    try:
        return queries.analytics(store, query.since, whose_calls(caller))
    except ValueError as error:
        raise ApiError(400, f"since: {error}") from error


@routes.get("/api/context/calls")
def list_calls(store: CountedStore, caller: Caller, query: Annotated[CallFilter, Query()]) -> Json:
    """Single calls, the latest first."""
    return listings.calls(store, listings.Listing(**query.model_dump()), whose_calls(caller))


@routes.get("/api/context/calls/{id}")
def get_call(store: CountedStore, caller: Caller, id: str) -> Json:
    """One call, with each new block's original beside what was sent, while that text is kept."""
    is_id = id.isdecimal() and len(id) <= _MAX_ID_DIGITS
    if found := is_id and listings.call(store, int(id), whose_calls(caller)):
        return found
    raise ApiError(404, "There is no such call. Old calls are kept only as totals.")


@routes.get("/api/context/call-texts")
def get_call_texts(store: CountedStore) -> Json:
    """How much text is kept for the view of a call."""
    return queries.kept_texts(store)


@routes.delete("/api/context/call-texts")
def purge_call_texts(store: CountedStore, caller: Caller) -> Json:
    """Deletes that text. The figures stay."""
    return {"deleted": store.figures.purge_texts(whose_calls(caller))}


@routes.get("/metrics", response_class=TextReply)
def get_metrics(store: CountedStore, caller: Caller) -> str:
    """The totals in Prometheus's text format."""
    return prometheus.exposition(store, whose_calls(caller))
