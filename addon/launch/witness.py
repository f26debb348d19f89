"""Watches what a program does with the proxy, to say why no call of its was made smaller."""

import os
import re
from collections import Counter
from collections.abc import Callable

from mitmproxy import http, tls

from tersewire.addon.launch.environment import unlisted_base_urls
from tersewire.addon.launch.proxy import Launch
from tersewire.addon.proxy.gate import PRINCIPAL

_MOST_HOSTS = 1000
_HOSTS_SHOWN = 3


class Witness:
    def __init__(self, launch: Launch, is_provider: Callable[[str], bool]) -> None:
        self._launch, self._is_provider = launch, is_provider
        self._agent_headers = [rule.partition(":") for rule in launch.agent_headers]
        self._connected = self._refused = False
        self._other_hosts: Counter[str] = Counter()
        self._distrusted_for = ""
        self._from_agent = self._from_others = False
        self._unverified = ""

    def http_connect(self, flow: http.HTTPFlow) -> None:
        self._connected = True
        self._refused |= PRINCIPAL not in flow.metadata
        if not self._is_provider(flow.request.host) and len(self._other_hosts) < _MOST_HOSTS:
            self._other_hosts[flow.request.host] += 1

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        self._refused |= PRINCIPAL not in flow.metadata
        if self.is_agents(flow.request):
            self._from_agent = True
        else:
            self._from_others = True

    def is_agents(self, request: http.Request) -> bool:
        matches = (re.search(rule.strip(), request.headers.get(name, "")) for name, _, rule in self._agent_headers)
        return not self._agent_headers or any(matches)

    def tls_failed_client(self, data: tls.TlsData) -> None:
        self._distrusted_for = data.conn.sni or "the provider"

    def tls_failed_server(self, data: tls.TlsData) -> None:
        if "verify failed" in (data.conn.error or ""):
            self._unverified = (
                f"The certificate of {data.conn.sni} could not be verified, so nothing was sent to it. "
                "If your network has a CA of its own, name it in SSL_CERT_FILE."
            )

    def advice(self, calls: int) -> str:
        """A provider that could not be trusted, or else the likely cause if there were no calls."""
        if self._unverified or calls:
            return self._unverified
        if self._refused:
            return "Requests were refused: a program that runs as another user needs a key (`tersewire keys`)."
        if self._from_others and not self._from_agent:
            return "Requests came, but without this agent's headers; --all rewrites those too."
        if self._distrusted_for and not self._from_agent:
            return f"The program did not accept our certificate for {self._distrusted_for}; see `tersewire recipes`."
        if not self._launch.upstream and (advice := unlisted_base_urls(os.environ, self._launch.hosts)):
            return advice[0]
        if self._from_agent:
            return "Requests came, but none was a chat call in a format that Tersewire knows."
        if self._other_hosts:
            names = ", ".join(host for host, _ in self._other_hosts.most_common(_HOSTS_SHOWN))
            return f"The program talked to {names}. If its provider is among them, add --host NAME."
        if self._connected:
            return "The program connected to its provider, but sent no request."
        return "The program never used the proxy: it made no call, or it ignores HTTPS_PROXY (see `tersewire recipes`)."
