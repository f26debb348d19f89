"""Options that several verbs share."""

from pathlib import Path

import click

from tersewire.addon.store.folders import default_data_dir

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
