"""How a request says what to cache and for how long: finding the client's marks, and adding ours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import Raw

from tersewire.addon.wire.json_text import Json, closed, loads, opened

MOST_MARKS = 4
IN_HEAD, AT_END = -1, 2**31  # a mark's `message` in the tools or the system prompt, and for the request as a whole

_ABSENT, _NESTING = object(), (list, dict)
_MARKABLE = ("text", "input_text", "tool_result", "image", "document", "search_result")


@dataclass(frozen=True, slots=True)
class Mark:
    holder: Json  # `holder[key]` has the mark's fields, or is absent
    key: str
    message: int
    system_blocks: int | None = None  # how many of them it covers, if not all

    @property
    def ttl(self) -> str:
        """Empty for a bare mark, which states no lifetime."""
        return str((self.holder.get(self.key) or {}).get("ttl") or "")


class Edits:
    """Changes to a body that can be taken back."""

    def __init__(self) -> None:
        self._earlier: list[tuple[Json, str, Json]] = []

    def __bool__(self) -> bool:
        return bool(self._earlier)

    def set(self, holder: Json, key: str, value: Json) -> None:
        self._earlier.append((holder, key, holder.get(key, _ABSENT)))
        holder[key] = value

    def undo(self) -> None:
        while self._earlier:
            holder, key, value = self._earlier.pop()
            if value is _ABSENT:
                del holder[key]
            else:
                holder[key] = value


class Marking:
    """A provider that caches the whole of each request unasked. Any method may raise one of MALFORMED."""

    long_ttl = ""  # as a mark spells the longer lifetime
    listed = "messages"  # the field that holds the history

    def find(self, body: Json, marked: Sequence[int]) -> list[Mark]:
        """In the order of the prompt. No message but those at the indexes `marked` has any."""
        return [Mark({}, "", AT_END)]

    def add_to_head(self, body: Json, edits: Edits) -> Mark | None:
        """After the tools and the system prompt. None if nothing there can take a mark."""
        return None

    def add_to_message(self, body: Json, index: int, edits: Edits) -> Mark | None:
        return None

    def lengthen(self, mark: Mark, edits: Edits) -> None:
        edits.set(mark.holder, mark.key, (mark.holder.get(mark.key) or {}) | {"ttl": self.long_ttl})


class CacheOptions(Marking):
    """OpenAI's Responses, from GPT-5.6: one lifetime for the request."""

    long_ttl = "12h"

    def find(self, body: Json, marked: Sequence[int]) -> list[Mark]:
        if (body.get("prompt_cache_options") or {}).get("mode") == "explicit" or body.get("prompt_cache_retention"):
            return [Mark({"own": {"ttl": "the client's"}}, "own", AT_END)]
        return [Mark(body, "prompt_cache_options", AT_END)]


class CacheControl(Marking):
    """Anthropic's form. We mark blocks only, since Bedrock and some gateways refuse a mark at the top level."""

    long_ttl = "1h"

    def find(self, body: Json, marked: Sequence[int]) -> list[Mark]:
        tools = (tool for tool in body.get("tools") or () if "cache_control" in tool or "function" in tool)
        marks = [mark for tool in tools for mark in _controls(tool, IN_HEAD, 0)]
        if isinstance(system := body.get("system"), list):
            marks += [mark for count, block in enumerate(system, 1) for mark in _controls(block, IN_HEAD, count)]
        marks += [mark for index in marked for mark in _controls(opened(body["messages"], index), index)]
        return [*marks, Mark(body, "cache_control", AT_END)] if body.get("cache_control") else marks

    def add_to_head(self, body: Json, edits: Edits) -> Mark | None:
        if body.get("system"):
            return _mark_content(body, "system", IN_HEAD, edits)
        tools = [tool for tool in body.get("tools") or () if not tool.get("defer_loading")]
        return _mark(tools[-1], IN_HEAD, edits) if tools else None

    def add_to_message(self, body: Json, index: int, edits: Edits) -> Mark | None:
        message = opened(body["messages"], index)
        # A system message among the others is often a reminder for one call, and takes no mark if it has `clear_at`.
        return _mark_content(message, "content", index, edits) if message["role"] == "user" else None


class ChatCacheControl(CacheControl):
    """Claude behind a gateway that speaks Chat, such as OpenRouter or LiteLLM."""

    def find(self, body: Json, marked: Sequence[int]) -> list[Mark]:
        leading = _leading_system_messages(body)
        found = super().find(body, marked)
        return [Mark(mark.holder, mark.key, IN_HEAD) if 0 <= mark.message < leading else mark for mark in found]

    def add_to_head(self, body: Json, edits: Edits) -> Mark | None:
        leading = _leading_system_messages(body)
        return _mark_content(body["messages"][leading - 1], "content", IN_HEAD, edits) if leading else None

    def add_to_message(self, body: Json, index: int, edits: Edits) -> Mark | None:
        message = opened(body["messages"], index)
        return (
            self._add_to_result(message, index, edits)
            if message["role"] == "tool"
            else super().add_to_message(body, index, edits)
        )

    def _add_to_result(self, message: Json, index: int, edits: Edits) -> Mark | None:
        """LiteLLM would put a mark on its text inside `tool_result.content`, where Claude refuses it."""
        return _mark(message, index, edits)


