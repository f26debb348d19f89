"""`tersewire install`."""

from pathlib import Path

import click
from click.core import ParameterSource

from tersewire.addon.cli.options import config_option, data_dir_option, keep_warm_option, mode_option, yes_option
from tersewire.addon.launch.install import places, plans


@click.command()
@yes_option
@mode_option
@keep_warm_option
@config_option
@data_dir_option
def install(yes: bool, mode: str | None, keep_warm: bool | None, config: Path | None, data_dir: Path) -> None:
    """Send your agents through Tersewire whenever you start them. It shows each change first, and asks.

    The other options are passed to each `tersewire run`. Without any, those of the last installation stay.
    """
    is_default = click.get_current_context().get_parameter_source("data_dir") is ParameterSource.DEFAULT
    chosen = {"mode": mode, "config": config and config.absolute(), "data-dir": None if is_default else data_dir}
    if mode or config:
        _check_settings(data_dir, config, mode)
    options = [f"--{name}={value}" for name, value in chosen.items() if value]
    options += [] if keep_warm is None else ["--keep-warm" if keep_warm else "--no-keep-warm"]
    plan = plans.installation(options or None)
    for name, program in plan.agents.items():
        click.echo(f"Found {name} at {short(Path(program))}.")
    for title, cause in plan.uncovered:
        click.echo(f"Not covered: {title}, since {cause}.")
    if not (plan.agents or plan.covered or plan.by_hand):
        *others, last = places.wrappable()
        raise click.ClickException(f"None of {', '.join(others)} and {last} is on your PATH, so nothing was changed.")
    if plan.files or plan.stale or plan.changes:
        _show(plan)
        if not yes:
            click.confirm("Go on?", abort=True)
        plan.carry_out()
        click.echo("Installed. It takes effect in new terminals. `tersewire uninstall` undoes it.")
    else:
        click.echo("Nothing to change: it is installed already.")
    for place, cause in plan.by_hand:
        click.echo(
            f"{short(place.path)} was left alone, since {cause}. For {place.title}, it needs:\n  {place.addition}"
        )


def short(path: Path) -> str:
    return click.format_filename("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


def _show(plan: plans.Installation) -> None:
    click.echo("\nThis will:")
    if plan.files:
        command = " ".join(["tersewire run", *plan.record.options])
        click.echo(f"- write wrappers that call `{command}`, in {short(places.folder())}")
    for path in plan.stale:
        click.echo(f"- delete {short(path)}, whose agent is gone")
    for place in (change.place for change in plan.changes):
        click.echo(f"- add to {short(place.path)}, for {place.title}:\n    {place.addition}")


def _check_settings(data_dir: Path, config: Path | None, mode: str | None) -> None:
    """Now, and not each time that an agent starts."""
    from contextlib import closing

    from tersewire.addon.settings import LiveSettings
    from tersewire.addon.store import open_store

    with closing(open_store(data_dir)) as store:
        LiveSettings(store, config, mode)
