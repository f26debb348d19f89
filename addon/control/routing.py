"""What every route shares: the scope that it needs, the limits on its input, and what it may ask for by type."""

import logging
import re
import warnings
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Annotated, Any, cast

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from tersewire.addon.bill.accountant import Accountant
from tersewire.addon.control.guard import caller_with
from tersewire.addon.control.limits import parse_json, read_body
from tersewire.addon.control.parts import Parts
from tersewire.addon.control.replies import HEADERS, ApiError, Json, JsonReply
from tersewire.addon.retrieval.ccr import Ccr
from tersewire.addon.settings import LiveSettings, SettingsError
from tersewire.addon.settings.editor import Editor, Outdated, UnknownCombo
from tersewire.addon.settings.errors import explained
from tersewire.addon.store import Store, StoreError
from tersewire.addon.store.keys import READ, WRITE, Key

__all__ = ["READ", "WRITE", "ApiError", "Json"]

STATUS_OF: dict[type[Exception], int] = {
    SettingsError: 400,
    ClientDisconnect: 400,
    UnknownCombo: 404,
    Outdated: 412,
    StoreError: 503,
}
_REFUSALS = {
    400: "A key or value is wrong.",
    401: "No valid API key.",
    403: "The key lacks the scope, or the Host or Origin is foreign.",
    404: "There is no such thing.",
    412: "Something was saved since the version that If-Match names.",
    413: "The body is too large.",
    429: "Too many requests.",
    503: "The store can't be used just now.",
    "default": "Any other failure.",
}
_FLUSH_SECONDS = 5

logger = logging.getLogger(__name__)
# FastAPI silences this while it makes a route, but our models are built later, when they are first used.
warnings.filterwarnings("ignore", "The 'alias' attribute with value '(body|query)'")


class Error(BaseModel):
    error: str
    fields: dict[str, str] = {}  # what is wrong with each value, by its path


def router() -> APIRouter:
    responses: dict[Any, Json] = {status: {"model": Error, "description": why} for status, why in _REFUSALS.items()}
    return APIRouter(route_class=GuardedRoute, default_response_class=JsonReply, responses=responses)


def needs(scope: str) -> Json:
    """A route's `openapi_extra`, where GET does not mean reading or another method writing. "" needs no key."""
    return {"security": [{"key": [scope]}] if scope else []}


class GuardedRoute(APIRoute):
    """Checks the key before the body is read, and words a refusal as the settings file's are worded."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        [self.method] = options["methods"]
        options["openapi_extra"] = options.get("openapi_extra") or needs(READ if self.method == "GET" else WRITE)
        self.scope_needed: str = next((each["key"][0] for each in options["openapi_extra"]["security"]), "")
        options["operation_id"] = "_".join([self.method.lower(), *re.findall(r"\w+", path.removeprefix("/api"))])
        options["summary"] = endpoint.__doc__
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            if self.scope_needed:
                request.state.caller = caller_with(self.scope_needed, request.scope)
                if request.query_params and not self.dependant.query_params:
                    raise ApiError(400, "This route takes no query parameters.")
            try:
                if self.body_field:
                    request = _Parsed(request, await run_in_threadpool(parse_json, await read_body(request)))
                response = await handle(request)
            except RequestValidationError as invalid:
                raise self._explained(invalid) from None
            except Exception as error:
                if isinstance(error, (ApiError, *STATUS_OF)):
                    raise
                logger.debug("%s failed", self.path, exc_info=True)
                detail = f"{self.method} {self.path}: {type(error).__name__}"  # its message may quote a text
                _parts(request).store.faults.report("route_failed", detail)
                raise ApiError(500, f"This is a fault of Tersewire's: {error!r}") from error
            response.headers.update(HEADERS)
            return response

        return answer

    def _explained(self, invalid: RequestValidationError) -> SettingsError:
        part = invalid.errors()[0]["loc"][0]
        field = (self.dependant.body_params if part == "body" else self.dependant.query_params)[0]
        errors = [error | {"loc": error["loc"][1:]} for error in invalid.errors() if error["loc"][0] == part]
        return explained(cast(type[BaseModel], field.field_info.annotation), errors)


class _Parsed(Request):
    """A request whose body was read within our limits. It is JSON whatever its Content-Type, as `curl -d` needs."""

    def __init__(self, request: Request, data: object) -> None:
        others = [header for header in request.scope["headers"] if header[0] != b"content-type"]
        super().__init__({**request.scope, "headers": [*others, (b"content-type", b"application/json")]})
        self._data = data

    async def body(self) -> bytes:
        return b"{}"

    async def json(self) -> object:
        return self._data


def whose_calls(key: Key) -> str:
    """The principal whose calls a key may see. An admin's "" gives it everyone's."""
    return "" if key.is_admin else key.principal


def _parts(request: Request) -> Parts:
    parts: Parts = request.app.state.get_parts()
    return parts


def _from_request(pick: Callable[[Request], object]) -> Any:
    async def dependency(request: Request) -> object:  # async, or each would take a turn in a thread
        return pick(request)

    return Depends(dependency)


def _counted(request: Request) -> Store:
    _parts(request).accountant.flush(_FLUSH_SECONDS)
    return _parts(request).store


def _editor(request: Request) -> Editor:
    version = request.headers.get("if-match", "").strip().removeprefix("W/").strip('"')
    return Editor(_parts(request).settings, "" if version == "*" else version)


def _tag_with_version(request: Request, response: Response) -> None:
    """Before the route reads, so that a change in between makes the tag too old, never too new."""
    with suppress(StoreError):
        response.headers["ETag"] = f'"{_editor(request).version()}"'


VERSIONED = [Depends(_tag_with_version)]  # a route's `dependencies`
Caller = Annotated[Key, _from_request(lambda request: request.state.caller)]
TheStore = Annotated[Store, _from_request(lambda request: _parts(request).store)]
CountedStore = Annotated[Store, Depends(_counted)]  # with every finished call written to it
TheSettings = Annotated[LiveSettings, _from_request(lambda request: _parts(request).settings)]
TheEditor = Annotated[Editor, _from_request(_editor)]
TheAccountant = Annotated[Accountant, _from_request(lambda request: _parts(request).accountant)]
TheCuts = Annotated[Ccr, _from_request(lambda request: _parts(request).ccr)]
