"""`tersewire status`. A prompt may run it for every line, so it opens no store and imports little."""

import json
import sys
import time
from pathlib import Path

import click

from tersewire.addon.bill.status import line
from tersewire.addon.cli.options import data_dir_option


@click.command()
@click.option(
    "--stdin", "reads_session", is_flag=True, help="Show the session that Claude Code names on standard input."
)
@data_dir_option
def status(reads_session: bool, data_dir: Path) -> None:
    """Print one line: the plan's limits or today's spend, and how long the cache stays warm."""
    try:
        session = str(json.load(sys.stdin.buffer)["session_id"]) if reads_session else ""
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise click.ClickException("--stdin needs a JSON object with a session_id, as Claude Code sends.") from error
    click.echo(line(data_dir, session, time.time()))
