"""`tersewire uninstall`."""

import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import click
from click.core import ParameterSource

from tersewire.addon.bill.price_table import context_window
from tersewire.addon.bill.wording import printable
from tersewire.addon.cli.install import short
from tersewire.addon.cli.options import store_options, yes_option
from tersewire.addon.launch.install import places, plans
from tersewire.addon.store import Store, StoreError, open_store
from tersewire.addon.store.figures import EVERYONE, Criteria, HourOfCalls
from tersewire.addon.wire.refusals import binds_thinking

_RESUMED_WITHIN_DAYS = 30
_MOST_READ, _MOST_SHOWN = 500, 10
_LATEST_CALLS = 3  # the very last may be a small one, or a refresh


@click.command()
@yes_option
@store_options
def uninstall(yes: bool, data_dir: Path) -> None:
    """Undo `tersewire install`. Your own later edits and your data stay."""
    if click.get_current_context().get_parameter_source("data_dir") is ParameterSource.DEFAULT:
        options = dict(option.partition("=")[::2] for option in plans.Record.read().options)
        data_dir = Path(options.get("--data-dir", data_dir))
    plan = plans.removal()
    if plan.changes or plan.files:
        click.echo("This will:")
        for change in plan.changes:
            click.echo(f"- take what `install` added out of {short(change.place.path)}")
        if plan.files:
            click.echo(f"- delete the wrappers in {short(places.folder())}")
        _show_conversations(data_dir)
        if not yes:
            click.confirm("Go on?", abort=True)
        plan.carry_out()
        click.echo(f"Uninstalled. Your data stays in {short(data_dir)}, until you run `tersewire purge`.")
    elif not plan.by_hand:
        click.echo("Nothing to change: it is not installed.")
    for place, cause in plan.by_hand:
        click.echo(f"{short(place.path)} was left alone, since {cause}. Take this out of it:\n  {place.addition}")


def _show_conversations(data_dir: Path) -> None:
    try:
        with closing(open_store(data_dir)) as store:
            start = int(time.time()) - _RESUMED_WITHIN_DAYS * 86400
            recent = store.figures.latest_conversations(EVERYONE, start, _MOST_READ) if store.database.exists() else []
            needing = [(each, need) for each in recent if each.figures.compressed and (need := _need(store, each))]
    except StoreError as error:
        click.echo(f"Which conversations still need Tersewire is unknown: {error}")
        return
    if not needing:
        click.echo(f"No conversation of the last {_RESUMED_WITHIN_DAYS} days needs Tersewire.")
        return
    click.echo("These conversations still need Tersewire. To resume one, put `tersewire run --` before the command.")
    for each, need in needing[:_MOST_SHOWN]:
        names = ", ".join(filter(None, (each.project, each.model)))
        click.echo(printable(f"  {datetime.fromtimestamp(each.last_at):%Y-%m-%d %H:%M}  {names}: {need}"))
    if needing[_MOST_SHOWN:]:
        click.echo(f"  and {len(needing) - _MOST_SHOWN} older ones")


def _need(store: Store, conversation: HourOfCalls) -> str:
    """Of a conversation whose text we changed. The others only miss a cache that has mostly expired by then."""
    latest, _ = store.figures.calls(Criteria(equal={"conversation": conversation.conversation}, limit=_LATEST_CALLS))
    if 0 < context_window(conversation.model) < max((figures.tokens_before for _, figures in latest), default=0):
        return "without it, the history is too long for the model. Compact it first"
    return "without it, the model may lose its earlier thinking" if binds_thinking(conversation.model) else ""
