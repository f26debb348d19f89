"""`tersewire mcp`."""

import os
from pathlib import Path

import click

from tersewire.addon.cli.options import config_option, store_options


@click.command()
@store_options
@config_option
def mcp(data_dir: Path, config: Path | None) -> None:
    """Serve the MCP tools on standard input and output.

    It needs no key and no running proxy. To act as a key from `tersewire keys`, set OMNIROUTE_API_KEY.
    """
    from tersewire.addon.control.mcp_server.server import serve_stdio
    from tersewire.addon.control.parts import own_parts
    from tersewire.addon.control.replies import ApiError

    secret = os.environ.get("OMNIROUTE_API_KEY", "")
    try:
        with own_parts(data_dir, config) as parts:
            serve_stdio(parts, secret.strip())
    except ApiError as error:
        raise click.ClickException(str(error)) from error
