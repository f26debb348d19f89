"""The mock provider's mind: what it remembers, what it refuses, and what it says next."""

import hashlib
import itertools
import json
import threading
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass, field

from support.caching import mark_violation
from support.deferring import anthropic_violation, responses_violation
from support.dialects import Item, Responses, Turn, canonical, dialect_for


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)  # of (name, arguments)
    thinks: bool = False
    extra: dict = field(default_factory=dict)  # more fields for an Anthropic reply


@dataclass
class Refuse:
    status: int
    message: str = "refused by the script"


@dataclass
class Seen:
    """One request as it reached the provider."""

    path: str
    headers: dict  # names in lower case
    raw: bytes
    body: dict | None = None
    history: list = field(default_factory=list)  # whole, even if the request was a delta
    tools: list = field(default_factory=list)
    system: str = ""
    bill: object = None  # a caching.Bill, if the mock has a MarkedCache

    @property
    def results(self):
        return [item.text for item in self.history if item.kind == "result"]

    @property
    def tool_names(self):
        return [tool.get("name") for tool in self.tools]

    @property
    def loaded(self):
        """The names of the tools that the history has loaded."""
        return [item.name for item in self.history if item.kind == "loaded"]


class Model:
    """`script` queues replies: a Say, a Refuse, or a function of the Seen request that gives one."""

    def __init__(self):
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self.forget()

    def forget(self):
        self.seen = []
        self.violations = []  # what a real provider would have answered with a 400
        self.otherwise = Say("Done.")
        self.on_refresh = None  # a Refuse for calls with `max_tokens: 0`, which take no step of the script
        self.window = None  # the most characters that a history may have
        self.cache = None  # a caching.MarkedCache; without one, every prompt is cached for ever
        self._script = deque()
        self._replies, self._threads, self._heads = {}, {}, {}
        self._cached = set()
        self._is_strict = True
        self._items = {}  # of Responses, by id

    def script(self, *steps):
        self._script.extend(steps)

    @contextmanager
    def lenient(self):
        """For requests whose past this mock never saw."""
        self._is_strict = False
        yield
        self._is_strict = True

    @property
    def last(self):
        return self.seen[-1]

    def rewrites(self, seen=None):
        """The numbers of the requests that did not extend the one before, as a cache needs."""
        return [
            number
            for number, (before, after) in enumerate(itertools.pairwise(seen or self.seen), 1)
            if after.history[: len(before.history)] != before.history
            or (after.tools, after.system) != (before.tools, before.system)
        ]

    def answer(self, seen):
        """A Turn or a Refuse, or whatever else the script holds."""
        dialect = dialect_for(seen.path)
        with self._lock:
            self.seen.append(seen)
            problem = self._read(dialect, seen) or _first_violation(seen, binds=dialect.name == "anthropic")
            if dialect.name == "anthropic":
                problem = problem or mark_violation(seen.body) or anthropic_violation(seen.body)
            elif dialect.name == "responses":
                problem = problem or responses_violation(seen.body, set(seen.loaded) - set(seen.tool_names))
            if problem and self._is_strict:
                self.violations.append(problem)
                return Refuse(400, problem)
            if self.window and sum(len(item.text) for item in seen.history) > self.window:
                return Refuse(400, "prompt is too long")
            if seen.body.get("max_tokens") == 0:
                return self.on_refresh or self.turn(seen, Say())
            step = self._script.popleft() if self._script else self.otherwise
        step = step(seen) if callable(step) else step
        return self.turn(seen, step) if isinstance(step, Say) else step

    def _read(self, dialect, seen):
        body = seen.body.get("request", seen.body)
        previous = dialect.previous(body)
        if previous and previous not in self._replies:
            return f"unknown previous reply {previous}"
        history, tools = self._replies.get(previous, ([], []))
        body = self._held_head(seen) | body
        if isinstance(items := body.get("input"), list):
            body = body | {"input": [self._items[i["id"]] if i.get("type") == "item_reference" else i for i in items]}
        seen.history = _merged([*history, *dialect.read(body)])
        seen.tools, seen.system = dialect.tools(body) or tools, dialect.system(body)
        return None

    def _held_head(self, seen):
        """A thread keeps its tools and system prompt, which a delta may leave out."""
        head = self._heads.get((seen.body.get("thread") or {}).get("previous_message_id"), {})
        return head | {name: seen.body[name] for name in ("tools", "system") if name in seen.body}

    def turn(self, seen, say):
        number = next(self._numbers)
        calls = [(f"call_{number}_{index}", name, args) for index, (name, args) in enumerate(say.calls)]
        hashes = list(_prefix_hashes(seen))
        sizes = list(
            itertools.accumulate([len(canonical(seen.tools) + seen.system), *(len(i.text) for i in seen.history)])
        )
        cached = max((size for size, key in zip(sizes, hashes, strict=True) if key in self._cached), default=0)
        self._cached.add(hashes[-1])
        signature = [*_prefix_hashes(seen, thinking=False)][-1] if say.thinks else ""
        turn = Turn(
            f"reply_{number}", seen.body.get("model", "model"), say.text, calls, signature, sizes[-1] // 4, cached // 4
        )
        turn.extra, turn.loaded = say.extra, seen.loaded
        if self.cache:
            seen.bill = self.cache.charge(self._whole(seen, turn) if seen.body.get("thread") else seen.body)
            turn.prompt_tokens, turn.cached_tokens, turn.written = seen.bill.prompt, seen.bill.read, seen.bill.written
        self._items |= {item["id"]: item for item in Responses().whole(turn)["output"]}
        self._replies[turn.id] = [*seen.history, *turn.items()], seen.tools
        self._heads[turn.id] = self._held_head(seen)
        return turn

    def _whole(self, seen, turn):
        """A thread's request is cached and billed as if it had brought all of its history."""
        dialect = dialect_for(seen.path)
        messages = [*self._threads.get(dialect.previous(seen.body), ()), *seen.body["messages"]]
        answered = json.dumps([*messages, dialect.whole(turn)])
        self._threads[turn.id] = json.loads(answered, object_hook=_unmarked)
        return self._held_head(seen) | seen.body | {"messages": messages}


