"""The ledger's keys and the shapes of its values. These are stored: add to them, but change none."""

from base64 import b64encode
from typing import NotRequired, TypedDict

from tersewire.addon.wire.json_text import Json
from tersewire.engines.markers import content_hash
from tersewire.engines.pipeline import Compressed

ROUNDS = b"A"  # + the hash before a reply + one of its `reply_keys`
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


class Setup(TypedDict, total=False):
    """What is decided once for a conversation."""

    tool: AddedTool
    instruction: str
    rewritesSystem: bool
    shortensDescriptions: bool
    untouched: bool  # the provider refused a rewrite


class Rebase(TypedDict, total=False):
    verbatimThrough: str  # a hash in hex: up to it the client's own history goes out, and nothing is added
    rows: dict[str, Json]  # by their keys in hex


class Beside(TypedDict):
    """A retrieve call that the model made beside real ones."""

    call: str  # this and the result are JSON text, so that they come back exactly
    result: str
    anchorsBefore: int  # the calls and signed thinking blocks before it that the client saw
    callsBefore: int


class Rounds(TypedDict):
    """What the client did not see of a reply."""

    messages: str  # JSON text: the whole rounds before the last, each with its results
    beside: list[Beside]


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
