"""Runs the web server on the control port's socket, in the calling thread."""

import asyncio
import logging
import socket
from pathlib import Path

import uvicorn

from tersewire.addon.control.app import make_app
from tersewire.addon.control.port import ControlPort


def serve(port: ControlPort, listener: socket.socket, closing: socket.socket) -> None:
    """Returns once `closing` turns readable."""
    logging.getLogger("mcp").setLevel(logging.WARNING)  # or mitmproxy would print a line for each call
    config = uvicorn.Config(
        make_app(port),
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ssl_certfile=Path(port.reach.tls_cert).expanduser() if port.reach.tls_cert else None,
        ssl_keyfile=Path(port.reach.tls_key).expanduser() if port.reach.tls_key else None,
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
