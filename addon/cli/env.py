"""`tersewire env`."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from tersewire.addon.cli.launch_options import DEFAULT_PORT, default_control_port, launch_options, server_option
from tersewire.addon.launch import environment, services, shells
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS, SERVER_INFO_PATH
from tersewire.addon.store.folders import DATABASE_VARIABLE, SEALING_KEY_VARIABLE, make_private
from tersewire.certs.bundles import trust_variables
from tersewire.certs.keyring import Keyring

_ALWAYS_IN_A_UNIT = ("port", "control_port", "data_dir")
_PATIENCE_SECONDS = 10


@click.command()
@click.option("--unset", is_flag=True, help="Print what undoes the exports.")
@click.option(
    "--shell",
    type=click.Choice(["sh", "bash", "zsh", "fish", "powershell"], case_sensitive=False),
    default="sh",
    show_default=True,
    help="Whose syntax to print.",
)
@click.option(
    "--unit",
    type=click.Choice(["systemd", "launchd"], case_sensitive=False),
    help="Print a unit that keeps `serve` running with the options below, in place of the exports.",
)
@server_option
@launch_options(DEFAULT_PORT, default_control_port(), shared=True)
def env(unset: bool, shell: str, unit: str | None, server: str | None, **options: Any) -> None:
    """Print the exports that send a shell through a running `serve`. Give it the options that `serve` has.

    eval "$(tersewire env)"
    """
    if unset:
        _print(environment.restored(os.environ), shell)
        return
    data_dir = make_private(options["data_dir"])
    if unit:
        # A database's URL may hold a password, and every user can read a command line.
        variables = {name: value for name in (DATABASE_VARIABLE, SEALING_KEY_VARIABLE) if (value := os.getenv(name))}
        command = [str(Path(sys.argv[0]).absolute()), "serve", *_flags(options)]
        if unit == "systemd":
            click.echo(services.systemd_unit(command, variables), nl=False)
        else:
            click.echo(services.launchd_unit(command, variables, data_dir), nl=False)
        return
    exports = _for_team(server, data_dir) if server else _for_this_machine(options)
    _print(environment.remembering(os.environ, exports), shell)


def _for_this_machine(options: Mapping[str, Any]) -> dict[str, str]:
    port, data_dir, hosts = options["port"], options["data_dir"], options["hosts"]
    if not port:
        raise click.UsageError("Give the --port that `serve` printed when it started.")
    _require_our_proxy(port)
    url, control = f"http://127.0.0.1:{port}", environment.control_variables(data_dir, max(options["control_port"], 0))
    if options["upstream"]:
        return environment.reverse_variables(os.environ, url) | control
    keyring = Keyring(data_dir, PROVIDER_HOSTS, hosts, options["ca"])
    trust = trust_variables(keyring.folder, keyring.certificates, os.environ)
    return environment.proxy_variables(os.environ, url, trust, hosts) | control


def _require_our_proxy(port: int) -> None:
    """A free port will do, since `serve` may start later."""
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=_PATIENCE_SECONDS)) as link:
            link.request("GET", SERVER_INFO_PATH)
            answer = json.loads(link.getresponse().read(2**20))
        is_ours = "certificates" in answer or answer["error"]["message"].startswith("Tersewire:")  # it wants a key
    except ConnectionRefusedError:
        click.echo(f"Nothing listens on port {port}. Start `tersewire serve`, or give its --port.", err=True)
        return
    except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError):
        is_ours = False
    if not is_ours:
        raise click.ClickException(
            f"The program on port {port} is not Tersewire's proxy. Give `serve` and `env` another --port."
        )


def _for_team(server: str, data_dir: Path) -> dict[str, str]:
    from tersewire.addon.launch.team import Team

    team = Team.reach(server, os.environ)
    if team.is_reverse:
        return environment.reverse_variables(os.environ, f"{team.url}/{team.key}")
    trust = trust_variables(data_dir / "ca", team.certificates, os.environ)
    return environment.proxy_variables(os.environ, team.url.replace("://", f"://key:{team.key}@"), trust, team.hosts)


def _flags(options: Mapping[str, Any]) -> Iterator[str]:
    """The options as `serve` takes them. A service starts in another folder, so paths are made absolute."""
    context = click.get_current_context()
    for parameter in context.command.params:
        name, flag = parameter.name or "", parameter.opts[0]
        is_given = context.get_parameter_source(name) != ParameterSource.DEFAULT
        if name in options and (is_given or name in _ALWAYS_IN_A_UNIT):
            for value in options[name] if parameter.multiple else [options[name]]:
                yield flag if value is True else f"{flag}={value.absolute() if isinstance(value, Path) else value}"


def _print(variables: Mapping[str, str | None], shell: str) -> None:
    for name, value in variables.items():
        click.echo(shells.assignment(shell, name, value))
