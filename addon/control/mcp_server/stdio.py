"""The transport on standard input and output. It works on the data folder itself, so it needs no running proxy."""

import anyio
from mcp.server.stdio import stdio_server

from tersewire.addon.control.mcp_server.server import make_server
from tersewire.addon.control.parts import Parts
from tersewire.addon.control.replies import ApiError
from tersewire.addon.store.keys import OWNER, Key


def serve_stdio(parts: Parts, secret: str = "") -> None:
    """Without a key the caller is the owner: whoever can start this can read the data folder. Raises ApiError."""

    def key_of(_context: object) -> Key:
        key = parts.store.keys.find(secret) if secret else OWNER
        if key is None:
            raise ApiError(
                401, "OMNIROUTE_API_KEY is not a key of this data folder. Unset it, or see `tersewire keys`."
            )
        return key

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    key_of(None)  # a wrong key stops the start
    server = make_server(lambda: parts, key_of)
    anyio.run(run)