class OpenRouterCacheControl(ChatCacheControl):
    def _add_to_result(self, message: Json, index: int, edits: Edits) -> Mark | None:
        """OpenRouter is reported to hang on a mark that is on the message itself."""
        return _mark_content(message, "content", index, edits)


class ResponsesCacheControl(Marking):
    """Claude behind a gateway that speaks Responses, in the forms that LiteLLM passes on."""

    long_ttl, listed = "1h", "input"

    def find(self, body: Json, marked: Sequence[int]) -> list[Mark]:
        marks = [mark for tool in body.get("tools") or () for mark in _controls(tool, IN_HEAD, 0)]
        items = body["input"] if isinstance(body.get("input"), list) else []
        for index, item in enumerate(items):
            if not isinstance(item, Raw) or b'"cache_control"' in bytes(item):
                marks += _controls(opened(items, index), index)
        return [*marks, Mark(body, "cache_control", AT_END)] if body.get("cache_control") else marks

    def add_to_message(self, body: Json, index: int, edits: Edits) -> Mark | None:
        item = opened(body["input"], index)
        if item.get("type") == "function_call_output":
            return _mark(item, index, edits)
        return _mark_content(item, "content", index, edits, "input_text") if item.get("role") == "user" else None


class CachePoints(Marking):
    """Bedrock's Converse, where a mark is a block of its own."""

    long_ttl = "1h"

    def find(self, body: Json, marked: Sequence[int]) -> list[Mark]:
        places = [(IN_HEAD, (body.get("toolConfig") or {}).get("tools")), (IN_HEAD, body.get("system"))]
        places += [(index, opened(body["messages"], index)["content"]) for index in marked]
        return [
            Mark(block, "cachePoint", index)
            for index, blocks in places
            for block in blocks or ()
            if "cachePoint" in block
        ]

    def add_to_head(self, body: Json, edits: Edits) -> Mark | None:
        holder, key = (body, "system") if body.get("system") else (body.get("toolConfig") or {}, "tools")
        return _add_point(holder, key, IN_HEAD, edits)

    def add_to_message(self, body: Json, index: int, edits: Edits) -> Mark | None:
        message = opened(body["messages"], index)
        return _add_point(message, "content", index, edits) if message["role"] == "user" else None


def without_marks(message: Raw) -> Raw:
    """Of one in Anthropic's form."""
    if b'"cache_control"' not in bytes(message):
        return message
    parsed = loads(message)
    for mark in list(_controls(parsed, 0)):
        del mark.holder[mark.key]
    return closed(parsed)


def _controls(node: Json, message: int, system_blocks: int | None = None) -> Iterator[Mark]:
    """The marks within a tool, message or block, and then its own."""
    if not isinstance(node, dict):
        return
    for key in ("content", "tool_calls", "function", "source"):
        if key in node and isinstance(inner := node[key], _NESTING):
            for item in inner if isinstance(inner, list) else (inner,):
                yield from _controls(item, message, system_blocks)
    if node.get("cache_control"):
        yield Mark(node, "cache_control", message, system_blocks)


def _mark(node: Json, message: int, edits: Edits) -> Mark:
    edits.set(node, "cache_control", {"type": "ephemeral"})
    return Mark(node, "cache_control", message)


def _mark_content(holder: Json, key: str, message: int, edits: Edits, text_type: str = "text") -> Mark | None:
    content = holder.get(key)
    if isinstance(content, str) and content.strip():
        edits.set(holder, key, content := [{"type": text_type, "text": content}])
    for block in reversed(content) if isinstance(content, list) else ():
        if block["type"] in _MARKABLE and block.get("text", "-").strip():
            return None if block.get("cache_control") else _mark(block, message, edits)
    return None


def _add_point(holder: Json, key: str, message: int, edits: Edits) -> Mark | None:
    if not holder.get(key) or "cachePoint" in holder[key][-1]:
        return None
    point = {"cachePoint": {"type": "default"}}
    edits.set(holder, key, [*holder[key], point])
    return Mark(point, "cachePoint", message)


def _leading_system_messages(body: Json) -> int:
    messages = body["messages"]
    others = (at for at in range(len(messages)) if opened(messages, at)["role"] not in ("system", "developer"))
    return next(others, len(messages))
