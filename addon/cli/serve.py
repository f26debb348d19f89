"""`tersewire serve`."""

from typing import Any

import click

from tersewire.addon.cli.launch_options import DEFAULT_PORT, default_control_port, launch_options


@click.command()
@launch_options(DEFAULT_PORT, default_control_port(), shared=True)
def serve(**options: Any) -> None:
    """Run the proxy in the foreground.

    `tersewire env` sends a shell through it. For the other ways in, add --set mode=transparent, local or wireguard.
    SIGTERM lets the replies under way finish; Ctrl-C or a second SIGTERM stops it at once.
    """
    import asyncio

    from tersewire.addon.launch import foreground
    from tersewire.addon.launch.proxy import Launch

    asyncio.run(foreground.serve(Launch(**options)))
