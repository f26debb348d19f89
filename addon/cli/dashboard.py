import os
import signal
import time
from contextlib import closing, suppress
from pathlib import Path

import click

from tersewire.addon.cli.options import config_option, store_options
from tersewire.addon.launch import team_note


@click.command()
@click.option("--open/--no-open", "open_browser", default=True, help="Open the link in a browser, or only print it.")
@click.option(
    "--control-port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="PORT",
    help="Where to serve the dashboard if no proxy is running.  [default: any free port]",
)
@store_options
@config_option
def dashboard(open_browser: bool, control_port: int, data_dir: Path, config: Path | None) -> None:
    """Open the dashboard with a link that signs in. If no proxy is running, serve it until Ctrl-C."""
    from tersewire.addon.control.discovery import running_port
    from tersewire.addon.control.parts import own_parts
    from tersewire.addon.control.port import ControlPort
    from tersewire.addon.control.sign_in import sign_in_url

    if note := team_note(os.environ):
        click.echo(note, err=True)
    running = running_port(data_dir)
    if running and running.has_tls:  # its certificate is for the server's name, which we don't know
        click.echo(
            f"Open https://NAME:{running.number}/dashboard, where NAME is this server's, and sign in with a key."
        )
        return
    if running:
        _show(sign_in_url(data_dir, f"http://127.0.0.1:{running.number}"), open_browser)
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        own_parts(data_dir, config) as parts,
        closing(ControlPort(lambda: parts, control_port)) as port,
    ):
        click.echo("No proxy is running, so this command serves the dashboard. Ctrl-C ends it.", err=True)
        _show(port.sign_in_url(), open_browser)
        while True:  # on Windows, Ctrl-C ends a sleep but no other wait
            time.sleep(3600)


def _show(link: str, open_browser: bool) -> None:
    click.echo(link)
    if open_browser:
        with suppress(OSError):  # the printed link is enough
            click.launch(link)
