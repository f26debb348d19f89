"""`tersewire env`."""

import os
import shlex
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from tersewire.addon.cli.launch_options import DEFAULT_PORT, default_control_port, host_option
from tersewire.addon.cli.options import data_dir_option
from tersewire.addon.launch import services
from tersewire.addon.store.folders import make_private


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=DEFAULT_PORT, show_default=True, help="Of `serve`.")
@click.option(
    "--control-port",
    type=click.IntRange(1, 65535),
    default=default_control_port(),
    show_default=True,
    help="Of `serve`.",
)
@data_dir_option
@host_option
@click.option(
    "--shell",
    type=click.Choice(["sh", "bash", "zsh", "fish"], case_sensitive=False),
    default="sh",
    show_default=True,
    help="Whose syntax to print.",
)
@click.option(
    "--unit",
    type=click.Choice(["systemd", "launchd"], case_sensitive=False),
    help="Print a unit that keeps `serve` running, in place of the exports.",
)
def env(port: int, control_port: int, data_dir: Path, hosts: Sequence[str], shell: str, unit: str | None) -> None:
    """Print the exports that send a shell through a running `serve`.

    eval "$(tersewire env)"
    """
    from tersewire.addon.launch.environment import control_variables, proxy_variables

    make_private(data_dir)
    if unit:
        command = [str(Path(sys.argv[0]).absolute()), "serve", f"--port={port}", f"--control-port={control_port}"]
        command += [f"--data-dir={data_dir}", *(f"--host={host}" for host in hosts)]
        text = services.systemd_unit(command) if unit == "systemd" else services.launchd_unit(command, data_dir)
        click.echo(text, nl=False)
        return
    with suppress(OSError):
        socket.create_server(("127.0.0.1", port)).close()
        click.echo(f"Nothing listens on port {port}. Start `tersewire serve`, or give its --port.", err=True)
    variables = proxy_variables(os.environ, port, data_dir, hosts) | control_variables(data_dir, control_port)
    for name, value in variables.items():
        click.echo(f"set -gx {name} {_fish_word(value)};" if shell == "fish" else f"export {name}={shlex.quote(value)}")


def _fish_word(value: str) -> str:
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
