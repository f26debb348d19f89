"""`tersewire purge`."""

from contextlib import closing
from pathlib import Path

import click

from tersewire.addon.analytics.wording import counted
from tersewire.addon.cli.options import data_dir_option
from tersewire.addon.control.discovery import running_port
from tersewire.addon.store import Store, open_store
from tersewire.addon.store.sqlite import FILE_NAME

_PARTS = {
    "ledger": "every conversation, with the CCR blocks that it cites",
    "ccr": "the CCR blocks that no conversation cites",
    "captures": "the text kept for the dashboard",
    "analytics": "the calls and their totals, with that text",
    "raw-output": "the outputs that RTK saved",
}
_LEDGER_WARNING = (
    "A conversation that you resume afterwards loses the provider's cache once, and its CCR markers no longer resolve. "
    "Recent Claude models may refuse or drop its earlier thinking."
)


@click.command()
@click.option(
    "--only", multiple=True, type=click.Choice(list(_PARTS), case_sensitive=False), help="Repeatable.  [default: all]"
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@data_dir_option
def purge(only: tuple[str, ...], yes: bool, data_dir: Path) -> None:
    """Delete stored conversations and records. Settings, keys, filters, models and the CA stay."""
    if not data_dir.is_dir():
        click.echo(f"There is nothing to delete in {data_dir}.")
        return
    parts = [part for part in _PARTS if part in only or not only]
    if not yes:
        click.echo("\n".join([f"This deletes from {data_dir}:", *(f"  {_PARTS[part]}" for part in parts)]))
        if "ledger" in parts:
            click.echo(_LEDGER_WARNING)
        click.confirm("Delete them?", abort=True)
    with closing(open_store(data_dir)) as store:
        deleted = [_purge(part, store) for part in parts]
        with store.read() as db:  # gives the space back, and leaves no copy in the write-ahead log
            db.execute("VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if not only:
        for set_aside in data_dir.glob(f"{FILE_NAME}.damaged-*"):
            set_aside.unlink()
    click.echo(f"Deleted {', '.join(deleted)}.")
    if "ledger" in parts and running_port(data_dir):
        click.echo("A proxy is running: it stores again the conversations that go on. Stop it first to avoid that.")


def _purge(part: str, store: Store) -> str:
    match part:
        case "ledger":
            blocks = _blocks_in(store)
            conversations = store.upkeep.tidy(idle_days=0)
            return f"{counted(conversations, 'ledger record')} with {counted(blocks - _blocks_in(store), 'CCR block')}"
        case "ccr":
            return counted(store.cuts.sweep(unexpired_too=True), "stored block")
        case "captures":
            return f"the text of {counted(store.figures.purge_texts(), 'call')}"
        case "analytics":
            return f"the figures of {counted(store.figures.purge(), 'call')}"
    from tersewire.engines.rtk.library import purge_raw_output

    return counted(purge_raw_output(store.data_dir), "raw output")


def _blocks_in(store: Store) -> int:
    with store.read() as db:
        return int(db.table("ccr_blocks").count)
