"""Options of the verbs that start the proxy or point at it."""

import os
import re
from collections.abc import Callable
from urllib.parse import urlsplit

import click

from tersewire.addon.cli.options import config_option, data_dir_option, mode_option
from tersewire.addon.launch import CONTROL_URL_VARIABLES
from tersewire.addon.proxy.hosts import parse_host

DEFAULT_PORT = 8080
_DEFAULT_CONTROL_PORT = 20128


def default_control_port() -> int:
    """That of a base URL in the environment, where MCP clients will look for it."""
    url = next(filter(None, map(os.environ.get, CONTROL_URL_VARIABLES)), "")
    port = re.fullmatch(r"http://(?:localhost|127\.0\.0\.1):(\d{1,5})/?", url.strip(), re.IGNORECASE)
    return int(port[1]) if port else _DEFAULT_CONTROL_PORT


def _hosts(_context: click.Context, _option: click.Parameter, typed: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return tuple(map(parse_host, typed))
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _origin(_context: click.Context, _option: click.Parameter, typed: str | None) -> str | None:
    if typed is None:
        return None
    unusable = click.BadParameter("Give a URL such as http://localhost:11434 or https://llm.example.com.")
    try:
        url = urlsplit(typed.strip())
        if url.scheme not in ("http", "https") or not url.hostname or url.username or url.port == 0:
            raise unusable
    except ValueError:
        raise unusable from None
    origin = f"{url.scheme}://{url.netloc}"
    if url.path.strip("/") or url.query:
        raise click.BadParameter(f"Give {origin} alone. The path belongs in the client's base URL, and is passed on.")
    return origin


host_option = click.option(
    "--host", "hosts", multiple=True, metavar="NAME", callback=_hosts, help="One more provider host. Repeatable."
)


def launch_options[Command: Callable[..., object]](port: int, control_port: int) -> Callable[[Command], Command]:
    """The options that fill a `Launch`, under the names of its fields."""
    options = [
        click.option(
            "--port",
            type=click.IntRange(0, 65535),
            default=port,
            show_default=True,
            help="The proxy's port; 0 is any free one.",
        ),
        click.option(
            "--control-port",
            type=click.IntRange(-1, 65535),
            default=control_port,
            show_default=True,
            help="The port of the dashboard, API and MCP server; 0 is any free one, -1 none.",
        ),
        data_dir_option,
        config_option,
        mode_option,
        host_option,
        click.option("--upstream", metavar="URL", callback=_origin, help="Reverse mode: send every request here."),
        click.option(
            "--set", "mitmproxy_options", multiple=True, metavar="KEY=VALUE", help="Any mitmproxy option. Repeatable."
        ),
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
