"""Turns a transcript into the records that the proxy would have made of its calls.

A mode that only shortens new blocks decides each by what came before it, and never again. So one request a branch, its
last, shows what every earlier one would have held. Any other mode is sent each request in turn.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from tersewire.addon.bill.records import CallRecord, Change, Decided, Piece
from tersewire.addon.conversation.conversation import Conversation
from tersewire.addon.conversation.request import Request, Rewrite
from tersewire.addon.replay import claude_code, codex
from tersewire.addon.replay.recordings import CODEX, Recording, Turn
from tersewire.addon.store.keys import OWNER
from tersewire.addon.wire import json_text
from tersewire.addon.wire.transcript import CALL, Reply, Tool

if TYPE_CHECKING:
    from tersewire.addon.replay.offline import Rehearsal


@dataclass(slots=True)
class _New:
    """What a call adds to the history."""

    texts: list[str]  # one for each piece, as the client wrote it
    pieces: list[Piece]
    system: list[str]  # of messages that count as part of the system prompt
    changes: list[Change] = field(default_factory=list)
    decided: list[Decided] = field(default_factory=list)
    skip_reason: str = ""


class Records:
    """Each method gives one for every turn, in order."""

    def __init__(self, recording: Recording) -> None:
        self._reader = codex if recording.facts.client == CODEX else claude_code
        self._turns, self._endpoint = recording.turns, self._reader.ENDPOINT
        self._tips: dict[Turn | None, bytes] = {turn: at.to_bytes(4) for at, turn in enumerate(self._turns)}
        # Only the parts' sizes and their calls are wanted here, so all the branches can share one.
        whole = Conversation(OWNER.principal, self._endpoint.wire)
        messages: list[Any] = [message for turn in self._turns for message in turn.messages]
        whole.extend(messages)
        self._tool_names = sorted({part.text for part in whole.chain.parts if part.kind is CALL})
        self._news: dict[Turn, _New] = {}
        starts, texts, first = [*whole.starts, len(whole.pieces)], [part.text for part in whole.chain.parts], 0
        for turn in self._turns:
            end = first + len(turn.messages)
            own = slice(starts[first], starts[end])
            system = [part.text for at in range(first, end) for part in whole.system.get(at, ())]
            self._news[turn], first = _New(texts[own], whole.pieces[own], system), end

    def as_written(self) -> Iterator[CallRecord]:
        pieces: list[Piece] = []
        changes: list[Change] = []
        system: list[str] = []
        chars, last = 0, None
        for turn in self._turns:
            if turn.parent is not last:
                earlier = [self._news[each] for each in _lineage(turn.parent)]
                pieces = [piece for new in earlier for piece in new.pieces]
                changes = [change for new in earlier for change in new.changes]
                system = [text for new in earlier for text in new.system]
                chars = sum(len(text) for new in earlier for text in new.texts)
            new, last, endpoint = self._news[turn], turn, self._endpoint
            record = CallRecord(turn.at, OWNER.principal, endpoint.provider(""), turn.model, endpoint.wire.name, "off")
            record.first_fresh, record.decided, record.skip_reason = len(pieces), new.decided, new.skip_reason
            record.changes = [*changes, *(replace(change, fresh=True) for change in new.changes)]
            pieces += new.pieces
            changes += new.changes
            system += new.system
            chars += sum(map(len, new.texts))
            record.pieces, record.chars, record.system = pieces, chars, [*turn.head.system, *system]
            yield self._placed(record, turn)

    def shortened(self, rehearsal: "Rehearsal") -> Iterator[CallRecord]:
        parents, done = {turn.parent for turn in self._turns}, set[Turn]()
        for leaf in (turn for turn in self._turns if turn not in parents):
            record = self._send(leaf, rehearsal).record
            decided = {(each.block.text, len(each.result.text)): each for each in record.decided}
            changes = {(each.original, len(each.sent)): each for each in record.changes}
            first = 0
            for turn in _lineage(leaf):
                new = self._news[turn]
                sent, first = record.pieces[first : first + len(new.pieces)], first + len(new.pieces)
                if turn in done:
                    continue
                done.add(turn)
                new.skip_reason = record.skip_reason
                if len(sent) == len(new.pieces):  # else it was too large to be read
                    outcomes = [(text, piece.chars) for text, piece in zip(new.texts, sent, strict=True)]
                    new.pieces, new.decided = list(sent), [decided[each] for each in outcomes if each in decided]
                    new.changes = [replace(changes[each], fresh=False) for each in outcomes if each in changes]
        return self.as_written()

    def one_by_one(self, rehearsal: "Rehearsal") -> Iterator[CallRecord]:
        for turn in self._turns:
            rewrite = self._send(turn, rehearsal)
            rehearsal.note_reply(rewrite, Reply(usage=turn.usage))
            yield self._placed(rewrite.record, turn)

    def _send(self, turn: Turn, rehearsal: "Rehearsal") -> Rewrite:
        lineage = _lineage(turn)
        is_long = any(each.usage and each.usage.cache_write_1h for each in lineage[-3:])
        messages = [message for each in lineage for message in each.messages]
        body = self._reader.body_of(turn, messages, self._tool_names, is_long)
        request = Request(self._endpoint, json_text.dumps(body), flat_rate=bool(turn.on_plan), at=turn.at)
        return rehearsal.rewrite(request)

    def _placed(self, record: CallRecord, turn: Turn) -> CallRecord:
        record.tip, record.previous_tip = self._tips[turn], self._tips.get(turn.parent, b"")
        record.tools = [Tool(str(tool.get("name")), tool) for tool in turn.head.tools]
        record.compacts = turn.compacts
        return record


def _lineage(turn: Turn | None) -> list[Turn]:
    found = []
    while turn:
        found.append(turn)
        turn = turn.parent
    return found[::-1]
