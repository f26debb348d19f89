"""The web server: the routes, the MCP transports and the dashboard, behind the guard."""

import asyncio
import logging
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import uvicorn
from fastapi import FastAPI, Request
from starlette.exceptions import HTTPException
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from tersewire import __version__
from tersewire.addon.control import dashboard
from tersewire.addon.control.guard import Guard
from tersewire.addon.control.mcp_server.http import HttpTransports
from tersewire.addon.control.parts import Health, Parts
from tersewire.addon.control.replies import JsonReply, error_reply
from tersewire.addon.control.routes import analytics, ccr, combos, engines, preview, rtk, settings, traffic
from tersewire.addon.control.routing import (
    STATUS_OF,
    WRITE,
    ApiError,
    Caller,
    GuardedRoute,
    Json,
    needs,
    router,
    whose_calls,
)
from tersewire.addon.settings import SettingsError
from tersewire.addon.store import StoreError

routes = router()


@routes.get("/healthz", openapi_extra=needs(""))
def health(request: Request) -> Json:
    """Says that the process is up."""
    return {"status": "ok", "version": __version__, "instance": request.app.state.health.instance}


@routes.get("/readyz", openapi_extra=needs(""))
def readiness(request: Request, degraded: Literal["ok"] | None = None) -> Response:
    """Says whether to send calls here: 503 while stopping or, unless `degraded=ok`, while the database is down."""
    health: Health = request.app.state.health
    if health.is_draining:
        return JsonReply({"status": "stopping"}, 503)
    try:
        request.app.state.get_parts().store.database.ping()
    except StoreError:
        # A replica that has never reached the database knows no key, so it can serve nobody.
        return JsonReply({"status": "degraded"}, 200 if degraded and health.was_ready else 503)
    health.was_ready = True
    return JsonReply({"status": "ready"})


@routes.get("/api/openapi.json", openapi_extra=needs(""))
def openapi(request: Request) -> Json:
    """This document."""
    document: Json = request.app.openapi()
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return document


@routes.get("/api/me")
def me(caller: Caller) -> Json:
    """Whose key this is, and what it may do."""
    may_write = WRITE in caller.scopes
    return {"name": caller.name, "principal": caller.principal, "admin": not whose_calls(caller), "mayWrite": may_write}


def endpoints() -> list[GuardedRoute]:
    routers = [
        *(module.routes for module in (settings, combos, preview, traffic, engines, rtk, ccr, analytics)),
        routes,
    ]
    return [route for each in routers for route in each.routes if isinstance(route, GuardedRoute)]


def make_app(get_parts: Callable[[], Parts], health: Health, is_shared: bool) -> ASGIApp:
    mcp = HttpTransports(get_parts)
    app = FastAPI(
        title="Tersewire",
        version=__version__,
        openapi_url=None,  # ours is a route like the others; the pages for it would load scripts from elsewhere
        separate_input_output_schemas=False,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        lifespan=lambda _app: mcp.sessions.run(),
        exception_handlers=dict.fromkeys((ApiError, HTTPException, *STATUS_OF), _refusal),
    )
    app.router.routes += [
        *endpoints(),
        *mcp.routes,
        Route("/", RedirectResponse("/dashboard")),
        Route("/dashboard", dashboard.page),
        Route("/dashboard/{path:path}", dashboard.page),
    ]
    app.state.get_parts, app.state.health = get_parts, health

    async def with_head(scope: Scope, receive: Receive, send: Send) -> None:
        """FastAPI's routes do not answer HEAD. The web server leaves the body out by itself."""
        await app({**scope, "method": "GET"} if scope.get("method") == "HEAD" else scope, receive, send)

    return Guard(with_head, get_parts, is_shared)


def serve(app: ASGIApp, listener: socket.socket, closing: socket.socket, tls_cert: str, tls_key: str) -> None:
    """In the calling thread. Returns once `closing` turns readable."""
    logging.getLogger("mcp").setLevel(logging.WARNING)  # or mitmproxy would print a line for each call
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ssl_certfile=Path(tls_cert).expanduser() if tls_cert else None,
        ssl_keyfile=Path(tls_key).expanduser() if tls_key else None,
    )
    server = uvicorn.Server(config)

    async def run() -> None:
        loop = asyncio.get_running_loop()

        def stop() -> None:
            loop.remove_reader(closing)
            server.should_exit = True
            for connection in list(server.server_state.connections):  # an MCP stream never ends by itself
                connection.transport.close()

        loop.add_reader(closing, stop)
        await server.serve([listener])

    asyncio.run(run(), loop_factory=asyncio.SelectorEventLoop)


async def _refusal(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return error_reply(error.status_code, error.detail, error.headers)
    if isinstance(error, SettingsError) and error.fields:
        return error_reply(400, str(error), fields=error.fields)
    return error_reply(error.status if isinstance(error, ApiError) else STATUS_OF.get(type(error), 400), str(error))
