"""OpenAI Chat Completions, and the many servers that imitate it."""

from tersewire.addon.wire.format import Assembler, ToolFormat, may_clear, named_tools
from tersewire.addon.wire.json_text import Json, canonical, opened
from tersewire.addon.wire.transcript import (
    CALL,
    MEDIA,
    NOTE,
    TEXT,
    THINKING,
    Envelope,
    Part,
    Reply,
    parsed_arguments,
)
from tersewire.addon.wire.usage import error_in, model_in, openai_usage
from tersewire.engines.blocks import Role

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}
_MEDIA = ("image_url", "input_audio", "file")
_THOUGHTS = ("reasoning_details", "thinking_blocks")  # OpenRouter's and LiteLLM's
_IN_PIECES = (None, "function", "text", "thinking", "reasoning.text", "reasoning.summary")
_OF_THE_REPLY = ("id", "model", "usage", "service_tier", "error")
_SAID_ONCE = ("role", "type", "id", "name", "format")  # some servers repeat these in every piece


class Chat(ToolFormat):
    name = "chat"

    def envelope(self, body: Json) -> Envelope:
        return Envelope(
            body.get("model") or "",
            [],
            named_tools(body.get("tools"), "function"),
            body.get("tool_choice"),
            may_clear=may_clear(body),
            free_choice=body.get("tool_choice") in (None, "auto", "required"),
            single_reply=body.get("n") in (None, 1),
        )

    def message_parts(self, messages: list[Json], index: int) -> list[Part]:
        parts: list[Part] = []
        message = messages[index]
        role, content = _ROLES[message["role"]], message.get("content")
        call_id = message.get("tool_call_id") or message.get("name") or ""
        for details in filter(None, map(message.get, _THOUGHTS)):
            for detail in details:
                signature = detail.get("signature") or detail.get("data")
                kind, text = (THINKING, signature) if signature else (NOTE, canonical(detail))
                parts.append(Part(kind, role, text, index, detail, details))
        if isinstance(content, str):
            parts.append(Part(TEXT, role, content, index, message, messages, message, "content", call_id))
        elif content:
            for item in content:
                if (name := item["type"]) == "text":
                    parts.append(Part(TEXT, role, item["text"], index, message, messages, item, "text", call_id))
                elif name in _MEDIA:
                    parts.append(Part(MEDIA, role, canonical(item[name]), index, message, messages))
        elif role == "tool":
            parts.append(Part(TEXT, role, "", index, message, messages, None, "", call_id))
        return parts + _calls(message, index) if role == "assistant" else parts

    def add_instruction(self, body: Json, text: str) -> None:
        messages = body["messages"]
        first = opened(messages, 0)
        if _ROLES[first["role"]] != "system":
            messages.insert(0, {"role": "system", "content": text})
        elif isinstance(first["content"], str):  # many local servers take only one system message
            first["content"] += f"\n\n{text}"
        else:
            first["content"].append({"type": "text", "text": text})

    def add_tool(self, body: Json, name: str, description: str, parameters: Json) -> None:
        function = {"name": name, "description": description, "parameters": parameters}
        body["tools"].append({"type": "function", "function": function})

    def result(self, call: Part, text: str) -> Json:
        return {"role": "tool", "tool_call_id": call.call_id, "content": text}

    def tidy(self, message: Json) -> bool:
        if isinstance(content := message.get("content"), list):
            content = [item for item in content if item.get("text") != ""]
        message["content"] = content or None
        return bool(content or message.get("tool_calls"))

    def assembler(self) -> Assembler:
        return _ChatAssembler()

    def reply(self, body: Json) -> Reply:
        error = error_in(body)
        choices = (body.get("choices") or [] if error else body["choices"])[:1]
        messages = [{"role": "assistant", "content": None} | _said(choice["message"]) for choice in choices]
        usage = openai_usage(body, "prompt_tokens", "completion_tokens")
        cut_short = any(choice.get("finish_reason") not in (None, "stop", "tool_calls") for choice in choices)
        reply = Reply(body.get("id") or "", messages, usage, cut_short=cut_short, model=model_in(body), error=error)
        reply.is_counted = all(choice.get("finish_reason") for choice in choices)
        return reply


