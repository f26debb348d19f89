"""Calls over HTTP."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from mitmproxy import ctx, http

from tersewire.addon.proxy.calls import Calls
from tersewire.addon.proxy.lifecycle import Lifecycle
from tersewire.addon.proxy.selection import COMPRESSION_HEADER, Selection
from tersewire.addon.proxy.tap import Tap
from tersewire.addon.proxy.upstream import Upstream
from tersewire.addon.proxy.views import annotate
from tersewire.addon.rewrite.request import Request
from tersewire.addon.rewrite.result import Rewrite
from tersewire.addon.wire.limits import MAX_REQUEST_BYTES

if TYPE_CHECKING:
    from tersewire.addon.proxy.relay import Relay

_LARGEST_WHOLE_REPLY = 2**20


@dataclass(slots=True)
class _Call:
    calls: Calls
    rewrite: Rewrite
    tap: Tap | None = None
    relay: "Relay | None" = None


class HttpCalls:
    def __init__(self, lifecycle: Lifecycle, selection: Selection) -> None:
        self._lifecycle, self._selection = lifecycle, selection
        self._upstream = Upstream()
        # By flow id. A flow's own metadata is saved with it, so it takes only plain values.
        self._claimed: dict[str, Request] = {}
        self._open: dict[str, _Call] = {}

    def running(self) -> None:
        if not ctx.options.stream_large_bodies:
            ctx.options.update(stream_large_bodies=str(MAX_REQUEST_BYTES))

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response or "upgrade" in flow.request.headers or not self._selection.is_for_provider(flow):
            return
        request = self._selection.claim(flow)
        if request and flow.request.method == "POST":
            self._claimed[flow.id] = request
        else:
            flow.request.stream = flow.request.method != "GET"

    async def request(self, flow: http.HTTPFlow) -> None:
        request, calls = self._claimed.pop(flow.id, None), self._lifecycle.calls
        if request is None or flow.response:
            return
        if flow.request.stream:
            request = replace(request, skip_reason="too_large")
        rewrite = await calls.rewrite(replace(request, content=flow.request.raw_content or b""))
        call = self._open[flow.id] = _Call(calls, rewrite)
        if rewrite.changed:
            flow.request.raw_content = rewrite.body
            if "content-length" in flow.request.headers:
                flow.request.headers["content-length"] = str(len(rewrite.body))
            annotate(flow, rewrite)
        if rewrite.retrieving:
            from tersewire.addon.proxy.relay import Relay

            try:
                call.relay = await Relay.take_over(flow, calls, rewrite, self._upstream)
            except OSError as error:
                calls.runtime.faults.report("relay_failed", str(error))

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        call, response = self._open.get(flow.id), flow.response
        if response is None or not (call or self._selection.is_for_provider(flow)):
            return
        if call is None:
            response.stream = response.stream or response.status_code != 101
        elif call.relay:
            call.relay.give_back(flow)
            response.headers[COMPRESSION_HEADER] = call.relay.rewrite.header()
            response.stream = True
        elif not (response.status_code == 400 and call.rewrite.changed):
            self._watch(call, response)
            if not _is_small_json(response):  # one that is can be stored before the client has it
                response.stream = call.tap or True

    async def response(self, flow: http.HTTPFlow) -> None:
        call = self._open.get(flow.id)
        if call is None or flow.response is None:
            return
        if not flow.response.stream:
            if flow.response.status_code == 400 and call.rewrite.changed:
                await self._resend(flow, call)
                self._watch(call, flow.response)
            if call.tap and flow.response.raw_content:
                call.tap(flow.response.raw_content)
                call.tap(b"")
        if call.tap:
            await call.tap.stored()
        self._close(flow)

    def error(self, flow: http.HTTPFlow) -> None:
        self._claimed.pop(flow.id, None)
        self._close(flow)

    def _watch(self, call: _Call, response: http.Response) -> None:
        response.headers[COMPRESSION_HEADER] = call.rewrite.header()
        if response.status_code == 200 and call.rewrite.tracking:
            call.tap = Tap(call.calls, call.rewrite, response.headers)

    async def _resend(self, flow: http.HTTPFlow, call: _Call) -> None:
        """The safety net. mitmproxy can't stream a second reply into a flow, so this one comes whole."""
        second = await self._upstream.route(flow).whole_reply(call.rewrite.request.content)
        if second and second.status_code == 200:
            flow.response = second
            if not call.rewrite.request.endpoint.only_counts:
                call.rewrite = await call.calls.leave_conversation(call.rewrite)

    def _close(self, flow: http.HTTPFlow) -> None:
        if call := self._open.pop(flow.id, None):
            status = flow.response.status_code if flow.response else 0
            if call.relay:
                call.relay.close(flow)
                call.calls.account(call.relay.rewrite, status, call.relay.answer())
            else:
                call.calls.account(call.rewrite, status, call.tap.answer() if call.tap else None)


def _is_small_json(response: http.Response) -> bool:
    length = response.headers.get("content-length", "")
    return (
        "json" in response.headers.get("content-type", "") and length.isdecimal() and int(length) < _LARGEST_WHOLE_REPLY
    )
