"""A team's server, as its clients see it: what it says of itself, and the addon that sends an agent's calls there."""

import json
import ssl
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Literal, Self
from urllib.parse import quote, urlsplit

from mitmproxy import connection, http

from tersewire.addon.access.credentials import KEY_HEADER, PROJECT_HEADER
from tersewire.addon.launch import KEY_VARIABLE, LaunchError
from tersewire.addon.launch.onward import ROUTED
from tersewire.addon.proxy.budgets import BUDGET_HEADER
from tersewire.addon.proxy.gate import PROJECT
from tersewire.addon.proxy.hosts import SERVER_INFO_PATH, is_loopback
from tersewire.addon.proxy.views import keeps_flows
from tersewire.addon.wire import endpoints
from tersewire.certs.bundles import usual_roots

_PATIENCE_SECONDS = 15
_LONGEST_INFO = 2**20


@dataclass(frozen=True)
class Team:
    url: str
    scheme: Literal["http", "https"]
    address: tuple[str, int]
    key: str = field(repr=False)
    person: str
    is_reverse: bool
    hosts: list[str]
    certificates: bytes  # of its CA, which signs for the providers' names

    @classmethod
    def reach(cls, url: str, environ: Mapping[str, str]) -> Self:
        """Asks the server about itself, which also tries the key. Raises LaunchError."""
        parts, key = urlsplit(url), environ.get(KEY_VARIABLE, "").strip()
        scheme: Literal["http", "https"] = "https" if parts.scheme == "https" else "http"
        address = parts.hostname or "", parts.port or (443 if scheme == "https" else 80)
        if scheme == "http" and not is_loopback(address[0]):
            raise LaunchError(f"Over {url} your key and prompts would travel in the clear. Give an https:// URL.")
        if not (key and key.isascii() and key.isprintable()):
            raise LaunchError(f"Set {KEY_VARIABLE} to your key. The server's admin makes one with `tersewire keys`.")
        try:
            with closing(_connection(scheme, address, environ)) as link:
                link.request("GET", SERVER_INFO_PATH, headers={KEY_HEADER: key})
                reply = link.getresponse()
                info = json.loads(reply.read(_LONGEST_INFO))
            if reply.status != 200:
                raise LaunchError(f"{url} answered {reply.status}. {info['error']['message']}")
            is_reverse, certificates = info["mode"] == "reverse", info["certificates"].encode()
            return cls(url, scheme, address, key, info["person"], is_reverse, list(info["hosts"]), certificates)
        except ssl.SSLCertVerificationError as error:
            raise LaunchError(
                f"The certificate of {url} could not be verified: {error.verify_message}. "
                "If your company has a CA of its own, name it in SSL_CERT_FILE."
            ) from error
        except OSError as error:
            raise LaunchError(f"Can't reach {url}: {error.strerror or error}.") from error
        except (HTTPException, ValueError, LookupError, TypeError, AttributeError) as error:
            raise LaunchError(f"{url} does not answer as a Tersewire proxy. Is that its control port?") from error


def _connection(scheme: str, address: tuple[str, int], environ: Mapping[str, str]) -> HTTPConnection:
    if scheme == "http":
        return HTTPConnection(*address, timeout=_PATIENCE_SECONDS)
    trust = ssl.create_default_context(cadata=usual_roots(environ).decode(), capath=environ.get("SSL_CERT_DIR") or None)
    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as mitmproxy, which makes the connections that follow
    return HTTPSConnection(*address, timeout=_PATIENCE_SECONDS, context=trust)


def _is_model_call(request: http.Request) -> bool:
    return request.method == "POST" and endpoints.find(request.pretty_host, request.path) is not None


class TeamLink:
    """Only the agent's calls to its provider go to the server. It alone holds the key, so the agent never sees it."""

    def __init__(self, team: Team, is_call: Callable[[http.HTTPFlow], bool]) -> None:
        self._team, self._is_call = team, is_call
        self.calls, self.problem = 0, ""

    def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response:
            return
        request, team = flow.request, self._team
        request.stream = request.method != "GET" and not keeps_flows()
        if not (team.is_reverse or (request.scheme == "https" and self._is_call(flow))):
            return
        flow.metadata[ROUTED] = True
        if project := flow.metadata.get(PROJECT):
            request.headers.setdefault(PROJECT_HEADER, quote(project))
        if team.is_reverse:
            request.headers[KEY_HEADER] = team.key
        else:  # The flow's present connection object is shared with the client's other streams.
            flow.server_conn = connection.Server(address=(request.host, request.port), via=(team.scheme, team.address))
        self.calls += _is_model_call(request)

    def http_connect_upstream(self, flow: http.HTTPFlow) -> None:
        if flow.server_conn.address == self._team.address:
            flow.request.headers[KEY_HEADER] = self._team.key

    def responseheaders(self, flow: http.HTTPFlow) -> None:
        if flow.response:
            flow.response.stream = flow.response.stream or flow.response.status_code != 101
            self.problem = flow.response.headers.get(BUDGET_HEADER) or self.problem

    def error(self, flow: http.HTTPFlow) -> None:
        if ROUTED in flow.metadata and flow.error and "CONNECT request: 407" in flow.error.msg:
            self.problem = "The server stopped accepting your key."
            self.calls -= _is_model_call(flow.request)

    def websocket_message(self, flow: http.HTTPFlow) -> None:
        assert flow.websocket
        message = flow.websocket.messages[-1]
        self.calls += ROUTED in flow.metadata and message.from_client and b'"response.create"' in message.content
        if not keeps_flows():
            del flow.websocket.messages[:-1]  # mitmproxy would keep them all for as long as the socket is open
