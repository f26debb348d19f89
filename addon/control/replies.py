"""JSON replies."""

import json
from collections.abc import Mapping

from starlette.responses import Response

HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_HEADERS_OF_ERROR = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def json_reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # In ASCII, since users' text may hold lone surrogates.
    return Response(json.dumps(value), status, {**HEADERS, **(headers or {})}, "application/json")


def error_reply(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return json_reply({"error": message}, status, headers or _HEADERS_OF_ERROR.get(status))
