"""`serve`: the proxy until it is told to stop."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress

import click
from mitmproxy import http
from mitmproxy.proxy.mode_servers import WireGuardServerInstance
from mitmproxy.utils.human import format_address

from tersewire import system
from tersewire.addon.bill.wording import counted
from tersewire.addon.launch import DRAIN_SECONDS
from tersewire.addon.launch.logs import log_to_stderr
from tersewire.addon.launch.proxy import Launch, Proxy, started
from tersewire.addon.proxy.addons import addons

_LAST_EVENT = re.compile(rb'"type": ?"(?:error|response\.(?:completed|failed|incomplete))"')
_GLANCE_SECONDS = 0.05


class OpenCalls:
    """The requests that still wait for the end of their reply."""

    def __init__(self) -> None:
        self.waiting: dict[str, int] = {}  # by flow; a WebSocket may carry several
        self.is_draining = False

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        self.waiting[flow.id] = 1

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if self.is_draining and flow.response and flow.request.is_http11 and flow.response.status_code != 101:
            flow.response.headers["connection"] = "close"  # so that the client's next call goes to another replica

    def response(self, flow: http.HTTPFlow) -> None:
        self.waiting.pop(flow.id, None)

    error = websocket_end = response

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        assert flow.websocket
        message, count = flow.websocket.messages[-1], self.waiting.get(flow.id, 0)
        if message.dropped or (message.injected and message.from_client):  # a round that the client does not see
            return
        if message.from_client:
            count += b'"response.create"' in message.content
        elif _LAST_EVENT.search(message.content):
            count -= 1
        self.waiting[flow.id] = count
        if count <= 0:
            del self.waiting[flow.id]


async def serve(launch: Launch) -> None:
    log_to_stderr()
    system.allow_many_files()
    calls, loop = OpenCalls(), asyncio.get_running_loop()
    async with started(launch, [*addons(), calls]) as proxy:
        asked_to_stop = loop.create_future()

        def stop(now: bool) -> None:
            if now or asked_to_stop.done():
                proxy.master.should_exit.set()
            else:
                asked_to_stop.set_result(None)

        system.on_stop(at_once=lambda: stop(True), gently=lambda: stop(False))
        for line in _greeting(proxy, launch):
            click.echo(line, err=True)
        await asyncio.wait([asked_to_stop, proxy.stopped], return_when=asyncio.FIRST_COMPLETED)
        if not proxy.stopped.done():
            await _drain(proxy, calls)


async def _drain(proxy: Proxy, calls: OpenCalls) -> None:
    """Takes no new connection, and waits for the replies under way."""
    calls.is_draining = True
    proxy.master.options.update(server=False)
    await proxy.addon("proxyserver").servers.update([])  # so the port is closed by the time that /readyz says so
    if proxy.control:
        proxy.control.health.is_draining = True
    if calls.waiting:
        with suppress(OSError):
            click.echo(
                f"Tersewire: stopping once {counted(len(calls.waiting), 'call')} in progress can finish.", err=True
            )
    with suppress(TimeoutError):
        async with asyncio.timeout(DRAIN_SECONDS):
            await asyncio.sleep(_GLANCE_SECONDS)  # for a request that is already on its way
            while (calls.waiting or _has_unsent_bytes(proxy)) and not proxy.stopped.done():
                await asyncio.sleep(_GLANCE_SECONDS)


def _has_unsent_bytes(proxy: Proxy) -> bool:
    links = (
        link for handler in proxy.addon("proxyserver").connections.values() for link in handler.transports.values()
    )
    return any(
        isinstance(link.writer, asyncio.StreamWriter) and link.writer.transport.get_write_buffer_size()
        for link in links
    )


def _greeting(proxy: Proxy, launch: Launch) -> Iterator[str]:
    for server in proxy.addon("proxyserver").servers:
        addresses = " and ".join(dict.fromkeys(map(format_address, server.listen_addrs)))
        yield f"Tersewire: {server.mode.description}" + (f", listening on {addresses}" if addresses else "")
        if isinstance(server, WireGuardServerInstance):
            yield server.client_conf() or ""
    if proxy.control:
        yield f"Dashboard: {proxy.control.sign_in_url()}"
    if launch.web:
        yield f"mitmweb: {proxy.addon('webauth').web_url}"
