"""What a request is told of the ledger: its conversation's rows, and the pointers that it asked for."""

import itertools
import math

from msgspec import Struct

from tersewire.addon.conversation.chain import HASH_BYTES
from tersewire.addon.conversation.rows import REBASE, ROUNDS
from tersewire.addon.store.ledger import LedgerRow, Pointer

ITEM_BYTES, _LEAST_BOOK_BYTES = 300, 32_000  # what Python spends besides the values
UNSAVED = 2**62  # a version above all of the store's

_revisions = itertools.count(1)


class Book:
    """The rows of one conversation and its forks, as far as this process knows them."""

    def __init__(self) -> None:
        self.rows: dict[bytes, LedgerRow] = {}
        self.version = 0  # of the store's copy, when it was last read
        self.read_at = -math.inf  # by the monotonic clock
        self.rebases: tuple[bytes, ...] = ()
        self.rounds: set[bytes] = set()  # the hashes after which there are hidden rounds
        self.revision = next(_revisions)  # changes when a row does, which only a fault brings about
        self.was_lost = False  # by the store, so the cuts that it cites must be stored again
        self.size = _LEAST_BOOK_BYTES

    def add(self, key: bytes, row: LedgerRow) -> None:
        if known := self.rows.get(key):
            if row.version >= UNSAVED:
                return
            if known.value != row.value:
                self.revision = next(_revisions)
        else:
            self.size += ITEM_BYTES + len(row.value)
        self.rows[key] = row
        if key.startswith(REBASE) and not known:
            self.rebases += (key,)
        elif key.startswith(ROUNDS):
            self.rounds.add(key[1 : 1 + HASH_BYTES])

    def note_loss(self) -> None:
        self.version, self.revision, self.was_lost = 0, next(_revisions), True


class Recalled(Struct):
    books: dict[bytes, Book] = {}
    versions: dict[bytes, int] = {}
    pointers: dict[bytes, Pointer] = {}
    failure: str = ""  # the store's fault, if all this is from memory
    may_lack_rows: bool = False  # that, or other replicas may still be storing what they decided in an outage
    is_read: bool = True  # else the store was not asked
