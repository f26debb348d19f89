"""`tersewire purge`."""

from contextlib import closing
from pathlib import Path

import click

from tersewire.addon.bill import status
from tersewire.addon.bill.wording import counted
from tersewire.addon.cli.options import store_options
from tersewire.addon.control.discovery import running_port
from tersewire.addon.store import Store, open_store
from tersewire.addon.store.folders import BACKLOG_FILES

_PARTS = {
    "ledger": "every conversation, with the text that was cut from it",
    "ccr": "the stored cuts that no conversation refers to",
    "captures": "the text kept for the dashboard",
    "analytics": "the calls and their totals, with that text",
    "raw-output": "the outputs that RTK saved",
}
_LEDGER_WARNING = (
    "A conversation that you resume afterwards loses the provider's cache once, and its cuts can't be fetched back. "
    "Recent Claude models may refuse or drop its earlier thinking."
)


@click.command()
@click.option(
    "--only", multiple=True, type=click.Choice(list(_PARTS), case_sensitive=False), help="Repeatable.  [default: all]"
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@store_options
def purge(only: tuple[str, ...], yes: bool, data_dir: Path) -> None:
    """Delete stored conversations and records. Settings, keys, filters, models and the CA stay."""
    parts = [part for part in _PARTS if part in only or not only]
    in_database = [part for part in parts if part != "raw-output"]
    with closing(open_store(data_dir)) as store:
        if store.file and not data_dir.is_dir():
            click.echo(f"There is nothing to delete in {data_dir}.")
            return
        # Such a file holds text of every kind, and none can be picked out of it.
        damaged = store.file.set_aside_files() if store.file and in_database else []
        if not yes:
            _ask(str(data_dir) if store.file else store.database.name, parts, damaged)
        # Files go first, since that makes room on a full disk.
        outputs = [_purge_raw_output(data_dir)] if "raw-output" in parts else []
        for file in (*damaged, *(data_dir.glob(BACKLOG_FILES) if "ledger" in parts else ())):
            file.unlink(missing_ok=True)
        records = store.erase(lambda opened: [_purge(part, opened) for part in in_database]) if in_database else []
    click.echo(f"Deleted {', '.join(records + outputs)}.")
    if not store.file:
        click.echo("PostgreSQL's own files, log and backups can hold deleted rows until its administrator clears them.")
    if "ledger" in parts and running_port(data_dir):
        click.echo("A proxy is running: it stores again the conversations that go on. Stop it first to avoid that.")


def _ask(place: str, parts: list[str], damaged: list[Path]) -> None:
    click.echo(f"This deletes from {place}:")
    for line in (*(_PARTS[part] for part in parts), *(f"the damaged store {file.name}" for file in damaged)):
        click.echo(f"  {line}")
    if "ledger" in parts:
        click.echo(_LEDGER_WARNING)
    click.confirm("Delete them?", abort=True)


def _purge(part: str, store: Store) -> str:
    match part:
        case "ledger":
            conversations, cuts = store.upkeep.forget_all()
            return f"{counted(conversations, 'ledger record')} with {counted(cuts, 'cut')}"
        case "ccr":
            return counted(store.cuts.sweep(unexpired_too=True), "other stored text")
        case "captures":
            return f"the text of {counted(store.figures.purge_texts(), 'call')}"
        case _:
            (store.data_dir / status.FILE_NAME).unlink(missing_ok=True)
            return f"the figures of {counted(store.figures.purge(), 'call')}"


def _purge_raw_output(data_dir: Path) -> str:
    from tersewire.engines.rtk.library import purge_raw_output

    return counted(purge_raw_output(data_dir), "raw output")
