"""Anthropic Messages, also as Vertex and Bedrock serve it."""

from collections import defaultdict
from collections.abc import Sequence

from tersewire.addon.wire.format import Assembler, ToolFormat, made_by_code, may_clear, named_tools, position
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.transcript import (
    CALL,
    COMPACTION,
    IMAGE,
    MEDIA,
    NOTE,
    TEXT,
    THINKING,
    Envelope,
    Part,
    Reply,
    parsed_arguments,
)
from tersewire.addon.wire.usage import anthropic_usage, error_in, model_in
from tersewire.engines.blocks import Role

_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant", "system": "system"}
_MEDIA = ("image", "document", "search_result")
_STREAMED_FIELDS = ("text", "thinking", "signature", "content", "encrypted_content", "partial_json")
_BINDING_BETA = "thinking-binding-controls-2026-08-01"


class Anthropic(ToolFormat):
    name = "anthropic"
    mark = b'cache_control"'
    signs = takes_images = keeps_head = True
    text_type = "text"

    def envelope(self, body: Json) -> Envelope:
        thread, choice = body.get("thread") or {}, body.get("tool_choice") or {}
        system = self.parts([{"role": "system", "content": body.get("system")}], set())
        if system and isinstance(body["system"], str):
            system[0].holder, system[0].key = body, "system"
        return Envelope(
            body.get("model") or "",
            system,
            [tool for tool in named_tools(body.get("tools")) if _client_runs(tool.definition)],
            choice,
            previous_reply=thread.get("previous_message_id") or "",
            continuable=bool(thread),
            linked=bool(thread),
            head_held=bool(thread.get("previous_message_id")) and "tools" not in body and "system" not in body,
            may_clear=may_clear(body),
            free_choice=choice.get("type", "auto") in ("auto", "any"),
            binds_thinking="block_binding" in (body.get("thinking") or {}),
            has_token=bool((body.get("resumption") or {}).get("token") or body.get("fallback_credit_token")),
        )

    def message_parts(self, messages: list[Json], index: int) -> list[Part]:
        message = messages[index]
        role, content = _ROLES[message["role"]], message.get("content")
        if isinstance(content, str):
            return [Part(TEXT, role, content, index, message, messages, message, "content")]
        parts: list[Part] = []
        for block in content or ():
            kind = block["type"]
            if kind == "tool_result":
                parts += _result_parts(block, index, content)
            elif kind == "text":
                holder = None if block.get("citations") else block
                parts.append(Part(TEXT, role, block["text"], index, block, content, holder, "text"))
            elif kind == "tool_use":
                call = Part(CALL, role, block["name"], index, block, content, None, "", block["id"])
                call.arguments, call.by_code = parsed_arguments(block.get("input")), made_by_code(block)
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

    def let_drop_mismatched_thinking(self, body: Json) -> dict[str, str]:
        thinking = body.get("thinking") or {"type": "adaptive"}
        if thinking.get("type") == "disabled":  # which the provider refuses beside this
            return {}
        body["thinking"] = thinking | {"block_binding": {"prefix_mismatch_behavior": "drop_block"}}
        if str(body.get("anthropic_version")).startswith("bedrock"):
            body["anthropic_beta"] = [*(body.get("anthropic_beta") or ()), _BINDING_BETA]
            return {}
        return {"anthropic-beta": _BINDING_BETA}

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

    def forget_tokens(self, body: Json) -> None:
        body.pop("fallback_credit_token", None)
        (body.get("resumption") or {}).pop("token", None)

    def continue_from(self, body: Json, reply_id: str) -> None:
        kept = body["thread"] if body["thread"].get("type") == "continue" else {"type": "continue"}
        body["thread"] = {**kept, "previous_message_id": reply_id}

    def assembler(self) -> Assembler:
        return _AnthropicAssembler()

    def reply(self, body: Json) -> Reply:
        changes = body.get("input_transformations") or ()
        return Reply(
            body.get("id") or "",
            [{"role": "assistant", "content": body["content"]}],
            anthropic_usage(body),
            dropped_thinking=any(map(_dropped_for_its_prefix, changes)),
            cut_short=body.get("stop_reason") not in (None, "tool_use", "end_turn"),
            model=model_in(body),
            error=error_in(body),
            is_counted=bool(body.get("stop_reason")),
        )


def _client_runs(tool: Json) -> bool:
    return "input_schema" in tool or str(tool.get("type")).startswith(("bash", "text_editor", "computer", "memory"))


def _dropped_for_its_prefix(change: Json) -> bool:
    """Another model, account or user is no doing of ours."""
    return change.get("type") == "thinking_dropped" and change.get("reason") in (None, "prefix_binding_mismatch")


def _result_parts(block: Json, index: int, siblings: list[Json]) -> list[Part]:
    content, call_id = block.get("content"), block["tool_use_id"]
    is_error = bool(block.get("is_error")) or block.get("status") == "failed"
    if isinstance(content, str):
        return [Part(TEXT, "tool", content, index, block, siblings, block, "content", call_id, is_error)]
    parts, named = [], []
    for item in content or ():
        if item["type"] == "text":
            parts.append(Part(TEXT, "tool", item["text"], index, block, siblings, item, "text", call_id, is_error))
        elif item["type"] in _MEDIA:
            holder, key = (item, IMAGE) if item["type"] == "image" else (None, "")
            parts.append(
                Part(MEDIA, "tool", canonical(item.get("source")), index, block, siblings, holder, key, call_id)
            )
        elif item["type"] == "tool_reference":
            named.append(Part(NOTE, "tool", item["tool_name"], index, block, siblings))
    return (parts or [Part(TEXT, "tool", "", index, block, siblings, None, "", call_id)]) + named


class _AnthropicAssembler(Assembler):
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
                self.signed += "signature" in delta
                if "citation" in delta:
                    block = self._blocks[event["index"]]
                    block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
            case "content_block_start":
                self._blocks[event["index"]] = dict(event["content_block"])
                self.signed += any(map(event["content_block"].get, ("signature", "data")))
            case "content_block_stop" if event.get("incomplete"):  # another block may take its index
                self._blocks.pop(event["index"], None)
                for name in _STREAMED_FIELDS:
                    self._pieces.pop((event["index"], name), None)
            case "message_start":
                self._message = dict(event["message"])
            case "message_delta":
                newer = {name: value for name, value in (event.get("usage") or {}).items() if value is not None}
                usage = {**(self._message.get("usage") or {}), **newer}
                self._message |= {**event.get("delta", {}), "usage": usage}
                if event.get("input_transformations") is not None:
                    self._message["input_transformations"] = event["input_transformations"]
            case "message_stop":
                self.done = True
            case "error":
                self._message["error"] = event.get("error") or "error"

    def body(self) -> Json:
        blocks = {index: dict(block) for index, block in self._blocks.items()}
        for (index, name), pieces in self._pieces.items():
            if name == "partial_json":
                blocks[index]["input"] = parsed_arguments("".join(pieces))
            else:
                blocks[index][name] = (blocks[index].get(name) or "") + "".join(pieces)
        return {**self._message, "content": list(blocks.values())}
