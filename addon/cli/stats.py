import json
from pathlib import Path

import click

from tersewire.addon.analytics import queries
from tersewire.addon.cli.options import data_dir_option
from tersewire.addon.store import open_store


@click.command()
@click.option("--since", default="all", metavar="PERIOD", help="24h, 7d, 4w, a date, or all.  [default: all]")
@click.option("--json", "as_json", is_flag=True, help="Print the answer of /api/context/analytics.")
@data_dir_option
def stats(since: str, as_json: bool, data_dir: Path) -> None:
    """Show the saving so far: by engine, mode and model, with the skips and faults."""
    try:
        report = queries.analytics(open_store(data_dir), since)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--since") from error
    if as_json:
        click.echo(json.dumps(report, indent=2))
        return
    from tersewire.addon.analytics import terminal  # rich is slow to import

    terminal.print_report(report)
