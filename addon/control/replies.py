"""Replies, and the error that becomes one."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.responses import JSONResponse, PlainTextResponse, Response

type Json = dict[str, Any]

HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_HEADERS_OF_ERROR = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class JsonReply(JSONResponse):
    def render(self, content: object) -> bytes:
        return json.dumps(content).encode()  # in ASCII, since users' text may hold lone surrogates


class TextReply(PlainTextResponse):
    def render(self, content: str) -> bytes:
        return content.encode(errors="replace")


class CsvReply(TextReply):
    media_type = "text/csv"


def error_reply(status: int, message: str, headers: Mapping[str, str] | None = None, **more: object) -> Response:
    return JsonReply({"error": message, **more}, status, {**HEADERS, **(headers or _HEADERS_OF_ERROR.get(status, {}))})
