"""Reads Claude Code's transcripts (~/.claude/projects/**/*.jsonl).

The lines form a tree: each names its parent, a rewind forks it, and a compaction starts a new root. One reply is spread
over several lines with the same message id, and the results of parallel tool calls hang from different ones of them.
"""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from dataclasses import field as default
from itertools import islice
from pathlib import Path
from zlib import crc32

from tersewire.addon.bill.tokens import CHARS_PER_TOKEN
from tersewire.addon.replay.lines import JsonLines, field, objects, time_of
from tersewire.addon.replay.recordings import CLAUDE_CODE, Facts, Head, Json, Recording, Turn
from tersewire.addon.wire.cache_rules import SETTINGS, why_no_refresh
from tersewire.addon.wire.endpoints import ANTHROPIC, Endpoint
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.json_text import dumps
from tersewire.addon.wire.usage import Usage, anthropic_usage, count

ENDPOINT = Endpoint(ANTHROPIC, "api.anthropic.com")
_NOT_A_MODEL = "<synthetic>"  # the client's own notices
_LONGEST_WAIT = 600  # seconds from a request to its reply's first line; after more, it was sent again
_LINES_THAT_TELL = 200  # how a session is paid for
_CACHE_SECONDS, _LONG_CACHE_SECONDS = 300, 3600
_FIXED_THINKING = re.compile(r"claude-3|claude-[a-z]+-4(-[015])?(-\d{8})?$")  # these think only with a budget
_CAUSES = ("model_changed", "system_changed", "tools_changed", "messages_changed")


@dataclass(slots=True, eq=False)
class _Message:
    role: str
    parent: "_Message | None"
    at: float  # of the last line that added to it
    blocks: list[Json] = default(default_factory=list)
    results: list[Json] = default(default_factory=list)  # of an assistant's tool calls
    turn: Turn | None = None  # these two are of a reply
    name: str | None = None


def recognises(record: Json) -> bool:
    return record.get("type") in ("user", "assistant", "progress") and ("message" in record or "data" in record)


def read(records: Iterable[Json], path: Path) -> Recording:
    # Some versions write a compaction's call, with its usage, to a file of its own.
    tree = _Tree(estimates_compactions=not any(path.with_suffix("").glob("subagents/agent-acompact-*")))
    for record in records:
        tree.add(record)
    turns = tree.turns()
    on_plan = next((turn.on_plan for turn in turns if turn.on_plan is not None), None)
    if turns and on_plan is None:
        on_plan = _parent_is_on_plan(path, tree.facts.session)
    for turn in turns:
        turn.on_plan = on_plan = on_plan if turn.on_plan is None else turn.on_plan
    return Recording(tree.facts, turns)


def _parent_is_on_plan(path: Path, session: str) -> bool:
    """A sub-agent's own file does not tell."""
    parents = (folder / f"{session}.jsonl" for folder in path.parents if re.fullmatch(r"[\w-]{1,100}", session))
    with suppress(OSError):
        if parent := next((each for each in parents if each != path and each.is_file()), None):
            tree = _Tree(estimates_compactions=False)
            for record in islice(JsonLines(parent, parent.stat().st_size), _LINES_THAT_TELL):
                tree.add(record)
                if tree.on_plan is not None or "billing_guessed" in tree.facts.noted:
                    return any(turn.on_plan for turn in tree.turns()) or bool(tree.on_plan)
    return False


def body_of(turn: Turn, messages: list[Json], tool_names: Iterable[str], is_long: bool) -> Json:
    """The request, with marks where Claude Code puts them."""
    mark: Json = {"cache_control": {"type": "ephemeral"} | ({"ttl": "1h"} if is_long else {})}
    system = [
        {"type": "text", "text": text} for text in turn.head.system or ["sub-agent" if turn.is_helper else "main"]
    ]
    system[-1] |= mark
    for last in messages[-1:]:
        messages = [*messages[:-1], last | {"content": [*last["content"][:-1], last["content"][-1] | mark]}]
    tools = turn.head.tools or [{"name": name, "input_schema": {"type": "object"}} for name in tool_names]
    return {"model": turn.model, "max_tokens": 1, "system": system, "tools": tools, "messages": messages}


