"""What each provider format offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import CALL, Part, Reply, Transcript

# What reading JSON of the wrong shape raises.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


class Assembler(ABC):
    """Builds from a stream's events the body that a call without streaming would have returned."""

    done = False  # the event that ends the model's turn has come

    @abstractmethod
    def feed(self, event: Json) -> None: ...

    @abstractmethod
    def body(self) -> Json: ...


class Format(ABC):
    """Any method may raise one of MALFORMED."""

    name: str
    takes_images = False  # in a tool's result

    @abstractmethod
    def read(self, body: Json) -> Transcript: ...

    @abstractmethod
    def parts(self, messages: list[Json]) -> list[Part]:
        """In order, system messages included. Every result has at least one."""

    @abstractmethod
    def add_instruction(self, body: Json, text: str) -> None: ...

    @abstractmethod
    def assembler(self) -> Assembler: ...

    @abstractmethod
    def reply(self, body: Json) -> Reply: ...

    def add_images(self, result: Part, pages: Sequence[str]) -> None:
        """Puts PNGs, in base64, after a result's text."""
        raise TypeError(f"{self.name} takes no images in a result")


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

    def messages(self, body: Json) -> list[Json]:
        messages: list[Json] = body["messages"]
        return messages

    def resendable(self, body: Json, messages: list[Json]) -> list[Json]:
        """Those of a reply's messages that the provider will take back."""
        return messages

    def continue_from(self, body: Json, reply_id: str) -> None:
        raise TypeError(f"{self.name} has no deltas")


def position(siblings: list[Json], node: Json) -> int:
    """By identity: two blocks may be equal."""
    return next(index for index, sibling in enumerate(siblings) if sibling is node)
