"""`tersewire replay`."""

import json
import math
import sys
from contextlib import closing
from pathlib import Path

import click

from tersewire.addon.cli.options import config_option, store_options


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--mode", "modes", multiple=True, metavar="NAME", help="A mode, combo or engine. Repeatable.  [default: every mode]"
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@store_options
@config_option
def replay(paths: tuple[Path, ...], modes: tuple[str, ...], as_json: bool, data_dir: Path, config: Path | None) -> None:
    """Explain the bill of recorded conversations, and what each mode would have saved. Nothing is sent or stored.

    A PATH is a Claude Code or Codex transcript, a mitmproxy flow file, a HAR file, or a folder of them:
    tersewire replay ~/.claude/projects ~/.codex/sessions
    """
    from tersewire.addon.replay import sources, terminal
    from tersewire.addon.replay.comparison import ModeComparison
    from tersewire.addon.settings import LiveSettings, SettingsError
    from tersewire.addon.settings.modes import MODES
    from tersewire.addon.store import open_store

    # Oldest first, since the cache's lifetime is chosen from the pauses so far.
    files = sorted(
        (file for path in paths for file in sources.files_under(path)), key=lambda file: file.stat().st_mtime
    )
    sizes = {file.resolve(): file.stat().st_size for file in files}
    try:
        settings = LiveSettings(store := open_store(data_dir), config)
        planner = settings.state().planner
        plans = {name: planner.plan_named(name) for name in modes or [name for name in MODES if name != "off"]}
    except SettingsError as error:
        raise click.ClickException(str(error)) from error

    bar = click.progressbar(
        length=sum(sizes.values()), label="Replaying", file=sys.stderr, hidden=not sys.stderr.isatty()
    )
    with closing(store), closing(ModeComparison(settings, plans)) as comparison, bar:
        try:
            for file in sizes:
                comparison.add_file(file, lambda share: bar.update(math.ceil(share * sizes[file])))  # noqa: B023
        except KeyboardInterrupt:
            click.echo("Stopped. The figures cover the calls so far.", err=True)

    report = comparison.report()
    if not report["calls"]:
        hint = "In a folder, files named *.jsonl, *.jsonl.zst, *.har, *.mitm, *.flow, *.flows and *.dump are read."
        raise click.ClickException("\n".join(["No calls were found.", *(terminal.unread(report) or [hint])]))
    if as_json:
        click.echo(json.dumps(report, indent=2))
    else:
        terminal.print_report(report)
