"""Decides who may use the proxy, and writes on each flow whose it is.

The owner's own programs are known by the user that holds their socket, and need no set-up. Everyone else shows a key
or a password, and from another machine does so over TLS.
"""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from mitmproxy import connection, ctx, http
from mitmproxy.addonmanager import Loader
from mitmproxy.proxy.layers.modes import Socks5AuthData
from mitmproxy.proxy.mode_specs import ReverseMode
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

from tersewire.addon.access.credentials import (
    KEY_HEADER,
    PROJECT_HEADER,
    Credential,
    KeyTable,
    Passwords,
    our_headers,
    take_credential,
)
from tersewire.addon.proxy.hosts import SERVER_INFO_PATH, is_built_in
from tersewire.addon.store.keys import OWNER, REVOCATION_SECONDS, Key
from tersewire.addon.wire import json_text
from tersewire.system import sockets, this_user

PRINCIPAL, PROJECT = "tersewire_principal", "tersewire_project"  # in a flow's metadata
_LONGEST_PROJECT = 100
_REDIRECTING_MODES = ("transparent", "local", "tun")

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class _Visit:
    """One client connection."""

    client: connection.Client
    is_loopback: bool
    uid: str | None = None
    unasked: str | None = None  # who it is without a credential, if anyone
    credential: Credential | None = None  # the latest that was accepted
    admitted: bool = False
    tunnelled: bool = False  # so its requests are the provider's, and carry nothing for us
    project: str = ""
    target: str = ""  # a name that did not lead to this machine when we looked it up


