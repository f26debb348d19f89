"""Lets one reply to the client be made of several from the provider.

mitmproxy can't add to a body that it streams. So the flow is pointed at a loopback port of its own, where we play the
server. One port a call, since mitmproxy opens only five connections to an address.
"""

import asyncio
import logging
import secrets
from contextlib import aclosing, suppress
from typing import Self

from mitmproxy import connection, http
from mitmproxy.net.http.status_codes import RESPONSES

from tersewire.addon.call.headers import Head
from tersewire.addon.call.http_reply import HttpReply
from tersewire.addon.faults import Faults

_TOKEN_HEADER = "x-tersewire-relay"
_LONGEST_HEAD = 2**20

logger = logging.getLogger(__name__)


class Relay:
    _server: asyncio.Server

    def __init__(self, flow: http.HTTPFlow, reply: HttpReply, faults: Faults) -> None:
        self._reply, self._faults = reply, faults
        self._token = secrets.token_hex(16)
        self._target = flow.request.data.scheme, flow.request.data.host, flow.request.data.port
        self._playing: asyncio.Task[None] | None = None

    @classmethod
    async def take_over(cls, flow: http.HTTPFlow, reply: HttpReply, faults: Faults) -> Self:
        relay = cls(flow, reply, faults)
        relay._server = await asyncio.start_server(relay._serve, "127.0.0.1", 0, limit=_LONGEST_HEAD)
        data, address = flow.request.data, relay._server.sockets[0].getsockname()
        data.scheme, (data.host, data.port) = b"http", address
        flow.request.headers[_TOKEN_HEADER] = relay._token
        flow.server_conn = connection.Server(address=address)  # the present one is shared with other streams
        return relay

    def give_back(self, flow: http.HTTPFlow) -> None:
        """So that the flow is shown and saved with its true address."""
        data = flow.request.data
        data.scheme, data.host, data.port = self._target
        flow.request.headers.pop(_TOKEN_HEADER, None)

    def close(self, flow: http.HTTPFlow) -> None:
        self.give_back(flow)
        self._server.close()
        if self._playing:
            self._playing.cancel()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            if self._token.encode() in await reader.readuntil(b"\r\n\r\n") and not self._playing:
                self._playing = asyncio.create_task(self._play(writer))
                while await reader.read(2**18):  # we have the body already; its end is the client's hang-up
                    pass
                self._playing.cancel()
        writer.close()

    async def _play(self, writer: asyncio.StreamWriter) -> None:
        try:
            async with aclosing(self._reply.pieces(explains_failure=True)) as pieces:
                async for piece in pieces:
                    writer.write(_head(piece) if isinstance(piece, Head) else _chunk(piece))
                    await writer.drain()
            writer.write(b"0\r\n\r\n")
        except OSError:
            pass  # the client sees the same broken reply as it would without us
        except Exception as error:
            logger.exception("A call with retrieval failed")
            self._faults.report("relay_failed", type(error).__name__)
        finally:
            writer.close()


def _head(head: Head) -> bytes:
    fields = b"".join(b"%b: %b\r\n" % field for field in (*head.fields, (b"transfer-encoding", b"chunked")))
    return b"HTTP/1.1 %d %b\r\n%b\r\n" % (head.status, RESPONSES.get(head.status, "").encode(), fields)


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data) if data else b""
