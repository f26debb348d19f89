"""What each provider format offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tersewire.addon.wire import json_text
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.transcript import CALL, THINKING, Envelope, Part, Reply, Tool

# What reading JSON of the wrong shape raises.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)

_HARMLESS_EDITS = ("clear_thinking", "compact")  # compaction takes a reference together with what it points at
# By these, OpenAI, OpenRouter, vLLM, Fireworks, Together, Cohere and Ollama may shorten a prompt that is too long.
_TRUNCATING_FIELDS = (
    *("truncation", "truncation_strategy", "truncate", "transforms", "truncate_prompt_tokens", "prompt_truncate_len"),
    *("prompt_truncation", "context_length_exceeded_behavior"),
)
_NOT_TRUNCATING: tuple[Json, ...] = (None, False, [], "", "disabled", "error", "OFF")


class Assembler(ABC):
    """Builds from a stream's events the body that a call without streaming would have returned."""

    done = False  # the event that ends the model's turn has come
    signed = 0  # how many events have brought a signature

    @abstractmethod
    def feed(self, event: Json) -> None: ...

    @abstractmethod
    def body(self) -> Json: ...


class Format(ABC):
    """Any method may raise one of MALFORMED. In a request's list of messages, any may still be unparsed."""

    name: str
    listed = "messages"  # the field that holds the history
    wrappers: tuple[str, ...] = ()  # fields in which the whole request may lie
    content = "content"  # the field of a message that holds its blocks
    mark = b""  # what a message with a cache mark holds; empty where the provider caches unasked
    signs = False  # its models' thinking may be tied to what came before
    keeps_head = False  # the provider keeps the tools and the system prompt for a delta that leaves them out
    text_type = ""  # of a text in a result, if blocks have types
    takes_images = False  # in a tool's result

    @abstractmethod
    def envelope(self, body: Json) -> Envelope: ...

    @abstractmethod
    def message_parts(self, messages: list[Json], index: int) -> list[Part]:
        """Of one parsed message, in order. Every result has at least one."""

    @abstractmethod
    def add_instruction(self, body: Json, text: str) -> None: ...

    @abstractmethod
    def assembler(self) -> Assembler: ...

    @abstractmethod
    def reply(self, body: Json) -> Reply: ...

    def split(self, content: bytes) -> Json:
        """A request, with its messages unparsed."""
        return json_text.split(content, self.listed, self.wrappers)

    def messages(self, body: Json) -> list[Json]:
        if not isinstance(messages := body[self.listed], list):
            raise TypeError("the messages are not a list")
        return messages

    def readable_envelope(self, body: Json) -> tuple[Envelope, bool]:
        """It passes over each field that it can't read, and says whether there was none. It never raises."""
        with suppress(*MALFORMED):
            return _checked_envelope(self.envelope(body)), True
        good = {name: value for name, value in body.items() if name == self.listed or name in self.wrappers}
        for name, value in body.items():
            with suppress(*MALFORMED):
                _checked_envelope(self.envelope(good | {name: value}))
                good[name] = value
        with suppress(*MALFORMED):
            envelope = _checked_envelope(self.envelope(good))
            for part in envelope.system:
                part.holder = body if part.holder is good else part.holder
            return envelope, False
        return Envelope(), False

    def parts(self, messages: list[Json], unread: set[int] | None = None) -> list[Part]:
        """Parses the messages in place. With `unread`, it notes there those of which it had to pass over a piece."""
        parts: list[Part] = []
        for index in range(len(messages)):
            try:
                json_text.opened(messages, index)
                parts += checked(self.message_parts(messages, index))
            except MALFORMED:
                if unread is None:
                    raise
                unread.add(index)
                parts += self._readable_parts(messages[index], index)
        return parts

    def drop_thinking(self, messages: list[Json]) -> None:
        """Takes every signed block out of parsed messages, and a message that held nothing else."""
        thoughts = [part for part in self.parts(messages, set()) if part.kind is THINKING]
        touched = {id(messages[part.message]) for part in thoughts}
        for part in thoughts:
            del part.siblings[position(part.siblings, part.node)]
        messages[:] = [each for each in messages if id(each) not in touched or self.parts([each], set())]

    def remove_tool(self, tool: Tool) -> None:
        at = position(tool.siblings, tool.node)
        del tool.siblings[at]
        if at and (mark := tool.node.get("cache_control")):
            tool.siblings[at - 1].setdefault("cache_control", mark)

    def let_drop_mismatched_thinking(self, body: Json) -> dict[str, str]:
        """Asks the provider to drop thinking that it would refuse, if it can. Gives the headers to add to."""
        return {}

    def replace_image(self, image: Part, text: str) -> None:
        mark = {name: value for name, value in image.holder.items() if name == "cache_control"}
        image.holder.clear()
        image.holder.update({"type": self.text_type} if self.text_type else {}, text=text, **mark)

    def add_images(self, result: Part, pages: Sequence[str]) -> None:
        """Puts PNGs, in base64, after a result's text."""
        raise TypeError(f"{self.name} takes no images in a result")

    def _readable_parts(self, message: Json, index: int) -> Iterator[Part]:
        blocks = message.get(self.content) if isinstance(message, dict) else None
        for block in blocks if isinstance(blocks, list) else ():
            with suppress(*MALFORMED):
                for part in checked(self.message_parts([message | {self.content: [block]}], 0)):
                    part.message, part.siblings = index, blocks if part.node is block else part.siblings
                    yield part


