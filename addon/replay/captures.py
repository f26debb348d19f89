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
from tersewire.addon.replay.recordings import RecordedCall, Recording, UnreadableError
from tersewire.addon.wire import endpoints, json_text
from tersewire.addon.wire.endpoints import RESPONSES, Endpoint
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.reader import ReplyReader
from tersewire.addon.wire.transcript import Reply

MAX_HAR_BYTES = 2**30  # it is one JSON value, so all of it is in memory at once

_COMPRESSED_ALREADY = "Some calls were captured behind a compressing proxy, so only a further saving shows."
_DAMAGED = "A capture is damaged in places; its other calls were used."


def read_flows(path: Path) -> Recording:
    lacks: set[str] = set()

    def flows() -> Iterator[http.HTTPFlow]:
        with path.open("rb") as file:
            try:
                yield from (flow for flow in FlowReader(file).stream() if isinstance(flow, http.HTTPFlow))
            except (FlowReadException, *MALFORMED):  # as when mitmproxy was killed
                lacks.add(_DAMAGED)

    count = sum(1 for flow in flows() for _ in _calls(flow, lacks))
    return Recording(count, (each for flow in flows() for each in _calls(flow, lacks)), tuple(sorted(lacks)))


def read_har(path: Path) -> Recording:
    """Raises UnreadableError."""
    if path.stat().st_size > MAX_HAR_BYTES:
        raise UnreadableError("a HAR file may hold 1 GiB at most")
    try:
        entries = list(json.loads(path.read_bytes())["log"]["entries"])
    except MALFORMED as error:
        raise UnreadableError(f"it is not valid HAR ({error})") from None
    lacks: set[str] = set()
    calls: list[RecordedCall] = []
    for entry in entries:
        try:
            if _endpoint(http.Request.make("GET", entry["request"]["url"])):
                calls += _calls(request_to_flow(entry), lacks)
        except ValueError:  # a data: URL, or a body that does not match its headers
            continue
        except MALFORMED:
            lacks.add(_DAMAGED)
    return Recording(len(calls), sorted(calls, key=lambda call: call.at), tuple(sorted(lacks)))


def _endpoint(request: http.Request) -> Endpoint | None:
    endpoint = endpoints.find(request.pretty_host, request.path)
    return None if endpoint is None or endpoint.only_counts else endpoint


def _calls(flow: http.HTTPFlow, lacks: set[str]) -> Iterator[RecordedCall]:
    endpoint, response = _endpoint(flow.request), flow.response
    if endpoint is None or (response and response.status_code >= 400):  # a failed call is not billed
        return
    if flow.websocket:
        yield from _of_socket(endpoint, flow.websocket)
    elif content := flow.request.get_content(strict=False):
        if response and "tokens=" in response.headers.get(COMPRESSION_HEADER, ""):
            lacks.add(_COMPRESSED_ALREADY)
        reply = _reply(endpoint, response) if response else None
        yield _call(flow.request.timestamp_start, endpoint, content, reply)


def _reply(endpoint: Endpoint, response: http.Response) -> Reply | None:
    with suppress(*MALFORMED):
        if content := response.get_content(strict=False):  # a streamed body is not saved
            reader = ReplyReader(endpoint.wire, response.headers.get("content-type", ""), "")
            reader.feed(content)
            reader.feed(b"")
            return reader.reply()
    return None


def _of_socket(endpoint: Endpoint, socket: WebSocketData) -> Iterator[RecordedCall]:
    asked, assembler = None, RESPONSES.assembler()
    for message in socket.messages:
        if message.from_client and b'"response.create"' in message.content:
            asked, assembler = message, RESPONSES.assembler()
        elif asked and not message.from_client:
            with suppress(*MALFORMED):
                assembler.feed(json_text.loads(message.content))
                if assembler.done:
                    yield _call(asked.timestamp, endpoint, asked.content, RESPONSES.reply(assembler.body()))
                    asked = None


def _call(at: float, endpoint: Endpoint, content: bytes, reply: Reply | None) -> RecordedCall:
    usage = reply.usage if reply and reply.usage and reply.usage.prompt else None
    return RecordedCall(at, endpoint, content, usage, reply=reply)
