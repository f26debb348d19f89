"""Sends our connections on through the user's own proxy.

mitmproxy's upstream mode can't do this: it has no NO_PROXY, and doesn't combine with reverse mode.
"""

from base64 import b64encode

from mitmproxy import connection, http
from mitmproxy.master import Master
from mitmproxy.proxy import commands, context, layer, layers, tunnel

from tersewire.addon.launch.outer_proxy import OuterProxy
from tersewire.addon.proxy.hosts import is_loopback

ROUTED = "tersewire_routed"  # in a flow's metadata: another addon has chosen its way
_LONGEST_REPLY = 2**16


class OnwardRoute:
    """Goes after the other addons, since they may point a flow elsewhere."""

    def __init__(self, master: Master, outer: OuterProxy) -> None:
        self._master, self._outer = master, outer
        self._via = (outer.scheme, outer.address)
        self._login = b"Basic " + b64encode(outer.credentials.encode()) if outer.credentials else b""

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        self.request(flow)
        if flow.server_conn.via == self._via:
            flow.metadata["outer_proxy"] = self._outer.url  # For calls that we make on this flow's behalf.

    def request(self, flow: http.HTTPFlow) -> None:
        if ROUTED in flow.metadata or not self._may_route(flow.client_conn):
            return
        address = (flow.request.host, flow.request.port)
        via = self._via if flow.request.scheme == "https" and self._outer.carries(*address) else None
        if flow.server_conn.via != via:
            # The flow's present connection object is shared with the client's other streams.
            flow.server_conn = connection.Server(address=address, via=via)

    def next_layer(self, choice: layer.NextLayer) -> None:
        """Puts a connection that is tunnelled undecrypted inside a tunnel of the outer proxy."""
        link, address = choice.context, choice.context.server.address
        if not isinstance(choice.layer, layers.TCPLayer) or link.server.tls or not address:
            return
        if self._may_route(link.client) and self._outer.carries(*address):
            outer, stack = connection.Server(address=self._outer.address), tunnel.LayerStack()
            if self._outer.scheme == "https":
                outer.sni, outer.alpn_offers = self._outer.address[0], [b"http/1.1"]
                stack /= layers.ServerTLSLayer(link, outer)
            stack /= _ConnectTunnel(link, outer, self._login)
            stack /= choice.layer
            choice.layer = stack[0]

    def http_connect_upstream(self, flow: http.HTTPFlow) -> None:
        if self._login and flow.server_conn.address == self._outer.address:
            flow.request.headers["Proxy-Authorization"] = self._login

    def _may_route(self, client: connection.Client) -> bool:
        # In the other modes the client chose to connect directly, or mitmproxy has been given its own upstream.
        return client.proxy_mode.type_name in ("regular", "reverse") and not self._is_ourselves()

    def _is_ourselves(self) -> bool:
        host, port = self._outer.address
        listening = self._master.addons.get("proxyserver").listen_addrs()
        return is_loopback(host) and any(address[1] == port for address in listening)


class _ConnectTunnel(tunnel.TunnelLayer):
    """mitmproxy's own layer for this is private."""

    def __init__(self, link: context.Context, outer: connection.Server, login: bytes) -> None:
        super().__init__(link, outer, link.server)
        self._login, self._reply = login, b""

    def start_handshake(self) -> layer.CommandGenerator[None]:
        assert self.context.server.address
        host, port = self.context.server.address
        target = b"%b:%d" % (f"[{host}]".encode() if ":" in host else host.encode("idna"), port)
        login = b"Proxy-Authorization: %b\r\n" % self._login if self._login else b""
        head = b"CONNECT %b HTTP/1.1\r\nHost: %b\r\n%b\r\n" % (target, target, login)
        yield commands.SendData(self.tunnel_connection, head)

    def receive_handshake_data(self, data: bytes) -> layer.CommandGenerator[tuple[bool, str | None]]:
        self._reply += data
        head, is_whole, rest = self._reply.partition(b"\r\n\r\n")
        if not is_whole and len(head) < _LONGEST_REPLY:
            return False, None
        status = head.partition(b" ")[2][:3]
        if not (is_whole and status.startswith(b"2")):
            return False, f"Your proxy refused the connection with status {status.decode(errors='replace')}."
        if rest:
            yield from self.receive_data(rest)
        return True, None
