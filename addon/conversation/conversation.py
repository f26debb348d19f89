"""A Conversation: a history's parts, their keys, and the text that is sent for each.

It stays in memory between calls, so that only new messages are parsed, hashed and decided. It has one owner at a time.
"""

import itertools
import operator
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, cast

from msgspec import Raw
from msgspec.structs import replace

from tersewire.addon.bill.records import Change, Piece
from tersewire.addon.conversation import rows
from tersewire.addon.conversation.book import Book
from tersewire.addon.conversation.chain import HASH_BYTES, Chain, detach, digest, identity
from tersewire.addon.conversation.rows import LedgerPlace, Previous, Rebase, Sent, Setup
from tersewire.addon.conversation.workload import LONGEST_CITABLE
from tersewire.addon.retrieval.rounds import Rounds
from tersewire.addon.store.ledger import Entry, Pointer
from tersewire.addon.wire.format import MALFORMED, Format, thought_in
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.transcript import CALL, COMPACTION, MEDIA, TEXT, THINKING, Part
from tersewire.engines.blocks import Block, Call
from tersewire.engines.classify import classify
from tersewire.engines.history import History, Shown
from tersewire.engines.markers import content_hash

_SUBJECT_CHARS = 200
_PART_BYTES, _LEAST_BYTES = 900, 128_000  # what Python spends besides the text
_REFUSED = ("refusals", "untouched", "neverAges", "watched")  # what of a setup outlasts a return to the client's bytes
_UNKNOWN = object()


