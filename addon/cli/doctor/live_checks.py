"""What Tersewire counts on, each tried with made-up text against a real provider."""

import json
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import click

from tersewire.addon.cli.doctor.live_provider import NoAnswerError, Provider
from tersewire.addon.retrieval.loader import LOAD_TOOL
from tersewire.addon.wire import json_text
from tersewire.addon.wire.cache_rules import refresh_of, rules_for
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import CALL, THINKING, Reply
from tersewire.addon.wire.usage import Usage

type Result = tuple[Literal["pass", "FAIL", "unclear"], str]

# An entry lasts five minutes, and now and then some seconds more.
_REFRESH_SECONDS, _LAPSED_SECONDS = 240, 390
_MOST_OUTPUT = 1500
_MOSTLY = 0.9
_THINKING = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "error"}}
_BINDING = {"anthropic-beta": "thinking-binding-controls-2026-08-01"}
_ORDERS = json.dumps([{"id": n, "cents": n * n * 37 % 1009, "state": "open"} for n in range(30)], indent=2)
_CROPS = ("apple", "bean", "cherry", "fig", "grape", "leek", "melon", "olive", "pear", "plum")
_READINGS = ("humidity", "temperature", "light", "acidity", "wind", "rainfall")


@dataclass(frozen=True, slots=True)
class Check:
    """Its calls settle one or more questions, in order."""

    questions: tuple[str, ...]
    run: Callable[[Provider], Iterator[Result]]
    uses: Usage  # about


def checks_for(provider: Provider) -> list[Check]:
    tools = Check(("Tools load on demand",), _tools, Usage(cache_write=3000, output=200))
    if provider.name != "anthropic":
        return [tools]
    prompt = _cacheable_tokens(provider)
    conversation = Check(
        ("Shortened text is accepted after signed thinking", "Our cache mark is read"),
        _conversation,
        Usage(cache_write=2 * (prompt + 1000), output=600),
    )
    refresh = Check(
        ("A refresh is billed as a read", "A refresh renews the entry"),
        _refresh,
        Usage(cache_write=3 * prompt, cache_read=2 * prompt, output=60),
    )
    return [conversation, tools, refresh]


def _conversation(provider: Provider) -> Iterator[Result]:
    """A client that sets no marks. Its tool's result becomes a table, and the model then thinks."""
    call = {"type": "tool_use", "id": "toolu_orders", "name": "bash", "input": {"command": "curl localhost/orders"}}
    messages: list[Json] = [
        {"role": "user", "content": "Fetch the orders."},
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call["id"], "content": _ORDERS}]},
        {"role": "assistant", "content": "I have the orders."},
        {"role": "user", "content": "Think it through, with no tool: what is the sum of the three largest amounts?"},
    ]
    tool = {"name": "bash", "description": "Runs a command.", "input_schema": {"type": "object"}}
    body = {"max_tokens": _MOST_OUTPUT, "thinking": _THINKING, "system": _filler(provider), "tools": [tool]}
    body |= {"tool_choice": {"type": "none"}, "messages": messages}
    first, (opening, *_) = provider.through_us(body, _BINDING)
    messages += *first.messages, {"role": "user", "content": "Reply with OK."}
    second, _ = provider.through_us(body, _BINDING)

    if json_text.dumps(_ORDERS) in opening.request.content:
        yield "unclear", "Tersewire shortened nothing."
    elif not any(part.kind is THINKING for part in provider.wire.parts(first.messages, set())):
        yield "unclear", "The model did not think, so nothing was signed."
    elif second.dropped_thinking:
        yield "FAIL", "The provider dropped the thinking."
    else:
        yield "pass", f"The client's own text in its place was {_verdict_on(provider, body)}."

    written, read = _usage(first).prompt - _usage(first).input, _usage(second).cache_read
    if provider.wire.mark not in opening.request.content:
        yield "unclear", "Tersewire added no mark for this model."
    else:
        yield "pass" if read >= _MOSTLY * written > 0 else "FAIL", f"{written:,} tokens were cached and {read:,} read."


def _verdict_on(provider: Provider, body: Json) -> str:
    """Shows whether the provider checks signatures at all."""
    try:
        provider.directly(body, _BINDING)
    except NoAnswerError as error:
        return "refused" if error.status == 400 else "not answered"
    return "accepted too"


