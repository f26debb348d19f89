"""`tersewire replay`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from tersewire.addon.cli.options import config_option, store_options

_USUAL_PERIOD = "30d"


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--since", metavar="PERIOD", help="Such as 7d, 2026-01-31 or all.  [default: 30d; with a PATH, all]")
@click.option("--project", metavar="NAME", default="", help="Only the work in this folder, or in folders of this name.")
@click.option("--mode", "modes", multiple=True, metavar="NAME", help="A mode, combo or engine, or `all`. Repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@store_options
@config_option
def replay(
    paths: tuple[Path, ...],
    since: str | None,
    project: str,
    modes: tuple[str, ...],
    as_json: bool,
    data_dir: Path,
    config: Path | None,
) -> None:
    """Show what you spent, and what Tersewire would have saved you. Nothing is sent or stored.

    It finds the transcripts of Claude Code and Codex. A PATH names others: a transcript, a mitmproxy flow file, a HAR
    file, or a folder of them.
    """
    from tersewire.addon.bill.limits_wording import day
    from tersewire.addon.bill.queries import moment_of
    from tersewire.addon.replay import calls, sources, terminal
    from tersewire.addon.replay.report import Replay
    from tersewire.addon.replay.timeline import Timeline
    from tersewire.addon.settings import LiveSettings
    from tersewire.addon.settings.modes import MODES
    from tersewire.addon.store import open_store

    try:
        start = moment_of(since or ("all" if paths else _USUAL_PERIOD))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--since") from None
    every = [name for name in MODES if name != "off"]
    names = [name for mode in modes for name in (every if mode.strip().lower() == "all" else [mode])]
    settings = LiveSettings(store := open_store(data_dir), config, keep_warm_by_default=True)
    plans = {name: calls.plan_of(settings, name) for name in names or [calls.DEFAULT]}

    usual = sources.usual_folders()
    places = list(paths) or [folder for folder in usual if folder.is_dir()]
    if not places:
        hint = "Give a PATH to those of Claude Code or Codex, or see a sample with `tersewire demo`."
        raise click.ClickException(f"No transcripts are in {', '.join(map(str, usual))}.\n{hint}")
    for sentence in () if paths else sources.misnamed():
        click.echo(sentence, err=True)
    files, project = sources.oldest_first(places, start), sources.project_named(project)
    period = f" since {day(start)}" if since else " in the last 30 days"
    period = (period if start else "") + (f", in {project}" if project else "")
    size = sum(size for _, size, _ in files)

    with closing(store), closing(Timeline(files)) as timeline:
        work, is_stopped = Replay(timeline, calls.Job(data_dir, config, start, project), settings), False
        try:
            with _progress("Reading", size) as advance:
                work.read(advance)
        except KeyboardInterrupt:
            is_stopped = True
        if not (report := work.report())["calls"]:
            hints = ["--project takes the folder in which a session began, or its whole name."] if project else []
            hints += ["To look further back, add --since all."] if start else []
            hints = hints or [f"In a folder, these files are read: *{', *'.join(sources.SUFFIXES)}."]
            where = f"No calls were found in {', '.join(map(str, places))}{period}."
            raise click.ClickException("\n".join([where, *(terminal.unread(report) or report["notes"] or hints)]))
        if not as_json:
            terminal.print_spend(report, period)
        try:
            for name, plan in () if is_stopped else plans.items():
                with _progress("Replaying", size) as advance:
                    work.play(name, plan, advance)
        except KeyboardInterrupt:
            is_stopped = True

    if is_stopped:
        click.echo("Stopped. The figures cover the calls so far.", err=True)
    if as_json:
        click.echo(json.dumps(work.report(), indent=2))
    else:
        terminal.print_saving(work.report(), is_default=not modes)


@contextmanager
def _progress(label: str, size: int) -> Iterator[Callable[[int], None]]:
    with click.progressbar(length=size, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield bar.update
