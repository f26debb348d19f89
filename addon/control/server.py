"""Runs the web server on the control port's socket, in the calling thread."""

import asyncio
import logging
import socket
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp


def serve(app: ASGIApp, listener: socket.socket, closing: socket.socket, tls_cert: str, tls_key: str) -> None:
    """Returns once `closing` turns readable."""
    logging.getLogger("mcp").setLevel(logging.WARNING)  # or mitmproxy would print a line for each call
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ssl_certfile=Path(tls_cert).expanduser() if tls_cert else None,
        ssl_keyfile=Path(tls_key).expanduser() if tls_key else None,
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
