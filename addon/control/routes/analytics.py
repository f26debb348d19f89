"""The routes that read the figures, and those that delete the text behind them.

A member's key sees its own figures and an admin's everyone's, but each reads only its own text.
"""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from tersewire.addon.bill import listings, prometheus, queries
from tersewire.addon.bill.listings import Listing, Since
from tersewire.addon.control.replies import CsvReply, TextReply
from tersewire.addon.control.routing import ApiError, Caller, CountedStore, Json, TheSettings, router, whose_calls
from tersewire.engines.contract import Config

_MAX_ID_DIGITS = 18
_NO_CONVERSATION = "There is no such conversation."

routes = router()


class Period(Config):
    since: Since = "24h"


class Purge(Config):
    conversation: str | None = Field(default=None, min_length=1, max_length=200, description="Only this one's text.")


@routes.get("/api/context/analytics")
def get_analytics(
    store: CountedStore, settings: TheSettings, caller: Caller, query: Annotated[Period, Query()]
) -> Json:
    """Where the money went, why the cache missed, what to change, and what was saved."""
    return queries.analytics(store, query.since, whose_calls(caller), settings.current())


@routes.get("/api/context/spend.csv", response_class=CsvReply)
def export_spend(store: CountedStore, caller: Caller, query: Annotated[Period, Query()]) -> str:
    """The spend, with a row for each day, person and project."""
    return queries.spend_csv(store, query.since, whose_calls(caller))


@routes.get("/api/context/calls")
def list_calls(store: CountedStore, caller: Caller, query: Annotated[Listing, Query()]) -> Json:
    """Single calls, the latest first unless sorted otherwise."""
    return listings.calls(store, query, whose_calls(caller), caller.principal)


@routes.get("/api/context/calls/{id}")
def get_call(store: CountedStore, caller: Caller, id: str) -> Json:
    """One call, with the original of each block that it changed beside what was sent, while that text is kept."""
    is_id = id.isdecimal() and len(id) <= _MAX_ID_DIGITS
    if found := is_id and listings.call(store, int(id), whose_calls(caller), caller.principal):
        return found | {"textWithheld": found["person"] != caller.principal}
    reason = (
        "Old calls are kept only as totals." if caller.is_admin else "It is another person's, or too old to be listed."
    )
    raise ApiError(404, f"There is no such call{'' if caller.is_admin else ' of yours'}. {reason}")


@routes.get("/api/context/conversations")
def list_conversations(store: CountedStore, caller: Caller, query: Annotated[Listing, Query()]) -> Json:
    """Conversations, each with the figures of its calls in the period."""
    return listings.conversations(store, query, whose_calls(caller), caller.principal)


@routes.get("/api/context/conversations/{id}")
def get_conversation(store: CountedStore, caller: Caller, id: str) -> Json:
    """One conversation over its whole life, with its calls and its dearest blocks."""
    if found := listings.conversation(store, id, whose_calls(caller), caller.principal):
        return found
    raise ApiError(404, _NO_CONVERSATION)


@routes.delete("/api/context/conversations/{id}")
def forget_conversation(store: CountedStore, caller: Caller, id: str) -> Json:
    """Deletes all of a conversation's text, with the cuts that no other one cites. Its figures stay."""
    if not store.figures.conversation(id, whose_calls(caller)):
        raise ApiError(404, _NO_CONVERSATION)
    store.erase(lambda it: (it.upkeep.forget(bytes.fromhex(id)), it.figures.purge_texts(whose_calls(caller), id)))
    return {"ok": True}


@routes.get("/api/context/call-texts")
def get_call_texts(store: CountedStore, caller: Caller) -> Json:
    """How much text is kept for the view of a call."""
    return queries.kept_texts(store, whose_calls(caller))


@routes.delete("/api/context/call-texts")
def purge_call_texts(store: CountedStore, caller: Caller, query: Annotated[Purge, Query()]) -> Json:
    """Deletes that text. The figures stay."""
    return {"deleted": store.erase(lambda it: it.figures.purge_texts(whose_calls(caller), query.conversation or ""))}


@routes.get("/metrics", response_class=TextReply)
def get_metrics(store: CountedStore, caller: Caller) -> str:
    """The totals in Prometheus's text format."""
    return prometheus.exposition(store, whose_calls(caller))
