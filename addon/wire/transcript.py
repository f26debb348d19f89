"""A request or a reply with the provider's shapes taken away. Each part remembers where in the JSON it lives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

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
    NOTE = "note"  # anything else that the model wrote; `text` tells it from others


TEXT, CALL, MEDIA, COMPACTION, THINKING, NOTE = PartKind


@dataclass(slots=True, eq=False)
class Part:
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

    def replace(self, text: str) -> None:
        self.holder[self.key] = text


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    definition: Json  # holds its `description`
    is_mcp: bool = False


@dataclass(slots=True)
class Transcript:
    model: str
    messages: list[Json]
    parts: list[Part]
    system: list[Part]
    tools: Sequence[Tool]  # only those that the client runs
    previous_reply: str = ""  # a delta: the provider holds the history through this reply
    continuable: bool = False  # a later request may be a delta of this one
    linked: bool = False  # the provider keeps only a chain of replies, so a further round must be a delta too
    tools_held: bool = False  # the tools are part of the history, so a delta doesn't repeat them
    unreadable: str = ""  # why this request must go out as it came
    may_clear: bool = False  # the provider may drop old results by itself
    free_choice: bool = True  # the model may call any tool
    single_reply: bool = True  # one candidate, in this response
    binds_thinking: bool = False  # the request asks for signatures to be tied to their prefix
    cached: bool = True
    cache_minutes: float = 60  # providers that cache unasked don't say for how long

    def require_texts(self) -> None:
        """Raises TypeError for a text, name or id of another type, so that no later step has to ask."""
        parts = (*self.system, *self.parts)
        found = [self.previous_reply, *(part.text for part in parts), *(part.call_id for part in parts)]
        found += [text for tool in self.tools for text in (tool.name, tool.definition.get("description") or "")]
        if set(map(type, found)) != {str}:
            raise TypeError("a text is not a string")


@dataclass(slots=True)
class Reply:
    id: str = ""
    messages: list[Json] = field(default_factory=list)  # as a later request would repeat them
    usage: Usage | None = None
    dropped_thinking: bool = False


def parsed_arguments(arguments: Json) -> dict[str, Any]:
    """A call's arguments, whether they came as an object, as JSON in a string, or as raw text."""
    if isinstance(arguments, str):
        try:
            arguments = json_text.loads(arguments or "{}")
        except ValueError:
            return {"input": arguments}
    return arguments if isinstance(arguments, dict) else {} if arguments is None else {"input": arguments}
