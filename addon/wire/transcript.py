"""A request or a reply with the provider's shapes taken away. Each part remembers where in the JSON it lives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from msgspec import Struct

from tersewire.addon.wire import json_text
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Role


class PartKind(Enum):
    TEXT = "text"
    CALL = "call"  # `text` is the tool's name
    MEDIA = "media"  # `text` tells it from other media
    COMPACTION = "compaction"  # the model sees nothing before it
    THINKING = "thinking"  # `text` is its signature
    NOTE = "note"  # anything else that the model wrote, or a tool that a result names; `text` tells it from others


TEXT, CALL, MEDIA, COMPACTION, THINKING, NOTE = PartKind
IMAGE = "image"  # the `key` of a tool's image, whose `holder` a text can replace


class Part(Struct, eq=False):
    kind: PartKind
    role: Role
    text: str
    message: int = -1  # its message's index; -1 if the provider holds it and the request doesn't
    node: Json = None  # the block, item or message that it belongs to
    siblings: Json = None  # the list that holds `node`
    holder: Json = None  # `holder[key]` is the text; None if it can't be replaced
    key: str = ""
    call_id: str = ""  # of a call, or of the call that a result answers
    is_error: bool = False
    arguments: Any = None
    by_code: bool = False  # a call that a program made, which will parse the result; the model sees neither
    item_id: str = ""  # by which a later request may name it, in place of repeating it

    def replace(self, text: str) -> None:
        self.holder[self.key] = text


class Tool(Struct, frozen=True):
    name: str
    definition: Json  # holds its `description`
    namespace: str = ""
    node: Json = None
    siblings: Json = None  # the list that holds `node`

    @property
    def is_mcp(self) -> bool:
        return self.namespace.startswith("mcp")

    @property
    def names(self) -> set[str]:
        """Those that a user may know it by: with and without its server's."""
        return {self.name, self.name.rpartition("__")[2], "__".join(filter(None, (self.namespace, self.name)))}


class Envelope(Struct):
    """All of a request but its messages."""

    model: str = ""
    system: Sequence[Part] = ()
    tools: Sequence[Tool] = ()  # only those that the client runs
    choice: Json = None  # what it says of which tool to call
    previous_reply: str = ""  # a delta: the provider holds the history through this reply
    continuable: bool = False  # a later request may be a delta of this one
    linked: bool = False  # the provider keeps only a chain of replies, so a further round must be a delta too
    tools_held: bool = False  # the tools are part of the history, so a delta doesn't repeat them
    head_held: bool = False  # a delta without tools or system prompt: the provider keeps those that we sent first
    history_hidden: bool = False  # the provider holds a history that we can't follow
    may_clear: bool = False  # the provider or a gateway may drop old results by itself
    free_choice: bool = True  # the model may call any tool
    single_reply: bool = True  # one candidate, in this response
    binds_thinking: bool = False  # the request asks for signatures to be tied to their prefix
    has_token: bool = False  # it continues an earlier request by a token, so its history must go out as that one's did


@dataclass(slots=True)
class Reply:
    id: str = ""
    messages: list[Json] = field(default_factory=list)  # as a later request would repeat them
    usage: Usage | None = None
    dropped_thinking: bool = False  # because what came before it had changed
    cut_short: bool = False  # it stopped for a reason that the client must hear, such as a limit or a refusal
    model: str = ""
    error: int = 0  # if it failed after its 200, the status that says how
    is_counted: bool = True  # its usage, if it has one, covers all that came
    unfinished: str = ""  # text that came, but is in none of `messages`


def parsed_arguments(arguments: Json) -> dict[str, Any]:
    """A call's arguments, whether they came as an object, as JSON in a string, or as raw text."""
    if isinstance(arguments, str):
        try:
            arguments = json_text.loads(arguments or "{}")
        except ValueError:
            return {"input": arguments}
    return arguments if isinstance(arguments, dict) else {} if arguments is None else {"input": arguments}
