"""Single calls and conversations, alone and in lists. All raise StoreError.

A `principal` sees only its own; "" sees everyone's. Captured text goes only to the `reader` whose call it was.
"""

import json
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from pydantic.alias_generators import to_camel

from tersewire.addon.bill import Json, capture, context
from tersewire.addon.bill.queries import describe, describe_conversation, start_of
from tersewire.addon.bill.wording import CAUSES
from tersewire.addon.store import Store
from tersewire.addon.store.amounts import Figures
from tersewire.addon.store.figures import EVERYONE, LABELS, Columns, Criteria, Word
from tersewire.engines.contract import Config

_MOST_CALLS_SHOWN = 2000
_DEAREST_BLOCKS = 10
_MOST_DIFFERENCES = 200
_MOST_WORDS = 20
_TITLE_CHARS = 100
_AS_GIVEN = ("until", "before", "failed", "spend", "lever", "engine", "context", "advice", "sort", "limit", "offset")


def _period(since: str) -> str:
    start_of(since)  # raises ValueError
    return since


Since = Annotated[
    str, Field(max_length=40, description="24h, 7d, 30d, a date, or all.", examples=["7d"]), AfterValidator(_period)
]
_Label = Annotated[str, Field(max_length=200)]


class Listing(Config):
    since: Since = "all"
    until: float | None = Field(default=None, ge=0, lt=1e12, description="Only what came before this Unix time.")
    sort: Literal["at", "cost", "saved", "tokens", "misses", "count"] = "at"
    order: Literal["desc", "asc"] = "desc"
    limit: int = Field(default=50, ge=1, le=500)
    offset: int = Field(default=0, ge=0, le=10**9)
    before: int | None = Field(default=None, ge=0, lt=10**18, description="Only calls with a lower id.")
    search: _Label = Field(default="", description="Words in the title, model, project, person, cause or status.")
    conversation: _Label = ""
    model: _Label = ""
    provider: _Label = ""
    mode: _Label = ""
    combo: _Label = ""
    engine: _Label = ""
    person: _Label = ""
    project: _Label | None = Field(default=None, description="Empty for calls that named none.")
    skip_reason: _Label = ""
    miss: _Label = Field(default="", description="The cause of a cache miss, or any.")
    spend: Literal["", "reads", "writes", "misses", "uncached", "output", "own", "rebases", "retrievals"] = ""
    failed: bool = Field(default=False, description="Only calls that got an error, or no reply.")
    lever: _Label = Field(default="", description="Only calls on which this cache lever gained or lost.")
    context: _Label = Field(default="", description="A part of the prompt, such as tools:github or results:Bash.")
    advice: _Label = Field(default="", description="The calls behind an item of advice, as its `filter` names them.")

    def criteria(self, store: Store, principal: str, reader: str) -> Criteria:
        same = ("conversation", "model", "provider", "mode", "skip_reason")
        equal = {name: getattr(self, name) for name in same} | {"combo_id": self.combo, "principal": self.person}
        equal["miss_cause"] = "" if self.miss == "any" else self.miss
        given = {name: value for name, value in equal.items() if value}
        return Criteria(
            principal,
            start_of(self.since),
            equal=given if self.project is None else given | {"project": self.project},
            search=_words(self.search, titles(store, reader) if self.search.strip() else {}),
            missed=self.miss == "any",
            descending=self.order == "desc",
            **{name: getattr(self, name) for name in _AS_GIVEN},
        )


def calls(store: Store, listing: Listing, principal: str = EVERYONE, reader: str = "") -> Json:
    """With `before` past its `lastId`, later pages are of the same calls, whatever has come since."""
    last_id = listing.before - 1 if listing.before else store.figures.last_call_id()
    page, total = store.figures.calls(listing.criteria(store, principal, reader))
    return {
        "calls": [_describe(*row) for row in page],
        "total": total,
        "lastId": last_id,
        "limit": listing.limit,
        "offset": listing.offset,
    }


def conversations(store: Store, listing: Listing, principal: str = EVERYONE, reader: str = "") -> Json:
    page, total = store.figures.conversations(listing.criteria(store, principal, reader))
    named = titles(store, reader, [each.conversation for each in page])
    described = [describe_conversation(each) | {"title": named.get(each.conversation, "")} for each in page]
    return {"conversations": described, "total": total, "limit": listing.limit, "offset": listing.offset}


def titles(store: Store, reader: str, ids: list[str] | None = None) -> dict[str, str]:
    """The start of the first message of the reader's own conversations, while that text is kept."""
    openings = store.figures.openings(reader, ids)
    kept = _captures(store, reader, reader, list(openings.values()))
    said = (
        (id_, block["original"])
        for id_, call_id in openings.items()
        for block in kept.get(call_id, {}).get("blocks", ())
        if block["role"] == "user"
    )
    return {id_: " ".join(text.split())[:_TITLE_CHARS] for id_, text in said}