class _RefusedError(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.status, self.reason = status, reason


class Gate:
    name = "gate"

    def __init__(self, read_keys: Callable[[], Mapping[str, Key]]) -> None:
        self._keys = KeyTable(read_keys, self._hang_up_on_revoked)
        self._passwords: Passwords | None = None
        self._watching: asyncio.Task[None] | None = None
        self._visits: dict[str, _Visit] = {}
        self._shown: WeakKeyDictionary[http.HTTPFlow, Credential | None] = WeakKeyDictionary()
        self._has_tls = self._behind_tls = False
        self._project = ""

    def load(self, loader: Loader) -> None:
        loader.add_option("tersewire_behind_tls", bool, False, "A front end encrypts for us. Every client needs a key.")
        loader.add_option("tersewire_project", str, "", "The project of calls that name none.")

    def configure(self, _updated: set[str]) -> None:
        options = ctx.options
        self._has_tls = bool(getattr(options, "tersewire_tls_cert", ""))
        self._behind_tls = getattr(options, "tersewire_behind_tls", False)
        self._project = _project_name(getattr(options, "tersewire_project", ""))
        if not options.proxyauth:
            self._passwords = None

    def running(self) -> None:
        if sockets.working_lookup() is None:
            logger.warning("This system does not say which user holds a connection, so everyone needs a key.")
        if self._has_tls or self._behind_tls:
            asyncio.get_running_loop().call_soon(self._keys.start)  # so that we know them if the database goes down

    def done(self) -> None:
        self._keys.stop()
        if self._watching:
            self._watching.cancel()
        if self._passwords:  # mitmproxy may go on without us
            ctx.master.addons.get("proxyauth").validator = self._passwords.validator

    async def client_connected(self, client: connection.Client) -> None:
        self._take_over_passwords()
        client.error = (refused_before := client.error) or "Tersewire could not tell who this is."  # if we raise
        visit = self._visits[client.id] = await self._visit(client)
        client.error = refused_before
        if not (visit.admitted or self._can_authenticate(client)):
            client.error = f"Tersewire: {client.proxy_mode.type_name} mode serves only its owner, on this machine."
            logger.warning("A connection from %s was refused. %s", client.peername[0], client.error)

    def client_disconnected(self, client: connection.Client) -> None:
        self._visits.pop(client.id, None)

    async def socks5_auth(self, data: Socks5AuthData) -> None:
        visit, credential = self._visits[data.client_conn.id], Credential(data.username, data.password, False)
        with suppress(_RefusedError):
            await self._identify(visit, credential)
            visit.admitted = visit.tunnelled = data.valid = True

    async def http_connect(self, flow: http.HTTPFlow) -> None:
        await self.requestheaders(flow)
        if not flow.response:
            visit = self._visits[flow.client_conn.id]
            visit.tunnelled, visit.project = True, flow.metadata[PROJECT]

    async def requestheaders(self, flow: http.HTTPFlow) -> None:
        if flow.is_replay or not flow.live:
            return
        try:
            await self._admit(flow)
        except _RefusedError as refusal:
            refuse(flow, _refusal(flow, refusal.status, refusal.reason))
        except Exception:  # mitmproxy would log it, and let the request through
            logger.exception("A request could not be checked")
            refuse(flow, _refusal(flow, 503, "this request could not be checked."))

    def server_connect(self, data: ServerConnectionHookData) -> None:
        """Stops what never came to a hook above, such as the bytes that `ignore_hosts` lets pass."""
        visit = self._visits.get(data.client.id)
        if visit and not visit.admitted:
            data.server.error = "Tersewire: this client has not said who it is."
        elif visit and data.client.proxy_mode.type_name == "socks5" and not self._is_owners(visit):
            visit.target = data.server.address[0] if data.server.address else ""

    def server_connected(self, data: ServerConnectionHookData) -> None:
        """A name may lead elsewhere now than when we looked it up."""
        visit, server = self._visits.get(data.client.id), data.server
        is_target = visit and server.address and server.address[0] == visit.target
        if is_target and server.peername and _is_private_to_us(server.peername[0]):
            _hang_up(data.client)

    def access_of(self, flow: http.HTTPFlow) -> Callable[[], bool]:
        """Tells later, when the flow is gone, whether the key or password that it came with still stands."""
        return partial(self._stands, self._shown.get(flow))

    async def _visit(self, client: connection.Client) -> _Visit:
        mode, host = client.proxy_mode.type_name, client.peername[0]
        visit = _Visit(client, sockets.address_of(host).is_loopback)
        is_redirected = mode in _REDIRECTING_MODES
        is_here = visit.is_loopback or mode == "local" or (is_redirected and sockets.is_this_machine(host))
        if is_here and client.transport_protocol == "tcp":
            visit.uid = await sockets.user_of(client.peername[:2], client.sockname[:2])
        if mode == "wireguard":  # its peers have proved themselves by key
            visit.unasked = OWNER.principal
        elif is_here and is_redirected:  # by the administrator's rule. Another user's text is kept apart
            visit.unasked = OWNER.principal if visit.uid == this_user() else f"uid:{visit.uid or 'unknown'}"
        elif is_here and client.transport_protocol == "udp" and not self._can_authenticate(client):
            visit.unasked = OWNER.principal  # DNS and the like, which reach nothing that we store
        elif self._is_owners(visit) and not (self._can_authenticate(client) and (self._passwords or self._has_tls)):
            visit.unasked = OWNER.principal
        visit.admitted = visit.unasked is not None
        return visit

    async def _admit(self, flow: http.HTTPFlow) -> None:
        client, request = flow.client_conn, flow.request
        if (visit := self._visits.get(client.id)) is None:  # it connected before mitmproxy loaded us
            self._take_over_passwords()
            visit = self._visits[client.id] = await self._visit(client)
        shown = our_headers(request)
        if visit.tunnelled or not self._can_authenticate(client):
            if KEY_HEADER in shown:
                del request.headers[KEY_HEADER]
            principal = await self._identify(visit, credential := visit.credential)
        else:
            credential = take_credential(
                request, shown, isinstance(client.proxy_mode, ReverseMode), bool(self._passwords)
            )
            self._require_tls(visit, request, credential)
            principal = await self._identify(visit, credential)
            await self._require_outside_target(visit, request)
        visit.admitted, self._shown[flow] = True, credential
        project = ""
        if PROJECT_HEADER in shown:
            project = _project_name(unquote(shown[PROJECT_HEADER]))
            if PROJECT_HEADER not in shown.get("authorization", ""):  # one that is signed must stay
                del request.headers[PROJECT_HEADER]
        flow.metadata[PRINCIPAL] = principal
        flow.metadata[PROJECT] = project or visit.project or self._project

    async def _identify(self, visit: _Visit, credential: Credential | None) -> str:
        person = visit.unasked
        if credential and credential.is_key:
            person = await self._keys.check(credential.secret)
            if person is None and not self._keys.is_current:
                raise _RefusedError(503, "keys can't be checked while the database is down.")
            if person is None:
                raise _RefusedError(407, "this key is unknown or revoked, or lacks the scope proxy:use.")
        elif credential and (passwords := self._passwords):
            passwords.refresh()
            is_valid = passwords.holds(credential) if visit.tunnelled else await passwords.check(credential)
            proves_nothing = passwords.spec == "any" and not self._is_owners(visit)
            person = credential.user if is_valid and not proves_nothing else None
        else:
            credential = None
        if person is None:
            raise _RefusedError(407, "this proxy needs a key from `tersewire keys create`, or a valid password.")
        visit.credential = credential
        return person

    def _require_tls(self, visit: _Visit, request: http.Request, credential: Credential | None) -> None:
        if visit.is_loopback or visit.client.tls or self._behind_tls:
            return
        # Plain mitmproxy's own passwords: no key of ours, and the prompts are inside the tunnel's TLS.
        if request.method == "CONNECT" and not self._has_tls and not (credential and credential.is_key):
            return
        raise _RefusedError(403, "another machine must connect over TLS, so that keys and prompts stay private.")

    async def _require_outside_target(self, visit: _Visit, request: http.Request) -> None:
        """Others must not reach, through us, the services that trust this machine."""
        host = request.host
        if visit.client.proxy_mode.type_name != "regular" or self._is_owners(visit) or is_built_in(host):
            return
        if request.method != "CONNECT" and request.path == SERVER_INFO_PATH:  # we answer that ourselves
            return
        with suppress(OSError, UnicodeError):  # an outer proxy may know a name that we don't
            found = await asyncio.get_running_loop().getaddrinfo(host, None)
            if any(_is_private_to_us(str(entry[4][0])) for entry in found):
                raise _RefusedError(403, "it does not forward to its own machine's loopback or link-local addresses.")
        visit.target = host

    def _is_owners(self, visit: _Visit) -> bool:
        return visit.is_loopback and visit.uid == this_user() and not self._behind_tls

    def _can_authenticate(self, client: connection.Client) -> bool:
        mode = client.proxy_mode
        if isinstance(mode, ReverseMode):
            return mode.scheme.startswith("http")
        return mode.type_name in ("regular", "upstream") or (mode.type_name == "socks5" and bool(self._passwords))

    def _take_over_passwords(self) -> None:
        """mitmproxy's addon would refuse our keys, take the provider's key for a password, and never check again."""
        theirs = ctx.master.addons.get("proxyauth")
        if theirs.validator:
            self._passwords = Passwords(ctx.options.proxyauth, theirs.validator, self._hang_up_on_revoked)
            theirs.validator = None
            self._watching = self._watching or asyncio.create_task(self._watch_passwords())

    async def _watch_passwords(self) -> None:
        while True:
            await asyncio.sleep(REVOCATION_SECONDS / 2)
            if self._passwords:
                self._passwords.refresh()

    def _stands(self, credential: Credential | None) -> bool:
        if credential and credential.is_key:
            return self._keys.person(credential.secret) is not None
        return not (credential and self._passwords) or self._passwords.holds(credential)

    def _hang_up_on_revoked(self) -> None:
        for visit in list(self._visits.values()):
            if not self._stands(visit.credential):
                _hang_up(visit.client)


def refuse(flow: http.HTTPFlow, response: http.Response) -> None:
    if flow.request.stream and flow.killable:  # too large to read to its end, and mitmproxy can't answer sooner
        flow.kill()
    flow.response = response


def _refusal(flow: http.HTTPFlow, status: int, reason: str) -> http.Response:
    headers = {"content-type": "application/json"}
    if status == 407:
        is_reverse = isinstance(flow.client_conn.proxy_mode, ReverseMode)
        status = 401 if is_reverse else 407
        headers["www-authenticate" if is_reverse else "proxy-authenticate"] = 'Basic realm="tersewire"'
    # Every SDK looks for the message here.
    error = {"type": "api_error" if status == 503 else "authentication_error", "message": f"Tersewire: {reason}"}
    return http.Response.make(status, json_text.dumps({"type": "error", "error": error}), headers)


def _hang_up(client: connection.Client) -> None:
    handler = ctx.master.addons.get("proxyserver").connections.get(client.id)
    for link in list(handler.transports.values()) if handler else ():
        if link.writer:
            link.writer.close()
    if handler and (link := handler.transports.get(client)) and link.handler:
        link.handler.cancel("access ended")


def _is_private_to_us(host: str) -> bool:
    address = sockets.address_of(host)
    return address.is_loopback or address.is_unspecified or address.is_link_local


def _project_name(text: str) -> str:
    return "".join(filter(str.isprintable, text[: 2 * _LONGEST_PROJECT])).strip()[:_LONGEST_PROJECT]
