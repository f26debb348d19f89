"""Rebuilds Claude Code's requests from a session's transcript (~/.claude/projects/**/*.jsonl).

The lines form a tree: each names its parent, a rewind forks it, and a compaction starts a new root. One reply is spread
over several lines with the same message id, and the results of parallel tool calls hang from different ones of them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from dataclasses import field as default

from tersewire.addon.replay.lines import field, objects, time_of
from tersewire.addon.replay.recordings import Json, RecordedCall, Recording
from tersewire.addon.wire.endpoints import ANTHROPIC, Endpoint
from tersewire.addon.wire.json_text import dumps
from tersewire.addon.wire.usage import Usage, anthropic_usage

ENDPOINT = Endpoint(ANTHROPIC, "api.anthropic.com")
LACKS = (
    "Claude Code's transcripts lack the system prompt, the tool schemas and some reminders, so none of these was "
    "compressed. The recorded usage does count them, as not visible in the request."
)
_NOT_A_MODEL = "<synthetic>"  # the client's own notices
_SYSTEM = "main", "sub-agent"  # stands in for the prompt, which tells one agent's habits from another's


@dataclass(slots=True)
class _Message:
    role: str
    parent: "_Message | None"
    blocks: list[Json] = default(default_factory=list)
    results: list[Json] = default(default_factory=list)  # of an assistant's tool calls
    at: float = 0.0
    model: str = ""
    usage: Usage | None = None
    is_helper: bool = False


def recognises(record: Json) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)


def read(records: Iterable[Json]) -> Recording:
    tree = _Tree()
    for record in records:
        tree.add(record)
    replies = {id_: reply for id_, reply in tree.replies.items() if reply.parent and reply.model != _NOT_A_MODEL}
    tools = [{"name": name, "input_schema": {"type": "object"}} for name in sorted(tree.tool_names)]

    def calls() -> Iterator[RecordedCall]:
        mark = {"type": "ephemeral"}
        for id_, reply in replies.items():
            if reply.usage and (reply.usage.cache_write or reply.usage.cache_write_1h):  # it tells the mark's lifetime
                mark = {"type": "ephemeral"} | ({"ttl": "1h"} if reply.usage.cache_write_1h else {})
            system = [{"type": "text", "text": _SYSTEM[reply.is_helper], "cache_control": mark}]
            body = {"model": reply.model, "max_tokens": 1, "system": system, "messages": _history(reply.parent, mark)}
            yield RecordedCall(reply.at, ENDPOINT, dumps(body | {"tools": tools} if tools else body), reply.usage, id_)

    return Recording(len(replies), calls(), (LACKS,))


class _Tree:
    def __init__(self) -> None:
        self.replies: dict[str, _Message] = {}
        self.tool_names: set[str] = set()
        self._by_line: dict[str, _Message | None] = {"": None}
        self._by_call: dict[str, _Message] = {}
        self._last: _Message | None = None

    def add(self, record: Json) -> None:
        if not (line := field(record, "uuid", str)) or line in self._by_line:
            return
        tip = self._by_line.get(field(record, "parentUuid", str), self._last)  # the parent's line may be damaged
        if recognises(record):
            message = record["message"]
            content = message.get("content")
            blocks = (
                [{"type": "text", "text": content}] if isinstance(content, str) else field(message, "content", list)
            )
            if record["type"] == "assistant":
                tip = self._add_reply(record, objects(blocks), tip)
            else:
                tip = self._add_input(objects(blocks), tip)
        self._by_line[line] = self._last = tip

    def _add_reply(self, record: Json, blocks: list[Json], tip: _Message | None) -> _Message:
        message = record["message"]
        begun = _Message("assistant", tip, at=time_of(record), model=field(message, "model", str))
        begun.is_helper = field(record, "isSidechain", bool)
        reply = self.replies.setdefault(field(message, "id", str) or record["uuid"], begun)
        reply.blocks += blocks
        if (usage := anthropic_usage({"usage": field(message, "usage", dict)})) and usage.prompt:
            reply.usage = usage
        for block in blocks:
            if block.get("type") == "tool_use":
                self._by_call[field(block, "id", str)] = reply
                self.tool_names.add(field(block, "name", str))
        return reply

    def _add_input(self, blocks: list[Json], tip: _Message | None) -> _Message | None:
        own: list[Json] = []
        for block in blocks:
            caller = self._by_call.get(field(block, "tool_use_id", str)) if "tool_use_id" in block else None
            (caller.results if caller else own).append(block)
        return _Message("user", tip, own) if own else tip


def _history(tip: _Message | None, mark: Json) -> list[Json]:
    parts: list[tuple[str, list[Json]]] = []
    while tip:
        parts += ("user", tip.results), (tip.role, tip.blocks)
        tip = tip.parent
    messages: list[Json] = []
    for role, blocks in reversed(parts):
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": list(blocks)})
    if messages:
        last = messages[-1]["content"]
        last[-1] = last[-1] | {"cache_control": mark}
    return messages
