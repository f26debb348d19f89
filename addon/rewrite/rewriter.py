"""One request, from its bytes to ours. It blocks, so the proxy calls it on a worker thread."""

from collections.abc import Iterator
from dataclasses import replace

from tersewire.addon.analytics.records import CallRecord
from tersewire.addon.rewrite import pointers
from tersewire.addon.rewrite.chain import Chain, digest
from tersewire.addon.rewrite.decision import Decision
from tersewire.addon.rewrite.edit import edit
from tersewire.addon.rewrite.histories import histories
from tersewire.addon.rewrite.ledger import Entry, RaceLostError
from tersewire.addon.rewrite.pointers import Place, Previous
from tersewire.addon.rewrite.request import Reading, Request
from tersewire.addon.rewrite.result import Retrieving, Rewrite, Tracking
from tersewire.addon.rewrite.setup import offers_our_tool
from tersewire.addon.runtime import Runtime
from tersewire.addon.settings.plan import Target
from tersewire.addon.store import StoreError
from tersewire.addon.wire import encoding, json_text
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.limits import MAX_PARTS, MAX_REQUEST_BYTES

_RACES = 3
_SIGNING_FORMATS = ("anthropic", "converse")


class _LeftAloneError(Exception):
    """The request goes out as it came, unknown to the ledger. The argument is the reason."""


class Rewriter:
    """Safe to use from any thread."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._histories = histories()

    def rewrite(self, request: Request) -> Rewrite:
        record = _blank_record(request)
        try:
            found = Entry(request.principal)
            reading = self._read(request, record, found)
            return self._finish(reading, self._decide(reading, found), record)
        except _LeftAloneError as reason:
            record.skip_reason = str(reason)
        except StoreError as error:
            record.skip_reason = error.kind
        return Rewrite(request, record, request.content)

    def _read(self, request: Request, record: CallRecord, found: Entry) -> Reading:
        try:
            body = json_text.loads(encoding.Decoder(request.encoding, MAX_REQUEST_BYTES).feed(request.content))
            transcript = request.endpoint.wire.read(body)
            transcript.require_texts()
            record.model = model = (request.endpoint.model or transcript.model).removeprefix("models/")
            record.provider = request.endpoint.provider(model)
            if transcript.unreadable or len(transcript.parts) > MAX_PARTS:
                raise _LeftAloneError(transcript.unreadable or "too_large")
            previous = self._previous(transcript.previous_reply, found)
            start = previous.tip if previous else digest("principal", request.principal)
            chain = Chain(start, [*previous.reply, *transcript.parts] if previous else transcript.parts)
        except encoding.TooLargeError:
            raise _LeftAloneError("too_large") from None
        except MALFORMED:
            raise _LeftAloneError("malformed") from None
        target = Target(record.provider, model, request.header, chain.chars // 4, transcript.cached)
        plan = request.plan or self.runtime.settings.plan(target)
        record.mode, record.source, record.combo_id = plan.mode, plan.source, plan.combo_id
        reading = Reading(request, body, transcript, model, previous, chain, plan)
        if previous and not previous.provider_id and reading.is_bound:
            # A later resend in full would not find what we changed here.
            raise _LeftAloneError("history_at_provider")
        return reading

    def _previous(self, reply_id: str, found: Entry) -> Previous | None:
        if not reply_id:
            return None
        unknown = digest("unknown reply", found.principal, reply_id)
        return pointers.find_previous(self.runtime.ledger, found, reply_id) or Previous(Place(unknown), unknown)

    def _decide(self, reading: Reading, found: Entry) -> Decision:
        ledger, skip_reason = self.runtime.ledger, reading.request.skip_reason
        for entry in _attempts(found):
            decision = Decision(self.runtime, reading, entry, self._histories, skip_reason)
            if reading.request.endpoint.only_counts or reading.request.deadline.abandoned:
                return decision
            try:
                ledger.write(entry)
            except RaceLostError:
                continue
            except StoreError as error:
                skip_reason = skip_reason or error.kind
                break
            decision.keep_history()
            return decision
        # What can't be stored is not changed, and memory sees to it that it stays so.
        entry = next(_attempts(found))
        decision = Decision(self.runtime, reading, entry, self._histories, skip_reason or "contended")
        ledger.hold(entry)
        return decision

    def _finish(self, reading: Reading, decision: Decision, record: CallRecord) -> Rewrite:
        request, transcript, chain, draft = reading.request, reading.transcript, reading.chain, decision.draft
        changed, record.changes = edit(reading, decision.view, decision.first_fresh)
        body = request.content
        if changed:
            body = encoding.encode(json_text.dumps(reading.body, request.ascii_only), request.encoding)

        place, setup = decision.place, decision.view.setup
        record.conversation = (place.conversation or place.opening).hex()
        record.tip, record.chars, record.is_delta = chain.tip, chain.chars, reading.previous is not None
        record.previous_tip = chain.hashes[chain.turns[-1].start] if chain.turns else chain.hashes[0]
        record.skip_reason, record.aging_skip_reason = draft.skip_reason, draft.aging_skip_reason
        record.decided, record.rebased = draft.decided, draft.rebased
        if request.endpoint.only_counts:
            return Rewrite(request, record, body)
        signs = reading.is_bound or request.endpoint.wire.name in _SIGNING_FORMATS
        tracking = Tracking(place, chain.tip, setup, transcript.continuable, signs, reading.signed is not None)
        if offers_our_tool(reading, setup) and reading.can_answer_calls:
            return Rewrite(request, record, body, tracking, Retrieving(reading.body, transcript.linked))
        return Rewrite(request, record, body, tracking)


def untouched(request: Request, reason: str) -> Rewrite:
    return Rewrite(request, replace(_blank_record(request), skip_reason=reason), request.content)


def _blank_record(request: Request) -> CallRecord:
    endpoint = request.endpoint
    return CallRecord(
        request.at,
        request.principal,
        endpoint.provider(endpoint.model),
        endpoint.model,
        endpoint.wire.name,
        mode="off",
        source="off",
        subscription=request.flat_rate,
    )


def _attempts(found: Entry) -> Iterator[Entry]:
    return (replace(Entry(found.principal), pointers=dict(found.pointers)) for _ in range(_RACES))
