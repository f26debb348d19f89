"""The dashboard's files. They hold no data, so they need no key: the scripts ask the routes for everything.

Every page is `index.html`; `main.js` picks a module of `pages/` by the address.
"""

from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

_FOLDER = Path(__file__).parent
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser itself refuses to turn a string into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


async def page(request: Request) -> Response:
    path = request.path_params.get("path", "")
    name = path.removeprefix("static/") if path.startswith("static/") else "index.html"
    if name not in _files():
        return PlainTextResponse("No such file", 404)
    file = _files()[name]
    return Response(file.read_bytes(), media_type=_TYPES[file.suffix], headers=_HEADERS)


@cache
def _files() -> dict[str, Path]:
    return {file.relative_to(_FOLDER).as_posix(): file for file in _FOLDER.rglob("*") if file.suffix in _TYPES}
