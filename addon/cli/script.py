"""`tersewire script`."""

from importlib.resources import files

import click


@click.command()
def script() -> None:
    """Print the script that plain mitmproxy loads.

    tersewire script > addon && mitmdump -s addon
    """
    click.echo(files("tersewire.addon").joinpath("script.py").read_text(encoding="utf-8"), nl=False)
