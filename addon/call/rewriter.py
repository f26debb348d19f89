"""One request, from its bytes to ours: open its Conversation, decide, commit, render. It blocks."""

import time
from contextlib import suppress
from pathlib import Path

from msgspec import Raw

from tersewire.addon.bill.prices import cache_rules
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.cache.memory import CacheMemory
from tersewire.addon.call.ledger import Ledger
from tersewire.addon.call.safety_net import Acquittals
from tersewire.addon.call.shelf import Shelf
from tersewire.addon.conversation import caching, on_demand, passes, rows
from tersewire.addon.conversation.book import Book
from tersewire.addon.conversation.chain import digest
from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.request import STAMPED, Remedy, Request, Rewrite
from tersewire.addon.conversation.rows import LedgerPlace, Previous
from tersewire.addon.retrieval.accounts import CutAccounts, accounts_key
from tersewire.addon.retrieval.ccr import Ccr
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.plan import Plan, Target
from tersewire.addon.store import StaleError, Store, StoreError
from tersewire.addon.store.ledger import Entry
from tersewire.addon.wire import encoding, json_text
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.limits import MAX_PARTS, MAX_REQUEST_BYTES
from tersewire.addon.wire.refusals import binds_thinking
from tersewire.engines.contract import Context

_REPLY_WRITE_SECONDS = 0.1  # another replica may still be storing the reply that a delta continues


class _LeftAloneError(Exception):
    """The request goes out as it came, unknown to the ledger. The argument is the reason."""


