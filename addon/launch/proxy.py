"""Runs mitmproxy with our addons, in this process."""

import asyncio
import errno
import os
import shutil
import socket
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from mitmproxy import certs, exceptions, options
from mitmproxy.master import Master
from mitmproxy.proxy.mode_specs import ProxyMode
from mitmproxy.tools.dump import DumpMaster

from tersewire.addon.launch import LaunchError, NoRoomError
from tersewire.addon.launch.onward import OnwardRoute
from tersewire.addon.launch.outer_proxy import OuterProxy
from tersewire.addon.proxy.addons import addons as usual_addons
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS, is_loopback
from tersewire.addon.store.folders import make_private
from tersewire.certs.bundles import provider_roots, trust_variables
from tersewire.certs.files import write_once
from tersewire.certs.keyring import Keyring

if TYPE_CHECKING:
    from tersewire.addon.control.port import ControlPort

# mitmproxy's ten minutes would cut off a model that thinks for longer before its first byte.
_IDLE_SECONDS = 3600
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
# Addons that only an option or a command sets to work.
_ONLY_ON_REQUEST = """
    anticache anticomp block blocklist browser clientplayback commandhistory comment cut dnsresolver export keepserving
    maplocal mapremote modifybody modifyheaders onboarding readfilestdin save savehar scriptloader serverplayback
    stickyauth stickycookie stripdnshttpsrecords upstreamauth
"""
_MODES_WITH_KEYS = ("regular", "upstream", "reverse", "control")
_MODES_WITHOUT_STRANGERS = ("wireguard", "local", "tun")  # WireGuard's peers have keys; the other two have no port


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
    keep_warm: bool | None = None  # None leaves it to the settings
    ends_with_agent: bool = False  # so refreshes are on unless those turn them off
    tools_on_demand: bool = False
    max_dollars: float | None = None
    web: bool = False
    project: str = ""
    listen: str = "127.0.0.1"
    tls_cert: Path | None = None
    tls_key: Path | None = None
    behind_tls: bool = False
    ca: Path | None = None
    also_trusted: bytes = b""  # certificates that a provider may be signed by

    @property
    def is_plain(self) -> bool:
        """The user asks nothing of mitmproxy itself."""
        return not (self.web or self.mitmproxy_options)


@dataclass(frozen=True)
class Proxy:
    master: Master
    stopped: asyncio.Task[None]
    keyring: Keyring

    def addon(self, name: str) -> Any:
        return self.master.addons.get(name)

    @property
    def port(self) -> int:
        return int(self.addon("proxyserver").listen_addrs()[0][1])

    @property
    def control(self) -> "ControlPort | None":
        return getattr(self.addon("control"), "open", None)


class _Readiness:
    def __init__(self) -> None:
        self.reached: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def running(self) -> None:
        self.reached.set_result(None)


@asynccontextmanager
async def started(launch: Launch, addons: Sequence[object] = ()) -> AsyncIterator[Proxy]:
    """The proxy, listening, with these addons or else our usual ones. Raises LaunchError if it can't."""
    readiness = _Readiness()
    ours = [*(addons or usual_addons()), readiness]
    with _keyring(launch) as keyring:
        master = _bare_master(options.Options(confdir=str(keyring.folder)), launch)
        _configure(master, launch, keyring, ours)
        _require_private_traffic(master.options)
        _require_free_ports(master.options)
        proxy = Proxy(master, asyncio.create_task(master.run()), keyring)
        try:
            await asyncio.wait([readiness.reached, proxy.stopped], return_when=asyncio.FIRST_COMPLETED)
            if proxy.stopped.done():
                proxy.stopped.result()
            for server in proxy.addon("proxyserver").servers:
                if server.last_exception:
                    raise LaunchError(f"Can't start {server.mode.type_name} mode: {server.last_exception}")
            if launch.is_plain:
                _group_addons(master, ours)
            yield proxy
        finally:
            master.should_exit.set()
            await proxy.stopped


@contextmanager
def _keyring(launch: Launch) -> Iterator[Keyring]:
    """The data folder's. If its disk is full, a copy on another, for as long as we run."""
    if keyring := _prepared(launch, lambda: make_private(launch.data_dir)):
        yield keyring
        return
    for place in (os.environ.get("XDG_RUNTIME_DIR"), "/dev/shm", os.environ.get("TMPDIR"), "/tmp"):
        if not (place and os.access(place, os.W_OK)):
            continue
        spare = Path(place) / f"tersewire-{os.urandom(8).hex()}"
        try:
            if keyring := _prepared(launch, lambda: _copy_authorities(launch.data_dir, spare)):  # noqa: B023
                yield keyring
                return
        finally:
            shutil.rmtree(spare, ignore_errors=True)
    raise NoRoomError(f"There is no room to write in {launch.data_dir}, or in a temporary folder.")


def _copy_authorities(data_dir: Path, spare: Path) -> Path:
    spare.mkdir(mode=0o700)
    for file in (*data_dir.glob("ca/mitmproxy-ca.pem"), *data_dir.glob("ca/hosts/*.pem")):
        write_once(spare / file.relative_to(data_dir), file.read_bytes())
    return spare


