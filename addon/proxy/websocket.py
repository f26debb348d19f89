"""Calls over a WebSocket, as Codex makes them: each `response.create` is one, and they are answered in order."""

from collections import deque
from dataclasses import dataclass, field, replace

from mitmproxy import ctx, http
from mitmproxy.websocket import WebSocketMessage

from tersewire.addon.proxy.calls import Calls
from tersewire.addon.proxy.lifecycle import Lifecycle
from tersewire.addon.proxy.selection import Selection
from tersewire.addon.proxy.views import annotate, keeps_flows
from tersewire.addon.rewrite.request import Request
from tersewire.addon.rewrite.result import Rewrite
from tersewire.addon.rewrite.retrievals import Retrievals, TooManyRoundsError
from tersewire.addon.wire import json_text
from tersewire.addon.wire.endpoints import RESPONSES
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.splicing import splicer_for
from tersewire.engines.markers import RETRIEVE_TOOL


class _Call:
    def __init__(self, calls: Calls, rewrite: Rewrite) -> None:
        self.calls, self.rewrite = calls, rewrite
        self.retrievals = Retrievals(calls.runtime, rewrite)
        self.assembler = RESPONSES.assembler()
        self.splicer = splicer_for(RESPONSES, RETRIEVE_TOOL)
        self.has_begun = self.was_resent = False


@dataclass(slots=True)
class _Socket:
    request: Request
    waiting: deque[_Call] = field(default_factory=deque)


class WebSocketCalls:
    def __init__(self, lifecycle: Lifecycle, selection: Selection) -> None:
        self._lifecycle, self._selection = lifecycle, selection
        self._sockets: dict[str, _Socket] = {}

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if not flow.response and "upgrade" in flow.request.headers and self._selection.is_for_provider(flow):
            request = self._selection.claim(flow)
            if request and request.endpoint.wire is RESPONSES:
                # mitmproxy cuts a changed message into frames without regard to where a character ends.
                self._sockets[flow.id] = _Socket(replace(request, ascii_only=True))

    def response(self, flow: http.HTTPFlow) -> None:
        if flow.websocket is None:
            self.error(flow)

    def error(self, flow: http.HTTPFlow) -> None:
        socket = self._sockets.pop(flow.id, None)
        while socket and socket.waiting:
            _close(socket, 0)

    def websocket_end(self, flow: http.HTTPFlow) -> None:
        self.error(flow)

    async def websocket_message(self, flow: http.HTTPFlow) -> None:
        assert flow.websocket
        message, socket = flow.websocket.messages[-1], self._sockets.get(flow.id)
        if not keeps_flows():
            del flow.websocket.messages[:-1]  # mitmproxy would keep them all for as long as the socket is open
        if socket is None or message.injected or not message.is_text:
            return
        if message.from_client:
            await self._on_request(flow, socket, message)
        elif socket.waiting:
            try:
                await _on_event(flow, socket, message)
            except MALFORMED as error:
                self._lifecycle.calls.unreadable(error)

    async def _on_request(self, flow: http.HTTPFlow, socket: _Socket, message: WebSocketMessage) -> None:
        if b'"response.create"' not in message.content:
            return
        calls = self._lifecycle.calls
        rewrite = await calls.rewrite(replace(socket.request, content=message.content, at=message.timestamp))
        socket.waiting.append(_Call(calls, rewrite))
        if rewrite.changed:
            message.content = rewrite.body
            annotate(flow, rewrite)


async def _on_event(flow: http.HTTPFlow, socket: _Socket, message: WebSocketMessage) -> None:
    call, event = socket.waiting[0], json_text.loads(message.content)
    if event.get("type") == "error":
        if event.get("status") == 400 and call.rewrite.changed and not (call.has_begun or call.was_resent):
            call.was_resent = True  # the safety net
            _ask_instead(flow, message, json_text.dumps(json_text.loads(call.rewrite.request.content), ascii_only=True))
        else:
            status = event.get("status")
            _close(socket, status if isinstance(status, int) else 500)
        return
    if not event.get("type", "").startswith("response."):
        return
    if call.was_resent and not call.has_begun:
        call = socket.waiting[0] = _Call(call.calls, await call.calls.leave_conversation(call.rewrite))
    call.has_begun = True
    call.assembler.feed(event)
    if call.rewrite.retrieving:
        now, later = call.splicer.split(event)
        _show(message, event, now or later)
    if call.assembler.done:
        await _end_round(flow, socket, message)


async def _end_round(flow: http.HTTPFlow, socket: _Socket, message: WebSocketMessage) -> None:
    call = socket.waiting[0]
    reply = RESPONSES.reply(call.assembler.body())
    try:
        following = await call.calls.workers.run(lambda: call.retrievals.follow_up(reply, True))
    except TooManyRoundsError as error:
        failure = call.splicer.error_body(502, f"Tersewire: {error}.")
        _show(message, None, {"type": "error", "status": 502, **failure})
        _close(socket, 502)
        return
    if following:
        call.assembler = RESPONSES.assembler()
        call.splicer.next_round()
        _ask_instead(flow, message, following)
        return
    if storing := call.calls.remember(call.rewrite, call.retrievals.answer()):
        await storing
    _close(socket, 200)


def _show(message: WebSocketMessage, original: Json, event: Json) -> None:
    if event is None:
        message.drop()
    elif event is not original:
        message.content = json_text.dumps(event, ascii_only=True)


def _ask_instead(flow: http.HTTPFlow, message: WebSocketMessage, request: bytes) -> None:
    message.drop()
    ctx.master.commands.call("inject.websocket", flow, False, request)


def _close(socket: _Socket, status: int) -> None:
    if socket.waiting:  # or the socket closed meanwhile
        call = socket.waiting.popleft()
        call.calls.account(call.rewrite, status, call.retrievals.answer())
