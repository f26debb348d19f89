"""The proxy that the user had before ours, from HTTPS_PROXY and NO_PROXY."""

import ipaddress
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, Self
from urllib.parse import unquote, urlsplit

from tersewire.addon.launch import LaunchError
from tersewire.addon.proxy.hosts import is_loopback

# Where `run` and `env` keep what they replace, so that a Tersewire started under them doesn't chain to the first.
OUR_PROXY = "TERSEWIRE_PROXY"
SAVED_PROXY = "TERSEWIRE_OUTER_PROXY"
SAVED_NO_PROXY = "TERSEWIRE_OUTER_NO_PROXY"


def outer_settings(environ: Mapping[str, str]) -> tuple[str, list[str]]:
    """The proxy's URL ("" for none), and the entries of NO_PROXY."""
    values = (environ.get(name, "").strip() for name in ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"))
    url = next(filter(None, values), "")
    if url and url == environ.get(OUR_PROXY):
        return environ.get(SAVED_PROXY, ""), no_proxy_entries(environ.get(SAVED_NO_PROXY, ""))
    return url, no_proxy_entries(environ.get("no_proxy", ""), environ.get("NO_PROXY", ""))


def no_proxy_entries(*values: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[^\s,]+", ",".join(values))))


def exempts(entry: str, host: str, port: int | None = None) -> bool:
    """Whether one NO_PROXY entry (`*`, a domain, an address or a network; a port is optional) covers the host."""
    if host[-1:].isdigit() or ":" in host:
        with suppress(ValueError):
            return ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip("[]"), strict=False)
    domain, _, only_port = entry.lower().lstrip("*.").partition(":")
    if only_port and port and only_port != str(port):
        return False
    return entry == "*" or f".{host.lower()}".endswith(f".{domain}")


@dataclass(frozen=True, repr=False)
class OuterProxy:
    url: str
    scheme: Literal["http", "https"]
    address: tuple[str, int]
    credentials: str | None
    exempt: list[str]

    @classmethod
    def from_environment(cls, environ: Mapping[str, str]) -> Self | None:
        url, exempt = outer_settings(environ)
        if not url or "*" in exempt:
            return None
        # The value may hold a password, so no message repeats it.
        unusable = LaunchError(
            "Tersewire can't chain to the proxy in HTTPS_PROXY or ALL_PROXY. "
            "It must read http://HOST:PORT or https://HOST:PORT, with USER:PASSWORD@ if need be. SOCKS won't do."
        )
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            port = parts.port or (443 if parts.scheme == "https" else 80)
        except ValueError:
            raise unusable from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise unusable
        credentials = unquote(f"{parts.username}:{parts.password or ''}") if parts.username else None
        scheme: Literal["http", "https"] = "https" if parts.scheme == "https" else "http"
        return cls(parts.geturl(), scheme, (parts.hostname, port), credentials, exempt)

    def carries(self, host: str, port: int) -> bool:
        return not is_loopback(host) and not any(exempts(entry, host, port) for entry in self.exempt)
