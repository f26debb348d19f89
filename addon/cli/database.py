"""`tersewire database`."""

from contextlib import closing
from pathlib import Path

import click

from tersewire.addon.bill.wording import counted
from tersewire.addon.cli.options import store_options
from tersewire.addon.control.discovery import running_port
from tersewire.addon.store import open_store
from tersewire.addon.store.copying import copy_into
from tersewire.addon.store.sqlite import SqliteFile


@click.group()
def database() -> None:
    """Work with a shared PostgreSQL database."""


@database.command()
@store_options
def copy(data_dir: Path) -> None:
    """Copy the data folder's conversations, cuts, settings, keys and figures into --database.

    The folder stays as it is, and so does all that the database already has.
    """
    with closing(open_store(data_dir)) as store, closing(SqliteFile(data_dir, store.faults)) as folder:
        if store.file:
            raise click.UsageError("Name the database to copy into: --database postgresql://USER:PASSWORD@HOST/NAME")
        if not folder.exists():
            raise click.ClickException(f"There is nothing to copy: {folder.name} does not exist. Check --data-dir.")
        with folder.read() as source:
            added = copy_into(store.database, source, folder.key)
    nouns = {"conversations": "ledger record", "ccr_blocks": "cut", "api_keys": "key", "calls": "call"}
    click.echo(f"Copied {', '.join(counted(added[table], nouns[table]) for table in added)} to {store.database.name}.")
    if "calls" not in added:
        click.echo("The figures were not copied, since the database has some already.")
    if running_port(data_dir):
        click.echo("A proxy is running on the folder. What it stores from now on is not in the copy.")
