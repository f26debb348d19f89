"""One call of the client, from our request to the end of its reply: the safety net, and the retrieval rounds.

It does no networking, so every transport shares it. Methods that say so block, and belong off the event loop.
"""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from tersewire.addon.bill.replies import complete
from tersewire.addon.call import safety_net
from tersewire.addon.call.headers import Head
from tersewire.addon.call.rewriter import Rewriter
from tersewire.addon.conversation import caching, on_demand, rows
from tersewire.addon.conversation.chain import reply_keys
from tersewire.addon.conversation.request import FOR_TOOLS, Deadline, Remedy, Rewrite
from tersewire.addon.conversation.rows import LedgerPlace, Previous
from tersewire.addon.retrieval import loader, rounds
from tersewire.addon.retrieval.stream import SplicedStream
from tersewire.addon.store.ledger import Entry, Pointer
from tersewire.addon.wire import encoding, json_text, plans
from tersewire.addon.wire.format import MALFORMED, Assembler, ToolFormat
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.limits import MAX_REPLY_BYTES
from tersewire.addon.wire.reader import ReplyReader
from tersewire.addon.wire.transcript import CALL, NOTE, THINKING, Part, Reply

_LAST_ONE = "\n[That was the last retrieval for this reply. Go on with what you have.]"

logger = logging.getLogger(__name__)


class TooManyRoundsError(Exception):
    pass


