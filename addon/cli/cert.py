"""`tersewire cert`."""

import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

import click

from tersewire import system
from tersewire.addon.cli.launch_options import host_option
from tersewire.addon.cli.options import data_dir_option, yes_option
from tersewire.addon.proxy.hosts import PROVIDER_HOSTS
from tersewire.addon.store.folders import make_private
from tersewire.certs import trust_store
from tersewire.certs.authority import new_authority
from tersewire.certs.files import write_once
from tersewire.certs.keyring import Keyring


@click.group()
def cert() -> None:
    """Locate, install and make the certificate authority. `run` and `env` need none of this."""


@cert.command()
@data_dir_option
@host_option
def path(data_dir: Path, hosts: Sequence[str]) -> None:
    """Print the path of the CA's certificate. The file holds no key."""
    click.echo(_keyring(data_dir, hosts).certificate_file())


@cert.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@host_option
def create(file: Path, hosts: Sequence[str]) -> None:
    """Make the CA that a team's replicas share (`serve --ca FILE`). The file holds its private key."""
    if file.exists():
        raise click.ClickException(f"{file} exists. To replace a CA, delete its file first.")
    write_once(file, new_authority([*PROVIDER_HOSTS, *hosts]))
    system.close_to_others(file)
    click.echo(f"Made {file}. Keep it secret, and give it to each replica with --ca.")


@cert.command()
@data_dir_option
@host_option
@yes_option
def install(data_dir: Path, hosts: Sequence[str], yes: bool) -> None:
    """Add the CA to the system's trust store, for transparent, local and WireGuard modes."""
    keyring = _keyring(data_dir, hosts)
    commands = trust_store.install_commands(keyring)
    click.echo(f"Whoever can read {keyring.folder} will be able to pose as an LLM provider to this machine's programs.")
    _run_if_confirmed(commands, yes)
    click.echo("Installed. `tersewire cert uninstall` undoes it.")


@cert.command()
@data_dir_option
@yes_option
def uninstall(data_dir: Path, yes: bool) -> None:
    """Take the CA out of the system's trust store."""
    commands = trust_store.uninstall_commands(_keyring(data_dir))
    if commands:
        _run_if_confirmed(commands, yes)
    click.echo("Uninstalled." if commands else "It is not installed.")


def _keyring(data_dir: Path, hosts: Sequence[str] = ()) -> Keyring:
    return Keyring(make_private(data_dir), PROVIDER_HOSTS, hosts)


def _run_if_confirmed(commands: list[trust_store.Command], yes: bool) -> None:
    click.echo("This runs:\n" + "\n".join(f"  {shlex.join(command)}" for command in commands))
    if not yes:
        click.confirm("Go on?", abort=True)
    for command in commands:
        if code := subprocess.call(command):
            raise click.ClickException(f"{shlex.join(command)} failed with exit code {code}.")
