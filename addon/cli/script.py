"""`tersewire script`."""

from importlib.resources import files

import click


@click.command()
def script() -> None:
    """Print the script that plain mitmproxy loads.

    tersewire script > tersewire_addon.py && mitmweb -s tersewire_addon.py
    """
    click.echo(files("tersewire.addon").joinpath("script.py").read_text(encoding="utf-8"), nl=False)
