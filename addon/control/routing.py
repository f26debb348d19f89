"""How a route is declared. Its function's signature gives the checks on its input and its entry in OpenAPI."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partialmethod
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from tersewire.addon.store.keys import OWNER, READ, WRITE, Key

if TYPE_CHECKING:
    from tersewire.addon.runtime import Runtime

__all__ = ["READ", "WRITE", "ApiError", "Call", "Endpoint", "Json", "Routes"]

type Json = dict[str, Any]
type Handler = Callable[..., Any]


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True, slots=True)
class Call:
    runtime: "Runtime"
    caller: Key

    @property
    def whose_calls(self) -> str:
        """The principal whose calls the caller may see. The local one owns the data folder, so "" gives it all."""
        return "" if self.caller.principal == OWNER.principal else self.caller.principal


@dataclass(frozen=True, slots=True)
class Endpoint:
    method: str
    path: str
    handler: Handler
    scope: str  # "" if it needs no key
    status: int
    media_type: str

    def model(self, parameter: str) -> type[BaseModel] | None:
        """The type of the handler's `query` or `body`, if it takes one."""
        return inspect.get_annotations(self.handler).get(parameter)


class Routes:
    """A handler takes a `Call`, then any of `query`, `body` and its path's names. It runs in a worker thread."""

    def __init__(self) -> None:
        self.endpoints: list[Endpoint] = []

    def add(
        self, method: str, path: str, scope: str | None = None, status: int = 200, media_type: str = "application/json"
    ) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            needed = (READ if method == "GET" else WRITE) if scope is None else scope
            self.endpoints.append(Endpoint(method, path, handler, needed, status, media_type))
            return handler

        return register

    get = partialmethod(add, "GET")
    post = partialmethod(add, "POST")
    put = partialmethod(add, "PUT")
    patch = partialmethod(add, "PATCH")
    delete = partialmethod(add, "DELETE")
