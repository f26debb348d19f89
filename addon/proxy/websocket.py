"""Calls over a WebSocket, as Codex makes them. Each `response.create` is one, and each lane answers in order."""

import time
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import partial

from mitmproxy import ctx, http
from mitmproxy.websocket import WebSocketMessage
from msgspec.structs import replace

from tersewire.addon.call.calls import Calls
from tersewire.addon.call.exchange import Exchange, TooManyRoundsError
from tersewire.addon.call.headers import Head
from tersewire.addon.conversation.request import Request
from tersewire.addon.proxy.lifecycle import Lifecycle
from tersewire.addon.proxy.selection import CallSelection
from tersewire.addon.proxy.views import annotate, keeps_flows
from tersewire.addon.wire import json_text, plans
from tersewire.addon.wire.endpoints import RESPONSES
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.json_text import Json


class _Waiting:
    """A call that the provider has yet to finish."""

    def __init__(self, exchange: Exchange) -> None:
        self.exchange, self.stream = exchange, exchange.new_stream()
        self.ids: list[str] = []  # one a round; the client knows the first
        self.refusal: tuple[Head, bytes] | None = None


@dataclass(slots=True)
class _Lane:
    waiting: deque[_Waiting] = field(default_factory=deque)
    last: _Waiting | None = None  # the latest to end, which a steered successor continues
    was_steered: bool = False


class _Socket:
    def __init__(self, flow: http.HTTPFlow, request: Request, calls: Calls) -> None:
        self._flow, self._request, self._calls = flow, request, calls
        self._lanes: dict[str, _Lane] = defaultdict(_Lane)
        self._steers: dict[str, list[Json]] = defaultdict(list)  # the input that waits, by the response that it steers
        self._meter: plans.Meter | None = None  # the latest; it is the socket's, and names no call

    async def from_client(self, message: WebSocketMessage) -> None:
        if b'"response.' not in message.content:
            return
        frame = RESPONSES.split(message.content)
        if frame.get("type") == "response.create":
            exchange = await self._calls.open(replace(self._request, content=message.content, at=message.timestamp))
            self._lanes[str(frame.get("stream_id"))].waiting.append(_Waiting(exchange))
            self._steers.pop(str(frame.get("previous_response_id")), None)
            message.content = exchange.rewrite.body
        elif frame.get("type") == "response.steer":
            steered = frame["previous_response_id"]
            self._steers[steered] += RESPONSES.messages(dict(frame))
            known = (call for lane in self._lanes.values() for call in (*lane.waiting, lane.last) if call)
            if latest := next((call.ids[-1] for call in known if call.ids[:1] == [steered]), None):
                _show(message, frame, frame if latest == steered else frame | {"previous_response_id": latest})

    async def from_provider(self, message: WebSocketMessage) -> None:
        event = json_text.loads(message.content)
        kind, lane = event.get("type", ""), self._lanes[str(event.get("stream_id"))]
        if kind == plans.CODEX_EVENT:
            self._meter = plans.in_event(event, self._request.login, time.time()) or self._meter
        if kind.startswith("response.steer."):
            self._on_steering(lane, message, event)
            return
        if kind == "response.created" and lane.last and (lane.was_steered or not lane.waiting):
            await self._expect_successor(lane, lane.last)
        if lane.waiting and kind == "error":
            await self._on_error(lane, message, event)
        elif lane.waiting and kind.startswith("response."):
            await self._on_event(lane, message, event)

    def close(self) -> None:
        for lane in self._lanes.values():
            while lane.waiting:
                self._end(lane, 200 if lane.waiting[0].ids else 0)

    async def _on_error(self, lane: _Lane, message: WebSocketMessage, event: Json) -> None:
        call, head = lane.waiting[0], Head(event["status"] if isinstance(event.get("status"), int) else 500)
        if isinstance(headers := event.get("headers"), dict):  # a refusal at the limit states it there
            head.fields.extend((name.encode(), str(value).encode()) for name, value in headers.items())
        call.exchange.heard(head)
        if len(call.ids) == len(call.exchange.replies) and call.exchange.may_remedy(head):
            call.refusal = call.refusal or (head, message.content)  # the client is told of the first
            if following := await self._calls.workers.run(partial(call.exchange.remedy, *call.refusal)):
                self._ask_instead(lane, message, following)
                return
            head, message.content = call.refusal
        self._end(lane, head.status)

    async def _on_event(self, lane: _Lane, message: WebSocketMessage, event: Json) -> None:
        call, run = lane.waiting[0], self._calls.workers.run
        exchange, stream = call.exchange, call.stream
        if exchange.rewrite.uncommitted:
            await run(exchange.accepted)
        if event["type"] == "response.created":
            exchange.heard(Head(200))
            call.refusal = None
            call.ids.append(event["response"].get("id"))
        if exchange.is_spliced:
            now, later = stream.split(event)
            _show(message, event, now or later)
        else:
            stream.read(event)
        if not stream.assembler.done:
            return
        try:
            following = await run(partial(exchange.follow_up, stream.reply(), True))
        except TooManyRoundsError as error:
            failure = stream.splicer.error_body(502, f"Tersewire: {error}.")
            named = {name: event[name] for name in event.keys() & {"stream_id"}}
            _show(message, None, {"type": "error", "status": 502, **named, **failure})
            self._end(lane, 502)
            return
        if following:
            stream.next_round()
            self._ask_instead(lane, message, following)
            return
        if entry := exchange.remember():
            await run(partial(exchange.save, entry))
        lane.was_steered = (event["response"].get("incomplete_details") or {}).get("reason") == "steered"
        self._end(lane, 200)

    def _on_steering(self, lane: _Lane, message: WebSocketMessage, event: Json) -> None:
        """The client must hear neither of our rounds' ids nor of the results that we owe."""
        steer, shown = event["steer"], event
        for call in filter(None, (*lane.waiting, lane.last)):
            if steer.get("previous_response_id") in call.ids[1:]:
                shown = shown | {"steer": (steer := steer | {"previous_response_id": call.ids[0]})}
            if any(each.get("call_id") in call.exchange.answered for each in shown.get("required_input") or ()):
                theirs = [each for each in shown["required_input"] if each.get("call_id") not in call.exchange.answered]
                shown = shown | {"required_input": theirs}
        if event["type"] == "response.steer.failed":
            self._steers.pop(steer.get("previous_response_id"), None)
        _show(message, event, None if shown is not event and shown.get("required_input") == [] else shown)

    async def _expect_successor(self, lane: _Lane, parent: _Waiting) -> None:
        """The provider goes on by itself with the steering input, as if the client had sent that as a delta."""
        frame = RESPONSES.split(parent.exchange.rewrite.request.content)
        frame |= {"previous_response_id": parent.ids[0], "input": self._steers.pop(parent.ids[0], [])}
        request = replace(self._request, content=json_text.dumps(frame), skip_reason="steered", at=time.time())
        lane.waiting.appendleft(_Waiting(await self._calls.open(request)))
        lane.was_steered = False

    def _ask_instead(self, lane: _Lane, message: WebSocketMessage, request: bytes) -> None:
        message.drop()
        lane.waiting.rotate(-1)  # whatever the client has sent meanwhile is answered first
        ctx.master.commands.call("inject.websocket", self._flow, False, request)

    def _end(self, lane: _Lane, status: int) -> None:
        if lane.waiting:  # or the socket closed meanwhile
            call = lane.waiting.popleft()
            lane.last = call if call.ids else lane.last
            if len(call.ids) > len(call.exchange.replies):
                call.exchange.broke_off(call.stream.assembler)
            call.exchange.meter = call.exchange.meter or self._meter
            self._calls.close(call.exchange, status)
            annotate(self._flow, call.exchange.rewrite)