def _unmarked(node):
    return {key: value for key, value in node.items() if key != "cache_control"}


def _merged(items):
    """Streamed text may come back in pieces or joined."""
    merged = []
    for item in items:
        if item.kind == "assistant" and merged and merged[-1].kind == "assistant" and item.text:
            merged[-1] = Item("assistant", merged[-1].text + item.text)
        else:
            merged.append(item)
    return merged


def _prefix_hashes(seen, thinking=True):
    """One for each length of the history, from none of it on. A signature covers all but earlier thinking."""
    tools = sorted(canonical({k: v for k, v in tool.items() if k != "cache_control"}) for tool in seen.tools)
    running = hashlib.sha256(json.dumps([tools, seen.system]).encode())
    yield running.hexdigest()[:32]
    for item in seen.history:
        running.update(json.dumps(item).encode() if thinking or item.kind != "thinking" else b"")
        yield running.hexdigest()[:32]


def _first_violation(seen, binds):
    awaited = []
    for item, prefix in zip(seen.history, _prefix_hashes(seen, thinking=False), strict=False):
        if item.kind == "call":
            awaited.append(item.id)
        elif item.kind == "result":
            if item.id not in awaited:
                return f"the result {item.id} has no call"
            awaited.remove(item.id)
        elif item.kind == "user" and awaited:
            break
        if item.kind == "thinking" and binds and item.text != prefix:
            return "invalid signature in thinking block: what came before it has changed"
        if not item.text.strip():
            return f"an empty {item.kind} block"
    return f"the call {awaited[0]} has no result" if awaited else None
