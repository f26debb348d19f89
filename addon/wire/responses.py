"""OpenAI Responses, over HTTP and as the frames of a WebSocket."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Raw

from tersewire.addon.wire.format import Assembler, ToolFormat, checked, made_by_code, may_clear, named_tools, position
from tersewire.addon.wire.json_text import Json, canonical, opened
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
    Tool,
    parsed_arguments,
)
from tersewire.addon.wire.usage import error_in, model_in, openai_usage
from tersewire.engines.blocks import Role

LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
_TEXTS = ("input_text", "output_text", "text")
_MEDIA = ("input_image", "input_file", "input_audio")
_MEDIA_FIELDS = ("image_url", "file_id", "file_data", "file_url", "input_audio")
_RESULTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output", "shell_call_output")
_ACTIONS = ("local_shell_call", "shell_call")
_OTHER_CALLS = ("apply_patch_call", "computer_call", "mcp_approval_request")
_HOLDS_TOOLS = re.compile(rb'"additional_tools"').search
_UNFINISHED = "tersewire_unfinished"
_PNG = "data:image/png;base64,"


class Responses(ToolFormat):
    name = "responses"
    text_type = "input_text"
    listed = "input"
    takes_images = True

    def envelope(self, body: Json) -> Envelope:
        instructions, over_websocket = body.get("instructions"), body.get("type") == "response.create"
        held = [tool for item in _tool_items(self.messages(body)) for tool in _tools(item["tools"])]
        return Envelope(
            body.get("model") or "",
            checked([Part(TEXT, "system", instructions, holder=body, key="instructions")]) if instructions else [],
            [*_tools(body.get("tools") or []), *held],
            body.get("tool_choice"),
            previous_reply=body.get("previous_response_id") or "",
            continuable=over_websocket or body.get("store") is not False,
            linked=over_websocket,
            tools_held=bool(held),
            history_hidden=bool(body.get("conversation")),
            may_clear=may_clear(body),
            free_choice=body.get("tool_choice") in (None, "auto", "required"),
            single_reply=not body.get("background"),
        )

    def message_parts(self, messages: list[Json], index: int) -> list[Part]:
        parts = self._item_parts(messages, index)
        if parts and isinstance(item_id := messages[index].get("id"), str):
            parts[0].item_id = item_id
        return parts

    def _item_parts(self, messages: list[Json], index: int) -> list[Part]:
        item = messages[index]
        kind = item.get("type") or ("message" if "role" in item else "item_reference")
        if kind == "message":
            return _content_parts(_ROLES[item["role"]], "content", index, messages)
        if kind in _RESULTS:
            found = _content_parts("tool", "output", index, messages)
            return found or [Part(TEXT, "tool", "", index, item, messages, None, "", item["call_id"])]
        if kind in ("function_call", "custom_tool_call", *_ACTIONS):
            return [_call(item, index, messages)]
        if kind == "reasoning":
            signature = item.get("encrypted_content") or item.get("id") or ""
            return [Part(THINKING, "assistant", signature, index, item, messages)]
        if "compaction" in kind:
            return [Part(COMPACTION, "user", canonical(item.get("encrypted_content")), index, item, messages)]
        if kind.endswith("_output"):
            return [Part(MEDIA, "tool", kind, index, item, messages)]
        if kind == "additional_tools":
            return []
        return [Part(NOTE, "assistant", f"{kind} {item.get('id')}", index, item, messages)]

    def add_instruction(self, body: Json, text: str) -> None:
        body["instructions"] = "\n\n".join(filter(None, (body.get("instructions"), text)))

    def add_images(self, result: Part, pages: Sequence[str]) -> None:
        images = [{"type": "input_image", "image_url": _PNG + page, "detail": "original"} for page in pages]
        output = result.node["output"]
        if isinstance(output, str):
            result.node["output"] = [{"type": "input_text", "text": output}, *images]
        else:
            after = position(output, result.holder) + 1
            output[after:after] = images

    def add_tool(self, body: Json, name: str, description: str, parameters: Json) -> None:
        tools = next((item["tools"] for item in _tool_items(self.messages(body))), None) or body["tools"]
        tools = next((t["tools"] for t in tools if t.get("type") == "namespace" and t["name"] == "functions"), tools)
        definition = {"name": name, "description": description, "strict": False, "parameters": parameters}
        tools.append({"type": "function", **definition})

    def result(self, call: Part, text: str) -> Json:
        return {"type": "function_call_output", "call_id": call.call_id, "output": text}

    def awaits_client(self, part: Part) -> bool:
        return part.kind is CALL or part.node.get("execution") == "client" or part.node.get("type") in _OTHER_CALLS

    def tidy(self, message: Json) -> bool:
        if "role" not in message:
            return True
        if isinstance(content := message["content"], list):
            content[:] = [item for item in content if item.get("text") != ""]
        return bool(content)

    def messages(self, body: Json) -> list[Json]:
        if not body.get("input"):  # a stored prompt needs none
            body["input"] = []
        elif isinstance(body["input"], str):
            body["input"] = [{"role": "user", "content": body["input"]}]
        return super().messages(body)

    def resendable(self, body: Json, messages: list[Json]) -> list[Json]:
        bare = [item for item in messages if item.get("type") == "reasoning" and not item.get("encrypted_content")]
        if body.get("store") is not False or not bare:
            return messages
        # The provider kept none of it, and an id would make it look for the reasoning.
        return [{name: value for name, value in item.items() if name != "id"} for item in messages if item not in bare]

    def continue_from(self, body: Json, reply_id: str) -> None:
        body["previous_response_id"] = reply_id

    def assembler(self) -> Assembler:
        return _ResponsesAssembler()

    def reply(self, body: Json) -> Reply:
        return Reply(
            body.get("id") or "",
            body.get("output") or [],
            openai_usage(body, "input_tokens", "output_tokens"),
            cut_short=body.get("status") in ("incomplete", "failed", "cancelled"),
            model=model_in(body),
            error=error_in(body) or (500 if body.get("status") == "failed" else 0),
            unfinished=body.get(_UNFINISHED) or "",
        )


def _tool_items(items: list[Json]) -> Iterator[Json]:
    likely = (opened(items, at) for at, item in enumerate(items) if not isinstance(item, Raw) or _HOLDS_TOOLS(item))
    return (item for item in likely if isinstance(item, dict) and item.get("type") == "additional_tools")


def _tools(definitions: list[Json], namespace: str = "") -> Iterator[Tool]:
    for tool in named_tools(definitions, namespace=namespace):
        if tool.definition.get("type") == "namespace":
            yield from _tools(tool.definition["tools"], tool.name)
        elif tool.definition.get("type") in ("function", "custom"):
            yield tool
    for node in definitions:
        if node.get("type") in ("shell", "local_shell"):
            yield Tool(node["type"], node, "", node, definitions)


def _content_parts(role: Role, key: str, index: int, items: list[Json]) -> list[Part]:
    item = items[index]
    content, call_id = item.get(key), item.get("call_id") or ""
    if isinstance(content, str):
        return [Part(TEXT, role, content, index, item, items, item, key, call_id)]
    parts = []
    for piece in content or ():
        if piece.get("type") in _MEDIA:
            parts.append(Part(MEDIA, role, canonical([piece.get(name) for name in _MEDIA_FIELDS]), index, item, items))
            if role == "tool" and piece["type"] == "input_image":
                parts[-1].holder, parts[-1].key, parts[-1].call_id = piece, IMAGE, call_id
        elif piece.get("type") in _TEXTS:
            holder = None if piece.get("annotations") else piece  # they point into the text
            parts.append(Part(TEXT, role, piece["text"], index, item, items, holder, "text", call_id))
        elif "stdout" in piece:
            parts += [Part(TEXT, role, piece[s], index, item, items, piece, s, call_id) for s in ("stdout", "stderr")]
    return parts


def _call(item: Json, index: int, items: list[Json]) -> Part:
    call = Part(CALL, "assistant", item.get("name") or "shell", index, item, items, None, "", item["call_id"])
    call.by_code = made_by_code(item)
    if item["type"] == "custom_tool_call":
        call.arguments = {"input": item["input"]}
    elif item["type"] in _ACTIONS:
        action = item["action"]
        call.arguments = {"command": action.get("command") or "\n".join(action["commands"])}
    else:
        call.arguments = parsed_arguments(item.get("arguments"))
    return call


class _ResponsesAssembler(Assembler):
    def __init__(self) -> None:
        self._response: Json = {}
        self._items: list[Json] = []
        self._deltas: list[str] = []  # of the item that is still coming

    def feed(self, event: Json) -> None:
        kind = event.get("type")
        if isinstance(delta := event.get("delta"), str) and "audio" not in str(kind):
            self._deltas.append(delta)
        elif kind == "response.output_item.done":
            self._items.append(event["item"])
            self._deltas.clear()
        elif kind == "error":
            self._response["error"] = event.get("error") or event
        elif kind == "response.created" or kind in LAST_EVENTS:
            self.done = kind in LAST_EVENTS
            self._response = event["response"] | {"status": kind.removeprefix("response.")}

    def body(self) -> Json:
        unfinished = {_UNFINISHED: "".join(self._deltas)} if self._deltas and not self.done else {}
        return {**self._response, "output": self._items or self._response.get("output") or [], **unfinished}
