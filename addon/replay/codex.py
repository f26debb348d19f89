"""Rebuilds Codex's requests from a session's rollout (~/.codex/sessions/**/*.jsonl).

A rollout lists the items of the conversation in order. A call was made wherever the model's items follow the client's,
and the next new `token_count` event holds its usage.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tersewire.addon.replay.lines import field, objects, time_of, tokens
from tersewire.addon.replay.recordings import Json, RecordedCall, Recording
from tersewire.addon.wire.endpoints import RESPONSES, Endpoint
from tersewire.addon.wire.json_text import dumps
from tersewire.addon.wire.usage import Usage

ENDPOINT = Endpoint(RESPONSES, "api.openai.com")
LACKS = (
    "Codex's transcripts lack the tool schemas, and may hold more of a long output than the model was sent. "
    "The recorded usage does count the schemas."
)


@dataclass(slots=True)
class _Call:
    at: float
    model: str
    history: list[Json]  # shared with later calls, so only the first `length` items are this one's
    length: int
    usage: Usage | None = None
    id: str = ""


def recognises(record: Json) -> bool:
    return record.get("type") in ("session_meta", "response_item") and isinstance(record.get("payload"), dict)


def read(records: Iterable[Json]) -> Recording:
    session = _Session()
    for record in records:
        session.add(record)
    shared: Json = {"instructions": session.instructions} if session.instructions else {}
    if session.tool_names:
        schema = {"type": "object"}
        shared["tools"] = [
            {"type": "function", "name": name, "parameters": schema} for name in sorted(session.tool_names)
        ]

    def calls() -> Iterator[RecordedCall]:
        for call in session.calls:
            body = {"model": call.model, **shared, "input": call.history[: call.length]}
            yield RecordedCall(call.at, ENDPOINT, dumps(body), call.usage, call.id)

    return Recording(len(session.calls), calls(), (LACKS,))


class _Session:
    def __init__(self) -> None:
        self.calls: list[_Call] = []
        self.instructions = ""
        self.tool_names: set[str] = set()
        self._history: list[Json] = []
        self._model = ""
        self._answering = False
        self._usage_so_far: Json = {}

    def add(self, record: Json) -> None:
        payload = field(record, "payload", dict)
        match record.get("type"):
            case "session_meta":
                base = field(field(payload, "base_instructions", dict), "text", str)
                self.instructions = base or field(payload, "instructions", str)
            case "turn_context":
                self._model = field(payload, "model", str) or self._model
            case "response_item":
                self._add_item(payload, time_of(record))
            case "compacted":
                summary = {"type": "message", "role": "user", "content": field(payload, "message", str)}
                self._history = objects(field(payload, "replacement_history", list)) or [summary]
                self._answering = False
            case "event_msg" if payload.get("type") == "thread_rolled_back":
                self._roll_back(tokens(payload, "num_turns"))
            case "event_msg" if payload.get("type") == "token_count":
                self._add_usage(field(payload, "info", dict))

    def _add_item(self, item: Json, at: float) -> None:
        kind = field(item, "type", str)
        from_model = kind == "reasoning" or kind.endswith("_call") or item.get("role") == "assistant"
        if from_model and not self._answering and self._history:
            self.calls.append(_Call(at, self._model, self._history, len(self._history)))
        if from_model and self.calls:
            self.calls[-1].id = self.calls[-1].id or field(item, "call_id", str) or field(item, "id", str)
        if from_model and (name := field(item, "name", str)):
            self.tool_names.add(name)
        self._answering = from_model
        self._history.append(item)

    def _roll_back(self, turns: int) -> None:
        """The undone calls were paid for, but later ones don't send them. A turn begins with what the user said."""
        roles = [item.get("role") for item in self._history]
        starts = [at for at, role in enumerate(roles) if role == "user" and (at == 0 or roles[at - 1] != "user")]
        if turns and starts:
            self._history = self._history[: starts[-min(turns, len(starts))]]
        self._answering = False

    def _add_usage(self, info: Json) -> None:
        """The event is repeated, unchanged, whenever the rate limits move."""
        so_far, last = field(info, "total_token_usage", dict), field(info, "last_token_usage", dict)
        is_new, prompt = not so_far or so_far != self._usage_so_far, tokens(last, "input_tokens")
        self._usage_so_far = so_far or self._usage_so_far
        if is_new and prompt and self.calls and not self.calls[-1].usage:
            read = min(tokens(last, "cached_input_tokens"), prompt)
            written = min(tokens(last, "cache_write_input_tokens"), prompt - read)
            self.calls[-1].usage = Usage(prompt - read - written, read, written, 0, tokens(last, "output_tokens"))
