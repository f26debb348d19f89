"""The routes of the caller's CCR blocks.

Those under `ccr` answer as the MCP tools do. Those under `cuts` are for a person to look through: they say where each
block came from, and mask credentials.
"""

import re
from dataclasses import asdict
from functools import cache, partial
from typing import Annotated

from fastapi import Query
from pydantic import Field
from pydantic.alias_generators import to_camel

from tersewire.addon.bill import listings
from tersewire.addon.control.routing import ApiError, Caller, CountedStore, Json, TheCuts, TheSettings, router
from tersewire.addon.retrieval.selection import Retrieval, Selection, page, select
from tersewire.addon.settings.errors import validate
from tersewire.addon.store import Store
from tersewire.addon.store.cuts import Cut
from tersewire.engines.contract import Config
from tersewire.engines.masking import redact

_EXCERPT_CHARS = 200
_MASKED_AROUND = 10_000  # characters: more than a private key, which is known by its first line
_CALLS_SEARCHED = 3
_COMMANDS_SEARCHED = 200  # of the newest cuts: an older one has mostly lost its command with its call's text
_START_OF_A_HASH = re.compile(r"[0-9a-fA-F]{8,23}")

routes = router()


class Paging(Config):
    offset: int = Field(default=0, ge=0, le=10**9)
    limit: int = Field(default=25, ge=1, le=100)


class Search(Paging):
    search: str = Field(default="", max_length=200, description="In its text, its command or its hash, in any case.")


@routes.get("/api/context/ccr")
def list_blocks(ccr: TheCuts, caller: Caller, query: Annotated[Paging, Query()]) -> Json:
    """The blocks, newest first."""
    return ccr.entries(caller.principal, query.offset, query.limit)


@routes.get("/api/context/ccr/stats")
def get_stats(ccr: TheCuts, caller: Caller) -> Json:
    """How much is stored, and the limits."""
    return ccr.stats(caller.principal)


@routes.get("/api/context/ccr/{hash}")
def retrieve_block(ccr: TheCuts, caller: Caller, hash: str, query: Annotated[Selection, Query()]) -> Json:
    """A block, or a part of it. This is not counted as a retrieval by the model."""
    wanted = validate(Retrieval, {**query.model_dump(), "hash": hash})
    result = ccr.retrieve(caller.principal, wanted, counts=False)
    if not result["found"]:
        raise ApiError(404, "There is no such block.")
    return result


@routes.delete("/api/context/ccr/{hash}")
def delete_block(ccr: TheCuts, caller: Caller, hash: str) -> Json:
    """Deletes a block, unless a conversation cites it."""
    return ccr.delete(caller.principal, hash.lower())


@routes.get("/api/context/cuts")
def list_cuts(store: CountedStore, ccr: TheCuts, caller: Caller, query: Annotated[Search, Query()]) -> Json:
    """The cuts, newest first, each with an excerpt, the conversations that cite it and the command that printed it."""
    whose, sought = caller.principal, query.search.strip()
    if sought:
        found = _found(store, whose, sought, query.offset + query.limit + 1)[query.offset :]
    else:
        found = _described(store, whose, store.cuts.newest(whose, query.offset, query.limit + 1))
    cuts, kept_only_by = found[: query.limit], cache(partial(store.cuts.kept_only_by, whose))
    for cut in cuts:
        cut["excerpt"] = _excerpt(ccr.text(whose, cut["hash"]) or "", sought)
        cut["deletedWithIt"] = max(kept_only_by(tuple(map(bytes.fromhex, cut["conversations"]))) - 1, 0)
    entries, size = store.cuts.totals(whose)
    counts = {"total": None if sought else entries, "hasMore": len(found) > query.limit}
    return {"cuts": cuts, **counts, "entries": entries, "bytes": size}


@routes.get("/api/context/cuts/{hash}")
def read_cut(
    store: CountedStore,
    ccr: TheCuts,
    settings: TheSettings,
    caller: Caller,
    hash: str,
    query: Annotated[Selection, Query()],
) -> Json:
    """A cut, or a part of it, with credentials masked. The first eight digits of its hash will do."""
    if (
        _START_OF_A_HASH.fullmatch(hash)
        and len(fitting := store.cuts.starting_with(caller.principal, hash.lower())) == 1
    ):
        hash = fitting[0]
    wanted = validate(Retrieval, {**query.model_dump(), "hash": hash})
    if (text := ccr.text(caller.principal, wanted.hash)) is None:
        raise ApiError(404, "There is no such cut. It has expired, was deleted, or is another person's.")
    selected = select(redact(text), wanted, False)
    content, next_offset = page(selected.text, wanted.offset or 0, settings.current().ccr_store.max_mcp_full_bytes)
    return {"content": content, "note": selected.note, "nextOffset": next_offset}


def _found(store: Store, principal: str, sought: str, limit: int) -> list[Json]:
    by_text = _described(store, principal, store.cuts.newest(principal, 0, limit, sought))
    newest = _described(store, principal, store.cuts.newest(principal, 0, _COMMANDS_SEARCHED))
    by_command = [cut for cut in newest if sought.casefold() in cut["subject"].casefold()]
    return sorted({cut["hash"]: cut for cut in by_text + by_command}.values(), key=lambda cut: -cut["createdAt"])


def _described(store: Store, principal: str, cuts: list[Cut]) -> list[Json]:
    citing = store.cuts.cited_by(principal, [cut.hash for cut in cuts])
    described = [{to_camel(key): value for key, value in asdict(cut).items()} for cut in cuts]
    for cut in described:
        cut["conversations"] = [conversation.hex() for conversation in citing.get(cut["hash"], ())]
        cut["subject"] = _subject(store, principal, cut)
    return described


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
