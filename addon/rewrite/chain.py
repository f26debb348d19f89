"""The running hash of a conversation. Stored keys are made of it, so what is hashed, and how, must never change.

Only roles, text, media, and each call's name and parsed arguments count: clients change all else between calls.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from hashlib import sha256

from tersewire.addon.wire.json_text import canonical
from tersewire.addon.wire.transcript import CALL, NOTE, TEXT, THINKING, Part
from tersewire.engines.blocks import Block, Call

HASH_BYTES = 16
_SHORTEST_MARK = 12


def digest(*pieces: bytes | str) -> bytes:
    """Of pieces that can't run into each other."""
    found = sha256()
    for piece in pieces:
        data = piece if isinstance(piece, bytes) else piece.encode("utf-8", "surrogatepass")
        found.update(b"%d:%b" % (len(data), data))
    return found.digest()[:HASH_BYTES]


class Chain:
    def __init__(self, start: bytes, parts: Sequence[Part]) -> None:
        self.parts = [part for part in parts if part.role != "system"]
        self.hashes = [start]  # hashes[n] covers the first n parts
        self.texts: list[int] = []  # the parts that get a row
        self.turns: list[range] = []  # each run of the assistant's parts
        self.chars = 0
        self._calls: dict[int, Part] = {}
        self._hash_parts()

    @property
    def tip(self) -> bytes:
        return self.hashes[-1]

    def newest_signed(self) -> tuple[str, range] | None:
        """The newest signature, and the turn that holds it."""
        for turn in reversed(self.turns):
            for index in reversed(turn):
                if self.parts[index].kind is THINKING:
                    return self.parts[index].text, turn
        return None

    def turn_keys(self, turn: range) -> list[bytes]:
        return reply_keys(self.hashes[turn.start], self.parts[turn.start : turn.stop])

    def block(self, index: int) -> Block:
        part = self.parts[index]
        if part.role != "tool":
            return Block(part.role, part.text)
        self._calls = self._calls or _pair(self.parts)
        call = self._calls.get(index)
        return Block("tool", part.text, Call(call.text, call.arguments) if call else None, part.is_error)

    def _hash_parts(self) -> None:
        running, turn_start = self.tip, -1
        for index, part in enumerate(self.parts):
            kind, role, text = part.kind, part.role, part.text
            if (role == "assistant") != (turn_start >= 0):
                if turn_start >= 0:
                    self.turns.append(range(turn_start, index))
                turn_start = index if role == "assistant" else -1
            if kind is TEXT and text and not text.isspace():
                self.texts.append(index)
            elif kind is THINKING or kind is NOTE or (kind is TEXT and role != "tool"):  # clients drop blank text
                self.hashes.append(running)
                continue
            elif kind is CALL:
                text = f"{text}\0{canonical(part.arguments)}"
            if kind is TEXT or kind is CALL:
                self.chars += len(text)
            # `_value_`, since `value` is a property, and this is the hottest loop there is.
            labelled = f"{role} {kind._value_}\0{text}".encode("utf-8", "surrogatepass")
            running = sha256(running + labelled).digest()[:HASH_BYTES]
            self.hashes.append(running)
        if turn_start >= 0:
            self.turns.append(range(turn_start, len(self.parts)))


def reply_keys(prefix: bytes, reply: Sequence[Part]) -> list[bytes]:
    """Names for a reply that outlast what clients do to it, the most telling first.

    A signature or a call's id tells it from a look-alike. The last key serves clients that keep neither.
    """
    words = "".join("".join(part.text.split()) for part in reply if part.kind is TEXT)
    calls = [part for part in reply if part.kind is CALL]
    gist = digest(prefix, words, *(call.text for call in calls))
    marks = [part.text for part in reply if part.kind is THINKING][:1] + [call.call_id for call in calls[:1]]
    by_content = digest(gist, "arguments", *(canonical(call.arguments) for call in calls))
    # Small servers number their calls from 0 in every reply, which tells nothing.
    return [digest(gist, "mark", mark) for mark in marks if len(mark) >= _SHORTEST_MARK] + [by_content]


def _pair(parts: Sequence[Part]) -> dict[int, Part]:
    """Each result's call: by id or, where there are none, by name and order."""
    by_id: dict[str, Part] = {}
    by_name: dict[str, deque[Part]] = defaultdict(deque)
    calls: dict[int, Part] = {}
    for index, part in enumerate(parts):
        if part.kind is CALL:
            if index and parts[index - 1].role != "assistant":
                by_name.clear()
            by_id[part.call_id] = part
            by_name[part.text].append(part)
        elif part.role == "tool" and part.call_id:
            if index - 1 in calls and part.node is not None and part.node is parts[index - 1].node:
                calls[index] = calls[index - 1]
            elif part.call_id in by_id:
                calls[index] = by_id[part.call_id]
            elif by_name[part.call_id]:
                calls[index] = by_name[part.call_id].popleft()
    return calls
