"""What each format's splicer offers."""

from abc import ABC, abstractmethod
from collections.abc import Container

from tersewire.addon.wire.json_text import Json

BETWEEN_ROUNDS = "\n\n"  # where a client joins all text into one


class Splicer(ABC):
    """Serves one call. It changes nothing that it is given, and gives back the very object if that needs no change."""

    def __init__(self, hidden: Container[str], deferred: Container[str]) -> None:
        self.hidden, self.deferred = hidden, deferred  # tools, by name
        self.is_first_round = True
        self._shown = 0
        self._places: dict[object, int | None] = {}
        self._has_text = self._needs_gap = False

    @abstractmethod
    def split(self, event: Json) -> tuple[Json, Json]:
        """What the client gets of an event now, and what only if this round is the last. Either may be None."""

    @abstractmethod
    def merge(self, bodies: list[Json]) -> Json:
        """One body of those that did not stream. Its usage is the last one's: the true size of the context."""

    @abstractmethod
    def error_body(self, status: int, error: Json) -> Json:
        """`error` is the provider's own error object, or a message."""

    def error_event(self, status: int, error: Json) -> Json:
        return self.error_body(status, error)

    def next_round(self) -> None:
        self.is_first_round, self._places, self._needs_gap = False, {}, self._has_text

    @property
    def hides(self) -> bool:
        """Whether this round has called a hidden tool so far."""
        return None in self._places.values()

    def place(self, index: object, is_hidden: bool = False) -> int | None:
        """The index that the client sees for one of this round, or None. The first question decides."""
        if index not in self._places:
            self._places[index] = None if is_hidden else self._shown
            self._shown += not is_hidden
        return self._places[index]

    def give_up_place(self, index: object) -> None:
        """For a block that broke off: the next one takes its index."""
        self._shown -= self._places.pop(index, None) is not None

    def continued(self, text: str) -> str:
        """For each piece of text in order."""
        gap, self._needs_gap, self._has_text = BETWEEN_ROUNDS * self._needs_gap, False, True
        return gap + text


def changed(original: Json, /, **fields: Json) -> Json:
    return original if all(original.get(name) == value for name, value in fields.items()) else original | fields
