"""The history that engines are shown. It is kept between calls, so that their indexes of it are made only once."""

from dataclasses import dataclass, field

from tersewire.addon.recent import Recent
from tersewire.addon.rewrite.view import View
from tersewire.addon.wire.transcript import CALL, COMPACTION
from tersewire.engines.blocks import Call
from tersewire.engines.history import History, Shown

_ENTRY_CHARS, _HISTORY_CHARS = 600, 10_000  # what Python spends besides the text
_PARTS_SEARCHED = 200  # one that is further back than this is made again


@dataclass(slots=True)
class Kept:
    history: History = field(default_factory=History)
    size: int = _HISTORY_CHARS


type Histories = Recent[bytes, Kept]


def histories() -> Histories:
    return Recent(4_000_000)


class HistoryCursor:
    """Walks a request's parts. It takes the history that it resumes, so no two requests ever share one."""

    def __init__(self, view: View, citable: bool) -> None:
        self._view, self._citable = view, citable
        self._kept, self._length = Kept(), 0
        self._epoch = view.epoch

    def resume(self, kept: Histories, opening: bytes, at_most: int) -> None:
        for length in range(at_most, max(at_most - _PARTS_SEARCHED, -1), -1):
            if found := kept.take(self._key(opening, length)):
                self._kept, self._length = found, length
                return

    def copy(self, kept: Histories, opening: bytes) -> None:
        """For a delta that only counts tokens, and must leave the history to the real call."""
        if found := kept.get(self._key(opening, 0)):
            self._kept.history.entries += found.history.entries

    def before(self, index: int) -> History:
        view = self._view
        for at in range(self._length, index):
            part = view.chain.parts[at]
            if at in view.keys:
                self._kept.history.entries.append(Shown(view.chain.block(at), view.sent_text(at), self._citable))
                self._kept.size += _ENTRY_CHARS + len(part.text)
            elif part.kind is CALL and self._citable:
                self._kept.history.entries.append(Call(part.text, part.arguments))
                self._kept.size += _ENTRY_CHARS + len(str(part.arguments))
            elif part.kind is COMPACTION:
                self._kept = Kept()
        self._length = max(index, self._length)
        return self._kept.history

    def keep(self, kept: Histories, opening: bytes) -> None:
        if self._epoch == self._view.epoch:
            self.before(len(self._view.chain.parts))
            kept.put(self._key(opening, self._length), self._kept, self._kept.size)

    def _key(self, opening: bytes, length: int) -> bytes:
        return opening + bytes([self._citable]) + self._view.chain.hashes[length] + self._epoch
