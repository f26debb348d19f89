"""The proof that a change loses nothing: it is decoded again. Filters and engines share it."""

from collections.abc import Callable

from msgspec import Struct


class NotReversible(ValueError):
    """A change did not decode to what it was made from. The pipeline drops the step, and counts it."""


class Decoder(Struct, frozen=True):
    """Undoes a change from the changed text alone, as a reader would."""

    decode: Callable[[str], str]
    # What must come back, where that is less than every character: for JSON, the values.
    meaning: Callable[[str], object] = str

    def restores(self, before: str, after: str) -> bool:
        try:
            return after == before or self.meaning(self.decode(after)) == self.meaning(before)
        except (ValueError, LookupError):
            return False

    def checked(self, before: str, after: str) -> str:
        """Returns `after`, or raises NotReversible."""
        if not self.restores(before, after):
            raise NotReversible
        return after
