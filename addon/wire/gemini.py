"""Gemini generateContent, bare or inside the envelope of a Google login or of countTokens."""

from tersewire.addon.wire.format import Assembler, ToolFormat, checked, may_clear, named_tools
from tersewire.addon.wire.json_text import Json, canonical
from tersewire.addon.wire.transcript import (
    CALL,
    MEDIA,
    NOTE,
    TEXT,
    Envelope,
    Part,
    Reply,
    parsed_arguments,
)
from tersewire.addon.wire.usage import error_in, gemini_usage, model_in
from tersewire.engines.blocks import Role

_MEDIA = ("inlineData", "inline_data", "fileData", "file_data")
_TOKENS = ("continuationToken", "continuation_token")
_OUTPUT_FIELDS = ("output", "result", "content", "stdout", "stderr", "error", "text")


class Gemini(ToolFormat):
    name = "gemini"
    listed, content = "contents", "parts"
    wrappers = "request", "generateContentRequest"

    def envelope(self, body: Json) -> Envelope:
        request = _request(body)
        pieces = _either(request, "systemInstruction", "system_instruction").get("parts", ())
        calling = _either(
            _either(request, "toolConfig", "tool_config"), "functionCallingConfig", "function_calling_config"
        )
        generation = _either(request, "generationConfig", "generation_config")
        return Envelope(
            body.get("model") or "",
            checked([Part(TEXT, "system", p["text"], holder=p, key="text") for p in pieces if "text" in p]),
            [tool for functions in _declarations(request) for tool in named_tools(functions)],
            calling,
            may_clear=may_clear(request),
            free_choice=calling.get("mode") != "NONE"
            and not _either(calling, "allowedFunctionNames", "allowed_function_names"),
            single_reply=(_either(generation, "candidateCount", "candidate_count") or 1) == 1
            and not calling.get("streamFunctionCallArguments"),
            has_token=any(map(request.get, _TOKENS)),
        )

    def message_parts(self, messages: list[Json], index: int) -> list[Part]:
        parts: list[Part] = []
        role: Role = "assistant" if messages[index].get("role") == "model" else "user"
        for piece in (pieces := messages[index].get("parts") or []):
            if response := _either(piece, "functionResponse", "function_response"):
                parts += _result_parts(response, index, piece, pieces)
            elif function := _either(piece, "functionCall", "function_call"):
                call = Part(CALL, role, function["name"], index, piece, pieces, None, "", function.get("id") or "")
                call.arguments = parsed_arguments(function.get("args"))
                parts.append(call)
            elif "text" in piece and not piece.get("thought"):
                parts.append(Part(TEXT, role, piece["text"], index, piece, pieces, piece, "text"))
            elif media := next((piece[name] for name in _MEDIA if name in piece), None):
                parts.append(Part(MEDIA, role, canonical(media), index, piece, pieces))
            elif role == "assistant":
                parts.append(Part(NOTE, role, piece.get("text") or canonical(piece), index, piece, pieces))
        return parts

    def add_instruction(self, body: Json, text: str) -> None:
        request = _request(body)
        if not _either(request, "cachedContent", "cached_content"):  # the provider refuses the two together
            name = "system_instruction" if "system_instruction" in request else "systemInstruction"
            instruction = request.get(name) or {}
            request[name] = {**instruction, "parts": [*(instruction.get("parts") or ()), {"text": text}]}

    def add_tool(self, body: Json, name: str, description: str, parameters: Json) -> None:
        _declarations(_request(body))[0].append({"name": name, "description": description, "parameters": parameters})

    def result(self, call: Part, text: str) -> Json:
        named = {"id": call.call_id, "name": call.text} if call.call_id else {"name": call.text}
        return {"functionResponse": {**named, "response": {"output": text}}}

    def result_messages(self, results: list[Json]) -> list[Json]:
        return [{"role": "user", "parts": results}]

    def tidy(self, message: Json) -> bool:
        message["parts"][:] = [piece for piece in message["parts"] if piece != {"text": ""}]
        return bool(message["parts"])

    def messages(self, body: Json) -> list[Json]:
        return super().messages(_request(body))

    def forget_tokens(self, body: Json) -> None:
        for name in _TOKENS:
            _request(body).pop(name, None)

    def resendable(self, body: Json, messages: list[Json]) -> list[Json]:
        return [{**message, "parts": [p for p in message["parts"] if p != {"text": ""}]} for message in messages]

    def assembler(self) -> Assembler:
        return _GeminiAssembler()

    def reply(self, body: Json) -> Reply:
        response = response_in(body)
        messages = [{"role": "model", "parts": pieces_in(response)}]
        reason = candidate_in(response).get("finishReason")
        return Reply(
            response.get("responseId") or "",
            messages,
            gemini_usage(response),
            cut_short=reason not in (None, "STOP"),
            model=model_in(response, "modelVersion"),
            error=error_in(response),
            is_counted=bool(reason),
        )


def response_in(body: Json) -> Json:
    return body.get("response", body)


def candidate_in(response: Json) -> Json:
    return next((candidate for candidate in response.get("candidates") or () if not candidate.get("index")), {})


def pieces_in(response: Json) -> list[Json]:
    return (candidate_in(response).get("content") or {}).get("parts") or []


def _request(body: Json) -> Json:
    return _either(body, "request", "generateContentRequest") or body


def _either(fields: Json, name: str, other_name: str) -> Json:
    return fields.get(name) or fields.get(other_name) or {}


def _declarations(request: Json) -> list[list[Json]]:
    found = (_either(tool, "functionDeclarations", "function_declarations") for tool in request.get("tools") or ())
    return [functions for functions in found if functions]


def _result_parts(function: Json, index: int, piece: Json, pieces: list[Json]) -> list[Part]:
    response, call_id = function["response"], function.get("id") or function["name"]
    texts = [name for name in _OUTPUT_FIELDS if isinstance(response.get(name), str)]
    parts = [Part(TEXT, "tool", response[n], index, piece, pieces, response, n, call_id, n == "error") for n in texts]
    if rest := {name: value for name, value in response.items() if name not in texts}:
        parts.append(Part(TEXT, "tool", canonical(rest), index, piece, pieces, None, "", call_id))
    return parts or [Part(TEXT, "tool", "", index, piece, pieces, None, "", call_id)]


class _GeminiAssembler(Assembler):
    def __init__(self) -> None:
        self._response: Json = {}
        self._pieces: list[Json] = []
        self._finish_reason: Json = None

    def feed(self, event: Json) -> None:
        response = response_in(event)
        self._response |= response
        self._pieces += pieces_in(response)
        self._finish_reason = candidate_in(response).get("finishReason") or self._finish_reason
        self.done = bool(self._finish_reason)

    def body(self) -> Json:
        candidate = {"content": {"role": "model", "parts": self._pieces}, "finishReason": self._finish_reason}
        return {**self._response, "candidates": [candidate]}