class ToolFormat(Format):
    """A format in which we can offer a tool of our own and answer its calls."""

    @abstractmethod
    def add_tool(self, body: Json, name: str, description: str, parameters: Json) -> None: ...

    @abstractmethod
    def result(self, call: Part, text: str) -> Json:
        """The node that answers a call."""

    @abstractmethod
    def tidy(self, message: Json) -> bool:
        """Takes emptied text out of an assistant's message. False if nothing is left."""

    def awaits_client(self, part: Part) -> bool:
        """Whether the model can't go on until the client has answered this part of its reply."""
        return part.kind is CALL

    def result_messages(self, results: list[Json]) -> list[Json]:
        return results

    def forget_tokens(self, body: Json) -> None:
        """Takes out what holds only for the request as the client made it, before a further round extends that."""

    def resendable(self, body: Json, messages: list[Json]) -> list[Json]:
        """Those of a reply's messages that the provider will take back."""
        return messages

    def continue_from(self, body: Json, reply_id: str) -> None:
        raise TypeError(f"{self.name} has no deltas")


def position(siblings: list[Json], node: Json) -> int:
    """By identity: two blocks may be equal."""
    return next(index for index, sibling in enumerate(siblings) if sibling is node)


def checked(parts: list[Part]) -> list[Part]:
    """Raises TypeError for a text or an id of another type, so that no later step has to ask."""
    for part in parts:
        if type(part.text) is not str or type(part.call_id) is not str:
            raise TypeError("a text is not a string")
    return parts


def _checked_envelope(envelope: Envelope) -> Envelope:
    if not (isinstance(envelope.model, str) and isinstance(envelope.previous_reply, str)):
        raise TypeError("a name is not a string")
    return envelope


def thought_in(part: Part) -> str:
    """What can be read of a thinking block."""
    node = part.node if isinstance(part.node, dict) else {}
    text = node.get("thinking") or node.get("text")
    return text if isinstance(text, str) else ""


def named_tools(nodes: Json, inner: str = "", namespace: str = "") -> list[Tool]:
    """Those of a list that have a name, in the node itself or in its field `inner`. Any other is left as it is."""
    tools = []
    for node in nodes if isinstance(nodes, list) else ():
        definition = node.get(inner) if inner and isinstance(node, dict) else node
        if isinstance(definition, dict) and isinstance(definition.get("name"), str):
            tools.append(Tool(definition["name"], definition, namespace, node, nodes))
    return tools


def made_by_code(call: Json) -> bool:
    return isinstance(caller := call.get("caller"), dict) and caller.get("type", "direct") != "direct"


def may_clear(fields: Json) -> bool:
    """Whether a request lets anyone on its way drop old text. Gateways pass these fields between formats."""
    management = fields.get("context_management") or ()
    edits = management.get("edits") or () if isinstance(management, dict) else management
    return (
        any(not (isinstance(edit, dict) and str(edit.get("type")).startswith(_HARMLESS_EDITS)) for edit in edits)
        or any(fields.get(name) not in _NOT_TRUNCATING for name in _TRUNCATING_FIELDS)
        or ("plugins" in fields and "context-compression" in canonical(fields["plugins"]))
    )
