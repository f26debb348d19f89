import json
import os
from pathlib import Path

import click

from tersewire.addon.bill import queries
from tersewire.addon.cli.options import config_option, store_options
from tersewire.addon.launch import team_note
from tersewire.addon.store import Store, open_store
from tersewire.addon.store.figures import EVERYONE


@click.command()
@click.option("--since", default="all", metavar="PERIOD", help="24h, 7d, 4w, a date, or all.  [default: all]")
@click.option("--json", "as_json", is_flag=True, help="Print the answer of /api/context/analytics.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the spend by day, person and project, for a spreadsheet.")
@click.option("--person", default="", metavar="NAME", help="Only this person's calls.")
@store_options
@config_option
def stats(since: str, as_json: bool, as_csv: bool, person: str, data_dir: Path, config: Path | None) -> None:
    """Show where the money went, what was saved, and what else you could save."""
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, not both.")
    try:
        queries.start_of(since)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--since") from error
    if note := team_note(os.environ):
        click.echo(note, err=True)
    store = open_store(data_dir)
    person = _as_recorded(person.strip(), store) if person.strip() else EVERYONE
    if as_csv:
        click.echo(queries.spend_csv(store, since, person).encode(), nl=False)
        return
    from tersewire.addon.settings import LiveSettings

    settings = LiveSettings(store, config).current()
    report = queries.analytics(store, since, person, settings)
    if as_json:
        click.echo(json.dumps(report, indent=2))
        return
    from tersewire.addon.bill import terminal

    terminal.print_report(report)


def _as_recorded(person: str, store: Store) -> str:
    known = store.figures.totals(EVERYONE, 0, ("principal",))["principal"]
    alike = [name for name in known if name.casefold() == person.casefold()]
    if not alike:
        click.echo(f"No call was made as {person!r}. Without --person, the people are listed.", err=True)
    return person if person in known or not alike else alike[0]
