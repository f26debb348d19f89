"""The transport on standard input and output. It works on the data folder itself, so it needs no running proxy."""

import anyio
from mcp.server.stdio import stdio_server

from tersewire.addon.control.mcp_server.server import make_server
from tersewire.addon.control.routing import ApiError, Call
from tersewire.addon.runtime import Runtime
from tersewire.addon.store.keys import OWNER, find_key


def serve_stdio(runtime: Runtime, secret: str = "") -> None:
    """Without a key the caller is the owner: whoever can start this can read the data folder. Raises ApiError."""

    def call_of(_context: object) -> Call:
        key = find_key(runtime.store, secret) if secret else OWNER
        if key is None:
            raise ApiError(
                401, "OMNIROUTE_API_KEY is not a key of this data folder. Unset it, or see `tersewire keys`."
            )
        return Call(runtime, key)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    call_of(None)  # a wrong key stops the start
    server = make_server(call_of)
    anyio.run(run)
