"""Runs mitmproxy with our addons, in this process."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mitmproxy import certs, exceptions, options
from mitmproxy.master import Master
from mitmproxy.proxy.mode_specs import ProxyMode
from mitmproxy.tools.dump import DumpMaster

from tersewire.addon.launch import LaunchError
from tersewire.addon.launch.chain import Chain
from tersewire.addon.launch.outer_proxy import OuterProxy
from tersewire.addon.proxy.addons import addons
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS
from tersewire.addon.store.folders import make_private
from tersewire.certs.files import write_once
from tersewire.certs.keyring import Keyring

# mitmproxy's ten minutes would cut off a model that thinks for longer before its first byte.
_IDLE_SECONDS = 3600


@dataclass(frozen=True)
class Launch:
    """How to start. A port of 0 is any free one; a control port of -1 is none."""

    data_dir: Path
    port: int = 0
    control_port: int = 0
    config: Path | None = None
    mode: str | None = None
    hosts: Sequence[str] = ()
    upstream: str | None = None
    agent_headers: Sequence[str] = ()
    mitmproxy_options: Sequence[str] = ()
    web: bool = False


@dataclass(frozen=True)
class Proxy:
    master: Master
    stopped: asyncio.Task[None]

    def addon(self, name: str) -> Any:
        return self.master.addons.get(name)

    @property
    def port(self) -> int:
        return int(self.addon("proxyserver").listen_addrs()[0][1])

    @property
    def control_port(self) -> int | None:
        port = getattr(self.addon("control"), "port", None)
        return port if port and port > 0 else None


class _Readiness:
    def __init__(self) -> None:
        self.reached: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def running(self) -> None:
        self.reached.set_result(None)


@asynccontextmanager
async def started(launch: Launch, *more_addons: object) -> AsyncIterator[Proxy]:
    """The proxy, listening. Raises LaunchError if it can't."""
    readiness = _Readiness()
    master = _configured_master(launch, [*more_addons, readiness])
    _require_free_ports(master.options)
    proxy = Proxy(master, asyncio.create_task(master.run()))
    try:
        await asyncio.wait([readiness.reached, proxy.stopped], return_when=asyncio.FIRST_COMPLETED)
        if proxy.stopped.done():
            proxy.stopped.result()
        for server in proxy.addon("proxyserver").servers:
            if server.last_exception:
                raise LaunchError(f"Can't start {server.mode.type_name} mode: {server.last_exception}")
        yield proxy
    finally:
        master.should_exit.set()
        await proxy.stopped


def _configured_master(launch: Launch, more_addons: list[object]) -> Master:
    keyring = Keyring(make_private(launch.data_dir), PROVIDER_HOSTS, launch.hosts)
    # mitmproxy writes this file in place, where a second process could read half of it.
    write_once(keyring.folder / "mitmproxy-dhparam.pem", certs.DEFAULT_DHPARAM)
    master = _bare_master(options.Options(confdir=str(keyring.folder)), launch.web)
    outer = OuterProxy.from_environment(os.environ)
    try:
        master.addons.add(*addons(), *([Chain(outer)] if outer else []), *more_addons)
        master.options.update_known(**_options(launch))
        master.options.set(*launch.mitmproxy_options)
    except exceptions.OptionsError as error:
        raise LaunchError(str(error)) from error
    return master


def _bare_master(mitmproxy_options: options.Options, web: bool) -> Master:
    master: Master
    if web:
        from mitmproxy.tools.web.master import WebMaster

        master = WebMaster(mitmproxy_options, with_termlog=False)
    else:
        master = DumpMaster(mitmproxy_options, with_termlog=False, with_dumper=False)
    # This addon exits on any error logged while starting, but a damaged store must not stop the proxy.
    error_check = master.addons.get("errorcheck")
    error_check.finish()
    master.addons.remove(error_check)
    return master


def _options(launch: Launch) -> dict[str, object]:
    return {
        "mode": [f"reverse:{launch.upstream}" if launch.upstream else "regular"],
        "listen_host": "127.0.0.1",
        "listen_port": launch.port,
        "onboarding": False,
        "tcp_timeout": _IDLE_SECONDS,
        "tersewire_data_dir": str(launch.data_dir),
        "tersewire_config": str(launch.config or ""),
        "tersewire_mode": launch.mode or "",
        "tersewire_hosts": list(launch.hosts),
        "tersewire_agent_headers": list(launch.agent_headers),
        "tersewire_control_port": launch.control_port,
    }


def _require_free_ports(chosen: options.Options) -> None:
    """Checked first, so that the message names our flag and nothing is left half started."""
    modes = [mode for mode in map(ProxyMode.parse, chosen.mode) if mode.transport_protocol != "udp"]
    wanted = [("--port", mode.listen_host(chosen.listen_host), mode.listen_port(chosen.listen_port)) for mode in modes]
    wanted.append(("--control-port", "127.0.0.1", getattr(chosen, "tersewire_control_port", 0)))
    if "web_port" in chosen:
        wanted.append(("--set web_port=PORT", chosen.web_host, chosen.web_port))
    taken: set[int] = set()
    for flag, host, port in wanted:
        if not port or port < 0:
            continue
        if port in taken:
            raise LaunchError(f"Port {port} is given twice. Choose another with {flag}.")
        taken.add(port)
        try:
            socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
        except (OSError, OverflowError) as error:
            in_use = isinstance(error, OSError) and error.errno == errno.EADDRINUSE
            problem = f"Port {port} is in use" if in_use else f"Can't listen on {host}:{port} ({error})"
            raise LaunchError(f"{problem}. Choose another with {flag}.") from error
