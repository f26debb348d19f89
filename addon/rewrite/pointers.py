"""What leads to a conversation before it is known: its opening, its first reply, a reply's id, a signature.

Many conversations open alike under different settings. So an opening is named by its text and its decisions, and a
conversation by its opening and its first reply.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tersewire.addon.rewrite.chain import Chain, digest, reply_keys
from tersewire.addon.rewrite.ledger import Entry, Ledger, Pointer
from tersewire.addon.rewrite.rows import Beside, Setup
from tersewire.addon.wire import json_text
from tersewire.addon.wire.transcript import Part, PartKind


@dataclass(frozen=True, slots=True)
class Place:
    conversation: bytes = b""  # none until there is a first reply
    opening: bytes = b""  # none if the opening went out without us


@dataclass(frozen=True, slots=True)
class Previous:
    """What a delta leaves out."""

    place: Place
    tip: bytes  # of the request that was answered
    reply: Sequence[Part] = ()  # as the client saw it
    setup: Setup = field(default_factory=Setup)
    provider_id: str = ""  # of the last round, which the client may know under the first one's id
    owed: Sequence[Beside] = ()  # the provider still waits for these results

    def pointer(self) -> Pointer:
        reply = [[p.kind.value, p.role, p.text, p.call_id, json_text.dumps(p.arguments).decode()] for p in self.reply]
        value = {
            "conversation": self.place.conversation.hex(),
            "opening": self.place.opening.hex(),
            "tip": self.tip.hex(),
            "reply": reply,
            "setup": self.setup,
            "providerId": self.provider_id,
            "owed": self.owed,
        }
        return Pointer(self.place.conversation or self.place.opening, value, final=False)


def reply_key(principal: str, reply_id: str) -> bytes:
    return digest("reply", principal, reply_id)


def signature_key(principal: str, signature: str) -> bytes:
    return digest("signature", principal, signature)


def opening_key(tip: bytes) -> bytes:
    return digest("opening", tip)


def find_previous(ledger: Ledger, entry: Entry, reply_id: str) -> Previous | None:
    pointer = ledger.follow([reply_key(entry.principal, reply_id)], entry)
    if pointer is None:
        return None
    value = pointer.value
    place = Place(bytes.fromhex(value["conversation"]), bytes.fromhex(value["opening"]))
    reply = [
        Part(PartKind(kind), role, text, call_id=call_id, arguments=json_text.loads(arguments))
        for kind, role, text, call_id, arguments in value["reply"]
    ]
    return Previous(place, bytes.fromhex(value["tip"]), reply, value["setup"], value["providerId"], value["owed"])


def locate(ledger: Ledger, entry: Entry, chain: Chain) -> Place:
    """For a request that holds its whole history."""
    if not chain.turns:
        return Place()
    first = chain.turns[0]
    keys = chain.turn_keys(first)
    if pointer := ledger.follow(keys, entry):
        return Place(pointer.conversation, bytes.fromhex(pointer.value))
    latest = ledger.follow([opening_key(chain.hashes[first.start])], entry)
    return _begin(entry, keys, latest.conversation if latest else b"")


def begin(entry: Entry, opening: bytes, tip: bytes, reply: Sequence[Part]) -> Place:
    """Makes an opening final, under its first reply."""
    return _begin(entry, reply_keys(tip, reply), opening)


def _begin(entry: Entry, keys: Sequence[bytes], opening: bytes) -> Place:
    place = Place(digest("conversation", keys[-1], opening), opening)
    entry.pointers |= dict.fromkeys(keys, Pointer(place.conversation, opening.hex()))
    return place
