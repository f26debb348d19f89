"""The proxy's own path with no provider at its end: what the preview route, `compress` and `replay` share."""

from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Self

from msgspec.structs import replace

from tersewire.addon.call.exchange import Exchange
from tersewire.addon.call.rewriter import Rewriter
from tersewire.addon.conversation.request import Request, Rewrite
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.plan import Plan
from tersewire.addon.store import memory_store
from tersewire.addon.wire import endpoints, json_text
from tersewire.addon.wire.endpoints import Endpoint
from tersewire.addon.wire.format import Format
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import TEXT, Part, Reply
from tersewire.engines.blocks import Role
from tersewire.engines.pipeline import Compressed, StepReport

MODEL = "claude-fable-5"  # where none is named: every engine works for this one


class Rehearsal:
    """Rewrites with the user's settings, filters and models, but in a store that is thrown away."""

    def __init__(self, settings: LiveSettings, plan: Plan | None = None) -> None:
        """Without a `plan`, the settings choose one for each request."""
        self._plan, self._store = plan, memory_store()
        self._rewriter = Rewriter(self._store, settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._store.close()

    def rewrite(self, request: Request) -> Rewrite:
        return self._rewriter.rewrite(replace(request, plan=self._plan, dry_run=True, trusts_signatures=True))

    def note_reply(self, rewrite: Rewrite, reply: Reply) -> None:
        """Does what the proxy does with a reply, and completes the call's record."""
        exchange = Exchange(self._rewriter, rewrite)
        exchange.replies.append(reply)
        if entry := exchange.remember():
            exchange.save(entry)
        exchange.finish(200)


@dataclass(frozen=True, slots=True)
class Pair:
    """A text of the client's, and what would be sent for it."""

    role: Role
    original: str
    sent: Compressed


def request_of(body: Json, wire: Format, model: str = "") -> Request:
    host = {"anthropic": "api.anthropic.com", "chat": "api.openai.com", "responses": "api.openai.com"}.get(wire.name)
    return Request(Endpoint(wire, host or "localhost", model), json_text.dumps(body))


def request_after_command(command: str, output: str, model: str = MODEL) -> Request:
    """The call that an agent makes once its shell has printed `output`."""
    body = {
        "model": model,
        "tools": [{"name": "Bash", "input_schema": {"type": "object"}}],
        "messages": [
            {"role": "user", "content": []},
            {
                "role": "assistant",
                "content": [{"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}}],
            },
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": output}]},
        ],
    }
    return request_of(body, endpoints.ANTHROPIC)


def pairs(rewrite: Rewrite) -> list[Pair]:
    """Every text of a request that could be read, in order. What we add to the system prompt is not among them."""
    decided: dict[tuple[str, str], deque[Compressed]] = defaultdict(deque)
    for each in rewrite.record.decided:
        decided[each.block.role, each.block.text].append(each.result)
    wire = rewrite.request.endpoint.wire
    sent_texts = (part.text for part in _texts(wire, rewrite.body) if part.role != "system")
    image_tokens = {change.sent: change.image_tokens for change in rewrite.record.changes}

    found = []
    for part in _texts(wire, rewrite.request.content):
        waiting = decided[part.role, part.text]
        result = waiting.popleft() if waiting else Compressed(part.text)
        if part.role != "system" and (sent := next(sent_texts)) != result.text:
            steps = *result.steps, StepReport("aging", "ran", "", result.text, sent)
            result = replace(result, text=sent, steps=steps, image_tokens=image_tokens.get(sent, 0))
        found.append(Pair(part.role, part.text, result))
    return found


def _texts(wire: Format, content: bytes) -> list[Part]:
    body = wire.split(content)
    parts = *wire.readable_envelope(body)[0].system, *wire.parts(wire.messages(body), set())
    return [part for part in parts if part.kind is TEXT]
