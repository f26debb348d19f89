"""Reads captured traffic: mitmproxy's flow files, and HAR from any tool."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mitmproxy import http
from mitmproxy.exceptions import FlowReadException
from mitmproxy.io import FlowReader
from mitmproxy.io.har import request_to_flow
from mitmproxy.websocket import WebSocketData

from tersewire.addon.call.headers import COMPRESSION_HEADER
from tersewire.addon.conversation.request import Request
from tersewire.addon.replay.recordings import CAPTURES, Captured, Facts, Recording, UnreadableError
from tersewire.addon.wire import endpoints, json_text
from tersewire.addon.wire.endpoints import RESPONSES, Endpoint
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.reader import ReplyReader
from tersewire.addon.wire.transcript import Reply

MAX_HAR_BYTES = 2**30  # it is one JSON value, so all of it is in memory at once


def read_flows(path: Path) -> Recording:
    facts = Facts(CAPTURES)

    def flows() -> Iterator[http.HTTPFlow]:
        with path.open("rb") as file:
            try:
                yield from (flow for flow in FlowReader(file).stream() if isinstance(flow, http.HTTPFlow))
            except (FlowReadException, *MALFORMED):  # as when mitmproxy was killed
                facts.noted["damaged_captures"] += 1

    return Recording(facts, captured=(each for flow in flows() for each in _calls(flow, facts)))


def read_har(path: Path) -> Recording:
    """Raises UnreadableError."""
    if path.stat().st_size > MAX_HAR_BYTES:
        raise UnreadableError("a HAR file may hold 1 GiB at most")
    try:
        entries = list(json.loads(path.read_bytes())["log"]["entries"])
    except MALFORMED as error:
        raise UnreadableError(f"it is not valid HAR ({error})") from None
    facts = Facts(CAPTURES)
    calls: list[Captured] = []
    for entry in entries:
        try:
            if _endpoint(http.Request.make("GET", entry["request"]["url"])):
                calls += _calls(request_to_flow(entry), facts)
        except ValueError:  # a data: URL, or a body that does not match its headers
            continue
        except MALFORMED:
            facts.noted["damaged_captures"] += 1
    return Recording(facts, captured=sorted(calls, key=lambda call: call[0].at))


def _endpoint(request: http.Request) -> Endpoint | None:
    endpoint = endpoints.find(request.pretty_host, request.path)
    return None if endpoint is None or endpoint.only_counts else endpoint


def _calls(flow: http.HTTPFlow, facts: Facts) -> Iterator[Captured]:
    endpoint, response = _endpoint(flow.request), flow.response
    if endpoint is None or (response and response.status_code >= 400):  # a failed call is not billed
        return
    on_plan = endpoint.is_flat_rate(flow.request.headers.get("authorization", ""))
    if flow.websocket:
        yield from _of_socket(endpoint, flow.websocket, on_plan)
    elif content := flow.request.get_content(strict=False):
        if response and "tokens=" in response.headers.get(COMPRESSION_HEADER, ""):
            facts.noted["compressed_already"] += 1
        request = Request(endpoint, content, flat_rate=on_plan, at=flow.request.timestamp_start)
        yield request, _reply(endpoint, response) if response else Reply()


def _reply(endpoint: Endpoint, response: http.Response) -> Reply:
    with suppress(*MALFORMED):
        if content := response.get_content(strict=False):  # a streamed body is not saved
            reader = ReplyReader(endpoint.wire, response.headers.get("content-type", ""), "")
            reader.feed(content)
            reader.feed(b"")
            return reader.reply()
    return Reply()


def _of_socket(endpoint: Endpoint, socket: WebSocketData, on_plan: bool) -> Iterator[Captured]:
    asked, assembler = None, RESPONSES.assembler()
    for message in socket.messages:
        if message.from_client and b'"response.create"' in message.content:
            asked = Request(endpoint, message.content, flat_rate=on_plan, at=message.timestamp)
            assembler = RESPONSES.assembler()
        elif asked and not message.from_client:
            with suppress(*MALFORMED):
                assembler.feed(json_text.loads(message.content))
                if assembler.done:
                    yield asked, RESPONSES.reply(assembler.body())
                    asked = None
