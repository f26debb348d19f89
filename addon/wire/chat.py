"""OpenAI Chat Completions, and the many servers that imitate it."""

from tersewire.addon.wire.format import Assembler, ToolFormat
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.transcript import (
    CALL,
    MEDIA,
    NOTE,
    TEXT,
    THINKING,
    Part,
    Reply,
    Tool,
    Transcript,
    parsed_arguments,
)
from tersewire.addon.wire.usage import openai_usage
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
_SAID_ONCE = ("role", "type", "id", "name", "format")  # some servers repeat these in every piece


class Chat(ToolFormat):
    name = "chat"

    def read(self, body: Json) -> Transcript:
        messages = body["messages"]
        functions = [tool["function"] for tool in body.get("tools") or () if "function" in tool]
        return Transcript(
            body.get("model") or "",
            messages,
            self.parts(messages),
            [],
            [Tool(function["name"], function) for function in functions],
            free_choice=body.get("tool_choice") in (None, "auto", "required"),
            single_reply=body.get("n") in (None, 1),
        )

    def parts(self, messages: list[Json]) -> list[Part]:
        parts: list[Part] = []
        for index, message in enumerate(messages):
            role, content = _ROLES[message["role"]], message.get("content")
            call_id = message.get("tool_call_id") or message.get("name") or ""
            for detail in (details := message.get("reasoning_details") or ()):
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
            if role == "assistant":
                parts += _calls(message, index)
        return parts

    def add_instruction(self, body: Json, text: str) -> None:
        messages = body["messages"]
        first = messages[0]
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
        return _Assembler()

    def reply(self, body: Json) -> Reply:
        messages = [
            {"role": "assistant", "content": None} | {name: value for name, value in choice["message"].items() if value}
            for choice in body["choices"][:1]
        ]
        usage = openai_usage(body, "prompt_tokens", "completion_tokens")
        return Reply(body.get("id") or "", messages, usage)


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


class _Indexed(dict[object, Json]):
    """A list whose items arrive in pieces, each piece naming its item."""


class _Assembler(Assembler):
    def __init__(self) -> None:
        self._body: Json = {}
        self._message: Json = {}
        self._finish_reason = None

    def feed(self, event: Json) -> None:
        self._body |= {name: event[name] for name in ("id", "usage", "service_tier") if event.get(name)}
        for choice in event.get("choices") or ():
            if not choice.get("index"):
                _join(self._message, choice.get("delta") or {})
                if choice.get("finish_reason"):
                    self._finish_reason, self.done = choice["finish_reason"], True

    def body(self) -> Json:
        message = _joined(self._message)
        for call in message.get("tool_calls") or ():
            call.pop("index", None)
        return {**self._body, "choices": [{"index": 0, "message": message, "finish_reason": self._finish_reason}]}


def _join(whole: Json, piece: Json) -> None:
    for name, value in piece.items():
        if isinstance(value, str) and name not in _SAID_ONCE:
            whole.setdefault(name, _Pieces()).append(value)
        elif isinstance(value, dict):
            _join(whole.setdefault(name, {}), value)
        elif isinstance(value, list):
            items = whole.setdefault(name, _Indexed())
            for item in value:
                _join(items.setdefault(item.get("index", item.get("id", len(items))), {}), item)
        elif value is not None and not whole.get(name):
            whole[name] = value


def _joined(value: Json) -> Json:
    if isinstance(value, _Pieces):
        return "".join(value)
    if isinstance(value, _Indexed):
        return [_joined(item) for item in value.values()]
    return {name: _joined(item) for name, item in value.items()} if isinstance(value, dict) else value
