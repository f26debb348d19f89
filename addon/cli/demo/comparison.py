"""The demo's story goes through the real proxy. Then both versions of it are billed, at the story's own times."""

import asyncio
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from tersewire.addon.bill import tokens
from tersewire.addon.bill.model import NOTHING, Marks, Prompt, bill, cost
from tersewire.addon.cache.simulation import Recorded, Simulation
from tersewire.addon.cli.demo.conversation import MODEL, STEPS, Step, calls
from tersewire.addon.cli.demo.stand_in import StandIn
from tersewire.addon.launch.proxy import Launch, started
from tersewire.addon.settings.model import CacheLevers
from tersewire.addon.wire.cache_rules import rules_for
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.usage import Usage

DOLLARS_PER_MILLION = 4.0
# A real agent's system prompt alone is over any provider's minimum for a cache, and this one has none.
RULES = replace(rules_for("anthropic", "anthropic", MODEL), minimum=0)
_CALL_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Billed:
    """One call, and the break before it."""

    minutes: int
    dollars_without: float
    dollars_with: float  # the refreshes too
    refreshes: int
    was_read: bool


async def compare(mode: str | None) -> tuple[list[tuple[Step, str]], list[Billed]]:
    """Each step with what the provider got of its output, and each call's bill. It leaves nothing behind."""
    with StandIn() as provider, TemporaryDirectory() as folder:
        upstream = f"http://127.0.0.1:{provider.server_port}"
        async with started(Launch(Path(folder), control_port=-1, mode=mode, upstream=upstream)) as proxy:
            await asyncio.to_thread(_converse, proxy.port)
    results = [_text_of(block) for block in _blocks(provider.requests[-1]) if block["type"] == "tool_result"]
    is_on = (mode or "").strip().lower() != "off"
    levers = CacheLevers(marks=is_on, lifetime=is_on, keep_warm=is_on)
    return list(zip(STEPS, results, strict=True)), list(_bills(provider.requests, levers))


def _converse(port: int) -> None:
    connection = HTTPConnection("127.0.0.1", port)
    for _, body in calls():
        connection.request("POST", "/v1/messages", json.dumps(body), {"content-type": "application/json"})
        connection.getresponse().read()
    connection.close()


def _bills(sent: Sequence[Json], levers: CacheLevers) -> Iterator[Billed]:
    breaks, written = zip(*calls(), strict=True)
    times, simulation = list(accumulate(60 * minutes or _CALL_SECONDS for minutes in breaks)), Simulation(levers)
    for number, (without, shorter) in enumerate(zip(_usages(written, times), _usages(sent, times), strict=True)):
        call = Recorded(times[number], RULES, shorter, number, number - 1 if number else None, 0, may_refresh=True)
        usage, refreshes = simulation.play(call).usage, [each for _, each in simulation.refreshes()]
        yield Billed(
            breaks[number], _dollars(without), _dollars(usage, *refreshes), len(refreshes), usage.cache_read > 0
        )


def _usages(requests: Sequence[Json], times: Sequence[int]) -> Iterator[Usage]:
    """Under the agent's own marks."""
    history = NOTHING
    for request, at in zip(requests, times, strict=True):
        size = sum(map(tokens.count, [json.dumps(request["tools"]), *map(_text_of, _blocks(request))]))
        found = bill(RULES, Prompt(at, size, kept=history.tokens), Marks(0, RULES.short, size), history=history)
        history = found.history
        yield found.usage(Usage())


def _dollars(*usages: Usage) -> float:
    return math.fsum(cost(RULES, usage) for usage in usages) * DOLLARS_PER_MILLION / 1e6


def _blocks(request: Json) -> list[Json]:
    return [block for message in request["messages"] for block in message["content"]]


def _text_of(block: Json) -> str:
    content = block.get("text") or block.get("content") or json.dumps(block["input"])
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
