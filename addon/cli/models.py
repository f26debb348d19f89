"""`tersewire models`: download and list the LLMLingua-2 models."""

import json
from pathlib import Path

import click

from tersewire.addon.cli.options import data_dir_option
from tersewire.addon.store.folders import make_private
from tersewire.engines.llmlingua import LlmlinguaConfig, model_status
from tersewire.engines.llmlingua.config import DEFAULT_MODEL, REPOSITORIES, model_named
from tersewire.engines.llmlingua.shelf import Slot


@click.group()
def models() -> None:
    """Download and list the models of the llmlingua engine."""


@models.command("pull")
@click.argument("model", default=DEFAULT_MODEL)
@click.option("--again", is_flag=True, help="Replace the model if it is already there.")
@data_dir_option
def pull_model(model: str, again: bool, data_dir: Path) -> None:
    """Download MODEL and make it ready.

    MODEL is multilingual (the default), tinybert, bert-base, or a folder that modelPath names.
    """
    from tersewire.engines.llmlingua.pull import PullError, pull

    config = _config_for(model)
    try:
        pull(Slot.of(config, make_private(data_dir)), lambda stage: click.echo(f"{stage}...", err=True), again)
    except PullError as error:
        raise click.ClickException(f"could not pull {error}") from error
    status = model_status(config, data_dir)
    click.echo(f"{status.name} is ready: {_megabytes(status.size)} in {status.folder}")


@models.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@data_dir_option
def list_models(as_json: bool, data_dir: Path) -> None:
    """Show each model and whether it is ready."""
    rows = [(model_status(LlmlinguaConfig(model=name), data_dir), source) for name, source in REPOSITORIES.items()]
    if as_json:
        listed = [
            {"name": s.name, "repository": source, "state": s.state, "folder": str(s.folder), "bytes": s.size}
            for s, source in rows
        ]
        click.echo(json.dumps(listed, indent=2))
        return
    for status, source in rows:
        name = f"{status.name} (default)" if status.name == DEFAULT_MODEL else status.name
        click.echo(f"{name:24}{status.state:13}{_megabytes(status.size) if status.size else '':8}{source}")
        if status.state == "failed":
            click.echo(f"  {status.advice}")


def _config_for(model: str) -> LlmlinguaConfig:
    try:
        return LlmlinguaConfig(model=model_named(model))
    except ValueError as error:
        if model.strip() and Path(model).expanduser().exists():
            return LlmlinguaConfig(model_path=model)
        raise click.BadParameter(f"{error}, or name a folder", param_hint="MODEL") from error


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.0f} MB"
