"""`tersewire filters`: list, try, verify and trust RTK's filters."""

import difflib
import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import click

from tersewire.addon.cli.options import config_option, data_dir_option, store_options
from tersewire.engines.contract import Context
from tersewire.engines.rtk import MAX_CHARS, RtkConfig, library
from tersewire.filters.builtin import BuiltIn, built_ins
from tersewire.filters.custom import files
from tersewire.filters.custom.filter import Custom
from tersewire.filters.custom.trust import grant
from tersewire.filters.example import result_of

_project_option = click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=Path.cwd,
    help="The folder that holds .rtk/.  [default: this one]",
)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group()
def filters() -> None:
    """List, test, verify and trust the filters for command output."""


@filters.command("list")
@_json_option
@_project_option
@store_options
@config_option
def list_filters(as_json: bool, project: Path, data_dir: Path, config: Path | None) -> None:
    """Show the filters in force: the project's, your global ones, and those built in."""
    listed = _loaded(data_dir, project, _settings(data_dir, config)).listed()
    if as_json:
        click.echo(json.dumps(listed, indent=2))
        return
    for each in listed:
        what = each["description"] or each["name"]
        click.echo(_printable(f"{each['id']:17} {each['source']:8} {each['category']:8} {what}"))


@filters.command("test")
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--command", default="", metavar="CMD", help="The command that printed it.")
@click.option(
    "--intensity",
    type=click.Choice(["lossless", "minimal", "standard", "aggressive"], case_sensitive=False),
    help="[default: that of the mode rtk]",
)
@_json_option
@_project_option
@store_options
@config_option
def test_output(
    file: BinaryIO,
    command: str,
    intensity: str | None,
    as_json: bool,
    project: Path,
    data_dir: Path,
    config: Path | None,
) -> None:
    """Run RTK alone on one output, read from FILE or standard input.

    Which rules fired goes to standard error. Example: make 2>&1 | tersewire filters test --command make
    """
    from tersewire.addon.bill import tokens
    from tersewire.engines.rtk.trial import trial

    content = file.read(MAX_CHARS + 1)
    if len(content) > MAX_CHARS:
        raise click.ClickException(f"RTK takes no output over {MAX_CHARS // 2**20} MiB.")
    settings = _settings(data_dir, config)
    settings = settings.model_copy(update={"intensity": intensity or settings.intensity})
    _loaded(data_dir, project, settings)
    context = Context(data_dir=data_dir, project_dir=project, dry_run=True)
    result = trial(
        content.decode("utf-8-sig", "replace"), command, settings, context, lambda texts: list(map(tokens.count, texts))
    )
    if as_json:
        click.echo(json.dumps(result, indent=2))
        return
    click.echo(result["text"].removesuffix("\n").encode())
    why = ", ".join(result["rulesApplied"]) or result.get("skippedReason", "no rule applies").replace("_", " ")
    saving = f"{result['originalTokens']:,} -> {result['compressedTokens']:,} tokens"
    click.echo(_printable(f"Taken for {result['detection']['type']}: {saving} ({why})."), err=True)


@filters.command("verify")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path), metavar="[FILE]...")
@_project_option
@data_dir_option
def verify(paths: tuple[Path, ...], project: Path, data_dir: Path) -> None:
    """Check each FILE of filters and run its inline tests.

    With no FILE: the built-in filters, your global ones and the project's, trusted or not.
    """
    sound = [] if paths else [_verified("built-in", built_ins().values())]
    for path in paths or [path for _, path in library.filter_files(data_dir, project)]:
        file = files.read(path)
        if file.error:
            click.echo(_printable(f"{path}: {file.error}"), err=True)
        sound.append(not file.error and _verified(str(path), file.filters))
    if not all(sound):
        raise SystemExit(1)


@filters.command("trust")
@_project_option
@data_dir_option
def trust(project: Path, data_dir: Path) -> None:
    """Trust the project's filter files as they are now.

    A filter decides what the agent sees, so read them first. A file that changes must be trusted again.
    """
    found = [files.read(path) for _, path in library.filter_files(None, project)]
    if not found:
        raise click.ClickException(f"There is no filters.json or filters.toml in {project / '.rtk'}.")
    if damaged := next((file for file in found if file.error), None):
        raise click.ClickException(_printable(f"{damaged.path}: {damaged.error}"))
    for file in found:
        try:
            grant(file.path, file.sha256, data_dir)
        except OSError as error:
            raise click.ClickException(f"Trust cannot be recorded in {data_dir}: {error.strerror}.") from error
        names = ", ".join(each.id for each in file.filters) or "no filters"
        click.echo(_printable(f"Trusted {file.path} ({names}), SHA-256 {file.sha256}"))


def _verified(name: str, found: Iterable[BuiltIn | Custom]) -> bool:
    count = passed = failed = 0
    for each in found:
        count += 1
        for example in each.examples():
            expected, result = example.expected.rstrip("\n"), result_of(each, example)
            passed, failed = passed + (result == expected), failed + (result != expected)
            if result != expected:
                diff = difflib.unified_diff(expected.split("\n"), result.split("\n"), "expected", "got", lineterm="")
                click.echo("\n".join(map(_printable, [f"FAILED {each.id}: {example.name}", *diff])))
    click.echo(f"{name}: filters {count}, tests passed {passed}, failed {failed}")
    return not failed


def _settings(data_dir: Path, config: Path | None) -> RtkConfig:
    from tersewire.addon.settings import LiveSettings
    from tersewire.addon.store import open_store

    with closing(open_store(data_dir)) as store:
        return RtkConfig.model_validate(LiveSettings(store, config).current().of_engine("rtk"))


def _loaded(data_dir: Path, project: Path, settings: RtkConfig) -> library.Library:
    loaded = library.load(data_dir, project, settings)
    for problem in loaded.problems:
        click.echo(_printable(str(problem)), err=True)
    return loaded


def _printable(line: str) -> str:
    """A stranger's file must not drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
