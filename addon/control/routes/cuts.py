"""The caller's CCR blocks for a person to look through: with where each came from, and with credentials masked."""

from dataclasses import asdict
from typing import Annotated

from fastapi import Query
from pydantic import Field
from pydantic.alias_generators import to_camel

from tersewire.addon.bill import listings
from tersewire.addon.control.routes.ccr import Paging
from tersewire.addon.control.routing import ApiError, Caller, CountedStore, Json, TheCuts, TheSettings, router
from tersewire.addon.retrieval.selection import Retrieval, Selection, page, select
from tersewire.addon.settings.errors import validate
from tersewire.addon.store import Store
from tersewire.engines.masking import redact

_EXCERPT_CHARS = 200
_MASKED_AROUND = 10_000  # characters: more than a private key, which is known by its first line
_CALLS_SEARCHED = 3

routes = router()


class Search(Paging):
    search: str = Field(default="", max_length=200, description="Text that the cut holds, in any letter case.")


@routes.get("/api/context/cuts")
def list_cuts(store: CountedStore, ccr: TheCuts, caller: Caller, query: Annotated[Search, Query()]) -> Json:
    """The cuts, newest first, each with an excerpt, the conversations that cite it and the command that printed it."""
    whose, sought = caller.principal, query.search.strip()
    found = store.cuts.newest(whose, query.offset, query.limit + 1, sought)
    cuts = [{to_camel(key): value for key, value in asdict(cut).items()} for cut in found[: query.limit]]
    citing = store.cuts.cited_by(whose, [cut["hash"] for cut in cuts])
    for cut in cuts:
        cut["conversations"] = [conversation.hex() for conversation in citing.get(cut["hash"], ())]
        cut["excerpt"] = _excerpt(ccr.text(whose, cut["hash"]) or "", sought)
        cut["subject"] = _subject(store, whose, cut)
    return {"cuts": cuts, "total": None if sought else store.cuts.totals(whose)[0], "hasMore": len(found) > query.limit}


@routes.get("/api/context/cuts/{hash}")
def read_cut(
    ccr: TheCuts, settings: TheSettings, caller: Caller, hash: str, query: Annotated[Selection, Query()]
) -> Json:
    """A cut, or a part of it, with credentials masked."""
    wanted = validate(Retrieval, {**query.model_dump(), "hash": hash})
    if (text := ccr.text(caller.principal, wanted.hash)) is None:
        raise ApiError(404, "There is no such cut. It has expired, was deleted, or is another person's.")
    selected = select(redact(text), wanted, False)
    content, next_offset = page(selected.text, wanted.offset or 0, settings.current().ccr_store.max_mcp_full_bytes)
    return {"content": content, "note": selected.note, "nextOffset": next_offset}


def _excerpt(text: str, sought: str) -> str:
    """From the start of the line of the first match."""
    near = max(text.lower().find(sought.lower()), 0)
    masked = redact(text[max(near - _MASKED_AROUND, 0) : near + _MASKED_AROUND])
    at = max(masked.lower().find(sought.lower()), 0)
    start = max(masked.rfind("\n", 0, at) + 1, at - _EXCERPT_CHARS // 2)
    return masked[start : start + _EXCERPT_CHARS]


def _subject(store: Store, principal: str, cut: Json) -> str:
    """Known only while the text of the call that made the cut is kept."""
    for conversation in cut["conversations"][:1]:
        until = (cut["createdAt"] + 1) / 1000
        latest = listings.Listing(conversation=conversation, until=until, limit=_CALLS_SEARCHED)
        for call in listings.calls(store, latest, principal)["calls"]:
            for block in (listings.call(store, call["id"], principal) or {}).get("blocks") or ():
                if cut["hash"] in (block["sent"] or ""):
                    return str(block["subject"] or block["tool"])
    return ""