def _words(search: str, titles: dict[str, str]) -> list[Word]:
    def holding(word: str, texts: dict[str, str]) -> list[str]:
        return [key for key, text in texts.items() if word in text.casefold()]

    words = search.split()[:_MOST_WORDS]
    return [Word(word, holding(word.casefold(), titles), holding(word.casefold(), CAUSES)) for word in words]


def call(store: Store, call_id: int, principal: str = EVERYONE, reader: str | None = None) -> Json | None:
    """With its `blocks`, which are null if their text is not kept. The `reader` is the `principal` unless given."""
    page, _ = store.figures.calls(Criteria(principal, equal={"id": call_id}))
    if not page:
        return None
    kept = _captures(store, page[0][0]["principal"], principal if reader is None else reader, [call_id]).get(call_id)
    return _describe(*page[0], kept) | {"blocks": kept["blocks"] if kept else None}


def conversation(store: Store, id_: str, principal: str = EVERYONE, reader: str | None = None) -> Json | None:
    """Over its whole life, with its calls and the blocks that cost most in them."""
    if not (whole := store.figures.conversation(id_, principal)):
        return None
    page = store.figures.calls(Criteria(principal, equal={"conversation": id_}, limit=_MOST_CALLS_SHOWN))[0][::-1]
    dearest = sorted(_lives([row for row, _ in page]), key=lambda life: (life.cost, life.tokens * life.calls))
    dearest = dearest[: -_DEAREST_BLOCKS - 1 : -1]
    wanted = [row["id"] for row, _ in page if row["miss_cause"]][-_MOST_DIFFERENCES:] + [life.call for life in dearest]
    kept = _captures(store, whole.principal, principal if reader is None else reader, wanted)
    return describe_conversation(whole) | {
        "title": titles(store, whole.principal if reader is None else reader, [id_]).get(id_, ""),
        "calls": [_describe(row, figures, kept.get(row["id"])) for row, figures in page],
        "dearestBlocks": [
            {
                "source": life.source,
                "tool": life.tool,
                "subject": kept[life.call]["subjects"].get(life.key, "") if life.call in kept else None,
                "tokens": life.tokens,
                "calls": life.calls,
                "cost": round(life.cost, 6),
                "callId": life.call,
            }
            for life in dearest
        ],
    }


@dataclass(slots=True)
class _Life:
    """Of one block, over all the calls that carried it."""

    key: str
    source: str
    tool: str
    tokens: int
    call: int
    calls: int = 0
    cost: float = 0.0


def _lives(rows: list[Columns]) -> list[_Life]:
    lives: dict[str, _Life] = {}
    held: dict[str, int] = {}  # the tokens of each block that the history holds now
    for row in rows:
        details = json.loads(row["details"] or "{}")
        if "rates" not in details:
            continue
        old_rate, fresh_rate = details["rates"]
        if "holdsOnly" in details:
            held = {}
        for key, source, tool, tokens in details.get("holdsOnly", details.get("brings")):
            held[key] = tokens
            lives.setdefault(key, _Life(key, source, tool, tokens, row["id"]))
        for key, tokens in held.items():
            life = lives[key]
            life.cost += tokens * (old_rate if life.calls else fresh_rate)
            life.calls += 1
    return list(lives.values())


def _captures(store: Store, whose: str, reader: str, ids: list[int]) -> dict[int, Json]:
    packed = store.figures.texts(ids) if reader in (EVERYONE, whose) else {}
    return {id_: capture.unpack(each) for id_, each in packed.items()}


def _describe(row: Columns, figures: Figures, kept: Json | None = None) -> Json:
    details, described = json.loads(row["details"] or "{}"), describe(figures)
    miss = {"cause": row["miss_cause"], "tokens": figures.miss_tokens, "cost": round(figures.spend_misses, 6)}
    return {
        **{to_camel(name): row[name] for name in ("id", "at", *LABELS, "status") if name != "principal"},
        "person": row["principal"],
        "subscription": bool(row["subscription"]),
        "own": bool(figures.own_calls),
        "aged": bool(figures.rebases and "aging" in row["engines"]),
        "engines": json.loads(row["engines"]),
        "pauseSeconds": details.get("pauseSeconds", 0),
        "lifetimeSeconds": details.get("lifetimeSeconds", 0),
        "cacheActions": details.get("cacheActions", []),
        "parts": details.get("parts", {}),
        "cacheMiss": miss | {"difference": kept["difference"] if kept else None} if row["miss_cause"] else None,
        "context": context.nested(json.loads(row["context"])) if row["context"] else None,
        **described,
    }