class Conversation:
    def __init__(self, principal: str, wire: Format, previous: Previous | None = None) -> None:
        self.principal, self.wire = principal, wire
        self.place = previous.place if previous else LedgerPlace()

        # What the client sent.
        self.messages: list[Raw] = []
        self.request_bytes = 0  # which those keep alive
        self.chain = Chain(previous.tip, previous.secret or 0) if previous else Chain(digest("principal", principal))
        self.starts: list[int] = []  # each message's first part
        self.system: dict[int, list[Part]] = {}  # by message; these are not on the chain
        self.unread: set[int] = set()  # messages of which we had to pass over a piece
        self.pieces: list[Piece] = []
        self._calls: dict[Part, Call] = {}  # one object for a call and its results, as engines see them
        if previous:
            self._add_parts([*previous.reply])
        self.held = len(self.chain.parts)  # of a delta, the parts that only the provider has

        # What the model has been shown, for back-references. A delta takes over that of the call before.
        self._inherited, self._inherited_length, self._inherited_chars = History(), 0, 0
        self.history, self._history_length = self._inherited, 0
        self.shown: list[int] = []  # the part of each entry but those inherited

        self.sent: dict[int, Sent] = {}  # by part; only what differs
        self.book = Book()
        self.known_rebases: tuple[bytes, ...] = ()
        self.undoes_batch = False  # `recall` passes over a batch that this very request made
        self._is_delta = previous is not None
        self.forget()

    def forget(self) -> None:
        """Drops all that was recalled or decided, so that the next `recall` starts over."""
        shown_otherwise, self.sent = self.sent, {}
        self.undecided: list[int] = []
        self.setup: Setup | None = None
        self.rounds: dict[range, Rounds] = {}  # by turn
        self.thinking_from = 0  # the thinking in earlier parts is dropped
        self.image_notices: dict[int, str] = {}  # by part, what goes out in place of an image
        self.changes: dict[int, Change] = {}
        self.is_damaged = False
        self._basis: object = None
        self._citable, self._recalled = True, 0
        self._values: dict[bytes, Json] = {}  # stored values that come before the book's
        self._opening: dict[str, Json] = {}
        self._clear_draft()
        self.clear_history()
        for index in shown_otherwise:
            self.pieces[index] = replace(self.pieces[index], chars=len(self.chain.parts[index].text))

        # What goes out for a message, where that is not the client's bytes.
        self.rendered: dict[int, list[Raw]] = {}
        self.marked: set[int] = set()
        self.stale = set(range(len(self.messages)))

    @property
    def size(self) -> int:
        """About how many bytes it holds: the request, its text with an index, and what we send in its place."""
        text = 2 * self.chain.chars + 1.5 * self._inherited_chars + _PART_BYTES * len(self.chain.parts)
        return max(int(self.request_bytes + text), _LEAST_BYTES)

    # Reading a request

    @property
    def is_resumable(self) -> bool:
        """An opening is decided afresh, and a reply that the client has begun may still grow."""
        turns = self.chain.turns
        return bool(turns) and turns[-1].stop < len(self.chain.parts) and not self._is_delta

    def may_lead_to(self, messages: list[Raw]) -> bool:
        """A quick look. Marks move, but seldom on all of the last three messages."""
        count = len(self.messages)
        return count <= len(messages) and any(self.messages[at] == messages[at] for at in range(count)[-3:])

    def resume(self, messages: list[Raw]) -> bool:
        """Takes up a request's bytes for the messages so far. False, and nothing changes, unless they say the same."""
        respelled = {}
        for at in itertools.compress(itertools.count(), map(operator.ne, self.messages, messages)):
            unread: set[int] = set()
            parts = self.wire.parts([messages[at]], unread)
            for part in parts:
                detach(part)
            known = (self.chain.parts[index] for index in self.parts_of(range(at, at + 1)))
            if [identity(part) for part in parts if part.role != "system"] != list(map(identity, known)):
                return False
            respelled[at] = [part for part in parts if part.role == "system"], bool(unread)
        for at, (system, is_unread) in respelled.items():
            self.system.pop(at, None)
            self.system |= {at: system} if system else {}
            self.unread = self.unread | {at} if is_unread else self.unread - {at}
        self.stale |= respelled.keys()
        self.messages = messages[: len(self.messages)]
        return True

    def extend(self, messages: list[Raw]) -> None:
        """Parses and hashes those that are new."""
        for at in range(len(self.messages), len(messages)):
            unread: set[int] = set()
            parts = self.wire.parts([messages[at]], unread)
            for part in parts:
                part.message = at
            self.starts.append(len(self.chain.parts))
            self._add_parts([part for part in parts if part.role != "system"])
            if system := [part for part in parts if part.role == "system"]:
                self.system[at] = system
                for part in system:
                    detach(part)
            self.stale.add(at)
            if unread:
                self.unread.add(at)
        self.messages = messages

    def parts_of(self, messages: range) -> range:
        stop = self.starts[messages.stop] if messages.stop < len(self.starts) else len(self.chain.parts)
        return range(self.starts[messages.start], stop)

    def block(self, index: int) -> Block:
        part, call = self.chain.parts[index], self.chain.calls.get(index)
        return Block(part.role, part.text, self._calls[call] if call else None, part.is_error)

    def is_for_code(self, index: int) -> bool:
        """A program will parse this result, and the model never sees it."""
        return index in self.chain.calls and self.chain.calls[index].by_code

    def key(self, index: int) -> bytes:
        return rows.TEXT + self.chain.hashes[index + 1]

    # Recalling what was decided before

    def recall(self, book: Book, opening: Book, setup: Setup | None, bound: bool, citable: bool) -> None:
        """Reads the rows for the parts that are new, or for all if a rebase or the terms have changed."""
        chain, self.book, self.known_rebases = self.chain, book, book.rebases
        rebases = self._rebases_in_force()
        basis = book.revision, rebases, bound, citable
        if basis != self._basis:
            self.forget()
            self._basis, self._citable = basis, citable
            self.clear_history()
            with self._damage_noted():
                self._opening = dict(rows.decode(opening.rows[rows.OPENING].value)) if opening.rows else {}
            if not self.place.conversation:  # a delta of a warm-up is still an opening, so it is set up afresh
                self._opening.pop(rows.SETUP.hex(), None)
            self._values = {bytes.fromhex(key): value for key, value in self._opening.items()}
            if setup is not None:
                self._values[rows.SETUP] = setup
        first, self._recalled = self._recalled, len(chain.parts)
        for turn in chain.turns[bisect_left(chain.turns, first, key=lambda turn: turn.start) :] if book.rounds else ():
            self._find_rounds(turn, bound)
        for rebase in () if first else self._values_of(rebases):
            self._apply(rebase)
        stored = self._stored(rows.SETUP)
        self.setup = None if stored is _UNKNOWN else stored or Setup()
        for index in chain.texts[bisect_left(chain.texts, first) :]:
            sent = self.recall_text(self.key(index), chain.parts[index].text)
            if sent is False:
                self.undecided.append(index)
            else:
                self._show(index, sent)
                if book.was_lost and sent and "cites" in sent:
                    self.cited[sent["cites"]] = self._cited_by(index, sent["cites"])

    def recall_text(self, key: bytes, original: str) -> Sent | Literal[False] | None:
        """False if it has no row that can be read."""
        with self._damage_noted():
            if (stored := self._stored(key)) is not _UNKNOWN:
                sent: Sent | None = rows.unseal(stored, original)
                return sent if sent is None or isinstance(sent["text"], str) else False
        return False

    @property
    def was_seen(self) -> bool:
        return bool(self.chain.turns and (self.book.rows or self._opening))

    def was_sent(self, length: int) -> bool:
        """Whether a request that ended here went out through us, as far as its last text can tell."""
        before = bisect_left(self.chain.texts, length)
        return before > 0 and self.chain.texts[before - 1] not in self.undecided

    @property
    def has_batch(self) -> bool:
        """This request aged history, now or on an earlier try."""
        own = (self._stored(key) for key in self.known_rebases if key.startswith(rows.REBASE + self.chain.tip))
        return any(isinstance(rebase, dict) and rebase.get("batch") for rebase in (self.new_rebase, *own))

    def differs_before(self, end: int) -> bool:
        """Whether the first `end` parts, or what comes before them, would go out changed."""
        return bool(
            (self.setup or {}).keys() - _REFUSED
            or self.thinking_from
            or any(turn.start < end for turn in self.rounds)
            or any(index < end for index in (*self.sent, *self.image_notices))
        )

    def sent_text(self, index: int) -> str:
        return self.sent[index]["text"] if index in self.sent else self.chain.parts[index].text

    def history_before(self, index: int) -> History:
        """What the engines are shown."""
        for at in range(self._history_length, index):
            part = self.chain.parts[at]
            if part.kind is COMPACTION:
                self.history, self.shown = History(), []
            elif part.by_code or self.is_for_code(at):
                continue
            elif part.kind is CALL:
                self.history.entries.append(self._calls[part])
                self.shown.append(at)
            elif part.kind is TEXT and (part.role == "tool" or part.text.strip()):
                sent = self.sent_text(at)
                self.history.entries.append(Shown(self.block(at), sent, self._citable and len(sent) < LONGEST_CITABLE))
                self.shown.append(at)
        self._history_length = max(index, self._history_length)
        return self.history

    def inherit(self, earlier: "Conversation", copied: bool) -> None:
        """For a delta: the history through the call that it continues."""
        if earlier._citable:
            history = earlier.history_before(len(earlier.chain.parts))
            if copied:
                self._inherited.entries += history.entries
            else:
                self._inherited = history
            self._inherited_chars = earlier._inherited_chars + earlier.chain.chars
            self._inherited_length = len(self._inherited.entries)

    # Deciding. Nothing here is final until `entry` is written.

    def decide(self, index: int, sent: Sent | None, cited: str | None = None) -> None:
        """The text for a part. If it had one before, this is a rebase."""
        self.decide_text(self.key(index), self.chain.parts[index].text, sent, cited)
        self._show(index, sent)
        if index < self._history_length:
            self.clear_history()

    def decide_text(self, key: bytes, original: str, sent: Sent | None, cited: str | None = None) -> None:
        self._put(key, rows.seal(sent, original))
        if sent and cited is not None:
            self.cited[sent["cites"]] = cited

    def set_up(self, setup: Setup) -> None:
        self.setup = setup
        self._put(rows.SETUP, setup)
        self.stale |= self.system.keys()

    def leave_as_written(self, end: int) -> None:
        """Has the first `end` parts go out as the client wrote them, with nothing added before them."""
        if self.setup is None:
            self.set_up(Setup())
        for index in self.undecided[: bisect_left(self.undecided, end)]:
            self.decide(index, None)
        del self.undecided[: bisect_left(self.undecided, end)]
        if self.differs_before(end):
            self.rebase(Rebase(verbatimThrough=self.chain.hashes[end].hex()))
            self.setup = self._values[rows.SETUP]
            for index in [index for index in self.sent if index < end]:
                self._show(index, None)
            self.clear_history()

    def drop_thinking(self, end: int) -> None:
        """Of the first `end` parts, for good."""
        if any(part.kind is THINKING for part in self.chain.parts[self.thinking_from : end]):
            self.rebase(Rebase(thinkingDroppedThrough=self.chain.hashes[end].hex()))

    def rebase(self, rebase: Rebase) -> None:
        if "verbatimThrough" in rebase:  # a stored rebase's rows are applied after this, so earlier ones must go
            self.new_rebase.pop("rows", None)
        self._apply(rebase)
        self.new_rebase |= rebase
        self.stale = set(range(len(self.messages)))

    def entry(self) -> tuple[Entry, LedgerPlace]:
        """The transaction that makes all of this final, and the place that it gives an opening."""
        entry, place = Entry(self.principal), self.place
        if owner := place.conversation:
            entry.rows = {(owner, key): rows.encode(value) for key, value in self._new_rows.items()}
            if self.new_rebase:
                prefix = rows.REBASE + self.chain.tip
                number = sum(key.startswith(prefix) for key in self.known_rebases)
                entry.rows[owner, prefix + number.to_bytes(4)] = rows.encode(self.new_rebase)
        else:
            decided = {key.hex(): value for key, value in sorted(self._values.items())}
            place = LedgerPlace(opening=(owner := digest("decisions", self.chain.tip, canonical(decided))))
            entry.rows[owner, rows.OPENING] = rows.encode(decided)
            entry.pointers[rows.opening_key(self.chain.tip)] = Pointer(owner, final=False)
        entry.used = {place.conversation, place.opening} - {b""}
        entry.citations = {(owner, cited): text for cited, text in self.cited.items()}
        return entry, place

    def committed(self, place: LedgerPlace) -> None:
        self.place, self.book.was_lost = place, False
        self._values = {key: value for key, value in self._values.items() if not key.startswith(rows.TEXT)}
        self._clear_draft()

    def _clear_draft(self) -> None:
        self.new_rebase = Rebase()
        self.cited: dict[str, str | None] = {}  # the originals of new cuts, by their hashes
        self._new_rows: dict[bytes, Json] = {}

    def clear_history(self) -> None:
        if len(self._inherited.entries) > self._inherited_length or not self._citable:  # its indexes know too much
            entries = self._inherited.entries[: self._inherited_length] if self._citable else []
            self._inherited, self._inherited_length = History(), len(entries)
            self._inherited.entries += entries
        self.history, self._history_length = self._inherited, 0
        self.shown = []

    def _add_parts(self, parts: list[Part]) -> None:
        first = len(self.chain.parts)
        self.chain.extend(parts)
        for index, part in enumerate(parts, first):
            self.pieces.append(self._piece(index, part))
            detach(part)
            if part.kind is CALL:
                self._calls[part] = Call(part.text, part.arguments)

    def _piece(self, index: int, part: Part) -> Piece:
        key, call = self.chain.hashes[index + 1] + part.kind.value.encode(), self.chain.calls.get(index, part)
        if call.kind is not CALL:
            tool = subject = ""
        else:
            texts = (value for value in call.arguments.values() if isinstance(value, str))
            tool, subject = call.text, str(call.arguments.get("command") or next(texts, ""))[:_SUBJECT_CHARS]
        if part.kind is TEXT or part.kind is COMPACTION:
            source, arguments = ("result", call.arguments or {}) if part.role == "tool" else (part.role, {})
            return Piece(key, source, len(part.text), tool, subject, arguments)
        if part.kind is CALL:
            return Piece(key, "call", len(part.text) + len(str(part.arguments)), tool, subject)
        if part.kind is MEDIA:
            return Piece(key, "image", 0, tool, subject)
        return Piece(key, "thinking", len(thought_in(part)))

    def _show(self, index: int, sent: Sent | None) -> None:
        if sent is None and index not in self.sent:
            return
        part, piece = self.chain.parts[index], self.pieces[index]
        if sent is None:
            del self.sent[index], self.changes[index]
        else:
            self.sent[index] = sent
            key = self.key(index) + hash(sent["text"]).to_bytes(8, signed=True)
            cause = "aging" if sent.get("aged") else ""
            self.changes[index] = Change(
                key,
                part.text,
                sent["text"],
                sent.get("imageTokens", 0),
                cause=cause,
                tool=piece.tool,
                subject=piece.subject,
            )
        self.pieces[index] = replace(piece, chars=len(self.sent_text(index)))
        if part.message >= 0:
            self.stale.add(part.message)

    def _put(self, key: bytes, value: Json) -> None:
        is_taken = key in self._values or key in self.book.rows or key.hex() in self._opening
        if is_taken and self.place.conversation:
            self.new_rebase.setdefault("rows", {})[key.hex()] = value
        else:
            self._new_rows[key] = value
        self._values[key] = value

    def _stored(self, key: bytes) -> Json:
        if key in self._values:
            return self._values[key]
        with self._damage_noted():
            if row := self.book.rows.get(key):
                return rows.decode(row.value)
        return _UNKNOWN

    @contextmanager
    def _damage_noted(self) -> Iterator[None]:
        """A value that can't be read counts as absent, so it is decided again, most likely to the same end."""
        try:
            yield
        except MALFORMED:
            self.is_damaged = True

    def _find_rounds(self, turn: range, bound: bool) -> None:
        chain = self.chain
        if chain.hashes[turn.start] not in self.book.rounds or turn.start < self.held:
            return
        keys = chain.turn_keys(turn)
        if signatures := [chain.parts[index].text for index in turn if chain.parts[index].kind is THINKING]:
            # Another signature is another reply, however alike.
            keys = [*(keys[:1] if bound else keys), rows.signature_key(self.principal, signatures[-1])]
        found = (self._stored(rows.ROUNDS + chain.hashes[turn.start] + key) for key in keys)
        if rounds := next((each for each in found if each is not _UNKNOWN), None):
            with self._damage_noted():
                self.rounds[turn] = rows.unseal(rounds, str(chain.secrets_before[turn.start]))

    def _rebases_in_force(self) -> list[bytes]:
        """In order. A branch that had gone on from a request before its rebase was made never saw that."""
        found, texts = [], self.chain.texts
        for key in self.known_rebases:
            if (length := self.chain.length_at(key[1 : 1 + HASH_BYTES])) >= 0:
                following = bisect_left(texts, length)
                row = self.book.rows.get(self.key(texts[following])) if following < len(texts) else None
                if row is None or row.version >= self.book.rows[key].version:
                    found.append((length, key))
        return [key for _, key in sorted(found)]

    def _values_of(self, keys: list[bytes]) -> list[Rebase]:
        rebases = {key: stored for key in keys if isinstance(stored := self._stored(key), dict)}
        undone = {key[: 1 + HASH_BYTES] for key, rebase in rebases.items() if rebase.get("undoesBatch")}
        if self.undoes_batch:
            undone.add(rows.REBASE + self.chain.tip)
        return [
            cast(Rebase, rebase)
            for key, rebase in rebases.items()
            if not (rebase.get("batch") and key[: 1 + HASH_BYTES] in undone)
        ]

    def _apply(self, rebase: Rebase) -> None:
        chain = self.chain
        if "verbatimThrough" in rebase:
            end, setup = chain.length_at(bytes.fromhex(rebase["verbatimThrough"])), self._stored(rows.SETUP)
            self._values |= dict.fromkeys(map(self.key, chain.texts[: bisect_left(chain.texts, end)]))
            refused = setup if isinstance(setup, dict) else {}
            self._values[rows.SETUP] = {name: refused[name] for name in _REFUSED if name in refused}
            self.rounds = {turn: rounds for turn, rounds in self.rounds.items() if turn.start >= end}
            self.thinking_from = 0
            self.image_notices = {index: notice for index, notice in self.image_notices.items() if index >= end}
        for through, notice in rebase.get("images", {}).items():
            self.image_notices[chain.length_at(bytes.fromhex(through)) - 1] = notice
        if "thinkingDroppedThrough" in rebase:
            end = chain.length_at(bytes.fromhex(rebase["thinkingDroppedThrough"]))
            self.thinking_from = max(self.thinking_from, end)
        self._values |= {bytes.fromhex(key): value for key, value in rebase.get("rows", {}).items()}

    def _cited_by(self, index: int, cited: str) -> str:
        block = self.block(index)
        return block.text if content_hash(block.text) == cited else classify(block)[0].text
