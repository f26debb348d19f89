"""Keeps the proxy off the network unless its users are authenticated: it holds their conversations."""

import asyncio
import ipaddress

from mitmproxy import ctx, exceptions, http
from mitmproxy.proxy.mode_specs import ProxyMode

from tersewire.addon.proxy.hosts import is_loopback

_MODES_WITH_PASSWORDS = {"regular", "upstream", "reverse"}
# WireGuard's peers prove themselves by key; the other two have no port.
_MODES_WITHOUT_STRANGERS = {"wireguard", "local", "tun"}


class Exposure:
    def configure(self, updated: set[str]) -> None:
        if not {"mode", "listen_host", "proxyauth"} & set(updated):
            return
        if not ctx.options.listen_host:
            # To mitmproxy, no host means every interface. Setting one brings us back here.
            ctx.options.update(listen_host="127.0.0.1")
            return
        for mode in map(ProxyMode.parse, ctx.options.mode):
            host = mode.listen_host(ctx.options.listen_host)
            if is_loopback(host) or mode.type_name in _MODES_WITHOUT_STRANGERS:
                continue
            if mode.type_name not in _MODES_WITH_PASSWORDS:
                raise exceptions.OptionsError(
                    f"Clients of {mode.type_name} mode can't authenticate, so it listens on loopback only. "
                    "For other machines, use WireGuard mode, or regular mode with proxyauth."
                )
            if ctx.options.proxyauth in (None, "", "any"):
                raise exceptions.OptionsError(
                    f"Listening on {host or 'every interface'} needs proxy authentication: "
                    "add --set proxyauth=USER:PASSWORD or --set proxyauth=@HTPASSWD_FILE."
                )

    async def http_connect(self, flow: http.HTTPFlow) -> None:
        """A user on another machine must not reach, through us, the services that trust this machine's loopback."""
        is_remote = not is_loopback(flow.client_conn.peername[0])
        chooses_target = flow.client_conn.proxy_mode.type_name == "regular"
        if is_remote and chooses_target and not flow.response and await _leads_to_loopback(flow.request.host):
            flow.response = http.Response.make(403, "Tersewire does not forward to its own machine's loopback.\n")

    async def requestheaders(self, flow: http.HTTPFlow) -> None:
        if not flow.client_conn.tls:  # Otherwise its CONNECT was checked.
            await self.http_connect(flow)


async def _leads_to_loopback(host: str) -> bool:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (OSError, UnicodeError):
        return False  # An outer proxy may know the name.
    addresses = [ipaddress.ip_address(entry[4][0]) for entry in found]
    unmapped = [getattr(address, "ipv4_mapped", None) or address for address in addresses]
    return any(address.is_loopback or address.is_unspecified for address in unmapped)