class WebSocketCalls:
    def __init__(self, lifecycle: Lifecycle, selection: CallSelection) -> None:
        self._lifecycle, self._selection = lifecycle, selection
        self._sockets: dict[str, _Socket] = {}

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if not flow.response and "upgrade" in flow.request.headers and self._selection.is_for_provider(flow):
            request = self._selection.claim(flow)
            if request and request.endpoint.wire is RESPONSES:
                # mitmproxy cuts a changed message into frames without regard to where a character ends.
                self._sockets[flow.id] = _Socket(flow, replace(request, ascii_only=True), self._lifecycle.calls)

    def response(self, flow: http.HTTPFlow) -> None:
        if flow.websocket is None:
            self.error(flow)

    def error(self, flow: http.HTTPFlow) -> None:
        if socket := self._sockets.pop(flow.id, None):
            socket.close()

    def websocket_end(self, flow: http.HTTPFlow) -> None:
        self.error(flow)

    async def websocket_message(self, flow: http.HTTPFlow) -> None:
        assert flow.websocket
        message, socket = flow.websocket.messages[-1], self._sockets.get(flow.id)
        if not keeps_flows():
            del flow.websocket.messages[:-1]  # mitmproxy would keep them all for as long as the socket is open
        if socket is None or message.injected or message.dropped or not message.is_text:
            return
        try:
            await (socket.from_client if message.from_client else socket.from_provider)(message)
        except MALFORMED as error:
            detail = f"a WebSocket message was passed on unread: {type(error).__name__}"
            self._lifecycle.calls.rewriter.faults.report("reply_unreadable", detail)


def _show(message: WebSocketMessage, original: Json, event: Json) -> None:
    if event is None:
        message.drop()
    elif event is not original:
        message.content = json_text.dumps(event, ascii_only=True)
