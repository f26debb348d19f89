"""The ledger's keys and the shapes of its values. These are stored: add to them, but change none.

A row belongs to a conversation. A pointer leads to one before it is known. Many conversations open alike under
different settings, so an opening is named by its text and its decisions, and a conversation by its opening and its
first reply.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NotRequired, Self, TypedDict

from tersewire.addon.conversation.chain import digest
from tersewire.addon.retrieval.rounds import Beside, Rounds
from tersewire.addon.store import sealing
from tersewire.addon.store.ledger import Entry, Pointer
from tersewire.addon.wire import json_text
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import Part, PartKind
from tersewire.engines.markers import content_hash
from tersewire.engines.pipeline import Compressed

ROUNDS = b"A"  # + the hash before a reply + one of its `reply_keys`, or the `signature_key` of one that broke off
REBASE = b"B"  # + the hash of the request that decided it + a number
DESCRIPTION = b"D"  # + the digest of a tool's name and description
OPENING = b"O"  # all rows of a request with no assistant turn, by their keys in hex
PROMPT = b"P"  # + the digest of a system text
SETUP = b"S"
TEXT = b"T"  # + the hash through a block


class Sent(TypedDict):
    """What goes out in place of a text. A text that goes out as it came has the value None."""

    text: str
    cites: NotRequired[str]  # the hash of the CCR block that its marker redeems
    images: NotRequired[list[str]]  # PNG in base64
    imageTokens: NotRequired[int]
    aged: NotRequired[bool]


class AddedTool(TypedDict):
    description: str
    parameters: Json
    held: bool  # it went into the history, so a delta has it without repeating it


class Loader(TypedDict):
    description: str
    parameters: Json
    names: list[str]  # of the tools that wait for it


class Setup(TypedDict, total=False):
    """What is decided once for a conversation, and what its provider has refused."""

    tool: AddedTool
    loader: Loader
    instruction: str
    rewritesSystem: bool
    shortensDescriptions: bool
    hiddenTools: list[str]  # patterns
    letsProviderDrop: bool  # it may drop thinking that no longer fits its prefix
    refusals: int  # rewrites that the provider refused
    untouched: bool  # too many of those
    neverAges: bool  # it refused a batch
    watched: bool  # sets it apart from one that began alike, and whose text we changed


class Rebase(TypedDict, total=False):
    """Overrides earlier rows, for the requests that extend the one which decided it."""

    verbatimThrough: str  # a hash in hex: up to it the client's own history goes out, and nothing is added
    thinkingDroppedThrough: str  # a hash in hex
    rows: dict[str, Json]  # by their keys in hex
    images: dict[str, str]  # the notice that goes out for each, by the hash through it in hex
    batch: bool  # of aging
    undoesBatch: bool  # that of the same request, which the provider refused


@dataclass(frozen=True, slots=True)
class LedgerPlace:
    conversation: bytes = b""  # none until there is a first reply
    opening: bytes = b""  # none if the opening went out without us

    @classmethod
    def begun(cls, entry: Entry, opening: bytes, first_reply: Sequence[bytes]) -> Self:
        """Makes an opening final, under the keys of its first reply."""
        place = cls(digest("conversation", first_reply[-1], opening), opening)
        entry.pointers |= dict.fromkeys(first_reply, Pointer(place.conversation, encode(opening.hex())))
        return place


@dataclass(frozen=True, slots=True)
class Previous:
    """What a delta leaves out."""

    place: LedgerPlace
    tip: bytes  # of the request that was answered
    reply: Sequence[Part] = ()  # as the client saw it
    setup: Setup = field(default_factory=Setup)
    provider_id: str = ""  # of the last round, which the client may know under the first one's id
    owed: Sequence[Beside] = ()  # the provider still waits for these results
    secret: int | None = 0  # the chain's; format 5 did not keep it

    @classmethod
    def of(cls, pointer: Pointer, reply_id: str) -> Self:
        value = unseal(decode(pointer.value), reply_id)
        place = LedgerPlace(bytes.fromhex(value["conversation"]), bytes.fromhex(value["opening"]))
        reply = [
            Part(PartKind(kind), role, text, call_id=call_id, arguments=json_text.loads(arguments), by_code=any(more))
            for kind, role, text, call_id, arguments, *more in value["reply"]
        ]
        tip = bytes.fromhex(value["tip"])
        return cls(place, tip, reply, value["setup"], value["providerId"], value["owed"], value.get("secret"))

    def pointer(self, reply_id: str) -> Pointer:
        value = {
            "conversation": self.place.conversation.hex(),
            "opening": self.place.opening.hex(),
            "tip": self.tip.hex(),
            "reply": [
                [part.kind.value, part.role, part.text, part.call_id, json_text.dumps(part.arguments).decode()]
                + [True] * part.by_code
                for part in self.reply
            ],
            "setup": self.setup,
            "providerId": self.provider_id,
            "owed": self.owed,
            "secret": self.secret,
        }
        return Pointer(self.place.conversation or self.place.opening, encode(seal(value, reply_id)), final=False)


def reply_key(principal: str, reply_id: str) -> bytes:
    return digest("reply", principal, reply_id)


def signature_key(principal: str, signature: str) -> bytes:
    return digest("signature", principal, signature)


def answered_key(tip: bytes) -> bytes:
    """It exists once we have recorded a signature from a reply to that request."""
    return digest("answered", tip)


def opening_key(tip: bytes) -> bytes:
    return digest("opening", tip)


def lengths_key(principal: str) -> bytes:
    """Of how long a user's conversations were."""
    return digest("lengths", principal)


def sent_for(original: str, result: Compressed) -> Sent | None:
    if result.text == original:
        return None
    sent = Sent(text=result.text)
    if result.cited is not None:
        sent["cites"] = content_hash(result.cited)
    if result.images:
        sent["images"] = [b64encode(page).decode() for page in result.images]
        sent["imageTokens"] = result.image_tokens
    return sent


def encode(value: Json) -> bytes:
    return b"" if value is None else json.dumps(value, ensure_ascii=False).encode("utf-8", "surrogatepass")


def decode(stored: bytes) -> Json:
    """Raises ValueError if it is damaged."""
    value = json.loads(stored) if stored else None
    if not isinstance(value, dict | str | None):
        raise ValueError("a stored value is damaged")
    return value


def seal(value: Json, original: str) -> Json:
    """Encrypts a value under a text that the client sends whenever we need it, so that our disk holds no secret."""
    return None if value is None else {"sealed": b64encode(sealing.seal(encode(value), original)).decode()}


def unseal(stored: Json, original: str) -> Json:
    """Raises ValueError if it is damaged. Format 4 stored values as they are, and format 5 hidden rounds."""
    if stored is None or "sealed" not in stored:
        return stored
    return decode(sealing.unseal(b64decode(stored["sealed"]), original))


def stored_rounds(rounds: Rounds, secret: int | None) -> bytes:
    """They hold text that was cut from the history, so they are sealed under the whole of that."""
    return encode(rounds if secret is None else seal(rounds, str(secret)))