class PieceKeys:
    """Says which item of a streamed list a piece belongs to. Some servers give every item the index 0."""

    def __init__(self) -> None:
        self._latest: dict[object, tuple[int, Json, Json]] = {}  # by index: the item's number, id and type
        self._count = 0

    def of(self, piece: Json) -> int:
        index, named = piece.get("index"), (piece.get("id"), piece.get("type"))
        number, *known = self._latest.get(index, (None, None, None))
        is_whole = index is None and not named[0] and named[1] not in _IN_PIECES
        if number is None or is_whole or any(new and old and new != old for new, old in zip(named, known, strict=True)):
            number, known = self._count, [None, None]
            self._count += 1
        self._latest[index] = number, named[0] or known[0], named[1] or known[1]
        return number


def _said(message: Json) -> Json:
    """DeepSeek wants its reasoning back even when that is empty."""
    return {name: value for name, value in message.items() if value or (value == "" and "reasoning" in name)}


def _calls(message: Json, index: int) -> list[Part]:
    calls = message.get("tool_calls") or []
    if legacy := message.get("function_call"):
        calls = [{"id": legacy["name"], "function": legacy}]
    parts = []
    for call in calls:
        function = call.get("function")
        name = (function or call["custom"])["name"]
        part = Part(CALL, "assistant", name, index, call, calls, None, "", call.get("id") or "")
        part.arguments = parsed_arguments(function.get("arguments")) if function else {"input": call["custom"]["input"]}
        parts.append(part)
    return parts


class _Pieces(list[str]):
    """A string that is still arriving."""


class _Indexed(dict[int, Json]):
    """A list whose items arrive in pieces."""

    def __init__(self) -> None:
        self.pieces = PieceKeys()


class _ChatAssembler(Assembler):
    def __init__(self) -> None:
        self._body: Json = {}
        self._message: Json = {}
        self._finish_reason = None

    def feed(self, event: Json) -> None:
        self._body |= {name: event[name] for name in _OF_THE_REPLY if event.get(name)}
        for choice in event.get("choices") or ():
            if not choice.get("index"):
                delta = choice.get("delta") or {}
                thoughts = (detail for name in _THOUGHTS for detail in delta.get(name) or ())
                self.signed += any(detail.get("signature") or detail.get("data") for detail in thoughts)
                _join(self._message, delta)
                if choice.get("finish_reason"):
                    self._finish_reason, self.done = choice["finish_reason"], True

    def body(self) -> Json:
        message = _joined(self._message)
        for call in message.get("tool_calls") or ():
            call.pop("index", None)
        return {**self._body, "choices": [{"index": 0, "message": message, "finish_reason": self._finish_reason}]}


def _join(whole: Json, piece: Json) -> None:
    for name, value in piece.items():
        so_far = whole.get(name)
        # Mistral's content is now a string, now a list of chunks.
        if isinstance(so_far, _Indexed) and isinstance(value, str):
            value = [{"type": "text", "text": value}] if value else []
        elif isinstance(so_far, _Pieces) and isinstance(value, list):
            text = "".join(whole.pop(name))
            value = [{"type": "text", "text": text}, *value] if text else value
        if isinstance(value, str) and name not in _SAID_ONCE:
            whole.setdefault(name, _Pieces()).append(value)
        elif isinstance(value, dict):
            _join(whole.setdefault(name, {}), value)
        elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
            items = whole.setdefault(name, _Indexed())
            for item in value:
                _join(items.setdefault(items.pieces.of(item), {}), item)
        elif value is not None and not whole.get(name):
            whole[name] = value


def _joined(value: Json) -> Json:
    if isinstance(value, _Pieces):
        return "".join(value)
    if isinstance(value, _Indexed):
        return [_joined(item) for item in value.values()]
    return {name: _joined(item) for name, item in value.items()} if isinstance(value, dict) else value
