"""Runs the web server on the control port's socket, in the calling thread."""

import asyncio
import logging
import socket
from collections.abc import Callable

import uvicorn

from tersewire.addon.control.app import make_app
from tersewire.addon.control.parts import Parts


def serve(get_parts: Callable[[], Parts], listener: socket.socket, closing: socket.socket, instance: str) -> None:
    """Returns once `closing` turns readable."""
    logging.getLogger("mcp").setLevel(logging.WARNING)  # or mitmproxy would print a line for each call
    config = uvicorn.Config(
        make_app(get_parts, instance),
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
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
