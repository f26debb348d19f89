"""Bedrock's Converse."""

from collections import defaultdict

from tersewire.addon.wire.format import Assembler, Format, checked, may_clear, named_tools
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.transcript import (
    CALL,
    IMAGE,
    MEDIA,
    TEXT,
    THINKING,
    Envelope,
    Part,
    Reply,
    parsed_arguments,
)
from tersewire.addon.wire.usage import converse_usage, error_in
from tersewire.engines.blocks import Role

_MEDIA = ("image", "document", "video", "json")


class Converse(Format):
    name = "converse"
    mark = b'cachePoint"'
    signs = True

    def envelope(self, body: Json) -> Envelope:
        config, extra = body.get("toolConfig") or {}, body.get("additionalModelRequestFields") or {}
        return Envelope(
            "",
            [part for block in body.get("system") or () for part in checked(_plain(block, "system", -1))],
            named_tools(config.get("tools"), "toolSpec"),
            config.get("toolChoice"),
            may_clear=may_clear(extra),
            binds_thinking="block_binding" in (extra.get("thinking") or {}),
        )

    def message_parts(self, messages: list[Json], index: int) -> list[Part]:
        parts: list[Part] = []
        role: Role = "assistant" if messages[index]["role"] == "assistant" else "user"
        for block in (content := messages[index].get("content") or ()):
            if result := block.get("toolResult"):
                found = [part for item in result["content"] for part in _plain(item, "tool", index)]
                for part in found or [Part(TEXT, "tool", "", index)]:
                    part.call_id, part.is_error = result["toolUseId"], result.get("status") == "error"
                    parts.append(part)
            elif use := block.get("toolUse"):
                arguments = parsed_arguments(use.get("input"))
                parts.append(Part(CALL, role, use["name"], index, call_id=use["toolUseId"], arguments=arguments))
            elif thought := block.get("reasoningContent"):
                if signature := thought.get("redactedContent") or thought["reasoningText"].get("signature"):
                    parts.append(Part(THINKING, role, signature, index, block, content))
            else:
                parts += _plain(block, role, index)
        return parts

    def add_instruction(self, body: Json, text: str) -> None:
        body["system"] = [*(body.get("system") or ()), {"text": text}]

    def assembler(self) -> Assembler:
        return _ConverseAssembler()

    def reply(self, body: Json) -> Reply:
        return Reply("", [body["output"]["message"]], converse_usage(body), error=error_in(body))


def _plain(block: Json, role: Role, index: int) -> list[Part]:
    if "text" in block:
        return [Part(TEXT, role, block["text"], index, holder=block, key="text")]
    if role == "tool" and block.keys() == {"image"}:
        return [Part(MEDIA, role, canonical(block["image"]), index, holder=block, key=IMAGE)]
    return [Part(MEDIA, role, canonical(block[name]), index) for name in _MEDIA if name in block]


class _ConverseAssembler(Assembler):
    """An event's name is in its frame's header, but its fields say as much."""

    def __init__(self) -> None:
        self._uses: dict[int, Json] = {}
        self._pieces: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._usage: Json = None
        self._error: Json = None

    def feed(self, event: Json) -> None:
        if use := event.get("start", {}).get("toolUse"):
            self._uses[event["contentBlockIndex"]] = use
            self._pieces[event["contentBlockIndex"]]["input"] = []
        if delta := event.get("delta"):
            thought = {f"thought {name}": text for name, text in delta.get("reasoningContent", {}).items()}
            self.signed += bool(thought.keys() - {"thought text"})
            for name, text in (thought or delta.get("toolUse") or delta).items():
                if isinstance(text, str):
                    self._pieces[event["contentBlockIndex"]][name].append(text)
        self._usage, self._error = event.get("usage", self._usage), event.get("error", self._error)
        self.done = self.done or "stopReason" in event

    def body(self) -> Json:
        content = [
            self._block(index, {n: "".join(p) for n, p in found.items()}) for index, found in self._pieces.items()
        ]
        error = {"error": self._error} if self._error else {}
        return {"output": {"message": {"role": "assistant", "content": content}}, "usage": self._usage, **error}

    def _block(self, index: int, fields: dict[str, str]) -> Json:
        if index in self._uses:
            return {"toolUse": {**self._uses[index], "input": parsed_arguments(fields["input"])}}
        if "text" in fields:
            return {"text": fields["text"]}
        signature = fields.get("thought signature") or fields.get("thought redactedContent")
        return {"reasoningContent": {"reasoningText": {"text": fields.get("thought text", ""), "signature": signature}}}
