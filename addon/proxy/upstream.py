"""Our own calls to a flow's provider, by the same route and under the same trust as mitmproxy's."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mitmproxy import ctx, http
from mitmproxy.net.http.url import unparse
from mitmproxy.proxy.mode_specs import ReverseMode

if TYPE_CHECKING:
    import httpx2

type HeaderFields = list[tuple[bytes, bytes]]

_OF_ONE_HOP = (b"connection", b"keep-alive", b"te", b"transfer-encoding", b"content-length", b"expect")
_CONNECT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Route:
    client: "httpx2.AsyncClient"
    url: str
    headers: HeaderFields
    server_name: str | None  # where the URL holds only an address

    @asynccontextmanager
    async def post(self, body: bytes) -> AsyncIterator["httpx2.Response"]:
        """Raises ConnectionError, also while the reply is read."""
        import httpx2

        timeouts = httpx2.Timeout(ctx.options.tcp_timeout, connect=_CONNECT_SECONDS).as_dict()
        extensions = {"timeout": timeouts, "sni_hostname": self.server_name}
        try:
            request = httpx2.Request("POST", self.url, headers=self.headers, content=body, extensions=extensions)
            response = await self.client.send(request, stream=True)
            try:
                yield response
            finally:
                await response.aclose()
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            reason = str(error) or type(error).__name__
            raise ConnectionError(f"the connection to the provider failed ({reason})") from error

    async def whole_reply(self, body: bytes) -> http.Response | None:
        try:
            async with self.post(body) as response:
                content = b"".join([chunk async for chunk in response.aiter_raw()])
        except ConnectionError:
            return None
        whole = http.Response.make(response.status_code, b"", end_to_end(response.headers.raw))
        whole.raw_content, whole.headers["content-length"] = content, str(len(content))
        return whole


class Upstream:
    def __init__(self) -> None:
        self._clients: dict[str | None, httpx2.AsyncClient] = {}

    def route(self, flow: http.HTTPFlow) -> Route:
        request = flow.request
        headers = end_to_end(list(request.headers.fields))
        if "host" not in request.headers and request.host_header:  # HTTP/2
            headers.insert(0, (b"host", request.host_header.encode()))
        is_reverse = isinstance(flow.client_conn.proxy_mode, ReverseMode)
        return Route(self._client(_proxy(flow)), request.url, headers, None if is_reverse else flow.client_conn.sni)

    def _client(self, proxy: str | None) -> "httpx2.AsyncClient":
        import httpx2  # slow to import, and most runs never need it

        if proxy not in self._clients:
            options = ctx.options
            trust = ssl.create_default_context(
                cafile=options.ssl_verify_upstream_trusted_ca, capath=options.ssl_verify_upstream_trusted_confdir
            )
            trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as mitmproxy, or a company's CA would work only there
            unbounded = httpx2.Limits(max_connections=None)
            self._clients[proxy] = httpx2.AsyncClient(verify=trust, proxy=proxy, trust_env=False, limits=unbounded)
        return self._clients[proxy]


def end_to_end(fields: HeaderFields) -> HeaderFields:
    return [
        (name, value)
        for name, value in fields
        if name.lower() not in _OF_ONE_HOP and not name.lower().startswith(b"proxy-")
    ]


def _proxy(flow: http.HTTPFlow) -> str | None:
    if outer := flow.metadata.get("outer_proxy"):
        return str(outer)
    if flow.server_conn.via is None:
        return None
    scheme, (host, port) = flow.server_conn.via
    credentials = f"{ctx.options.upstream_auth}@" if ctx.options.upstream_auth else ""
    return unparse(scheme, host, port, "").replace("://", f"://{credentials}")
