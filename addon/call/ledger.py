"""The store's ledger, with a memory of what was read and a backlog of what could not be written.

So sent text stays the same while the store is locked, full, down or replaced, and is stored when it returns.
"""

import itertools
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from cachetools import LRUCache

from tersewire.addon.conversation.book import ITEM_BYTES, UNSAVED, Book, Recalled
from tersewire.addon.store import StaleError, Store, StoreError
from tersewire.addon.store.folders import BACKLOG_FILES
from tersewire.addon.store.ledger import Entry, LedgerRow, Page, Pointer

_MOST_WAITING = 50_000
_CATCHING_UP_SECONDS = 20  # after an outage, by when the other replicas have stored what they held back
_TRUSTED_SECONDS = 3  # no longer, since no commit checks what other processes have learned of the user

_counter = itertools.count(1)


def _bounded[K, V](budget: int, size_of: Callable[[V], int]) -> LRUCache[K, V]:
    """The newest item stays, even if it is over the budget by itself."""
    return LRUCache(budget, lambda value: min(size_of(value), budget))


class Ledger:
    """Safe to use from any thread. All but `hold` and `note` block."""

    def __init__(self, store: Store, memory_bytes: int, backlog_folder: Path | None = None) -> None:
        self._store, self._folder = store, backlog_folder
        self._lock, self._flushing = threading.RLock(), threading.Lock()
        self._books: LRUCache[bytes, Book] = _bounded(memory_bytes * 3 // 4, lambda book: book.size)
        self._pointers: LRUCache[bytes, Pointer] = _bounded(memory_bytes // 4, lambda one: ITEM_BYTES + len(one.value))
        # What is not in the store yet may not be evicted.
        self._held: dict[int, Entry] = {}
        self._held_books: dict[bytes, Book] = {}
        self._held_pointers: dict[bytes, Pointer] = {}
        self._refused: list[Entry] = []
        self._notes = Entry("")
        self._file_name = BACKLOG_FILES.replace("*", secrets.token_hex(8))
        self._files: set[Path] = set()
        self._has_adopted = False

    def read(self, principal: str, conversations: Iterable[bytes], keys: Sequence[bytes] = ()) -> Recalled:
        """One round trip. If the store can't be read, gives what is in memory."""
        self._adopt_backlogs()
        with self._lock:
            recalled = Recalled({each: self._book(each) for each in conversations if each})
            since = {each: book.version for each, book in recalled.books.items()}
            held = {key: self._held_pointers[key] for key in keys if key in self._held_pointers}
        lost = Entry(principal)
        try:
            found = self._store.ledger.read(since, keys)
        except StoreError as error:
            recalled.failure = error.kind
        else:
            recalled.pointers = found.pointers
        is_just_back = time.monotonic() < self._store.database.back_at + _CATCHING_UP_SECONDS
        recalled.may_lack_rows = bool(recalled.failure) or is_just_back
        with self._lock:
            for each, book in recalled.books.items():
                if not recalled.failure:
                    self._catch_up(each, book, found.pages[each], since[each], lost)
                recalled.versions[each] = book.version
            for key in keys:
                if key in held and not (held[key].final and key in recalled.pointers):
                    recalled.pointers[key] = held[key]
                elif key in recalled.pointers:
                    self._pointers[key] = recalled.pointers[key]
                elif remembered := self._pointers.get(key):
                    recalled.pointers[key] = remembered
                    if not recalled.failure:
                        lost.pointers[key] = remembered
        if lost.rows or lost.pointers:
            self.hold(lost)
            self.save(lost)
        return recalled

    def remembered(self, conversations: Iterable[bytes], keys: Sequence[bytes]) -> Recalled | None:
        """With no round trip, if these were read just now. Their commit will tell if another process has written."""
        if self._store.database.kind != "sqlite":  # among replicas, that would be the rule and not the exception
            return None
        with self._lock:
            books = {each: self._book(each) for each in conversations if each}
            if any(time.monotonic() > book.read_at + _TRUSTED_SECONDS for book in books.values()):
                return None
            known = ((key, self._held_pointers.get(key) or self._pointers.get(key)) for key in keys)
            versions = {each: book.version for each, book in books.items()}
            return Recalled(books, versions, {key: pointer for key, pointer in known if pointer}, is_read=False)

    def commit(self, entry: Entry, rebases: tuple[bytes, ...], is_read: bool) -> None:
        """Raises StoreError, or StaleError if another request has decided one of these rows or made another rebase.

        Unless the entry was decided on a read, any other write makes it stale.
        """
        if self._refused and (failure := self.flush()):
            raise failure
        while True:
            try:
                return self._written(entry, self._store.ledger.write(entry))
            except StaleError:
                if not is_read:
                    raise
                recalled = self.read(entry.principal, entry.seen)
                if recalled.failure or recalled.versions == entry.seen:
                    raise StoreError(recalled.failure or "store_error", "The store could not be read") from None
                books, entry.seen = recalled.books, recalled.versions
                if any(book.rebases != rebases for book in books.values()) or any(
                    key in books[each].rows for each, key in entry.rows if each in books
                ):
                    raise

    def note(self, pointers: dict[bytes, Pointer]) -> None:
        """For what no sent text depends on. This process knows it at once, and the store at the next `flush`."""
        with self._lock:
            self._held_pointers |= pointers
            self._notes.pointers |= pointers

    def hold(self, entry: Entry) -> None:
        """Makes an entry known to this process at once. Call `save` next."""
        entry.seen, version = {}, UNSAVED + next(_counter)
        with self._lock:
            self._held[id(entry)] = entry
            for (conversation, key), value in entry.rows.items():
                self._held_books[conversation] = book = self._book(conversation)
                book.add(key, LedgerRow(value, version))
            self._held_pointers |= entry.pointers

    def save(self, entry: Entry, is_refused: bool = False) -> None:
        """Writes what is held. If the store refuses, it waits in the backlog."""
        with suppress(StoreError):
            if not (is_refused or (self._refused and self.flush())):
                self._written(entry, self._store.ledger.write(entry))
                return
        with self._lock:
            self._refused.append(entry)
            if len(self._refused) > _MOST_WAITING:
                self._store.faults.report("backlog_full", "The store was out of use for too long to keep all rows")
                self._written(self._refused.pop(0), {})
            if self._folder:  # so that it outlives this process, unless the disk is the trouble
                with suppress(OSError), (path := self._folder / self._file_name).open("ab") as file:
                    self._files.add(path)
                    data = msgspec.msgpack.encode(entry)
                    file.write(len(data).to_bytes(4) + data)

    def flush(self) -> StoreError | None:
        """Writes the backlog in order, and then the notes. Gives the store's error if some of it is left."""
        with self._flushing:
            while self._refused:
                entry = self._refused[0]
                try:
                    versions = self._store.ledger.write(entry)
                except StoreError as error:
                    return error
                with self._lock:
                    self._written(self._refused.pop(0), versions)
            with self._lock:
                while self._files and not self._refused:
                    with suppress(OSError):
                        self._files.pop().unlink()
                notes, self._notes = self._notes, Entry("")
            try:
                self._written(notes, self._store.ledger.write(notes))
            except StoreError:
                with self._lock:
                    self._notes.pointers = notes.pointers | self._notes.pointers
        return None

    def close(self) -> None:
        with self._lock:
            waiting = {id(entry) for entry in self._refused}
            unsaved = [entry for entry in self._held.values() if id(entry) not in waiting]
        self.flush()
        for entry in unsaved:
            self.save(entry)

    def _book(self, conversation: bytes) -> Book:
        book = self._held_books.get(conversation) or self._books.get(conversation) or Book()
        self._books[conversation] = book  # anew, since it grows
        return book

    def _catch_up(self, conversation: bytes, book: Book, page: Page, since: int, lost: Entry) -> None:
        if page.version < since:  # the store was purged or replaced
            lost.rows |= {(conversation, key): row.value for key, row in book.rows.items()}
            book.note_loss()
            return
        revision = book.revision
        for key, row in page.rows.items():
            book.add(key, row)
        if book.revision != revision:
            message = "While the store was out of use, two processes sent different text for one conversation"
            self._store.faults.report("sent_text_differed", message)
        book.version, book.read_at = max(book.version, page.version), time.monotonic()

    def _written(self, entry: Entry, versions: dict[bytes, int]) -> None:
        with self._lock:
            # Without `seen`, some of these rows may have lost to earlier ones, so only a read can tell.
            for conversation, version in versions.items():
                if (book := self._book(conversation)).version == entry.seen.get(conversation):
                    for (each, key), value in entry.rows.items():
                        if each == conversation:
                            book.add(key, LedgerRow(value, version))
                    book.version = version
            for key, pointer in entry.pointers.items():
                self._pointers[key] = pointer
                if self._held_pointers.get(key) is pointer:
                    del self._held_pointers[key]
            self._held.pop(id(entry), None)
            if not self._held:
                self._held_books.clear()

    def _adopt_backlogs(self) -> None:
        """Those of processes that ended while the store was out of use."""
        if self._has_adopted or self._folder is None:
            return
        with self._lock:
            for path in () if self._has_adopted else self._folder.glob(BACKLOG_FILES):
                self._files.add(path)
                with suppress(OSError, msgspec.DecodeError), path.open("rb") as file:
                    while size := int.from_bytes(file.read(4)):
                        self.hold(entry := msgspec.msgpack.decode(file.read(size), type=Entry))
                        self._refused.append(entry)
            self._has_adopted = True
        self.flush()
