"""`tersewire doctor`."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import click

from tersewire.addon.bill.wording import counted, printable
from tersewire.addon.cli.doctor import checks, history
from tersewire.addon.cli.doctor.checks import Finding
from tersewire.addon.cli.launch_options import DEFAULT_PORT, default_control_port
from tersewire.addon.cli.options import mode_option, store_options
from tersewire.addon.settings import LiveSettings, SettingsError
from tersewire.addon.store import Store, open_store

_COLOURS = {"ok": "green", "note": "blue", "warning": "yellow", "error": "red"}
_PORT = click.IntRange(0, 65535)


@click.command()
@click.option("--port", type=_PORT, default=DEFAULT_PORT, show_default=True, help="The port that `serve` would take.")
@click.option("--control-port", type=_PORT, default=default_control_port(), show_default=True, help="Its control port.")
@click.option("--config", type=click.Path(path_type=Path), metavar="FILE.yaml", help="A settings file to check.")
@mode_option
@store_options
@click.option("--live", is_flag=True, help="Check your real provider instead, for a few cents. It asks first.")
@click.option("--model", "models", multiple=True, metavar="NAME", help="With --live: a Claude or a GPT model to try.")
@click.option("--yes", is_flag=True, help="With --live: don't ask.")
def doctor(
    port: int,
    control_port: int,
    config: Path | None,
    mode: str | None,
    data_dir: Path,
    live: bool,
    models: tuple[str, ...],
    yes: bool,
) -> None:
    """Check the set-up and name the fix for each fault. The exit status is 1 if there is an error."""
    if live:
        from tersewire.addon.cli.doctor.live import check_live

        raise click.exceptions.Exit(0 if check_live(models, is_agreed=yes) else 1)
    if models or yes:
        raise click.UsageError("--model and --yes need --live.")
    levels = []
    with closing(open_store(data_dir)) as store:
        for title, findings in _sections(store, port, control_port, config, mode):
            click.secho(title, bold=True)
            for level, text, fix in _guarded(findings):
                levels.append(level)
                lines = [*text.splitlines(), *([f"Fix: {fix}"] if fix else [])]
                label = click.style(f"{level:8}", fg=_COLOURS[level])
                click.echo(f"  {label}" + f"\n{'':10}".join(map(printable, lines)))
    errors, warnings = levels.count("error"), levels.count("warning")
    click.echo(
        f"\n{counted(errors, 'error')}, {counted(warnings, 'warning')}." if errors + warnings else "\nAll is well."
    )
    if errors:
        raise click.exceptions.Exit(1)


def _sections(
    store: Store, port: int, control_port: int, config: Path | None, mode: str | None
) -> Iterator[tuple[str, Iterable[Finding]]]:
    data_dir = store.data_dir
    yield "Connection", checks.connection(data_dir)
    yield "Installation", checks.installation()
    yield "Ports", checks.ports(data_dir, port, control_port)
    yield "Store", checks.storage(store)
    try:
        live = LiveSettings(store, config, mode)
        yield "Settings", checks.settings(live)
    except SettingsError as error:
        live = LiveSettings(store)
        yield "Settings", [Finding("error", str(error), "Correct it: the proxy does not start with these settings.")]
    yield "Filters", checks.filters(live.state().planner, data_dir, Path.cwd())
    yield "Rule packs", checks.rule_packs(data_dir)
    yield "Models", checks.model(live.state().planner, data_dir)
    if store.database.exists():
        yield "The last 7 days", history.findings(store)


def _guarded(findings: Iterable[Finding]) -> Iterator[Finding]:
    """One check that can't be made must not hide the others."""
    try:
        yield from findings
    except OSError as error:
        yield Finding("error", f"This can't be checked: {error}")
