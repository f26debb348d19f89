"""The providers' formats as the mock sees them. This shares no code with the product, so it can judge it."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from support.deferring import expansion


class Item(NamedTuple):
    kind: str  # system, user, assistant, thinking, call, result or loaded
    text: str  # a call's arguments, a thinking block's signature, or a loaded tool's definition
    id: str = ""
    name: str = ""


@dataclass
class Turn:
    """One reply, ready to be put in any format."""

    id: str
    model: str
    text: str
    calls: list  # of (id, name, arguments); arguments that are a string make a custom tool call
    signature: str
    prompt_tokens: int
    cached_tokens: int
    extra: dict = field(default_factory=dict)
    written: dict | None = None  # tokens by lifetime, where the cache follows marks
    loaded: tuple = ()  # the names of the tools that the history has loaded

    def items(self):
        thinking = [Item("thinking", self.signature)] if self.signature else []
        text = [Item("assistant", self.text)] if self.text else []
        return [*thinking, *text, *(Item("call", canonical(args), id, name) for id, name, args in self.calls)]


def canonical(value):
    return json.dumps(value, sort_keys=True)


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or [])


def _loaded(tool):
    return Item("loaded", canonical(tool), name=tool["name"])


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


class Anthropic:
    name = "anthropic"

    def previous(self, body):
        return (body.get("thread") or {}).get("previous_message_id")

    def tools(self, body):
        return [tool for tool in body.get("tools", []) if not tool.get("defer_loading")]

    def system(self, body):
        blocks = body.get("system") or []
        if isinstance(blocks, str):
            return blocks
        return _text([block for block in blocks if not block["text"].startswith("x-anthropic-billing")])

    def read(self, body):
        for message in body["messages"]:
            role, content = message["role"], message["content"]
            for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
                if block["type"] == "text":
                    yield Item(role, block["text"])
                elif block["type"] == "thinking":
                    yield Item("thinking", block["signature"] if block["thinking"] in ("", "Hm.") else "altered")
                elif block["type"] == "tool_use":
                    yield Item("call", canonical(block["input"]), block["id"], block["name"])
                elif block["type"] == "tool_result":
                    found = block.get("content")
                    has_more = isinstance(found, list) and any(part["type"] != "text" for part in found)
                    yield Item("result", _text(found) or ("(no text)" if has_more else ""), block["tool_use_id"])
                    yield from map(_loaded, expansion(body, block))

    def whole(self, turn):
        content = [{"type": "thinking", "thinking": "Hm.", "signature": turn.signature}] if turn.signature else []
        content += [{"type": "text", "text": turn.text}] if turn.text else []
        content += [{"type": "tool_use", "id": id, "name": name, "input": args} for id, name, args in turn.calls]
        usage = {
            "input_tokens": 0,
            "cache_creation_input_tokens": turn.prompt_tokens - turn.cached_tokens,
            "cache_read_input_tokens": turn.cached_tokens,
            "output_tokens": 7,
        }
        if turn.written is not None:
            usage["cache_creation_input_tokens"] = sum(turn.written.values())
            usage["input_tokens"] = turn.prompt_tokens - turn.cached_tokens - sum(turn.written.values())
            usage["cache_creation"] = {f"ephemeral_{ttl}_input_tokens": n for ttl, n in turn.written.items()}
        reason = "tool_use" if turn.calls else "end_turn"
        head = {"id": turn.id, "type": "message", "role": "assistant", "model": turn.model}
        return {**head, "content": content, "stop_reason": reason, "stop_sequence": None, "usage": usage, **turn.extra}

    def events(self, turn):
        whole = self.whole(turn)
        yield {"type": "message_start", "message": {**whole, "content": [], "stop_reason": None}}
        for index, block in enumerate(whole["content"]):
            if block["type"] == "text":
                start, deltas = {"text": ""}, [("text_delta", "text", half) for half in _halves(block["text"])]
            elif block["type"] == "thinking":
                start = {"thinking": "", "signature": ""}
                deltas = [("thinking_delta", "thinking", "Hm."), ("signature_delta", "signature", turn.signature)]
            else:
                start = {"input": {}}
                deltas = [("input_json_delta", "partial_json", half) for half in _halves(json.dumps(block["input"]))]
            yield {"type": "content_block_start", "index": index, "content_block": block | start}
            for kind, key, value in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: value}}
            yield {"type": "content_block_stop", "index": index}
        delta = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": 7}}
        yield {"type": "message_stop"}

    def error(self, status, message):
        kind = "invalid_request_error" if status == 400 else "api_error"
        return {"type": "error", "error": {"type": kind, "message": message}}


class Chat:
    name = "chat"

    def previous(self, body):
        return None

    def tools(self, body):
        return [tool["function"] for tool in body.get("tools", [])]

    def system(self, body):
        return ""

    def read(self, body):
        for message in body["messages"]:
            calls = message.get("tool_calls") or []
            if message["role"] == "tool":
                yield Item("result", _text(message["content"]), message["tool_call_id"])
            elif message.get("content") or not calls:
                yield Item(message["role"], _text(message.get("content")))
            for call in calls:
                function = call["function"]
                yield Item("call", canonical(json.loads(function["arguments"])), call["id"], function["name"])

    def whole(self, turn):
        message = {"role": "assistant", "content": turn.text or None}
        if turn.calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
                for id, name, args in turn.calls
            ]
        usage = {
            "prompt_tokens": turn.prompt_tokens,
            "completion_tokens": 7,
            "total_tokens": turn.prompt_tokens + 7,
            "prompt_tokens_details": {"cached_tokens": turn.cached_tokens},
        }
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if turn.calls else "stop"}
        head = {"id": turn.id, "object": "chat.completion", "created": 1, "model": turn.model}
        return {**head, "choices": [choice], "usage": usage}

    def events(self, turn):
        whole = self.whole(turn)
        head = {**whole, "object": "chat.completion.chunk", "usage": None}
        deltas = [{"role": "assistant", "content": ""}, *({"content": half} for half in _halves(turn.text) if half)]
        for index, (id, name, args) in enumerate(turn.calls):
            opening = {"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": ""}}
            pieces = [{"index": index, "function": {"arguments": half}} for half in _halves(json.dumps(args))]
            deltas += [{"tool_calls": [piece]} for piece in (opening, *pieces)]
        for delta in deltas:
            yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": whole["choices"][0]["finish_reason"]}]}
        yield {**head, "choices": [], "usage": whole["usage"]}
        yield "[DONE]"

    def error(self, status, message):
        return {"error": {"type": "invalid_request_error" if status == 400 else "server_error", "message": message}}


class Responses(Chat):
    name = "responses"

    def previous(self, body):
        return body.get("previous_response_id")

    def tools(self, body):
        held = [item for item in self._items(body)[:1] if item.get("type") == "additional_tools"]
        listed = [*body.get("tools", []), *(tool for item in held for tool in item["tools"])]
        return [tool for entry in listed for tool in entry.get("tools", [entry])]

    def system(self, body):
        return body.get("instructions") or ""

    def _items(self, body):
        return [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]

    def read(self, body):
        for index, item in enumerate(self._items(body)):
            kind = item.get("type", "message")
            if kind == "message":
                yield Item(item["role"].replace("developer", "system"), _text(item["content"]))
            elif kind == "reasoning":
                yield Item("thinking", item["encrypted_content"])
            elif kind in ("function_call", "custom_tool_call"):
                arguments = json.loads(item["arguments"]) if "arguments" in item else item["input"]
                yield Item("call", canonical(arguments), item["call_id"], item["name"])
            elif kind in ("function_call_output", "custom_tool_call_output"):
                yield Item("result", _text(item["output"]), item["call_id"])
            elif kind == "additional_tools" and index:
                yield from map(_loaded, item["tools"])

    def whole(self, turn):
        output = []
        if turn.signature:
            output += [
                {"type": "reasoning", "id": f"rs_0123_{turn.id}", "summary": [], "encrypted_content": turn.signature}
            ]
        if turn.text:
            content = [{"type": "output_text", "text": turn.text, "annotations": []}]
            message = {"type": "message", "id": f"msg_{turn.id}", "role": "assistant", "status": "completed"}
            output.append({**message, "content": content})
        for id, name, args in turn.calls:
            call = {"id": f"fc_0123_{id}", "call_id": id, "name": name, "status": "completed"}
            call |= {"namespace": name} if name in turn.loaded else {}
            custom = {"type": "custom_tool_call", "input": args}
            output += [
                call | (custom if isinstance(args, str) else {"type": "function_call", "arguments": json.dumps(args)})
            ]
        usage = {
            "input_tokens": turn.prompt_tokens,
            "input_tokens_details": {"cached_tokens": turn.cached_tokens},
            "output_tokens": 7,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": turn.prompt_tokens + 7,
        }
        head = {"id": turn.id, "object": "response", "created_at": 1, "model": turn.model, "status": "completed"}
        return {**head, "output": output, "usage": usage}

    def events(self, turn):
        for number, (kind, fields) in enumerate(self._events(self.whole(turn))):
            yield {"type": f"response.{kind}", "sequence_number": number, **fields}

    def _events(self, whole):
        yield "created", {"response": {**whole, "status": "in_progress", "output": [], "usage": None}}
        for index, item in enumerate(whole["output"]):
            place = {"output_index": index, "item_id": item["id"]}
            empty = {key: type(item[key])() for key in ("content", "arguments", "input") if key in item}
            yield "output_item.added", {"output_index": index, "item": item | empty}
            if item["type"] == "message":
                part, place = item["content"][0], {**place, "content_index": 0}
                yield "content_part.added", {**place, "part": {**part, "text": ""}}
                yield from (("output_text.delta", {**place, "delta": h, "logprobs": []}) for h in _halves(part["text"]))
                yield "output_text.done", {**place, "text": part["text"], "logprobs": []}
                yield "content_part.done", {**place, "part": part}
            elif item["type"] == "function_call":
                yield from (
                    ("function_call_arguments.delta", {**place, "delta": h}) for h in _halves(item["arguments"])
                )
                yield "function_call_arguments.done", {**place, "arguments": item["arguments"], "name": item["name"]}
            yield "output_item.done", {"output_index": index, "item": item}
        yield "completed", {"response": whole}


class Gemini:
    name = "gemini"

    def previous(self, body):
        return None

    def tools(self, body):
        return [tool for entry in body.get("tools", []) for tool in entry.get("functionDeclarations", [])]

    def system(self, body):
        return _text((body.get("systemInstruction") or {}).get("parts"))

    def read(self, body):
        """Ids are optional here, so calls and results pair by name."""
        for content in body["contents"]:
            for part in content["parts"]:
                if "thoughtSignature" in part:
                    yield Item("thinking", part["thoughtSignature"])
                if call := part.get("functionCall"):
                    yield Item("call", canonical(call.get("args", {})), call["name"], call["name"])
                elif result := part.get("functionResponse"):
                    texts = [value for value in result["response"].values() if isinstance(value, str)]
                    yield Item("result", "".join(texts) if texts else canonical(result["response"]), result["name"])
                elif "text" in part and not part.get("thought"):
                    yield Item("assistant" if content.get("role") == "model" else "user", part["text"])

    def _parts(self, turn):
        parts = [{"functionCall": {"name": name, "args": args}} for _, name, args in turn.calls]
        if parts and turn.signature:
            parts[0]["thoughtSignature"] = turn.signature
        return parts

    def _chunk(self, turn, parts, **ending):
        usage = {
            "promptTokenCount": turn.prompt_tokens,
            "cachedContentTokenCount": turn.cached_tokens,
            "candidatesTokenCount": 7,
            "totalTokenCount": turn.prompt_tokens + 7,
        }
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **ending}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": turn.model, "responseId": turn.id}

    def whole(self, turn):
        text = [{"text": turn.text}] if turn.text else []
        return self._chunk(turn, [*text, *self._parts(turn)], finishReason="STOP")

    def events(self, turn):
        groups = [*([{"text": half}] for half in _halves(turn.text) if half), *filter(None, [self._parts(turn)])]
        yield from (self._chunk(turn, parts) for parts in groups[:-1])
        yield self._chunk(turn, groups[-1], finishReason="STOP")

    def error(self, status, message):
        return {"error": {"code": status, "message": message, "status": "INTERNAL"}}


def aws_frame(event):
    """One message of an AWS event stream, with no headers and blank checksums."""
    payload = json.dumps(event).encode()
    return (16 + len(payload)).to_bytes(4) + bytes(8) + payload + bytes(4)


def dialect_for(path):
    path = path.partition("?")[0]
    endings = {
        "/messages": Anthropic,
        "/invoke-with-response-stream": Anthropic,
        "/chat/completions": Chat,
        "/responses": Responses,
        "generateContent": Gemini,
        "GenerateContent": Gemini,
    }
    return next((dialect() for ending, dialect in endings.items() if path.endswith(ending)), None)
