"""`demo`: one made-up conversation, sent to a stand-in provider directly and then through the real proxy."""

import asyncio
import json
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from tersewire.addon.cli.demo.conversation import STEPS, Step, requests
from tersewire.addon.cli.demo.stand_in import StandIn
from tersewire.addon.launch.proxy import Launch, started


@dataclass(frozen=True, slots=True)
class Comparison:
    sent: list[tuple[Step, str]]  # each step, and what the provider got of its output
    calls: int
    dollars_without: float
    dollars_with: float


async def compare(mode: str | None) -> Comparison:
    """It leaves nothing in the user's data folder."""
    with StandIn() as direct, StandIn() as proxied, TemporaryDirectory() as folder:
        await asyncio.to_thread(_converse, direct.server_port)
        upstream = f"http://127.0.0.1:{proxied.server_port}"
        async with started(Launch(Path(folder), control_port=-1, mode=mode, upstream=upstream)) as proxy:
            await asyncio.to_thread(_converse, proxy.port)
    return Comparison(list(zip(STEPS, proxied.results, strict=True)), direct.calls, direct.dollars, proxied.dollars)


def _converse(port: int) -> None:
    connection = HTTPConnection("127.0.0.1", port)
    for body in requests():
        connection.request("POST", "/v1/messages", json.dumps(body), {"content-type": "application/json"})
        connection.getresponse().read()
    connection.close()