class Exchange:
    def __init__(self, rewriter: Rewriter, rewrite: Rewrite) -> None:
        self.rewrite = rewrite  # the latest that was sent
        self.replies: list[Reply] = []  # one a round
        self.answered: set[str] = set()  # the ids of the calls of our tool
        self.meter: plans.Meter | None = None  # if the provider has stated a plan's limits
        self._rewriter, self._first = rewriter, rewrite
        self._head: Head | None = None  # of the body that `feed` reads
        self._last_head = Head(0)
        self._reader: ReplyReader | None = None
        self._passing: Assembler | None = None  # of a reply that is not among `replies` yet
        self._remedies: list[Remedy] = []  # left to try
        self._refused: list[tuple[bytes, dict[str, str]]] = []
        self._hidden: list[Json] = []
        self._beside: tuple[list[Part], dict[Part, Json]] = [], {}  # the last round's parts, and our results
        self._signatures: set[str] = set()
        self._signed_events = 0
        self._is_remembered = False
        self._loads_tools = False  # the round that is out

    # The reply as it passes

    def heard(self, head: Head) -> None:
        """Every head that the provider sends comes here, before its body."""
        self._head, self._last_head, self._reader = head, head, None
        self.meter = plans.in_headers(head.fields, self.rewrite.request.login, time.time()) or self.meter
        if head.status == 200:
            self._rewriter.acquittals.forget(self.rewrite)

    def feed(self, data: bytes) -> Entry | None:
        """Reads a body on its way to the client, and gives what must be saved. Empty `data` ends it, whole or not."""
        rewrite, head = self.rewrite, self._head
        if head is None or head.status != 200 or rewrite.request.endpoint.only_counts:
            return None
        try:
            reader = self._reader or ReplyReader(rewrite.wire, head.get(b"content-type"), head.get(b"content-encoding"))
            self._reader, self._passing = reader, reader.assembler
            reader.feed(data)
            if not data:
                self._head, self._passing, self.replies = None, None, [reader.reply()]
                return self._remember_turn(self.replies)  # its usage can wait for `finish`
            # A client may send its next request as soon as it has seen the last event.
            if reader.assembler.done and not self._is_remembered:
                return self.remember([reader.reply()])
        except MALFORMED as error:
            self._head = None
            self.unreadable(error)
        return self.signatures_in(self._reader.assembler) if self._reader else None

    # The safety net

    def may_remedy(self, head: Head) -> bool:
        """Whether this is a refusal to hold back from the client. A remedy may meet a 400 of its own."""
        if self.replies:
            return self._loads_tools and head.status in (400, 422)
        is_refused_again = bool(self._refused) and head.status == 400
        return is_refused_again or safety_net.may_be_ours(self._first, head)

    def remedy(self, head: Head, content: bytes) -> bytes | None:
        """What to send after this refusal, or None if nothing is left to try. It blocks."""
        first, acquittals, error = self._first, self._rewriter.acquittals, b""
        with suppress(ValueError):
            error = encoding.BodyDecoder(head.get(b"content-encoding"), MAX_REPLY_BYTES).feed(content)
        if not self._refused and not acquittals.cover(first, error):
            self._remedies = safety_net.remedies_for(first, head.status, error, self._loads_tools)
        self._refused.append((self.rewrite.body, self.rewrite.headers))
        while self._remedies:
            rewrite = self._rewritten_with(self._remedies.pop(0))
            if rewrite and (rewrite.body, rewrite.headers) not in self._refused:
                self.rewrite, rewrite.record.added_ms = rewrite, first.record.added_ms
                self._hidden = []
                return rewrite.body
        if len(self._refused) > 1:
            acquittals.note(first, error)
        self.rewrite = first
        return None

    def accepted(self) -> None:
        """The provider took the request, so a remedy becomes final. It blocks if there was one."""
        rewrite = self.rewrite
        entry, rewrite.uncommitted = rewrite.uncommitted, None
        if entry and not rewrite.request.endpoint.only_counts:
            if rewrite.request.remedy in FOR_TOOLS and (place := rewrite.place):
                entry.pointers[on_demand.host_key(rewrite)] = Pointer(place.conversation or place.opening)
            self._rewriter.ledger.hold(entry)
            self.save(entry)

    def _rewritten_with(self, remedy: Remedy) -> Rewrite | None:
        request, seconds = self._first.request, self._rewriter.settings.current().engine_timeout_seconds
        deadline = Deadline(time.monotonic() + seconds, request.deadline.stalled, apart=request.deadline.apart)
        try:
            return self._rewriter.rewrite(replace(request, remedy=remedy, deadline=deadline))
        except Exception as error:
            logger.exception("A refused request could not be rewritten")
            self._first.faults.report("rewriter_failed", type(error).__name__)
            return None

    # Retrieval rounds

    @property
    def is_spliced(self) -> bool:
        """The client's reply may be made of several."""
        return self.rewrite.is_retrieving or bool(self.answered)

    def new_stream(self) -> SplicedStream:
        rewrite = self.rewrite
        return SplicedStream(rewrite.wire, self.unreadable, rewrite.our_tools, rewrite.deferred or ())

    def follow_up(self, reply: Reply, is_complete: bool) -> bytes | None:
        """The next round's request, or None if the client's reply ends here. It blocks if the model retrieved."""
        self.replies.append(reply)
        self._passing = None
        self._signed_events, self._loads_tools, wire = 0, False, self.rewrite.wire
        if not (is_complete and self.rewrite.is_retrieving and isinstance(wire, ToolFormat)):
            return None
        parts = wire.parts(reply.messages, set())
        if not (ours := self._ours_in(parts)):
            return None
        if any(wire.awaits_client(part) for part in parts if part not in ours):
            self._beside = parts, dict(zip(ours, self._results(wire, ours), strict=True))
            return None
        if reply.cut_short:
            return None
        most = self._rewriter.settings.current().max_retrieval_rounds
        if len(self.replies) > most:
            # A host that drops what we load would have the model ask for ever.
            self._loads_tools = any(call.text == loader.LOAD_TOOL for call in ours)
            if self._loads_tools and (with_all_tools := self.remedy(Head(400), b"")):
                return with_all_tools
            raise TooManyRoundsError(
                f"the model asked for cut text or tools in more than {most} rounds (maxRetrievalRounds)"
            )
        results = wire.result_messages(self._results(wire, ours, _LAST_ONE if len(self.replies) == most else ""))
        document, request = self.rewrite.document, self.rewrite.request
        whole_round = [*wire.resendable(document, reply.messages), *results]
        self._hidden += whole_round
        wire.forget_tokens(document)
        added = list(map(json_text.closed, results if self.rewrite.envelope.linked else whole_round))
        self._loads_tools, self._refused = bool(on_demand.write_loads(self.rewrite, added)), []
        if self.rewrite.envelope.linked:
            wire.messages(document).clear()
            wire.continue_from(document, reply.id)
        wire.messages(document).extend(added)
        return encoding.encode(json_text.dumps(document, request.ascii_only), request.encoding)

    def _results(self, wire: ToolFormat, calls: list[Part], note: str = "") -> list[Json]:
        self.rewrite.record.retrievals += len(calls)
        self.answered.update(call.call_id for call in calls)
        return [wire.result(call, self._answer(call, note)) for call in calls]

    def _answer(self, call: Part, note: str) -> str:
        rewrite = self.rewrite
        if call.text == loader.LOAD_TOOL:
            return loader.answer(call, rewrite.deferred or (), {tool.name for tool in rewrite.record.tools})
        return self._rewriter.ccr.answer(rewrite.request.principal, call.arguments) + note

    def _ours_in(self, parts: Sequence[Part]) -> list[Part]:
        names = self.rewrite.our_tools if self.is_spliced else ()
        return [part for part in parts if part.kind is CALL and part.text in names]

    # What the ledger must know before the client's next request. An entry is known at once; `save` it next.

    def signatures_in(self, assembler: Assembler) -> Entry | None:
        """Call it as a stream passes: it may break at any point, and the client keeps what it has."""
        rewrite, self._passing = self.rewrite, assembler
        if assembler.signed == self._signed_events or rewrite.place is None:
            return None
        self._signed_events, entry = assembler.signed, Entry(rewrite.request.principal)
        try:
            parts = rewrite.wire.parts(rewrite.wire.reply(assembler.body()).messages, set())
        except MALFORMED:
            return None
        for key in self._sign(entry, rewrite.place, parts):
            if self._hidden and rewrite.place.conversation:
                hidden = rows.stored_rounds(rounds.describe(self._hidden, [], {}), rewrite.secret)
                entry.rows[rewrite.place.conversation, rows.ROUNDS + rewrite.record.tip + key] = hidden
        return self._held(entry)

    def remember(self, replies: Sequence[Reply] = ()) -> Entry | None:
        """Call it when the model's turn has ended; without `replies`, it takes those of `follow_up`."""
        entry = self._remember_turn(replies or self.replies)
        if not replies or replies[0].usage:  # which some formats send after the turn's end
            self._note_usage(replies or self.replies)
        return entry

    def _note_usage(self, replies: Sequence[Reply]) -> None:
        try:
            if replies and self._is_remembered:
                self._rewriter.ledger.note(caching.note_usage(self.rewrite, self._first, replies))
        except MALFORMED as error:
            self.unreadable(error)

    def _remember_turn(self, replies: Sequence[Reply]) -> Entry | None:
        rewrite, place, tip = self.rewrite, self.rewrite.place, self.rewrite.record.tip
        if self._is_remembered or not replies or place is None or rewrite.request.endpoint.only_counts:
            return None
        self._is_remembered, entry = True, Entry(rewrite.request.principal)
        try:
            parts = rewrite.wire.parts([message for reply in replies for message in reply.messages])
        except MALFORMED as error:
            self.unreadable(error)
            return None
        ours = self._ours_in(parts)
        seen = [part for part in parts if part not in ours]
        turn = [part for part in seen if part.role == "assistant"]
        if turn and not place.conversation:
            place = LedgerPlace.begun(entry, place.opening, reply_keys(tip, turn))
            rewrite.record.conversation = place.conversation.hex()  # so the first call is listed with the rest
        hidden = rounds.describe(self._hidden, *self._beside) if self._hidden or self._beside[1] else None
        if hidden:
            for key in reply_keys(tip, turn):
                entry.rows[place.conversation, rows.ROUNDS + tip + key] = rows.stored_rounds(hidden, rewrite.secret)
        self._sign(entry, place, turn)
        first, last = replies[0].id, replies[-1].id
        if rewrite.envelope.continuable and last and isinstance(first, str) and isinstance(last, str):
            hashed = [part for part in seen if part.kind is not NOTE and part.kind is not THINKING]
            owed = hidden["beside"] if hidden else []
            previous = Previous(place, tip, hashed, rewrite.setup, last, owed, rewrite.secret)
            entry.pointers |= {rows.reply_key(entry.principal, each): previous.pointer(each) for each in (first, last)}
        return self._held(entry)

    def save(self, entry: Entry) -> None:
        """It blocks."""
        self._rewriter.ledger.save(entry)

    def finish(self, status: int) -> None:
        """Completes the call's record, and tells the user what a remedy did and what it cost."""
        self._note_usage(self.replies)
        rewrite, record = self.rewrite, self.rewrite.record
        record.status, record.client, host = status, rewrite.request.client, rewrite.request.endpoint.host
        with suppress(*MALFORMED):
            if self._passing:  # it broke off
                self.replies.append(rewrite.wire.reply(self._passing.body()))
        complete(record, self.replies, host, self._last_head.get)
        if record.alias or (self.replies and self.replies[0].model):
            with rewrite.caches.lock:
                rewrite.caches.aliases[host, record.alias or record.model] = record.model
        record.meter, record.session = self.meter, rewrite.request.session
        record.subscription = not self.meter.overage if self.meter else rewrite.request.endpoint.serves_only_plans
        if status == 200 and (remedy := rewrite.request.remedy):
            safety_net.tell_user(rewrite, remedy)
        elif rewrite.changed and any(reply.dropped_thinking for reply in self.replies):
            rewrite.faults.report("thinking_dropped", f"{record.provider} dropped thinking from a rewritten call")

    def broke_off(self, assembler: Assembler) -> None:
        """For a transport that reads the reply itself: what has come of it counts."""
        self._passing = assembler

    def unreadable(self, error: Exception) -> None:
        self.rewrite.faults.report("reply_unreadable", f"a reply was passed on unread: {type(error).__name__}")

    def _sign(self, entry: Entry, place: LedgerPlace, parts: Sequence[Part]) -> list[bytes]:
        """Gives the keys of the signatures that are new."""
        if not (self.rewrite.is_bound or self.rewrite.wire.signs):
            return []
        new = {part.text for part in parts if part.kind is THINKING} - self._signatures
        self._signatures |= new
        keys = [rows.signature_key(entry.principal, signature) for signature in new]
        answered = [rows.answered_key(self.rewrite.record.tip)] if keys else []
        entry.pointers |= dict.fromkeys([*keys, *answered], Pointer(place.conversation or place.opening))
        return keys

    def _held(self, entry: Entry) -> Entry | None:
        if not (entry.rows or entry.pointers):
            return None
        self._rewriter.ledger.hold(entry)
        return entry
