"""The two HTTP transports. A session belongs to the key that opened it."""

import logging
import os
from collections.abc import Callable

from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tersewire.addon.control.guard import caller_with
from tersewire.addon.control.limits import MAX_BODY_BYTES, MAX_SESSIONS
from tersewire.addon.control.mcp_server.server import Context, make_server
from tersewire.addon.control.parts import Parts
from tersewire.addon.control.replies import HEADERS, JsonReply
from tersewire.addon.store.keys import CONNECT, Key

STREAM_PATH, SSE_PATH = "/api/mcp/stream", "/api/mcp/sse"
DEFAULT_IDLE_SECONDS = 300
_UNKNOWN_SESSION = {
    "jsonrpc": "2.0",
    "id": None,
    "error": {"code": -32600, "message": "Unknown Mcp-Session-Id: the session was idle or is not yours. Reconnect."},
}

logger = logging.getLogger(__name__)


class HttpTransports:
    def __init__(self, get_parts: Callable[[], Parts]) -> None:
        def key_of(context: Context) -> Key:
            assert context.request is not None
            return caller_with(CONNECT, context.request.scope)

        self._server = make_server(get_parts, key_of)
        self._sse = SseServerTransport(SSE_PATH, max_request_body_size=MAX_BODY_BYTES)
        self.sessions = StreamableHTTPSessionManager(
            self._server,
            json_response=True,
            session_idle_timeout=_idle_seconds(),
            max_request_body_size=MAX_BODY_BYTES,
            max_sessions=MAX_SESSIONS,
        )
        self.routes = [
            Route(STREAM_PATH, _Keyed(self._stream)),
            Route(SSE_PATH, _Keyed(self._events), methods=["GET", "POST"]),
        ]

    async def _stream(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_session = any(name == b"mcp-session-id" for name, _ in scope["headers"])
        unknown = False

        async def send_unless_unknown(message: Message) -> None:
            nonlocal unknown
            unknown = unknown or (has_session and message.get("status") == 404)
            if not unknown:
                await send(message)

        await self.sessions.handle_request(scope, receive, send_unless_unknown)
        if unknown:  # in the words that OmniRoute's guide tells operators to look for
            await JsonReply(_UNKNOWN_SESSION, 404, HEADERS)(scope, receive, send)

    async def _events(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "GET":
            await self._sse.handle_post_message(scope, receive, send)
            return
        async with self._sse.connect_sse(scope, receive, send) as (incoming, outgoing):
            await self._server.run(incoming, outgoing, self._server.create_initialization_options())


class _Keyed:
    """Admits a key that has `mcp:connect`, and tells the SDK which one it is."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        key = caller_with(CONNECT, scope)
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=key.id, scopes=list(key.scopes)))
        await self._app(scope, receive, send)


def _idle_seconds() -> float:
    for name in ("TERSEWIRE_MCP_SESSION_IDLE_MS", "OMNIROUTE_MCP_SESSION_IDLE_MS"):
        if given := os.environ.get(name, "").strip():
            if given.isdecimal() and len(given) < 13 and int(given):
                return int(given) / 1000
            logger.warning("%s is ignored: give a whole number of milliseconds above 0", name)
    return DEFAULT_IDLE_SECONDS
