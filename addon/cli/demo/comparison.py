"""The demo's story goes through the real proxy. Then both versions of it are billed, at the story's own times."""

import asyncio
import json
import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

from tersewire.addon.bill import tokens
from tersewire.addon.bill.model import NOTHING, Marks, Prompt, bill, cost
from tersewire.addon.cache.simulation import Recorded, Simulation
from tersewire.addon.cli.demo.conversation import MODEL, STEPS, Step, calls
from tersewire.addon.launch.proxy import Launch, started
from tersewire.addon.settings.model import CacheLevers
from tersewire.addon.wire.cache_rules import rules_for
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.usage import Usage

DOLLARS_PER_MILLION = 4.0
# A real agent's system prompt alone is over any provider's minimum for a cache, and this one has none.
RULES = replace(rules_for("anthropic", "anthropic", MODEL), minimum=0)
_CALL_SECONDS = 10
_REPLY = b'{"type": "message", "role": "assistant", "content": [{"type": "text", "text": "OK"}]}'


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
    with _stand_in() as (upstream, sent), TemporaryDirectory() as folder:
        async with started(Launch(Path(folder), control_port=-1, mode=mode, upstream=upstream)) as proxy:
            await asyncio.to_thread(_converse, proxy.port)
    results = [_text_of(block) for block in _blocks(sent[-1]) if block["type"] == "tool_result"]
    is_on = (mode or "").strip().lower() != "off"
    levers = CacheLevers(marks=is_on, lifetime=is_on, keep_warm=is_on)
    return list(zip(STEPS, results, strict=True)), list(_bills(sent, levers))


@contextmanager
def _stand_in() -> Iterator[tuple[str, list[Json]]]:
    """A provider on loopback that has no model: its address, and the requests that reach it."""
    requests: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            requests.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(_REPLY)))
            self.end_headers()
            self.wfile.write(_REPLY)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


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