class _Tree:
    def __init__(self, estimates_compactions: bool) -> None:
        self.facts, self._estimates_compactions = Facts(CLAUDE_CODE), estimates_compactions
        self._replies: list[_Message] = []
        self._by_id: dict[tuple[str, int], _Message] = {}
        self._by_line: dict[str, _Message | None] = {"": None}
        self._by_call: dict[str, _Message] = {}
        self._helpers: dict[str, _Message | None] = {}  # the newest message of each
        self._last: _Message | None = None
        self._shapes: dict[str, Head] = {}
        self._requests: dict[str, Json] = {}
        self.on_plan: bool | None = None
        self._is_scripted = False
        self._compaction: Turn | None = None  # until its summary comes

    def add(self, record: Json) -> None:
        match record.get("type"):
            case "api-request-route":
                self.on_plan = {"login": True, "key": False}.get(field(record, "credential", str))
            case "api-request-shape":
                shape = field(record, "shape", dict)
                system = [field(block, "text", str) for block in objects(field(shape, "system", list))]
                self._shapes[field(record, "shapeHash", str)] = Head(system, objects(field(shape, "tools", list)))
            case "api-request":
                self._requests[field(record, "id", str)] = record
            case "cost-state":
                with suppress(TypeError, ValueError, OverflowError):
                    dollars = float(dumps(record.get("totalCostUSD")))
                    if 0 <= dollars < 1e9 and not record.get("hasUnknownModelCost"):
                        self.facts.own_totals[field(record, "startTime", int) / 1000] = dollars
            case _ if (line := field(record, "uuid", str)) and line not in self._by_line:
                tip = self._by_line.get(field(record, "parentUuid", str), self._last)  # its line may be damaged
                self._by_line[line] = self._last = self._add_line(record, tip)

    def turns(self) -> list[Turn]:
        repeats, turns, thinkers = Counter[str](), [], set()
        for reply in self._replies:
            assert reply.turn
            turn = reply.turn
            turn.parent, turn.messages = _since_last_reply(reply.parent)
            calls = [field(block, "id", str) for block in reply.blocks if block.get("type") == "tool_use"]
            turn.awaits_tool = bool(calls)
            if reply.blocks and reply.blocks[0].get("type") == "thinking" and _FIXED_THINKING.search(turn.model):
                thinkers.add(turn.model)
            turn.may_refresh &= turn.model not in thinkers
            # A gateway may give every reply one id, and a copy of a reply may have another request id.
            turn.id += f" {calls[0] if calls else crc32(dumps(reply.blocks[-1:]))}"
            repeats[turn.id] += 1
            turn.id += f" {repeats[turn.id]}"
            turns.append(turn)
        if turns and self._is_scripted:  # `claude -p` ends with its last reply, and `run` with it
            turns[-1].may_refresh = False
        return turns

    def _add_line(self, record: Json, tip: _Message | None) -> _Message | None:
        self.facts.folder = self.facts.folder or field(record, "cwd", str)
        self.facts.session = field(record, "sessionId", str) or self.facts.session
        self._is_scripted = record.get("entrypoint") == "sdk-cli"
        data = field(record, "data", dict)
        if data.get("type") == "agent_progress":  # older versions keep a sub-agent's lines inside its parent's
            agent = field(data, "agentId", str) or field(record, "parentToolUseID", str)
            inner = field(data, "message", dict) | {"isSidechain": True}
            self._helpers[agent] = self._add_message(inner, self._helpers.get(agent))
        elif record.get("subtype") == "compact_boundary" and self._estimates_compactions:
            self._add_compaction(record)
        return self._add_message(record, tip)

    def _add_message(self, record: Json, tip: _Message | None) -> _Message | None:
        message = field(record, "message", dict)
        content = message.get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else field(message, "content", list)
        if record.get("type") == "assistant" and message and message.get("model") != _NOT_A_MODEL:
            return self._add_reply(record, objects(blocks), tip)
        if record.get("isCompactSummary") and (turn := self._compaction) and turn.usage:
            turn.usage, self._compaction = replace(turn.usage, output=round(len(dumps(blocks)) / CHARS_PER_TOKEN)), None
        return self._add_input(record, objects(blocks), tip) if record.get("type") == "user" else tip

    def _add_reply(self, record: Json, blocks: list[Json], tip: _Message | None) -> _Message:
        message = record["message"]
        usage = anthropic_usage({"usage": field(message, "usage", dict)})
        name = field(message, "id", str) or field(record, "uuid", str)
        key = name, usage.prompt if usage else 0
        # A reply's later lines may have another usage, or come after the first results.
        reply = tip if tip and tip.name == name and not tip.results else self._by_id.get(key)
        is_asked_anew = tip and tip.role == "user" and not (reply and tip is reply.parent)
        if reply is None or (is_asked_anew and not record.get("requestId")):
            reply = _Message("assistant", tip, time_of(record), name=name)
            reply.turn = self._begin_turn(record, tip.at if tip else 0)
            self._replies.append(reply)
        assert reply.turn
        self._by_id[key], turn = reply, reply.turn
        reply.blocks += blocks
        turn.usage = usage if usage and usage.prompt else turn.usage
        turn.id = f"{name} {turn.usage.prompt if turn.usage else 0}"
        turn.is_copy = usage is not None and turn.usage is None  # a fork zeroes its copies
        # Without a word on the credential: only a subscription's main conversation is cached for an hour unasked.
        if turn.on_plan is None and usage and (usage.cache_write_1h or (usage.cache_write and not turn.is_helper)):
            turn.on_plan = bool(usage.cache_write_1h)
            self.facts.noted["billing_guessed"] = 1
        cause = field(field(message, "diagnostics", dict), "cache_miss_reason", dict).get("type")
        turn.stated_cause = cause if cause in _CAUSES else turn.stated_cause
        self._by_call |= {field(block, "id", str): reply for block in blocks if block.get("type") == "tool_use"}
        return reply

    def _begin_turn(self, record: Json, asked_at: float) -> Turn:
        """A cache's lifetime runs from the request, which went out when its last input was written."""
        request, at = self._requests.pop(field(record, "requestRef", str), {}), time_of(record)
        at = time_of(request) or (asked_at if at - _LONGEST_WAIT < asked_at < at else at)
        turn = Turn(None, [], at, field(record["message"], "model", str), on_plan=self.on_plan)
        turn.head = self._shapes.get(field(request, "shapeHash", str), turn.head)
        params = field(request, "params", dict)
        turn.settings = {name: params[name] for name in SETTINGS if name in params}
        with suppress(*MALFORMED):
            turn.may_refresh = not why_no_refresh(ANTHROPIC.name, False, params)
        turn.is_helper = field(record, "isSidechain", bool)
        return turn

    def _add_input(self, record: Json, blocks: list[Json], tip: _Message | None) -> _Message | None:
        own, at = [], time_of(record)
        for block in blocks:
            if caller := self._by_call.get(field(block, "tool_use_id", str)) if "tool_use_id" in block else None:
                caller.results.append(block)
                caller.at = at
            else:
                own.append(block)
        return _Message("user", tip, at, own) if own else tip

    def _add_compaction(self, record: Json) -> None:
        """Its call leaves no usage. It sent the history as it stood, and was answered with the summary."""
        tip = self._by_line.get(field(record, "logicalParentUuid", str), self._last)
        last, _ = _since_last_reply(tip)
        if not (last and last.usage):
            return
        details = field(record, "compactMetadata", dict)
        at = max(time_of(record) - count(details, "durationMs") / 1000, last.at)
        prompt = max(count(details, "preTokens"), last.usage.prompt)
        is_warm = at - last.at < (_LONG_CACHE_SECONDS if last.usage.cache_write_1h else _CACHE_SECONDS)
        read = (last.usage.prompt - last.usage.input) * is_warm
        usage = Usage(prompt - read, read, terms=last.usage.terms)
        turn = replace(last, at=at, usage=usage, id=record["uuid"], stated_cause="", is_estimate=True, compacts=True)
        self._replies.append(_Message("assistant", tip, at, turn=turn))
        self._compaction = turn


def _since_last_reply(tip: _Message | None) -> tuple[Turn | None, list[Json]]:
    inputs = []
    while tip and not tip.turn:
        inputs.append(tip.blocks)
        tip = tip.parent
    reply, results = (tip.blocks, tip.results) if tip else ([], [])
    said = ("assistant", reply), ("user", [*results, *(block for blocks in reversed(inputs) for block in blocks)])
    return tip.turn if tip else None, [{"role": role, "content": blocks} for role, blocks in said if blocks]