class Rewriter:
    """Safe to use from any thread."""

    def __init__(self, store: Store, settings: LiveSettings, backlog_folder: Path | None = None) -> None:
        self.settings, self.faults, self._data_dir = settings, store.faults, settings.store.data_dir
        memory_bytes = settings.current().conversation_memory_megabytes * 2**20
        self.ccr, self.caches, self.acquittals = Ccr(store, settings), CacheMemory(), Acquittals()
        self.ledger = Ledger(store, memory_bytes // 5, backlog_folder)
        self._shelf = Shelf(memory_bytes * 4 // 5)
        self._project_dir = Path.cwd()

    def rewrite(self, request: Request) -> Rewrite:
        rewrite = self.untouched(request)
        try:
            conversation = self._open(rewrite)
        except _LeftAloneError as reason:
            rewrite.record.skip_reason = str(reason)
            return rewrite
        named = Entry(request.principal)
        can_keep = self._locate(conversation, rewrite, named)
        self._decide(conversation, rewrite, named)
        self._describe(conversation, rewrite)
        for render in passes.rendering():
            render(conversation, rewrite)
        if rewrite.edited:
            rewrite.body = encoding.encode(json_text.dumps(rewrite.document, request.ascii_only), request.encoding)
        rewrite.record.client_bytes, rewrite.record.sent_bytes = len(request.content), len(rewrite.body)
        rewrite.record.pieces = conversation.pieces[conversation.held :]
        if can_keep and not (request.is_trial or request.deadline.abandoned):
            self._shelf.put_back(conversation)
        return rewrite

    def untouched(self, request: Request, reason: str = "") -> Rewrite:
        endpoint = request.endpoint
        provider, wire = endpoint.provider(endpoint.model), endpoint.wire.name
        record = CallRecord(request.at, request.principal, provider, endpoint.model, wire, mode="off", source="off")
        record.project, record.skip_reason = request.project, reason
        return Rewrite(request, record, self.settings, self.faults, self.caches, request.content)

    def _open(self, rewrite: Rewrite) -> Conversation:
        """Reads the request, and gives the Conversation that holds its history."""
        request, wire, record = rewrite.request, rewrite.wire, rewrite.record
        try:
            content = encoding.BodyDecoder(request.encoding, MAX_REQUEST_BYTES).feed(request.content)
            rewrite.document = wire.split(content)
            if len(wire.messages(rewrite.document)) > MAX_PARTS:
                raise _LeftAloneError("too_large")
            messages = wire.messages(rewrite.document)
            is_split = messages and isinstance(messages[0], Raw)
            messages = messages.copy() if is_split else list(map(json_text.closed, messages))
        except MALFORMED as error:
            raise _LeftAloneError("too_large" if isinstance(error, encoding.TooLargeError) else "malformed") from None
        rewrite.envelope, is_readable = wire.readable_envelope(rewrite.document)
        record.model = model = (request.endpoint.model or rewrite.envelope.model).removeprefix("models/")
        record.provider = request.endpoint.provider(model)
        rewrite.is_bound = rewrite.envelope.binds_thinking or binds_thinking(model)
        rewrite.previous = self._previous(rewrite)

        conversation = self._shelf.take(rewrite, messages)
        conversation.extend(messages)
        conversation.request_bytes = len(content)
        chain = conversation.chain
        if len(chain.parts) > MAX_PARTS:
            raise _LeftAloneError("too_large")
        target = Target(record.provider, model, request.header, chain.chars // 4, lambda: wire.mark in content)
        rewrite.plan = plan = request.plan or self.settings.plan(target)
        if rewrite.is_only_watched:  # text that went out changed before is still repeated
            rewrite.plan = plan = Plan("off", "off", is_chosen=False)
            record.skip_reason = STAMPED
        record.mode, record.source, record.combo_id = plan.mode, plan.source, plan.combo_id
        # Of a request that we can only partly read, old text goes out as before, and new text as it came.
        is_readable = is_readable and not conversation.unread
        reasons = record.skip_reason, request.skip_reason, plan.skip_reason, "" if is_readable else "malformed"
        record.skip_reason = next(filter(None, reasons), "")
        rewrite.context = Context(
            model=model,
            wire=wire.name,
            data_dir=self._data_dir,
            project_dir=self._project_dir,
            principal=request.principal,
            read_price=cache_rules(self.settings, wire.name, record.provider, model).read,
            dry_run=request.dry_run or request.endpoint.only_counts,
            retrievals=lambda cut: self.ccr.retrievals(request.principal, cut),
            excluded=plan.excluded,
            tool_kinds=plan.tool_kinds,
            may_run=request.deadline.may_run,
        )
        return conversation

    def _previous(self, rewrite: Rewrite) -> Previous | None:
        principal, reply_id = rewrite.request.principal, rewrite.envelope.previous_reply
        if not (reply_id or rewrite.envelope.history_hidden):
            return None
        key = rows.reply_key(principal, reply_id)
        for pause in () if rewrite.envelope.history_hidden else (0, _REPLY_WRITE_SECONDS):
            time.sleep(pause)
            with suppress(*MALFORMED):
                return Previous.of(self.ledger.read(principal, (), [key]).pointers[key], reply_id)
        if rewrite.envelope.history_hidden or rewrite.is_bound:  # a resend in full would not find what we changed
            raise _LeftAloneError("history_at_provider")
        unknown = digest("unknown reply", principal, reply_id)
        return Previous(LedgerPlace(unknown), unknown)

    def _locate(self, conversation: Conversation, rewrite: Rewrite, entry: Entry) -> bool:
        """Finds a whole history's place by its first reply. False if the store could not be asked."""
        chain = conversation.chain
        if rewrite.previous or conversation.place.conversation or not chain.turns:
            return bool(chain.turns or rewrite.envelope.continuable)
        keys, opening_key = chain.turn_keys(chain.turns[0]), rows.opening_key(chain.hashes[chain.turns[0].start])
        recalled = self.ledger.read(entry.principal, (), [*keys, opening_key])
        for pointer in filter(None, map(recalled.pointers.get, keys)):
            with suppress(*MALFORMED):
                conversation.place = LedgerPlace(pointer.conversation, bytes.fromhex(rows.decode(pointer.value)))
                return not recalled.failure
        latest = recalled.pointers.get(opening_key)
        conversation.place = LedgerPlace.begun(entry, latest.conversation if latest else b"", keys)
        return not recalled.failure

    def _decide(self, conversation: Conversation, rewrite: Rewrite, named: Entry) -> None:
        """Until the decisions are final."""
        skip_reason, is_first_try = rewrite.record.skip_reason, True
        while True:
            self._recall(conversation, rewrite, skip_reason, is_first_try)
            for decide in passes.deciding():
                decide(conversation, rewrite)
            try:
                self._commit(conversation, rewrite, named)
                return
            except StaleError:  # another request got there first: send what it decided
                pass
            except StoreError as error:
                skip_reason = skip_reason or _reason_to_skip(error.kind)
                rewrite.is_unsaved = True
            conversation.forget()
            is_first_try = False

    def _recall(self, conversation: Conversation, rewrite: Rewrite, skip_reason: str, is_first_try: bool) -> None:
        """The call's one read, which a Conversation that was resumed in good time does without."""
        place, chain, principal = conversation.place, conversation.chain, conversation.principal
        keys = [*caching.pointer_keys(conversation), *on_demand.pointer_keys(rewrite)]
        if rewrite.plan.cuts:
            keys += accounts_key(principal), rows.lengths_key(principal)
        books, signatures = (place.conversation, place.opening), []
        if chain.signed:
            signature, turn = chain.signed
            signatures = [rows.signature_key(principal, signature)]
            keys += *signatures, rows.answered_key(chain.hashes[turn.start])
        is_resumed = is_first_try and bool(conversation.book.version) and not rewrite.plan.cuts
        recalled = self.ledger.remembered(books, keys) if is_resumed else None
        if recalled is None or not all(key in recalled.pointers for key in signatures):
            recalled = self.ledger.read(principal, books, keys)
        rewrite.recalled = recalled
        rewrite.record.skip_reason, rewrite.record.decided = skip_reason or _reason_to_skip(recalled.failure), ()
        rewrite.accounts, rewrite.pointers = CutAccounts(principal, recalled.pointers, rewrite.request.at), {}
        conversation.undoes_batch = rewrite.request.remedy is Remedy.LAST_SENT
        conversation.recall(
            recalled.books.get(place.conversation) or Book(),
            recalled.books.get(place.opening) or Book(),
            rewrite.previous.setup if rewrite.previous and place.conversation else None,
            rewrite.is_bound,
            citable=not rewrite.envelope.may_clear,
        )
        if conversation.is_damaged:
            conversation.is_damaged = False
            self.faults.report("ledger_damaged", "a stored value could not be read, and was decided again")

    def _commit(self, conversation: Conversation, rewrite: Rewrite, named: Entry) -> None:
        """The call's one write. Raises StaleError or StoreError."""
        request, before = rewrite.request, conversation.place
        entry, rewrite.place = conversation.entry()
        entry.pointers |= named.pointers | rewrite.pointers
        entry.pointers |= rewrite.accounts.to_write(rewrite.place.conversation or rewrite.place.opening)
        rewrite.has_batch, rewrite.record.rebased = conversation.has_batch, bool(conversation.new_rebase)
        if request.is_trial or request.deadline.abandoned:
            rewrite.uncommitted = entry
            return
        if rewrite.is_unsaved or rewrite.recalled.failure:
            self.ledger.hold(entry)
            self.ledger.save(entry, is_refused=True)
            self.ccr.remember(request.principal, conversation.cited)
        else:
            if before.conversation:
                entry.seen = {before.conversation: rewrite.recalled.versions[before.conversation]}
            self.ledger.commit(entry, conversation.known_rebases, rewrite.recalled.is_read)
        conversation.committed(rewrite.place)

    def _describe(self, conversation: Conversation, rewrite: Rewrite) -> None:
        chain, record, place = conversation.chain, rewrite.record, rewrite.place or LedgerPlace()
        newest = chain.turns[-1].start if chain.turns else 0
        record.conversation = (place.conversation or place.opening).hex()
        record.tip, record.previous_tip, record.chars = chain.tip, chain.hashes[newest], chain.chars
        record.is_delta, record.compacts = rewrite.previous is not None, chain.asks_for_summary
        rewrite.secret = None if rewrite.previous and rewrite.previous.secret is None else chain.secret
        record.first_fresh = max(newest - conversation.held, 0) if conversation.was_seen else 0


def _reason_to_skip(fault: str) -> str:
    """What can't be stored is not changed, unless a shared database is away.

    No replica can then read what another has sent. But all decide alike, so they agree if each goes on as ever.
    """
    return "" if fault == "store_unreachable" else fault
