"""Calls over HTTP."""

import asyncio
import gc
from dataclasses import dataclass, field
from functools import partial

from mitmproxy import ctx, http
from msgspec.structs import replace

from tersewire.addon.call.calls import Calls
from tersewire.addon.call.exchange import Exchange
from tersewire.addon.call.headers import COMPRESSION_HEADER, Head, label, with_values
from tersewire.addon.call.http_reply import HttpReply
from tersewire.addon.conversation.request import Request
from tersewire.addon.proxy import upstream
from tersewire.addon.proxy.keep_warm import keep_warm
from tersewire.addon.proxy.lifecycle import Lifecycle
from tersewire.addon.proxy.relay import Relay
from tersewire.addon.proxy.room import Room
from tersewire.addon.proxy.selection import CallSelection
from tersewire.addon.proxy.views import annotate, keeps_flows
from tersewire.addon.wire.limits import MAX_REQUEST_BYTES

_LARGEST_WHOLE_REPLY = 2**20
_LIKELY_A_HUGE_BLOCK = 5 * 2**20  # no context window holds this much text


@dataclass(slots=True)
class _OpenFlow:
    calls: Calls
    exchange: Exchange
    fields: list[tuple[bytes, bytes]]  # the client's own headers
    refusal: Head | None = None  # one that is held back for the safety net
    relay: Relay | None = None
    saving: list[asyncio.Future[None]] = field(default_factory=list)

    def __call__(self, data: bytes) -> bytes:
        """Reads the reply as it passes. Empty `data` ends it."""
        if entry := None if self.relay else self.exchange.feed(data):
            self.saving.append(self.calls.workers.run(partial(self.exchange.save, entry)))
        return data


class HttpCalls:
    def __init__(self, lifecycle: Lifecycle, selection: CallSelection) -> None:
        self._lifecycle, self._selection, self._room = lifecycle, selection, Room()
        # By flow id. A flow's own metadata is saved with it, so it takes only plain values.
        self._claimed: dict[str, Request] = {}
        self._open: dict[str, _OpenFlow] = {}

    def running(self) -> None:
        if not ctx.options.stream_large_bodies:
            ctx.options.update(stream_large_bodies=str(MAX_REQUEST_BYTES))

    async def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response or "upgrade" in flow.request.headers or not self._selection.is_for_provider(flow):
            return
        request, length = self._selection.claim(flow), flow.request.headers.get("content-length", "")
        if not (request and flow.request.method == "POST"):
            flow.request.stream = flow.request.method != "GET"
            return
        self._claimed[flow.id], size = request, int(length) if length.isdecimal() else 0
        if _LIKELY_A_HUGE_BLOCK < size < MAX_REQUEST_BYTES:
            self._lifecycle.calls.children.warm_up()
        await self._room.enter(flow, size)

    async def request(self, flow: http.HTTPFlow) -> None:
        request, calls = self._claimed.pop(flow.id, None), self._lifecycle.calls
        if request is None or flow.response:
            return
        skip_reason = "too_large" if flow.request.stream else request.skip_reason
        request = replace(request, content=flow.request.raw_content or b"", skip_reason=skip_reason, refreshable=True)
        exchange = await calls.open(request)
        self._room.leave_once_sent(flow)
        rewrite, headers = exchange.rewrite, flow.request.headers
        call = self._open[flow.id] = _OpenFlow(calls, exchange, list(headers.fields))
        if rewrite.changed:
            flow.request.raw_content = rewrite.body
            headers.fields = tuple(with_values(call.fields, rewrite.headers))
            if "content-length" in headers:
                headers["content-length"] = str(len(rewrite.body))
        if rewrite.is_retrieving:
            try:
                call.relay = await Relay.take_over(flow, _own_reply(flow, call), rewrite.faults)
            except Exception as error:
                rewrite.faults.report("relay_failed", repr(error))

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        self._room.leave(flow.id)
        call, response = self._open.get(flow.id), flow.response
        if response is None or not (call or self._selection.is_for_provider(flow)):
            return
        if call is None:
            response.stream = response.stream or response.status_code != 101
        elif call.relay:
            call.relay.give_back(flow)
            response.stream = True
        else:
            call.exchange.heard(head := Head(response.status_code, list(response.headers.fields)))
            response.headers[COMPRESSION_HEADER] = label(call.exchange.rewrite)
            if call.exchange.may_remedy(head):
                call.refusal = head
            elif not _is_small_json(response):  # one that is can be stored before the client has it
                response.stream = call

    async def response(self, flow: http.HTTPFlow) -> None:
        call, response = self._open.get(flow.id), flow.response
        if call is None or response is None:
            return
        if call.refusal and not response.stream:
            await _remedy(flow, call, (call.refusal, response.raw_content or b""))
        elif not response.stream and response.raw_content:
            call(response.raw_content)
        call(b"")
        for saving in call.saving:
            await saving
        self._close(flow)

    def error(self, flow: http.HTTPFlow) -> None:
        self._claimed.pop(flow.id, None)
        self._close(flow)

    def _close(self, flow: http.HTTPFlow) -> None:
        if call := self._open.pop(flow.id, None):
            call(b"")  # a reply that broke off counts for what has come
            if call.relay:
                call.relay.close(flow)
            if keeps_flows():  # it is saved next, with what we say of it
                _wind_up(flow, call)
            else:  # once the reply has left, on the next round of the loop. `call_soon` would come before it
                asyncio.get_running_loop().call_later(0, _wind_up, flow, call)


def _wind_up(flow: http.HTTPFlow, call: _OpenFlow) -> None:
    status = flow.response.status_code if flow.response else 0
    call.calls.close(call.exchange, status)
    if status == 200:
        keep_warm(call.calls, call.exchange, flow, call.fields)
    annotate(flow, call.exchange.rewrite)
    _collect_garbage_early()


def _collect_garbage_early() -> None:
    """Python's usual collection, if it is nearly due. It would otherwise fall into the middle of the next call."""
    (young, rounds, _), (most_young, most_rounds, _) = gc.get_count(), gc.get_threshold()
    if 2 * young > most_young and rounds <= most_rounds:  # the older generations stay Python's affair
        gc.collect(0)


def _own_reply(flow: http.HTTPFlow, call: _OpenFlow) -> HttpReply:
    return HttpReply(call.exchange, upstream.route(flow, call.fields).post, call.calls.workers.run)


async def _remedy(flow: http.HTTPFlow, call: _OpenFlow, refusal: tuple[Head, bytes]) -> None:
    """mitmproxy can't stream a second reply into a flow, so this one comes whole."""
    reply = _own_reply(flow, call)
    try:
        head, *chunks = [piece async for piece in reply.pieces(refusal)]
    except ConnectionError as error:  # a client repeats a 502, but gives up at the refusal
        head, *chunks = reply.failure(502, f"Tersewire: {error}.")
    assert isinstance(head, Head)
    flow.response = http.Response.make(head.status, b"", head.fields)
    flow.response.raw_content = content = b"".join(chunk for chunk in chunks if isinstance(chunk, bytes))
    flow.response.headers["content-length"] = str(len(content))


def _is_small_json(response: http.Response) -> bool:
    length = response.headers.get("content-length", "")
    return (
        "json" in response.headers.get("content-type", "") and length.isdecimal() and int(length) < _LARGEST_WHOLE_REPLY
    )
