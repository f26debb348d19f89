"""Bounds the bytes of large requests that are in work at once, since that work takes four times a request's size.

The others wait in order, and unread where that can be done. One always fits, and a small one never waits.
"""

import asyncio
import gc

from mitmproxy import ctx, http

_LARGE_BYTES, _MOST_BYTES = 4 * 2**20, 32 * 2**20
_SENT_BYTES_A_SECOND = 32 * 2**20
_GLANCE_SECONDS = 0.005
_LONGEST_STAY_SECONDS = 5  # so that a slow upload holds up no other for long


class Room:
    def __init__(self) -> None:
        self._sizes: dict[str, int] = {}  # by flow id
        self._queue: list[str] = []

    async def enter(self, flow: http.HTTPFlow, size: int) -> None:
        if flow.request.stream or size < _LARGE_BYTES:
            return
        if self._queue or not self._fits(size):
            await self._wait_for_turn(flow, size)
        self._sizes[flow.id] = size
        asyncio.get_running_loop().call_later(_LONGEST_STAY_SECONDS, self.leave, flow.id)

    def leave_once_sent(self, flow: http.HTTPFlow) -> None:
        """Of a request that has been rewritten. The copies that are made to send it last a little longer."""
        if size := self._sizes.get(flow.id):
            asyncio.get_running_loop().call_later(size / _SENT_BYTES_A_SECOND, self.leave, flow.id)

    def leave(self, flow_id: str) -> None:
        self._sizes.pop(flow_id, None)

    def _fits(self, size: int) -> bool:
        return not self._sizes or sum(self._sizes.values()) + size <= _MOST_BYTES

    async def _wait_for_turn(self, flow: http.HTTPFlow, size: int) -> None:
        transport = _transport_of(flow)
        self._queue.append(flow.id)
        try:
            while self._queue[0] != flow.id or not self._fits(size):
                if transport:  # mitmproxy reads on while a hook waits, and asyncio may lift a pause once
                    transport.pause_reading()
                await asyncio.sleep(_GLANCE_SECONDS)
        finally:
            self._queue.remove(flow.id)
            if transport:
                transport.resume_reading()
        gc.collect()  # mitmproxy's finished flows lie in cycles, each with its body


def _transport_of(flow: http.HTTPFlow) -> asyncio.ReadTransport | None:
    """None over HTTP/2, whose connection carries other requests too."""
    handler = ctx.master.addons.get("proxyserver").connections.get(flow.client_conn.id)
    link = handler.transports.get(flow.client_conn) if handler and flow.request.is_http11 else None
    return getattr(link and link.writer, "transport", None)