def _prepared(launch: Launch, home: Callable[[], Path]) -> Keyring | None:
    """With every file written that a run needs; or None if there is no room for them."""
    try:
        keyring = Keyring(home(), PROVIDER_HOSTS, launch.hosts, launch.ca)
        # mitmproxy writes this file in place, where a second process could read half of it.
        write_once(keyring.folder / "mitmproxy-dhparam.pem", certs.DEFAULT_DHPARAM)
        keyring.certificate_file()
        provider_roots(keyring, os.environ, launch.also_trusted)
        trust_variables(keyring.folder, keyring.certificates, os.environ)
    except OSError as error:
        if error.errno in _NO_ROOM:
            return None
        raise
    return keyring


def _configure(master: Master, launch: Launch, keyring: Keyring, addons: list[object]) -> None:
    outer = OuterProxy.from_environment(os.environ)
    try:
        master.addons.add(*addons, *([OnwardRoute(master, outer)] if outer else []))
        master.addons.chain.sort(key=lambda addon: getattr(addon, "name", "") != "gate")  # before mitmproxy's own, too
        master.addons.chain.sort(key=lambda addon: addon is master.addons.get("save"))  # once a flow has our comment
        master.addons.get("interception").ca_home = keyring.folder.parent
        master.options.update_known(**_options(launch))
        if launch.also_trusted:
            roots = provider_roots(keyring, os.environ, launch.also_trusted)
            master.options.update(ssl_verify_upstream_trusted_ca=str(roots))
        master.options.set(*launch.mitmproxy_options)
    except exceptions.OptionsError as error:
        raise LaunchError(str(error)) from error


def _bare_master(mitmproxy_options: options.Options, launch: Launch) -> Master:
    master: Master
    if launch.web:
        from mitmproxy.tools.web.master import WebMaster

        master = WebMaster(mitmproxy_options, with_termlog=False)
    else:
        master = DumpMaster(mitmproxy_options, with_termlog=False, with_dumper=False)
    # This addon exits on any error logged while starting, but a damaged store must not stop the proxy.
    error_check = master.addons.get("errorcheck")
    error_check.finish()
    master.addons.remove(error_check)
    if launch.is_plain:
        for idle in filter(None, map(master.addons.get, _ONLY_ON_REQUEST.split())):
            master.addons.chain.remove(idle)
    return master


def _group_addons(master: Master, ours: list[object]) -> None:
    """Each place in the chain costs time at every event of a call, even while idle. Sub-addons share one.

    An error in one then keeps that event from those behind it, as in any script. So this waits until all have started.
    """
    chain = master.addons.chain
    chain[:] = [SimpleNamespace(addons=list(group)) for _, group in groupby(chain, ours.__contains__)]


def _options(launch: Launch) -> dict[str, object]:
    return {
        "mode": [f"reverse:{launch.upstream}" if launch.upstream else "regular"],
        "listen_host": launch.listen,
        "listen_port": launch.port,
        "block_global": False,  # the gate asks everyone for a key
        "onboarding": False,
        "tcp_timeout": _IDLE_SECONDS,
        "tersewire_data_dir": str(launch.data_dir),
        "tersewire_config": str(launch.config or ""),
        "tersewire_mode": launch.mode or "",
        "tersewire_keep_warm": bool(launch.keep_warm),
        "tersewire_refreshes": "off" if launch.keep_warm is False else "default" if launch.ends_with_agent else "",
        "tersewire_tools_on_demand": launch.tools_on_demand,
        "tersewire_hosts": list(launch.hosts),
        "tersewire_agent_headers": list(launch.agent_headers),
        "tersewire_project": launch.project,
        "tersewire_control_host": launch.listen,
        "tersewire_control_port": launch.control_port,
        "tersewire_ca": str(launch.ca or ""),
        "tersewire_tls_cert": str(launch.tls_cert or ""),
        "tersewire_tls_key": str(launch.tls_key or ""),
        "tersewire_behind_tls": launch.behind_tls,
    }


def _require_private_traffic(chosen: options.Options) -> None:
    """The gate would refuse each remote client. It is kinder to say so at the start."""
    has_tls = chosen.tersewire_tls_cert or chosen.tersewire_behind_tls
    listeners = [(mode.type_name, mode.listen_host(chosen.listen_host)) for mode in map(ProxyMode.parse, chosen.mode)]
    for mode, host in (*listeners, ("control", getattr(chosen, "tersewire_control_host", "localhost"))):
        if is_loopback(host) or mode in _MODES_WITHOUT_STRANGERS:
            continue
        if mode not in _MODES_WITH_KEYS:
            raise LaunchError(
                f"Clients of {mode} mode can't show a key, so it listens on loopback only. "
                "For other machines, use regular, reverse or WireGuard mode."
            )
        if not has_tls:
            raise LaunchError(
                f"Listening on {host or 'every interface'} needs proxy authentication over TLS, or keys and prompts "
                "would cross the network in the clear. Give --tls-cert and --tls-key, or --behind-tls if a front end "
                "encrypts. `tersewire keys create` makes each person's key."
            )


def _require_free_ports(chosen: options.Options) -> None:
    """Checked first, so that the message names our flag and nothing is left half started."""
    modes = [mode for mode in map(ProxyMode.parse, chosen.mode) if mode.transport_protocol != "udp"]
    wanted = [("--port", mode.listen_host(chosen.listen_host), mode.listen_port(chosen.listen_port)) for mode in modes]
    if "tersewire_control_port" in chosen:
        wanted.append(("--control-port", chosen.tersewire_control_host, chosen.tersewire_control_port))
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
