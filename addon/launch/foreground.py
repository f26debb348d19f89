"""`serve`: the proxy until it is told to stop."""

import asyncio
import signal
from collections.abc import Callable, Iterator

from mitmproxy.proxy.mode_servers import WireGuardServerInstance
from mitmproxy.utils.human import format_address

from tersewire.addon.launch.logs import log_to_stderr
from tersewire.addon.launch.proxy import Launch, Proxy, started


async def serve(launch: Launch, say: Callable[[str], None]) -> None:
    log_to_stderr()
    async with started(launch) as proxy:
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop, proxy.master.should_exit.set)
        for line in _greeting(proxy, launch):
            say(line)
        await proxy.stopped


def _greeting(proxy: Proxy, launch: Launch) -> Iterator[str]:
    for server in proxy.addon("proxyserver").servers:
        addresses = " and ".join(dict.fromkeys(map(format_address, server.listen_addrs)))
        yield f"Tersewire: {server.mode.description}" + (f", listening on {addresses}" if addresses else "")
        if isinstance(server, WireGuardServerInstance):
            yield server.client_conf() or ""
    if proxy.control_port:
        yield f"Dashboard: {proxy.addon('control').sign_in_url()}"
    if launch.web:
        yield f"mitmweb: {proxy.addon('webauth').web_url}"
