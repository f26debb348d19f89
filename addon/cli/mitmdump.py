"""`tersewire mitmdump`."""

from importlib.resources import files

import click

from tersewire import system


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def mitmdump(arguments: tuple[str, ...]) -> None:
    """Run mitmproxy's own mitmdump, with the addon loaded. A tool install puts no mitmdump on the path."""
    from mitmproxy.tools import main

    system.allow_many_files()
    main.mitmdump(["-s", str(files("tersewire.addon") / "script.py"), *arguments])
