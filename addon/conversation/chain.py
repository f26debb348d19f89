"""The running hash of a conversation. Stored keys are made of it, so what is hashed, and how, must never change.

Only roles, text, media, and each call's name and parsed arguments count: clients change all else between calls.
"""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from hashlib import sha256

from tersewire.addon.wire.json_text import canonical
from tersewire.addon.wire.transcript import CALL, IMAGE, MEDIA, NOTE, TEXT, THINKING, Part

HASH_BYTES = 16
_SHORTEST_MARK = 12
_SUMMARY_REQUEST = re.compile(
    r"summar\w+ [^\n]{0,60}\bconversation|checkpoint compaction|<state_snapshot>|for continuing our conversation"
)


def digest(*pieces: bytes | str) -> bytes:
    """Of pieces that can't run into each other."""
    found = sha256()
    for piece in pieces:
        data = piece if isinstance(piece, bytes) else piece.encode("utf-8", "surrogatepass")
        found.update(b"%d:%b" % (len(data), data))
    return found.digest()[:HASH_BYTES]


class Chain:
    """The parts of a history but for system messages. It only grows."""

    def __init__(self, start: bytes, secret: int = 0) -> None:
        self.parts: list[Part] = []
        self.hashes = [start]  # hashes[n] covers the first n parts
        self.texts: list[int] = []  # the parts that get a row
        self.images: list[int] = []  # those of tools, for which a text can stand in
        self.turns: list[range] = []  # each run of the assistant's parts
        self.calls: dict[int, Part] = {}  # each result's call
        self.named_tools: set[str] = set()
        self.signed: tuple[str, range] | None = None  # the newest signature, and its turn
        self.chars = 0
        # The halves of the hashes that are not stored, folded into one: only who has the whole history can know it.
        self.secret = secret
        self.secrets_before: dict[int, int] = {}  # as it was before each turn, by the turn's first part
        self._by_id: dict[str, Part] = {}
        self._by_name: dict[str, deque[Part]] = defaultdict(deque)

    @property
    def tip(self) -> bytes:
        return self.hashes[-1]

    @property
    def asks_for_summary(self) -> bool:
        """The client is about to compact this history, by the words that the known ones use for it."""
        last = self.parts[-1] if self.turns else None
        return bool(last and last.role == "user" and _SUMMARY_REQUEST.search(last.text[:4000].lower()))

    def extend(self, parts: Sequence[Part]) -> None:
        for part in parts:
            index = len(self.parts)
            if part.role == "assistant":
                self._join_turn(index, part)
            elif part.role == "tool":
                self._pair(index, part)
                self.images += [index] * (part.kind is MEDIA and part.key == IMAGE)
            self.parts.append(part)
            self.hashes.append(self._hash(index, part))

    def length_at(self, tip: bytes) -> int:
        """How many parts a request with this tip had, at least; -1 if this history does not extend it."""
        return self.hashes.index(tip) if tip in self.hashes else -1

    def turn_keys(self, turn: range) -> list[bytes]:
        return reply_keys(self.hashes[turn.start], self.parts[turn.start : turn.stop])

    def user_turn_start(self) -> int:
        """Where the person last spoke with no tool round open. All thinking before that is of finished turns."""
        stop = len(self.parts)
        for turn in reversed(self.turns):
            if stop > turn.stop and all(part.role == "user" for part in self.parts[turn.stop : stop]):
                return stop
            stop = turn.start
        return 0

    def _join_turn(self, index: int, part: Part) -> None:
        if self.turns and self.turns[-1].stop == index:
            self.turns[-1] = range(self.turns[-1].start, index + 1)
        else:
            self.turns.append(range(index, index + 1))
            self.secrets_before[index] = self.secret
            self._by_name.clear()
        turn = self.turns[-1]
        if part.kind is THINKING:
            self.signed = part.text, turn
        elif self.signed and self.signed[1].start == turn.start:
            self.signed = self.signed[0], turn
        if part.kind is CALL:
            self._by_id[part.call_id] = part
            self._by_name[part.text].append(part)
            self.named_tools.add(part.text)

    def _pair(self, index: int, part: Part) -> None:
        """By id or, where there are none, by name and order."""
        if part.kind is NOTE:
            self.named_tools.add(part.text)
        elif not part.call_id:
            return
        elif index - 1 in self.calls and part.node is not None and part.node is self.parts[-1].node:
            self.calls[index] = self.calls[index - 1]
        elif part.call_id in self._by_id:
            self.calls[index] = self._by_id[part.call_id]
        elif waiting := self._by_name.get(part.call_id):
            self.calls[index] = waiting.popleft()

    def _hash(self, index: int, part: Part) -> bytes:
        kind, text = part.kind, part.text
        if kind is TEXT and text and not text.isspace():
            self.texts.append(index)
        elif kind is THINKING or kind is NOTE or (kind is TEXT and part.role != "tool"):  # clients drop blank text
            return self.tip
        elif kind is CALL:
            text = f"{text}\0{canonical(part.arguments)}"
        if kind is TEXT or kind is CALL:
            self.chars += len(text)
        running = sha256(self.tip + f"{part.role} {kind.value}\0".encode())
        running.update(text.encode("utf-8", "surrogatepass"))
        whole = running.digest()
        self.secret ^= int.from_bytes(whole[HASH_BYTES:])
        return whole[:HASH_BYTES]


def detach(part: Part) -> None:
    """Lets go of the parsed JSON, which is four times as large as its bytes. `key` then says if it can be replaced."""
    part.key = part.key if part.holder is not None else ""
    part.node = part.siblings = part.holder = None
    if part.kind is MEDIA:
        part.text = digest(part.text).hex()


def identity(part: Part) -> tuple[object, ...]:
    """Equal for detached parts that we would treat alike."""
    arguments = canonical(part.arguments) if part.kind is CALL else ""
    return part.kind, part.role, part.text, part.call_id, part.is_error, part.by_code, bool(part.key), arguments


def reply_keys(prefix: bytes, reply: Sequence[Part]) -> list[bytes]:
    """Names for a reply that outlast what clients do to it, the most telling first.

    A signature or a call's id tells it from a look-alike, and an item's id serves a client that sends only that. The
    last key serves clients that keep neither.
    """
    words = "".join("".join(part.text.split()) for part in reply if part.kind is TEXT)
    calls = [part for part in reply if part.kind is CALL]
    gist = digest(prefix, words, *(call.text for call in calls))
    marks = [part.text for part in reply if part.kind is THINKING][:1] + [call.call_id for call in calls[:1]]
    by_content = digest(gist, "arguments", *(canonical(call.arguments) for call in calls))
    # Small servers number their calls from 0 in every reply, which tells nothing.
    by_mark = [digest(gist, "mark", mark) for mark in marks if len(mark) >= _SHORTEST_MARK]
    items = [part.item_id for part in reply if len(part.item_id) >= _SHORTEST_MARK]
    return [*by_mark, *(digest(prefix, "item", item) for item in items[:1] + items[1:][-1:]), by_content]
