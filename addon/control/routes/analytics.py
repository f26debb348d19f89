"""The routes that read the analytics, and the one that purges the text kept for the view of a call."""

from pydantic import Field

from tersewire.addon.analytics import prometheus, queries, retention
from tersewire.addon.control.routing import ApiError, Call, Json, Routes
from tersewire.addon.store.database import Store
from tersewire.engines.contract import Config

_FLUSH_SECONDS = 5
_MAX_ID_DIGITS = 18

routes = Routes()


class Period(Config):
    since: str = Field(default="24h", max_length=40, description="24h, 7d, 30d, a date, or all.", examples=["7d"])


class CallFilter(Config):
    limit: int = Field(default=50, ge=1, le=500)
    before: int | None = Field(default=None, ge=0, lt=10**_MAX_ID_DIGITS, description="Only calls with a lower id.")
    conversation: str = Field(default="", max_length=200)


@routes.get("/api/context/analytics")
def get_analytics(call: Call, query: Period) -> Json:
    """The saving by mode, engine, combo, provider, model, conversation and hour, with skips and faults."""
    try:
        return queries.analytics(_up_to_date(call), query.since, call.whose_calls)
    except ValueError as error:
        raise ApiError(400, f"since: {error}") from error


@routes.get("/api/context/calls")
def list_calls(call: Call, query: CallFilter) -> Json:
    """Single calls, the latest first."""
    return {"calls": queries.calls(_up_to_date(call), query.limit, query.before, query.conversation, call.whose_calls)}


@routes.get("/api/context/calls/{id}")
def get_call(call: Call, id: str) -> Json:
    """One call, with each new block's original beside what was sent, while that text is kept."""
    is_id = id.isdecimal() and len(id) <= _MAX_ID_DIGITS
    if found := is_id and queries.call(_up_to_date(call), int(id), call.whose_calls):
        return found
    raise ApiError(404, "There is no such call. Old calls are kept only as totals.")


@routes.get("/api/context/call-texts")
def get_call_texts(call: Call) -> Json:
    """How much text is kept for the view of a call."""
    return queries.kept_texts(_up_to_date(call))


@routes.delete("/api/context/call-texts")
def purge_call_texts(call: Call) -> Json:
    """Deletes that text. The figures stay."""
    return {"deleted": retention.purge_texts(_up_to_date(call), call.whose_calls)}


@routes.get("/metrics", media_type="text/plain")
def get_metrics(call: Call) -> str:
    """The totals in Prometheus's text format."""
    return prometheus.exposition(_up_to_date(call))


def _up_to_date(call: Call) -> Store:
    call.runtime.accountant.flush(_FLUSH_SECONDS)
    return call.runtime.store
