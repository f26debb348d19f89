"""Reads Codex's rollouts (~/.codex/sessions/**/*.jsonl).

A rollout lists the items of the conversation in order. A call was made wherever the model's items follow the client's.
Its usage is in the next `token_usage_record` or, from older versions, in the next new `token_count` event.
"""

from collections.abc import Iterable
from pathlib import Path

from tersewire.addon.bill.tokens import CHARS_PER_TOKEN
from tersewire.addon.replay.lines import field, objects, time_of
from tersewire.addon.replay.recordings import CODEX, Facts, Head, Json, Recording, Turn
from tersewire.addon.wire.endpoints import RESPONSES, Endpoint
from tersewire.addon.wire.usage import Usage, count, openai_usage

ENDPOINT = Endpoint(RESPONSES, "api.openai.com")
_TIERS = {"fast": "priority", "default": ""}


def recognises(record: Json) -> bool:
    return record.get("type") in ("session_meta", "response_item") and isinstance(record.get("payload"), dict)


def read(records: Iterable[Json], _path: Path) -> Recording:
    session = _Session()
    for record in records:
        session.add(record)
    return Recording(session.facts, session.turns)


def body_of(turn: Turn, messages: list[Json], tool_names: Iterable[str], _is_long: bool) -> Json:
    tools = [{"type": "function", "name": name, "parameters": {"type": "object"}} for name in tool_names]
    return {"model": turn.model, "instructions": "\n".join(turn.head.system), "tools": tools, "input": messages}


