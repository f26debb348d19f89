"""OpenAI Responses, over HTTP and as the frames of a WebSocket."""

from collections.abc import Iterator, Sequence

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
from tersewire.addon.wire.usage import openai_usage
from tersewire.engines.blocks import Role

LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
_TEXTS = ("input_text", "output_text", "text")
_MEDIA = ("input_image", "input_file", "input_audio")
_MEDIA_FIELDS = ("image_url", "file_id", "file_data", "file_url", "input_audio")
_RESULTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output", "shell_call_output")
_ACTIONS = ("local_shell_call", "shell_call")
_OTHER_CALLS = ("apply_patch_call", "computer_call", "mcp_approval_request")
_PNG = "data:image/png;base64,"


class Responses(ToolFormat):
    name = "responses"
    takes_images = True

    def read(self, body: Json) -> Transcript:
        items = body.get("input") or []
        if isinstance(items, str):
            parts, items = [Part(TEXT, "user", items, 0, None, None, body, "input")], []
        else:
            parts = self.parts(items)
        instructions = body.get("instructions")
        held = [tool for item in _tool_items(items) for tool in item["tools"]]
        over_websocket = body.get("type") == "response.create"
        return Transcript(
            body.get("model") or "",
            items,
            parts,
            [Part(TEXT, "system", instructions, holder=body, key="instructions")] if instructions else [],
            list(_tools([*(body.get("tools") or ()), *held])),
            previous_reply=body.get("previous_response_id") or "",
            continuable=over_websocket or body.get("store") is not False,
            linked=over_websocket,
            tools_held=bool(held),
            unreadable="history_at_provider" if body.get("conversation") else "",
            may_clear=body.get("truncation") == "auto",
            free_choice=body.get("tool_choice") in (None, "auto", "required"),
            single_reply=not body.get("background"),
        )

    def parts(self, messages: list[Json]) -> list[Part]:
        parts: list[Part] = []
        for index, item in enumerate(messages):
            kind = item.get("type") or ("message" if "role" in item else "item_reference")
            if kind == "message":
                parts += _content_parts(_ROLES[item["role"]], "content", index, messages)
            elif kind in _RESULTS:
                found = _content_parts("tool", "output", index, messages)
                parts += found or [Part(TEXT, "tool", "", index, item, messages, None, "", item["call_id"])]
            elif kind in ("function_call", "custom_tool_call", *_ACTIONS):
                parts.append(_call(item, index, messages))
            elif kind == "reasoning":
                signature = item.get("encrypted_content") or item.get("id") or ""
                parts.append(Part(THINKING, "assistant", signature, index, item, messages))
            elif "compaction" in kind:
                parts.append(Part(COMPACTION, "user", canonical(item.get("encrypted_content")), index, item, messages))
            elif kind.endswith("_output"):
                parts.append(Part(MEDIA, "tool", kind, index, item, messages))
            elif kind != "additional_tools":
                parts.append(Part(NOTE, "assistant", f"{kind} {item.get('id')}", index, item, messages))
        return parts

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
        items: list[Json] = body["input"]
        return items

    def resendable(self, body: Json, messages: list[Json]) -> list[Json]:
        bare = [item for item in messages if item.get("type") == "reasoning" and not item.get("encrypted_content")]
        if body.get("store") is not False or not bare:
            return messages
        # The provider kept none of it, and an id would make it look for the reasoning.
        return [{name: value for name, value in item.items() if name != "id"} for item in messages if item not in bare]

    def continue_from(self, body: Json, reply_id: str) -> None:
        body["previous_response_id"] = reply_id

    def assembler(self) -> Assembler:
        return _Assembler()

    def reply(self, body: Json) -> Reply:
        usage = openai_usage(body, "input_tokens", "output_tokens")
        return Reply(body.get("id") or "", body.get("output") or [], usage)


def _tool_items(items: list[Json]) -> Iterator[Json]:
    return (item for item in items if item.get("type") == "additional_tools")


def _tools(definitions: list[Json], namespace: str = "") -> Iterator[Tool]:
    for tool in definitions:
        if tool.get("type") == "namespace":
            yield from _tools(tool["tools"], tool["name"])
        elif tool.get("type") in ("function", "custom"):
            yield Tool(tool["name"], tool, namespace.startswith("mcp"))
        elif tool.get("type") in ("shell", "local_shell"):
            yield Tool(tool["type"], tool)


def _content_parts(role: Role, key: str, index: int, items: list[Json]) -> list[Part]:
    item = items[index]
    content, call_id = item.get(key), item.get("call_id") or ""
    if isinstance(content, str):
        return [Part(TEXT, role, content, index, item, items, item, key, call_id)]
    parts = []
    for piece in content or ():
        if piece.get("type") in _MEDIA:
            parts.append(Part(MEDIA, role, canonical([piece.get(name) for name in _MEDIA_FIELDS]), index, item, items))
        elif piece.get("type") in _TEXTS:
            holder = None if piece.get("annotations") else piece  # they point into the text
            parts.append(Part(TEXT, role, piece["text"], index, item, items, holder, "text", call_id))
        elif "stdout" in piece:
            parts += [Part(TEXT, role, piece[s], index, item, items, piece, s, call_id) for s in ("stdout", "stderr")]
    return parts


def _call(item: Json, index: int, items: list[Json]) -> Part:
    call = Part(CALL, "assistant", item.get("name") or "shell", index, item, items, None, "", item["call_id"])
    if item["type"] == "custom_tool_call":
        call.arguments = {"input": item["input"]}
    elif item["type"] in _ACTIONS:
        action = item["action"]
        call.arguments = {"command": action.get("command") or "\n".join(action["commands"])}
    else:
        call.arguments = parsed_arguments(item.get("arguments"))
    return call


class _Assembler(Assembler):
    def __init__(self) -> None:
        self._response: Json = {}
        self._items: list[Json] = []

    def feed(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "response.output_item.done":
            self._items.append(event["item"])
        elif kind == "response.created" or kind in LAST_EVENTS:
            self._response, self.done = event["response"], kind in LAST_EVENTS

    def body(self) -> Json:
        return {**self._response, "output": self._items or self._response.get("output") or []}
