"""`tersewire keys`."""

import time
from contextlib import closing
from pathlib import Path

import click

from tersewire.addon.cli.options import data_dir_option, store_options
from tersewire.addon.store import open_store
from tersewire.addon.store.keys import CONNECT, MEMBER_SCOPES, OWNER, REVOCATION_SECONDS, SCOPES, make_owner_key


def _one_line(_context: click.Context, _parameter: click.Parameter, text: str | None) -> str:
    if text is None:
        return ""
    if not (text.strip() and text.isprintable()) or len(text) > 100:
        raise click.BadParameter("Give 1 to 100 printable characters.")
    return text.strip()


@click.group()
def keys() -> None:
    """Make, list and revoke keys to the proxy and its control port."""


@keys.command()
@click.argument("name", required=False, callback=_one_line)
@click.option("--admin", is_flag=True, help="Also sees everyone's figures, and changes settings.")
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    type=click.Choice(SCOPES, case_sensitive=False),
    help=f"Repeatable.  [default: a member's, {' '.join(MEMBER_SCOPES)}]",
)
@click.option(
    "--principal",
    callback=_one_line,
    help="The person that it acts as. `local` is this machine's owner.  [default: NAME]",
)
@store_options
def create(name: str, admin: bool, scopes: tuple[str, ...], principal: str, data_dir: Path) -> None:
    """Make a key for the person or service NAME, and print it. It is stored hashed, so it can't be shown again."""
    if admin and scopes:
        raise click.UsageError("--admin gives every scope. Leave it out, or name `--scope admin` among yours.")
    usual = SCOPES if admin or principal == OWNER.principal else MEMBER_SCOPES
    principal = principal or ("" if name == OWNER.principal else name)  # only on purpose is a key the owner's
    with closing(open_store(data_dir)) as store:
        taken = {key.principal for key in store.keys.all()}
        alike = [other for other in taken if other.casefold() == principal.casefold()]
        if alike and principal not in taken:  # they would share a budget, but not their conversations
            raise click.ClickException(
                f"There is already a principal {alike[0]}. Spell it so for the same person, or choose another name."
            )
        key, secret = store.keys.create(name, scopes or usual, principal)
    click.echo(secret)
    click.echo(f"Key {key.id}, principal {key.principal}, scopes {' '.join(key.scopes)}. It is shown once.", err=True)
    if CONNECT not in key.scopes:
        click.echo(f"Without {CONNECT} it opens the routes, but not MCP over HTTP.", err=True)


@keys.command("list")
@store_options
def list_(data_dir: Path) -> None:
    """List the keys that were made."""
    with closing(open_store(data_dir)) as store:
        found = store.keys.all()
    if not found:
        click.echo("No keys yet. `tersewire keys create` makes one; `tersewire keys owner` prints yours.")
        return
    rows = [("ID", "NAME", "PRINCIPAL", "MADE", "SCOPES")]
    for key in found:
        made = time.strftime("%Y-%m-%d", time.localtime(key.created_at))
        rows.append((key.id, key.name, key.principal, made, " ".join(key.scopes)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@keys.command()
@click.argument("key_id", metavar="ID", callback=_one_line)
@store_options
def revoke(key_id: str, data_dir: Path) -> None:
    """Revoke a key. When this ends, no running proxy accepts it, and its open connections are closed."""
    with closing(open_store(data_dir)) as store:
        if not store.keys.revoke(key_id.lower()):
            raise click.ClickException("No key has that id. `tersewire keys list` shows them.")
    time.sleep(REVOCATION_SECONDS)
    click.echo(f"Revoked {key_id}.")


@keys.command()
@data_dir_option
def owner(data_dir: Path) -> None:
    """Print the key that has all scopes and sees what the proxy stores."""
    click.echo(make_owner_key(data_dir))
