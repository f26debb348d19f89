"""`tersewire retrieve`."""

from contextlib import closing
from pathlib import Path
from typing import Any

import click

from tersewire.addon.cli.options import store_options


@click.command()
@click.argument("hash")
@click.option(
    "--mode",
    type=click.Choice(["full", "head", "tail", "lines", "grep", "stats"], case_sensitive=False),
    help="Which part. Without it, --pattern means grep, --start lines and -n head.",
)
@click.option("-n", "--n", type=click.IntRange(1), help="head, tail: how many lines.  [default: 100]")
@click.option("--start", type=click.IntRange(1), help="lines: the first.")
@click.option("--end", type=click.IntRange(1), help="lines: the last.")
@click.option("--pattern", help="grep: an RE2 pattern.")
@click.option("--unique", is_flag=True, help="grep: drop repeated lines.")
@click.option("--principal", default="local", show_default=True, help="Whose block it is.")
@store_options
def retrieve(principal: str, data_dir: Path, **arguments: Any) -> None:
    """Print the text that a mode cut. HASH is its `[CCR retrieve …]` marker, or the 24 hex digits in that."""
    from tersewire.addon.retrieval.ccr import Ccr
    from tersewire.addon.retrieval.selection import Retrieval, select
    from tersewire.addon.settings import LiveSettings, SettingsError
    from tersewire.addon.settings.errors import validate
    from tersewire.addon.store import open_store
    from tersewire.addon.store.cuts import to_bytes

    try:
        wanted = validate(Retrieval, arguments)
    except SettingsError as error:
        raise click.UsageError(str(error)) from error
    with closing(open_store(data_dir)) as store:
        text = Ccr(store, LiveSettings(store)).text(principal, wanted.hash) if store.database.exists() else None
    if text is None:
        raise click.ClickException(
            f"{store.database.name} has no block {wanted.hash!r} for {principal!r}. Check the marker's 24 hex digits "
            "and --data-dir; the block may also have expired."
        )
    selected = select(text, wanted, numbered=True)
    # As bytes and with nothing added, so that the whole block can be redirected to a file exactly.
    click.echo(to_bytes(selected.text), nl=wanted.mode != "full" and bool(selected.text))
    if selected.note:
        click.echo(selected.note, err=True)
