"""Options of the verbs that start the proxy or point at it."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import click

from tersewire.addon.cli.options import config_option, keep_warm_option, mode_option, store_options
from tersewire.addon.control import DEFAULT_CONTROL_PORT
from tersewire.addon.launch import CONTROL_URL_VARIABLES, KEY_VARIABLE, SERVER_VARIABLE
from tersewire.addon.proxy.hosts import parse_host

DEFAULT_PORT = 8080


def default_control_port() -> int:
    """That of a base URL in the environment, where MCP clients will look for it."""
    url = next(filter(None, map(os.environ.get, CONTROL_URL_VARIABLES)), "")
    port = re.fullmatch(r"http://(?:localhost|127\.0\.0\.1):(\d{1,5})/?", url.strip(), re.IGNORECASE)
    return int(port[1]) if port else DEFAULT_CONTROL_PORT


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


def _server(context: click.Context, option: click.Parameter, typed: str | None) -> str | None:
    if not typed:  # --server "" overrides the variable
        return None
    try:
        return _origin(context, option, typed if "://" in typed else f"https://{typed.strip()}")
    except click.BadParameter:
        raise click.BadParameter(
            f"Give a URL such as https://tersewire.example.com:8080, and the key in {KEY_VARIABLE}."
        ) from None


_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
server_option = click.option(
    "--server",
    metavar="URL",
    envvar=SERVER_VARIABLE,
    callback=_server,
    help=f"A team's proxy, with your key in {KEY_VARIABLE}.  [env: {SERVER_VARIABLE}]",
)
host_option = click.option(
    "--host", "hosts", multiple=True, metavar="NAME", callback=_hosts, help="One more provider host. Repeatable."
)


def launch_options[Command: Callable[..., object]](
    port: int, control_port: int, shared: bool = False
) -> Callable[[Command], Command]:
    """The options that fill a `Launch`, under the names of its fields. `shared` adds those of a team's server."""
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
        store_options,
        config_option,
        mode_option,
        keep_warm_option,
        click.option(
            "--tools-on-demand", is_flag=True, help="Have the model load MCP tools' schemas as it needs them."
        ),
        host_option,
        click.option("--upstream", metavar="URL", callback=_origin, help="Reverse mode: send every request here."),
        click.option(
            "--set", "mitmproxy_options", multiple=True, metavar="KEY=VALUE", help="Any mitmproxy option. Repeatable."
        ),
        click.option("--web", is_flag=True, help="Also open mitmweb, to look at the traffic."),
    ]
    if shared:
        options += [
            click.option(
                "--listen",
                metavar="ADDRESS",
                default="127.0.0.1",
                show_default=True,
                help="Where both ports listen. Beyond loopback it needs --tls-cert or --behind-tls.",
            ),
            click.option("--tls-cert", type=_FILE, help="Serve TLS with this chain, and ask every client for a key."),
            click.option("--tls-key", type=_FILE, help="The certificate's private key.  [default: in the same file]"),
            click.option("--behind-tls", is_flag=True, help="A front end serves TLS. Ask every client for a key."),
            click.option("--ca", type=_FILE, help="The CA that replicas share, from `tersewire cert create`."),
        ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
