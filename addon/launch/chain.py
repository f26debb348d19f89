"""Sends our connections on through the user's own proxy.

mitmproxy's upstream mode can't do this: it has no NO_PROXY, and doesn't combine with reverse mode.
"""

from base64 import b64encode

from mitmproxy import connection, ctx, http
from mitmproxy.proxy import layer, layers
from mitmproxy.proxy.layers.http._upstream_proxy import HttpUpstreamProxy

from tersewire.addon.launch.outer_proxy import OuterProxy
from tersewire.addon.proxy.hosts import is_loopback


class Chain:
    """Goes after the other addons, since they may point a flow elsewhere."""

    def __init__(self, outer: OuterProxy) -> None:
        self._outer = outer
        self._via = (outer.scheme, outer.address)

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        self.request(flow)
        if flow.server_conn.via == self._via:
            flow.metadata["outer_proxy"] = self._outer.url  # For calls that we make on this flow's behalf.

    def request(self, flow: http.HTTPFlow) -> None:
        if not self._may_route(flow.client_conn):
            return
        address = (flow.request.host, flow.request.port)
        via = self._via if flow.request.scheme == "https" and self._outer.carries(*address) else None
        if flow.server_conn.via != via:
            # The flow's present connection object is shared with the client's other streams.
            flow.server_conn = connection.Server(address=address, via=via)

    def next_layer(self, choice: layer.NextLayer) -> None:
        """Puts a connection that is tunnelled undecrypted inside a tunnel of the outer proxy."""
        context, address = choice.context, choice.context.server.address
        if not isinstance(choice.layer, layers.TCPLayer) or context.client.tls or not address:
            return
        if self._may_route(context.client) and self._outer.carries(*address):
            context.server.via = self._via
            stack = HttpUpstreamProxy.make(context, send_connect=True)
            stack /= choice.layer
            choice.layer = stack[0]

    def http_connect_upstream(self, flow: http.HTTPFlow) -> None:
        if self._outer.credentials and flow.server_conn.address == self._outer.address:
            flow.request.headers["Proxy-Authorization"] = b"Basic " + b64encode(self._outer.credentials.encode())

    def _may_route(self, client: connection.Client) -> bool:
        # In the other modes the client chose to connect directly, or mitmproxy has been given its own upstream.
        return client.proxy_mode.type_name in ("regular", "reverse") and not self._is_ourselves()

    def _is_ourselves(self) -> bool:
        host, port = self._outer.address
        listening = ctx.master.addons.get("proxyserver").listen_addrs()
        return is_loopback(host) and any(address[1] == port for address in listening)
