"""Options that several verbs share."""

import os
from collections.abc import Callable
from pathlib import Path

import click

from tersewire.addon.data_dir import default_data_dir

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=default_data_dir,
    callback=lambda _context, _option, path: path.expanduser().absolute(),
    help="Where Tersewire keeps its data.  [env: TERSEWIRE_DATA_DIR]",
)
config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE.yaml",
    help="A settings file.",
)
mode_option = click.option("--mode", metavar="NAME", help="A mode, a combo or one engine.  [default: stacked]")
keep_warm_option = click.option(
    "--keep-warm/--no-keep-warm",
    default=None,
    help="Refresh the provider's cache in pauses, by calls that you pay for.  [default: only under run]",
)
yes_option = click.option("--yes", is_flag=True, help="Don't ask.")


def store_options[Command: Callable[..., object]](command: Command) -> Command:
    """For a verb that opens the store."""
    from tersewire.addon.store.folders import DATABASE_VARIABLE

    def choose_database(_context: click.Context, _option: click.Parameter, url: str | None) -> None:
        """Through the environment it reaches every part that opens the store, in child processes too."""
        if url is not None:
            os.environ[DATABASE_VARIABLE] = url.strip()

    database_option = click.option(
        "--database",
        metavar="URL",
        expose_value=False,
        callback=choose_database,
        help=f"A postgresql:// database, in place of the data folder's file.  [env: {DATABASE_VARIABLE}]",
    )
    return data_dir_option(database_option(command))
