"""What the ledger must know of a reply before the client can send its next request."""

from collections.abc import Sequence
from dataclasses import dataclass

from tersewire.addon.rewrite import pointers, rows
from tersewire.addon.rewrite.chain import reply_keys
from tersewire.addon.rewrite.ledger import Entry, Ledger, Pointer, RaceLostError
from tersewire.addon.rewrite.pointers import Previous
from tersewire.addon.rewrite.result import Rewrite
from tersewire.addon.rewrite.rounds import is_ours
from tersewire.addon.rewrite.rows import Rounds
from tersewire.addon.store import StoreError
from tersewire.addon.wire.transcript import NOTE, THINKING, Reply


@dataclass(frozen=True, slots=True)
class Answer:
    """All that the provider said to one call of the client."""

    replies: Sequence[Reply]  # one a round
    hidden: Rounds | None = None


def entry_for(rewrite: Rewrite, answer: Answer) -> Entry | None:
    """None if there is nothing to store. Raises one of MALFORMED."""
    tracking, request = rewrite.tracking, rewrite.request
    if tracking is None:
        return None
    parts = request.endpoint.wire.parts([message for reply in answer.replies for message in reply.messages])
    seen = [part for part in parts if not (answer.hidden and is_ours(part))]
    turn = [part for part in seen if part.role == "assistant"]

    entry, place = Entry(request.principal), tracking.place
    if turn and not place.conversation:
        place = pointers.begin(entry, place.opening, tracking.tip, turn)
        rewrite.record.conversation = place.conversation.hex()  # so the first call is listed with the rest
    if answer.hidden:
        for key in reply_keys(tracking.tip, turn):
            entry.rows[place.conversation, rows.ROUNDS + tracking.tip + key] = answer.hidden
        entry.used.add(place.conversation)
    if tracking.signs:
        for signature in (part.text for part in turn if part.kind is THINKING):
            entry.pointers[pointers.signature_key(request.principal, signature)] = Pointer(place.conversation)
    first, last = answer.replies[0], answer.replies[-1]
    if tracking.continuable and last.id:
        hashed = [part for part in seen if part.kind is not NOTE and part.kind is not THINKING]
        owed = answer.hidden["beside"] if answer.hidden else []
        pointer = Previous(place, tracking.tip, hashed, tracking.setup, last.id, owed).pointer()
        entry.pointers |= {pointers.reply_key(request.principal, reply.id): pointer for reply in (first, last)}
    return entry if entry.rows or entry.pointers else None


def store(ledger: Ledger, entry: Entry) -> None:
    """It blocks. What the store refuses, the ledger still holds in memory."""
    while True:
        try:
            return ledger.write(entry)
        except RaceLostError:
            entry.rows.popitem()  # a look-alike of this reply has its least telling key
        except StoreError:
            return None
