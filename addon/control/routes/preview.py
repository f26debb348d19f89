"""The routes that show what a text or a request would become. They change no state."""

import json
import time
from typing import Self

from msgspec.structs import replace
from pydantic import Field, model_validator

from tersewire.addon.control import comparison
from tersewire.addon.control.preview_report import report
from tersewire.addon.control.routing import READ, ApiError, Json, TheAccountant, TheSettings, needs, router
from tersewire.addon.conversation.request import Deadline, Request
from tersewire.addon.faults import Faults
from tersewire.addon.replay import offline
from tersewire.addon.settings import Settings, layers
from tersewire.addon.settings.plan import Plan, Target
from tersewire.addon.settings.planner import Choice, Planner
from tersewire.addon.settings.steps import EngineId, Pipeline, StepSpec
from tersewire.addon.wire import endpoints
from tersewire.addon.wire.format import Format
from tersewire.engines.contract import Config

_CHARS_PER_TOKEN = 4
_CHAT_TOOL = {"type": "function", "function": {"name": "tool"}}

routes = router()


class Preview(Config):
    messages: list[Json] | None = Field(
        default=None, min_length=1, description="In OpenAI's or Anthropic's shape; taken for an agent's, with tools."
    )
    text: str | None = Field(default=None, description="In place of messages: what a command printed.")
    command: str = Field(default="", max_length=100_000, description="The command that printed `text`.")
    request: Json | None = Field(default=None, description="In place of messages: a whole body, in any format.")
    model: str = Field(default="", max_length=200, description="Where `request` names none.")
    mode: str = Field(default="stacked", max_length=200, description="A mode, a combo or an engine.")
    as_configured: bool = Field(default=False, description="Run what the settings choose for this model and size.")
    engine_id: EngineId | None = Field(default=None, description="Run this engine alone.")
    pipeline: Pipeline | None = Field(default=None, description="Run these steps.")
    config: Settings | None = Field(default=None, description="Settings for this preview alone.")

    @model_validator(mode="after")
    def _check_one_input(self) -> Self:
        if sum(given is not None for given in (self.messages, self.text, self.request)) != 1:
            raise ValueError("give one of messages, text and request")
        return self


class Texts(Config):
    original: str
    sent: str
    clipped: bool = Field(default=False, description="One or both are only the start of a longer text.")


@routes.post("/api/compression/compare", openapi_extra=needs(READ))
def compare(body: Texts) -> Json:
    """Where two texts differ, by lines and by words."""
    return comparison.compare(body.original, body.sent, body.clipped)


@routes.post("/api/compression/preview", openapi_extra=needs(READ))
def preview(settings: TheSettings, accountant: TheAccountant, body: Preview) -> Json:
    """What the proxy would send, and what each step did. Nothing is stored, so its markers can't be redeemed."""
    planner = _planner(settings.refresh().planner, body.config)
    plan, began = _plan(planner, body), time.monotonic()
    deadline = began + planner.settings.engine_timeout_seconds
    with offline.Rehearsal(settings, plan) as rehearsal:
        rewrite = rehearsal.rewrite(replace(_request(body), deadline=Deadline(deadline)))
    duration_ms = round(1000 * (time.monotonic() - began), 1)
    if (reason := rewrite.record.skip_reason) not in ("", "off", "excluded"):
        raise ApiError(400, f"The proxy would send this request as it came: {reason.replace('_', ' ')}.")
    answer = report(offline.pairs(rewrite), accountant.count)
    if rewrite.record.aging_skip_reason:
        answer["skippedReasons"].append(f"aging: {rewrite.record.aging_skip_reason}")
    return answer | {
        "mode": plan.mode,
        "comboId": plan.combo_id,
        "source": plan.source,
        "model": _model(body),
        "durationMs": duration_ms,
    }


def _planner(live: Planner, config: Settings | None) -> Planner:
    if config is None:
        return live
    settings = layers.combine([layers.Layer("", given.given()) for given in (live.settings, config)])
    return Planner(settings, live.combos, (), Faults())


def _plan(planner: Planner, body: Preview) -> Plan:
    if body.engine_id:
        return planner.build(Choice(body.engine_id, (StepSpec(engine=body.engine_id),)))
    if body.pipeline is not None:
        return planner.build(Choice("stacked", body.pipeline))
    if not body.as_configured:
        return planner.plan_named(body.mode)
    model, size = _model(body), len(str(body.text or body.messages or body.request)) // _CHARS_PER_TOKEN
    return planner.plan(Target(_provider_of(model), model, tokens=size))


def _model(body: Preview) -> str:
    return str((body.request or {}).get("model") or body.model or offline.MODEL)


def _provider_of(model: str) -> str:
    """The proxy knows it from the host; here only the model's name tells."""
    return "anthropic" if "claude" in model.lower() else "google" if "gemini" in model.lower() else "openai"


def _request(body: Preview) -> Request:
    model = _model(body)
    is_claude = _provider_of(model) == "anthropic"
    if body.text is not None and is_claude:
        return offline.request_after_command(body.command, body.text, model)
    if body.request is not None:
        return offline.request_of(body.request, _format_of(body.request), "" if "model" in body.request else model)
    request: Json = {"model": model, "messages": body.messages or _chat_after_command(body.command, body.text or "")}
    wire = _format_of(request)
    tool = {"name": "tool", "input_schema": {}} if wire is endpoints.ANTHROPIC else _CHAT_TOOL
    return offline.request_of(request | {"tools": [tool]}, wire)


def _chat_after_command(command: str, output: str) -> list[Json]:
    function = {"name": "bash", "arguments": json.dumps({"command": command})}
    return [
        {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "1", "content": output},
    ]


def _format_of(body: Json) -> Format:
    """The proxy knows it from the URL; here only the shape tells."""
    if "contents" in body or "request" in body:
        return endpoints.GEMINI
    if "input" in body:
        return endpoints.RESPONSES
    blocks = [block for message in _objects(body.get("messages")) for block in _objects(message.get("content"))]
    if blocks and not any("type" in block for block in blocks):
        return endpoints.CONVERSE
    has_tool_blocks = any(block.get("type") in ("tool_use", "tool_result") for block in blocks)
    has_tools = any("input_schema" in tool for tool in _objects(body.get("tools")))
    return endpoints.ANTHROPIC if has_tool_blocks or has_tools or "system" in body else endpoints.CHAT


def _objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