class _Session:
    def __init__(self) -> None:
        self.facts = Facts(CODEX)
        self.turns: list[Turn] = []
        self._tip: Turn | None = None
        self._items: list[Json] = []  # since the tip's request
        self._is_answering = False
        self._asked_at = 0.0
        self._head, self._model, self._tier, self._effort = Head(), "", "", ""
        self._is_helper = False
        self._on_plan: bool | None = None
        self._root = ""  # the thread from which this one descends
        self._forked_at = 0
        self._is_copying = False  # a fork begins with its parent's lines, under new times
        self._has_records = False
        self._usage_so_far: Json = {}

    def add(self, record: Json) -> None:
        payload, kind = field(record, "payload", dict), record.get("type")
        match payload.get("type") if kind == "event_msg" else kind:
            case "response_item":
                self._add_item(payload, record)
            case "token_count":
                self._add_count(payload, time_of(record))
            case "token_usage_record":
                self._has_records = True
                self._add_usage(field(payload, "usage", dict), field(payload, "response_id", str), time_of(record))
            case "session_meta":
                self._add_meta(payload, time_of(record))
            case "task_started":
                self._is_copying = 0 < count(payload, "started_at") < self._forked_at
            case "turn_context":
                self._model, self._effort = field(payload, "model", str) or self._model, field(payload, "effort", str)
            case "thread_settings_applied":
                settings = field(payload, "thread_settings", dict)
                self._model = field(settings, "model", str) or self._model
                self._tier = _TIERS.get(tier := field(settings, "service_tier", str), tier)
            case "compacted":
                self._add_compaction(payload, time_of(record))
            case "thread_rolled_back":
                self._roll_back(count(payload, "num_turns"))

    def _add_meta(self, meta: Json, at: float) -> None:
        """It is written again on a resume, and a fork holds its ancestors' too."""
        self._root = field(meta, "forked_from_id", str) or field(meta, "id", str)
        if not self.facts.session:
            self.facts.session, self.facts.folder = field(meta, "id", str), field(meta, "cwd", str)
            self._is_helper = "subagent" in field(meta, "source", dict)
            self._forked_at = int(time_of(meta) or at) if meta.get("forked_from_id") else 0
        text = field(field(meta, "base_instructions", dict), "text", str) or field(meta, "instructions", str)
        self._head = Head([text]) if text else self._head

    def _add_item(self, item: Json, record: Json) -> None:
        kind = field(item, "type", str)
        from_model = kind == "reasoning" or kind.endswith("_call") or item.get("role") == "assistant"
        if not from_model:
            self._asked_at = time_of(record)
        elif not self._is_answering:
            self._begin_turn(time_of(record))
        if from_model and self._tip:
            self._tip.awaits_tool |= kind.endswith("_call") and "call_id" in item
        self._is_answering = from_model
        self._items.append(item)

    def _begin_turn(self, at: float) -> Turn:
        settings = {"reasoning": self._effort, "service_tier": self._tier}
        turn = Turn(self._tip, self._items, self._asked_at or at, self._model, self._head, settings)
        turn.is_copy, turn.is_helper, turn.on_plan = self._is_copying, self._is_helper, self._on_plan
        self.turns.append(turn)
        self._tip, self._items, self._asked_at = turn, [], 0
        return turn

    def _add_count(self, event: Json, at: float) -> None:
        """The event is repeated, unchanged, whenever the rate limits move."""
        info, limits = field(event, "info", dict), field(event, "rate_limits", dict)
        if limits.get("primary") or limits.get("plan_type"):
            self._on_plan = True
            self.facts.limits = self.facts.limits if self._is_copying else (at, limits)
        so_far = field(info, "total_token_usage", dict)
        is_inherited = self._forked_at and not self.turns
        if (not so_far or so_far != self._usage_so_far) and not (self._has_records or is_inherited):
            last = field(info, "last_token_usage", dict)
            counts = (count(each, name) for each in (so_far, last) for name in ("input_tokens", "output_tokens"))
            self._add_usage(last, " ".join(map(str, (self._root, *counts))) if so_far and self._root else "", at)
        self._usage_so_far = so_far or self._usage_so_far
        if self._tip:
            self._tip.on_plan = bool(self._on_plan)

    def _add_usage(self, counts: Json, name: str, at: float) -> None:
        if not count(counts, "input_tokens"):
            return
        turn = self._tip
        if turn is None or turn.usage:  # a compaction, or a reply of which no item was kept
            turn, self._is_answering = self._begin_turn(at), True
        cache = {"cached_tokens": "cached_input_tokens", "cache_write_tokens": "cache_write_input_tokens"}
        usage = counts | {"input_tokens_details": {ours: counts.get(theirs) for ours, theirs in cache.items()}}
        turn.usage = openai_usage({"usage": usage, "service_tier": self._tier}, "input_tokens", "output_tokens")
        turn.id = name

    def _add_compaction(self, compacted: Json, at: float) -> None:
        last, summary = self._tip, field(compacted, "message", str)
        history = objects(field(compacted, "replacement_history", list))
        if last and (summary or compacted.get("compaction_response_id") or not self._items):
            last.compacts = True
        elif last and last.usage:  # older versions record no usage when the provider compacts
            new = round(sum(len(str(item.get("output", ""))) for item in self._items) / CHARS_PER_TOKEN)
            usage = Usage(last.usage.output + new, last.usage.prompt, terms=last.usage.terms)
            turn = self._begin_turn(at)
            turn.usage, turn.id, turn.is_estimate, turn.compacts = usage, last.id and f"{last.id} compacted", True, True
        self._tip, self._is_answering = None, False
        self._items = history or [{"type": "message", "role": "user", "content": summary}]

    def _roll_back(self, turns: int) -> None:
        """The undone calls were paid for, but later ones don't send them. A turn begins with what the user said."""
        while turns:
            roles = [item.get("role") for item in self._items]
            starts = [at for at, role in enumerate(roles) if role == "user" and (at == 0 or roles[at - 1] != "user")]
            if starts:
                self._items, turns = self._items[: starts[-1]], turns - 1
            elif self._tip:
                self._items, self._tip = self._tip.messages.copy(), self._tip.parent
            else:
                break
        self._is_answering = False