def _tools(provider: Provider) -> Iterator[Result]:
    names = [f"{crop}_greenhouse_{reading}" for crop in _CROPS for reading in _READINGS]
    schema = {"type": "object", "properties": {"bed": {"type": "integer"}}, "required": ["bed"]}
    about = "Gives the newest reading of one sensor in one bed of this greenhouse, with its unit and its time. " * 4
    messages = [{"role": "user", "content": "How humid is bed 7 of the fig greenhouse? Use your tools."}]
    if provider.name == "anthropic":
        tools = [{"name": name, "description": about, "input_schema": schema} for name in names]
        body: Json = {"max_tokens": _MOST_OUTPUT, "tools": tools, "messages": messages}
    else:
        tools = [{"type": "function", "name": name, "description": about, "parameters": schema} for name in names]
        body = {"max_output_tokens": _MOST_OUTPUT, "tools": tools, "input": messages, "store": False}
    reply, answers = provider.through_us(body)
    calls = [part for part in provider.wire.parts(reply.messages, set()) if part.kind is CALL]
    prompt, in_full = _usage(provider.read(answers[0])).prompt, len(json_text.dumps(tools)) // 4
    if LOAD_TOOL.encode() not in answers[0].request.content:
        yield "unclear", "Tersewire defers no tools for this model and host."
    elif prompt > in_full / 2:
        yield "FAIL", f"The deferred tools were billed: the prompt had {prompt:,} tokens."
    elif len(answers) == 1 or not calls or any(call.text not in names for call in calls):
        yield "FAIL", "The model did not load a tool and then call it."
    else:
        wire = provider.wire
        results = wire.result_messages([wire.result(call, "61 percent") for call in calls])
        messages += *wire.resendable(body, reply.messages), *results
        provider.through_us(body)
        yield "pass", f"The prompt had {prompt:,} tokens, for about {in_full:,} of schemas."


def _refresh(provider: Provider) -> Iterator[Result]:
    """Two prompts are cached. Only one is refreshed, and both are sent again when the other must have lapsed."""
    marked = [[{"type": "text", "text": _filler(provider), "cache_control": {"type": "ephemeral"}}] for _ in range(2)]
    asked = [{"role": "user", "content": "Reply with OK."}]
    left, kept = ({"max_tokens": 16, "system": system, "messages": asked} for system in marked)
    provider.directly(left)
    began, first = time.monotonic(), _usage(provider.directly(kept))
    if not (written := first.prompt - first.input):
        raise NoAnswerError("The provider cached nothing.")
    _wait_until(began + _REFRESH_SECONDS)
    refresh = _usage(provider.directly(json_text.loads(refresh_of(json_text.dumps(kept)))))
    billed = f"Of {written:,} tokens it read {refresh.cache_read:,}, with {refresh.output:,} of output."
    yield "pass" if refresh.cache_read >= _MOSTLY * written else "FAIL", billed

    _wait_until(began + _LAPSED_SECONDS)
    renewed, lapsed = (_usage(provider.directly(body)).cache_read for body in (kept, left))
    found = f"After {_LAPSED_SECONDS} seconds {renewed:,} tokens were read with a refresh, and {lapsed:,} without."
    if renewed < _MOSTLY * written:
        yield "FAIL", found
    else:
        yield "unclear" if lapsed or not refresh.cache_read else "pass", found


def _wait_until(moment: float) -> None:
    click.echo(f"Waiting {max(round(moment - time.monotonic()), 0)} seconds, for the cache to age.", err=True)
    while time.monotonic() < moment:
        time.sleep(0.2)


def _cacheable_tokens(provider: Provider) -> int:
    return rules_for(provider.wire.name, provider.name, provider.model).minimum + 700


def _filler(provider: Provider) -> str:
    """Long enough to be cached, and like nothing that is cached already."""
    sentence = "You help in a small shop. "  # seven tokens or so
    return f"Shop {secrets.token_hex(6)}. {sentence * (_cacheable_tokens(provider) // 6)}"


def _usage(reply: Reply) -> Usage:
    return reply.usage or Usage()
