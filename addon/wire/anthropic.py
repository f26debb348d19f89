"""Anthropic Messages, also as Vertex and Bedrock serve it."""

from collections import defaultdict
from collections.abc import Sequence

from tersewire.addon.wire.format import Assembler, ToolFormat, position
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.transcript import (
    CALL,
    COMPACTION,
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
from tersewire.addon.wire.usage import anthropic_usage
from tersewire.engines.blocks import Role

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system"}
_MEDIA = ("image", "document", "search_result")
_HARMLESS_EDITS = ("clear_thinking", "compact")  # compaction takes a reference together with what it points at
_STREAMED_FIELDS = ("text", "thinking", "signature", "content", "partial_json")


class Anthropic(ToolFormat):
    name = "anthropic"
    takes_images = True

    def read(self, body: Json) -> Transcript:
        messages, thread = body["messages"], body.get("thread") or {}
        system = self.parts([{"role": "system", "content": body["system"]}]) if body.get("system") else []
        if system and isinstance(body["system"], str):
            system[0].holder, system[0].key = body, "system"
        edits = (body.get("context_management") or {}).get("edits") or ()
        marks = _cache_marks(body)
        return Transcript(
            body.get("model") or "",
            messages,
            self.parts(messages),
            system,
            [Tool(tool["name"], tool) for tool in body.get("tools") or () if _client_runs(tool)],
            previous_reply=thread.get("previous_message_id") or "",
            continuable=bool(thread),
            linked=bool(thread),
            may_clear=any(not edit["type"].startswith(_HARMLESS_EDITS) for edit in edits),
            free_choice=(body.get("tool_choice") or {}).get("type", "auto") in ("auto", "any"),
            binds_thinking="block_binding" in (body.get("thinking") or {}),
            cached=bool(marks),
            cache_minutes=60 if any(mark.get("ttl") == "1h" for mark in marks) else 0,
        )

    def parts(self, messages: list[Json]) -> list[Part]:
        parts: list[Part] = []
        for index, message in enumerate(messages):
            role, content = _ROLES[message["role"]], message["content"]
            if isinstance(content, str):
                parts.append(Part(TEXT, role, content, index, message, messages, message, "content"))
                continue
            for block in content:
                kind = block["type"]
                if kind == "tool_result":
                    parts += _result_parts(block, index, content)
                elif kind == "text":
                    holder = None if block.get("citations") else block
                    parts.append(Part(TEXT, role, block["text"], index, block, content, holder, "text"))
                elif kind == "tool_use":
                    call = Part(CALL, role, block["name"], index, block, content, None, "", block["id"])
                    call.arguments = parsed_arguments(block.get("input"))
                    parts.append(call)
                elif kind in _MEDIA:
                    parts.append(Part(MEDIA, role, canonical(block.get("source")), index, block, content))
                elif kind == "compaction":
                    parts.append(Part(COMPACTION, role, canonical(block.get("content")), index, block, content))
                elif signature := block.get("signature") or block.get("data"):
                    parts.append(Part(THINKING, role, signature, index, block, content))
                elif role == "assistant":
                    name = block.get("id") or block.get("tool_use_id") or block.get("thinking")
                    parts.append(Part(NOTE, role, f"{kind} {name}", index, block, content))
        return parts

    def add_instruction(self, body: Json, text: str) -> None:
        system = body.get("system") or []
        blocks = [{"type": "text", "text": system}] if isinstance(system, str) else system
        body["system"] = [*blocks, {"type": "text", "text": text}]

    def add_images(self, result: Part, pages: Sequence[str]) -> None:
        images = [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": p}} for p in pages]
        content = result.node["content"]
        if isinstance(content, str):
            result.node["content"] = [{"type": "text", "text": content}, *images]
        else:
            after = position(content, result.holder) + 1
            content[after:after] = images

    def add_tool(self, body: Json, name: str, description: str, parameters: Json) -> None:
        # First, so that the client's cache mark on its last tool covers ours, and tools that it adds come after.
        body["tools"].insert(0, {"name": name, "description": description, "input_schema": parameters})

    def result(self, call: Part, text: str) -> Json:
        return {"type": "tool_result", "tool_use_id": call.call_id, "content": text}

    def result_messages(self, results: list[Json]) -> list[Json]:
        return [{"role": "user", "content": results}]

    def tidy(self, message: Json) -> bool:
        if isinstance(content := message["content"], list):
            content[:] = [block for block in content if block.get("text") != ""]
        return bool(content)

    def resendable(self, body: Json, messages: list[Json]) -> list[Json]:
        return [
            {**message, "content": [block for block in message["content"] if block.get("text", "-").strip()]}
            for message in messages
        ]

    def continue_from(self, body: Json, reply_id: str) -> None:
        kept = body["thread"] if body["thread"].get("type") == "continue" else {"type": "continue"}
        body["thread"] = {**kept, "previous_message_id": reply_id}

    def assembler(self) -> Assembler:
        return _Assembler()

    def reply(self, body: Json) -> Reply:
        messages = [{"role": "assistant", "content": body["content"]}]
        return Reply(body.get("id") or "", messages, anthropic_usage(body), bool(body.get("input_transformations")))


def _client_runs(tool: Json) -> bool:
    return "input_schema" in tool or tool.get("type", "").startswith(("bash", "text_editor", "computer", "memory"))


def _cache_marks(body: Json) -> list[Json]:
    """The request's own, and those of the newest message that has any."""
    marks = [body["cache_control"]] if body.get("cache_control") else []
    for content in (*(message["content"] for message in reversed(body["messages"][-4:])), body.get("system")):
        if isinstance(content, list) and (found := [b["cache_control"] for b in content if b.get("cache_control")]):
            return marks + found
    return marks


def _result_parts(block: Json, index: int, siblings: list[Json]) -> list[Part]:
    content, call_id, is_error = block.get("content"), block["tool_use_id"], bool(block.get("is_error"))
    if isinstance(content, str):
        return [Part(TEXT, "tool", content, index, block, siblings, block, "content", call_id, is_error)]
    parts = []
    for item in content or ():
        if item["type"] == "text":
            parts.append(Part(TEXT, "tool", item["text"], index, block, siblings, item, "text", call_id, is_error))
        elif item["type"] in _MEDIA:
            parts.append(Part(MEDIA, "tool", canonical(item.get("source")), index, block, siblings, None, "", call_id))
    return parts or [Part(TEXT, "tool", "", index, block, siblings, None, "", call_id)]


class _Assembler(Assembler):
    def __init__(self) -> None:
        self._message: Json = {}
        self._blocks: dict[int, Json] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)

    def feed(self, event: Json) -> None:
        match event.get("type"):
            case "content_block_delta":
                delta = event["delta"]
                for name in _STREAMED_FIELDS:
                    if isinstance(delta.get(name), str):
                        self._pieces[event["index"], name].append(delta[name])
                if "citation" in delta:
                    block = self._blocks[event["index"]]
                    block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
            case "content_block_start":
                self._blocks[event["index"]] = dict(event["content_block"])
            case "message_start":
                self._message = dict(event["message"])
            case "message_delta":
                newer = {name: value for name, value in (event.get("usage") or {}).items() if value is not None}
                usage = {**(self._message.get("usage") or {}), **newer}
                self._message |= {**event.get("delta", {}), "usage": usage}
                if event.get("input_transformations"):
                    self._message["input_transformations"] = event["input_transformations"]
            case "message_stop":
                self.done = True

    def body(self) -> Json:
        blocks = {index: dict(block) for index, block in self._blocks.items()}
        for (index, name), pieces in self._pieces.items():
            if name == "partial_json":
                blocks[index]["input"] = parsed_arguments("".join(pieces))
            else:
                blocks[index][name] = (blocks[index].get(name) or "") + "".join(pieces)
        return {**self._message, "content": list(blocks.values())}
