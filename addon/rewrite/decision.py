"""One try at a request: reads the ledger, drafts the rest, and fills the entry that would make it final."""

from collections.abc import Iterable

from tersewire.addon.rewrite import pointers, rows
from tersewire.addon.rewrite.chain import digest
from tersewire.addon.rewrite.draft import Draft
from tersewire.addon.rewrite.histories import Histories, HistoryCursor
from tersewire.addon.rewrite.ledger import Entry, Page, Pointer
from tersewire.addon.rewrite.pointers import Place
from tersewire.addon.rewrite.preamble import preamble
from tersewire.addon.rewrite.request import Reading
from tersewire.addon.rewrite.rows import Setup
from tersewire.addon.rewrite.view import View, text_keys
from tersewire.addon.runtime import Runtime
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.engines.classify import classify
from tersewire.engines.markers import content_hash


class Decision:
    """With a `skip_reason`, what was sent before is sent again, and nothing new is changed."""

    def __init__(
        self, runtime: Runtime, reading: Reading, entry: Entry, histories: Histories, skip_reason: str
    ) -> None:
        self._ledger, self._reading, self._entry, self._histories = runtime.ledger, reading, entry, histories
        chain, previous = reading.chain, reading.previous
        self.place = previous.place if previous else pointers.locate(self._ledger, entry, chain)

        keys = text_keys(chain)
        self._page = self._read(self.place.conversation, [rows.SETUP, *keys.values()])
        self._opening = self._read_opening()
        self.view = View(chain, keys, self._page, self._opening, reading.is_bound)
        if previous and self.place.conversation:
            self.view.values[rows.SETUP] = previous.setup
        self.draft = Draft(runtime, reading, self.view, skip_reason or reading.plan.skip_reason)
        seen_before = bool(chain.turns and (self._page.rows or self._opening))
        self.first_fresh = chain.turns[-1].start if seen_before else 0

        self._decide()
        if self.place.conversation:
            self._fill_entry()
        else:
            self._fill_opening_entry()

    def keep_history(self) -> None:
        if not self.draft.skip_reason:
            self._cursor.keep(self._histories, self.place.opening)

    def _read(self, conversation: bytes, keys: list[bytes]) -> Page:
        page = self._ledger.read(conversation, keys) if conversation else Page(b"", {})
        self._entry.rows |= {(conversation, key): row.value for key, row in page.rows.items() if not row.saved}
        return page

    def _read_opening(self) -> dict[str, Json]:
        row = self._read(self.place.opening, [rows.OPENING]).rows.get(rows.OPENING)
        opening: dict[str, Json] = dict(row.value) if row else {}
        if not self.place.conversation:  # a delta of a warm-up is still an opening, so it is set up afresh
            opening.pop(rows.SETUP.hex(), None)
        return opening

    def _decide(self) -> None:
        reading, view, draft = self._reading, self.view, self.draft
        is_new = bool(draft.undecided())
        if reading.request.skip_reason == "refused":
            draft.give_up()
        elif reading.signed and not reading.previous and not self._is_known(reading.signed[0]):
            draft.leave_as_sent(reading.signed[1].stop)
        if reading.plan.skip_reason:
            draft.leave_alone()

        held = reading.previous.setup.get("tool") if reading.previous else None
        draft.decide_setup(Setup(tool=held) if held and held["held"] else Setup())
        if texts := preamble(reading.transcript, view.setup):
            page = self._read(self.place.conversation, [key for key, _ in texts])
            view.values = {key: row.value for key, row in page.rows.items()} | view.values
            draft.decide_preamble(texts)

        self._cursor = HistoryCursor(view, citable=not reading.transcript.may_clear)
        if not draft.skip_reason and not reading.request.endpoint.only_counts:
            first = min(draft.undecided(), default=len(reading.chain.parts))
            self._cursor.resume(self._histories, self.place.opening, first)
        elif not draft.skip_reason and reading.previous:
            self._cursor.copy(self._histories, self.place.opening)
        draft.decide_blocks(self._cursor)
        if reading.plan.aging and is_new and not draft.skip_reason and self.place.conversation:
            draft.age(self._cursor, reading.request.at - (self._page.used_at or reading.request.at))

    def _is_known(self, signature: str) -> bool:
        if self._reading.request.trusts_signatures:
            return True
        return self._ledger.follow([pointers.signature_key(self._entry.principal, signature)], self._entry) is not None

    def _fill_entry(self) -> None:
        entry, conversation = self._entry, self.place.conversation
        entry.rows |= {(conversation, key): value for key, value in self.draft.rows.items()}
        entry.used = {conversation, self.place.opening} - {b""}
        self._cite()

    def _fill_opening_entry(self) -> None:
        view, tip = self.view, self._reading.chain.tip
        decided = self._opening | {key.hex(): view.values[key] for key in self.draft.rows if key in view.values}
        self.place = Place(opening=digest("decisions", tip, canonical(decided)))
        self._entry.rows[self.place.opening, rows.OPENING] = dict(sorted(decided.items()))
        self._entry.pointers[pointers.opening_key(tip)] = Pointer(self.place.opening, final=False)
        self._cite()

    def _cite(self) -> None:
        for (conversation, key), value in self._entry.rows.items():
            for block in _cited(key, value):
                self._entry.citations[conversation, block] = self.draft.cited.get(block) or self._original(block)

    def _original(self, block_hash: str) -> str | None:
        """For a row that outlived its store: the request still holds what its marker stands for."""
        for index in self.view.keys:
            if (sent := self.view.sent(index)) and sent.get("cites") == block_hash:
                block = self.view.chain.block(index)
                return block.text if content_hash(block.text) == block_hash else classify(block)[0].text
        return None


def _cited(key: bytes, value: Json) -> Iterable[str]:
    if key.startswith((rows.OPENING, rows.REBASE)):
        inner = value.get("rows", {}) if key.startswith(rows.REBASE) else value
        return [found for name, row in inner.items() for found in _cited(bytes.fromhex(name), row)]
    return [value["cites"]] if key.startswith(rows.TEXT) and value and "cites" in value else []
