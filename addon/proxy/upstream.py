"""Our own calls to a flow's provider, by the same route and under the same trust as mitmproxy's."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from mitmproxy import ctx, http
from mitmproxy.net.http.url import unparse
from mitmproxy.proxy.mode_specs import ReverseMode

from tersewire.addon.call.headers import Head, HeaderFields, end_to_end, with_values
from tersewire.addon.call.http_reply import Response

if TYPE_CHECKING:
    import httpx2

_CONNECT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Route:
    client: "httpx2.AsyncClient"
    url: str
    headers: HeaderFields
    server_name: str | None  # where the URL holds only an address

    @asynccontextmanager
    async def post(self, body: bytes, added: dict[str, str]) -> AsyncIterator[Response]:
        """Raises ConnectionError, also while the reply is read."""
        import httpx2

        timeouts = httpx2.Timeout(ctx.options.tcp_timeout, connect=_CONNECT_SECONDS).as_dict()
        extensions = {"timeout": timeouts, "sni_hostname": self.server_name}
        try:
            headers = with_values(self.headers, added)
            request = httpx2.Request("POST", self.url, headers=headers, content=body, extensions=extensions)
            response = await self.client.send(request, stream=True)
            try:
                yield Head(response.status_code, response.headers.raw), response.aiter_raw()
            finally:
                await response.aclose()
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            reason = str(error) or type(error).__name__
            raise ConnectionError(f"the connection to the provider failed ({reason})") from error


def route(flow: http.HTTPFlow, fields: HeaderFields) -> Route:
    request, headers, options = flow.request, end_to_end(fields), ctx.options
    if "host" not in request.headers and request.host_header:  # HTTP/2
        headers.insert(0, (b"host", request.host_header.encode()))
    is_reverse = isinstance(flow.client_conn.proxy_mode, ReverseMode)
    trusted = options.ssl_verify_upstream_trusted_ca, options.ssl_verify_upstream_trusted_confdir
    return Route(_client(_proxy(flow), *trusted), request.url, headers, None if is_reverse else flow.client_conn.sni)


@cache
def _client(proxy: str | None, ca_file: str | None, ca_folder: str | None) -> "httpx2.AsyncClient":
    import httpx2  # slow to import, and most runs never need it

    trust = ssl.create_default_context(cafile=ca_file, capath=ca_folder)
    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as mitmproxy, or a company's CA would work only there
    return httpx2.AsyncClient(verify=trust, proxy=proxy, trust_env=False, limits=httpx2.Limits(max_connections=None))


def _proxy(flow: http.HTTPFlow) -> str | None:
    if outer := flow.metadata.get("outer_proxy"):
        return str(outer)
    if flow.server_conn.via is None:
        return None
    scheme, (host, port) = flow.server_conn.via
    credentials = f"{ctx.options.upstream_auth}@" if ctx.options.upstream_auth else ""
    return unparse(scheme, host, port, "").replace("://", f"://{credentials}")
