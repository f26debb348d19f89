"""What every request to the control port passes first: its Host and Origin, its key, and the rate."""

import re
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tersewire.addon.control.limits import REQUESTS_PER_SECOND, RateLimit
from tersewire.addon.control.parts import Parts
from tersewire.addon.control.replies import ApiError, error_reply
from tersewire.addon.control.sign_in import is_valid_token
from tersewire.addon.store import StoreError
from tersewire.addon.store.keys import OWNER, Key

_CALLER = "tersewire.caller"
# Any port, so that the control port can be forwarded. A page that rebinds its own name to 127.0.0.1 is refused.
_LOOPBACK = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::[0-9]+)?")


class Guard:
    def __init__(self, app: ASGIApp, get_parts: Callable[[], Parts], is_shared: bool) -> None:
        self._app, self._get_parts = app, get_parts
        self._is_shared = is_shared  # then it has names that we don't know, and its keys alone protect it
        self._rate = RateLimit()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http":
            try:
                scope[_CALLER] = self._admit(Headers(scope=scope))
            except ApiError as refusal:
                app = error_reply(refusal.status, str(refusal))
        await app(scope, receive, send)

    def _admit(self, headers: Headers) -> Key | None:
        host = headers.get("host", "").lower()
        if not self._is_shared and not _LOOPBACK.fullmatch(host):
            raise ApiError(403, "The control port answers only to localhost and 127.0.0.1.")
        own_origins = (f"http://{host}", f"https://{host}") if self._is_shared else (f"http://{host}",)
        if any(origin.lower() not in own_origins for origin in headers.getlist("origin")):
            raise ApiError(403, "The control port does not answer other sites' pages.")
        key = self._key(headers)
        if not self._rate.allows(key.id if key else ""):
            raise ApiError(429, f"Send at most {REQUESTS_PER_SECOND} requests a second.")
        return key

    def _key(self, headers: Headers) -> Key | None:
        scheme, _, credentials = headers.get("authorization", "").partition(" ")
        secret = (credentials if scheme.lower() == "bearer" else headers.get("x-api-key", "")).strip()
        if not secret:
            return None
        store = self._get_parts().store
        try:
            return OWNER if is_valid_token(store.data_dir, secret) else store.keys.find(secret)
        except StoreError as error:
            raise ApiError(503, "Only the owner's key can be checked while the store is unusable.") from error


def caller_with(needed: str, scope: Scope) -> Key:
    """The request's key, if it has the scope that is `needed`. Raises ApiError."""
    key: Key | None = scope[_CALLER]
    if key is None:
        raise ApiError(
            401,
            "Send a key as `Authorization: Bearer KEY`: TERSEWIRE_API_KEY if it is set, else the file api-key in the "
            "data folder, or one from `tersewire keys create`.",
        )
    if needed not in key.scopes:
        raise ApiError(403, f"This key lacks the scope {needed}.")
    return key
