"""Puts the routes, the MCP transports and the dashboard behind the guard."""

import logging
from collections import defaultdict
from collections.abc import Callable
from functools import cache

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from tersewire import __version__
from tersewire.addon.control import dashboard
from tersewire.addon.control.guard import Guard, caller_with
from tersewire.addon.control.limits import parse_json, read_body
from tersewire.addon.control.mcp_server.http import HttpTransports
from tersewire.addon.control.openapi import describe
from tersewire.addon.control.replies import HEADERS, error_reply, json_reply
from tersewire.addon.control.routes import analytics, ccr, combos, engines, preview, rtk, settings
from tersewire.addon.control.routing import ApiError, Call, Endpoint, Json, Routes
from tersewire.addon.runtime import Runtime
from tersewire.addon.settings import SettingsError
from tersewire.addon.settings.editor import UnknownCombo
from tersewire.addon.settings.errors import validate
from tersewire.addon.store.database import StoreError
from tersewire.addon.store.keys import Key

_STATUS_OF = {SettingsError: 400, UnknownCombo: 404, StoreError: 503}
_ANYONE = Key("", "", "", ())

logger = logging.getLogger(__name__)


def endpoints(instance: str = "") -> list[Endpoint]:
    own = Routes()

    @own.get("/healthz", scope="")
    def health(_call: Call) -> Json:
        """Says that the process is up."""
        return {"status": "ok", "version": __version__, "instance": instance}

    @own.get("/api/openapi.json", scope="")
    def openapi(_call: Call) -> Json:
        """This document."""
        return document()

    modules = settings, combos, preview, engines, rtk, ccr, analytics
    found = [*(endpoint for module in modules for endpoint in module.routes.endpoints), *own.endpoints]
    document = cache(lambda: describe(found))
    return found


def make_app(get_runtime: Callable[[], Runtime], instance: str) -> ASGIApp:
    by_path: dict[str, dict[str, Endpoint]] = defaultdict(dict)
    for endpoint in endpoints(instance):
        by_path[endpoint.path][endpoint.method] = endpoint
    mcp = HttpTransports(get_runtime)
    routes = [
        # A fixed path goes before one with a parameter that would take it.
        *(_route(path, by_path[path], get_runtime) for path in sorted(by_path, key=lambda path: "{" in path)),
        *mcp.routes(),
        Route("/", RedirectResponse("/dashboard")),
        Route("/dashboard", dashboard.page),
        Route("/dashboard/{path:path}", dashboard.page),
    ]
    handlers = dict.fromkeys((ApiError, HTTPException, ClientDisconnect, *_STATUS_OF), _refusal)
    app = Starlette(routes=routes, lifespan=lambda _app: mcp.running(), exception_handlers=handlers)
    return Guard(app, get_runtime)


def _route(path: str, by_method: dict[str, Endpoint], get_runtime: Callable[[], Runtime]) -> Route:
    async def answer(request: Request) -> Response:
        endpoint = by_method["GET" if request.method == "HEAD" else request.method]
        call = Call(get_runtime(), caller_with(endpoint.scope, request.scope) if endpoint.scope else _ANYONE)
        body = await read_body(request) if endpoint.model("body") else b""
        return await run_in_threadpool(_run, endpoint, call, request, body)

    return Route(path, answer, methods=list(by_method))


def _run(endpoint: Endpoint, call: Call, request: Request, body: bytes) -> Response:
    arguments = dict(request.path_params)
    if query_model := endpoint.model("query"):
        arguments["query"] = validate(query_model, dict(request.query_params))
    elif request.query_params and endpoint.scope:
        raise ApiError(400, "This route takes no query parameters.")
    if body_model := endpoint.model("body"):
        arguments["body"] = validate(body_model, parse_json(body))
    try:
        return _reply(endpoint, endpoint.handler(call, **arguments))
    except (ApiError, SettingsError, UnknownCombo, StoreError):
        raise
    except Exception as error:
        logger.debug("%s failed", endpoint.path, exc_info=True)
        call.runtime.faults.report("route_failed", f"{endpoint.method} {endpoint.path}: {error!r}")
        raise ApiError(500, f"This is a fault of Tersewire's: {error!r}") from error


def _reply(endpoint: Endpoint, result: object) -> Response:
    if isinstance(result, Response):
        return result
    if isinstance(result, str):
        return Response(result.encode(errors="replace"), endpoint.status, HEADERS, endpoint.media_type)
    return json_reply(result, endpoint.status)


async def _refusal(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return error_reply(error.status_code, error.detail, error.headers)
    return error_reply(error.status if isinstance(error, ApiError) else _STATUS_OF.get(type(error), 400), str(error))
