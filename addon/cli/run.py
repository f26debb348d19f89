"""`tersewire run`."""

import re
from typing import Any

import click

from tersewire.addon.cli.launch_options import launch_options, server_option


def _dollars(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"\$?(\d{1,9}(?:\.\d*)?|\.\d+)", text.strip(), re.ASCII)):
        raise click.BadParameter(f"{text!r} is not a number of dollars, such as 5 or 0.50.")
    return float(found[1])


@click.command(context_settings={"allow_interspersed_args": False})
@launch_options(port=0, control_port=0)
@server_option
@click.option("--project", metavar="NAME", help="What the spend is filed under.  [default: the git repository's name]")
@click.option("--recipe", "recipe_name", metavar="NAME", help="The client's recipe.  [default: by the command's name]")
@click.option("--all", "everything", is_flag=True, help="Also rewrite the calls of programs that the agent starts.")
@click.option(
    "--max-dollars", metavar="N", callback=_dollars, help="Refuse the agent's calls once this run has spent N dollars."
)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(
    command: tuple[str, ...],
    server: str | None,
    project: str | None,
    recipe_name: str | None,
    everything: bool,
    **options: Any,
) -> None:
    """Run COMMAND through a proxy of its own, and print the spend and the saving when it ends.

    tersewire run -- claude
    """
    import asyncio
    import os
    from dataclasses import replace

    from tersewire import recipes, system
    from tersewire.addon.launch import wrapper
    from tersewire.addon.launch.project import repository_name
    from tersewire.addon.launch.proxy import Launch
    from tersewire.addon.launch.team import Team

    of_server = ("mode", "config", "upstream", "hosts", "keep_warm", "tools_on_demand")
    if server and (given := next((name for name in of_server if options[name]), None)):
        raise click.UsageError(f"With --server, --{given.removesuffix('s').replace('_', '-')} is the server's to set.")
    if server and options["max_dollars"] is not None:
        raise click.UsageError("--max-dollars needs a proxy of its own. With --server, the server's budgets hold.")
    if server and options["keep_warm"] is False:
        raise click.UsageError("With --server, refreshes are the server's to turn off.")

    recipe = recipes.named(recipe_name) if recipe_name else recipes.for_command(command)
    if recipe and everything:
        recipe = replace(recipe, agent_headers=())
    team = Team.reach(server, os.environ) if server else None
    launch = Launch(project=repository_name() if project is None else project, **options)
    system.exit_like(asyncio.run(wrapper.run(launch, command, recipe, team)))
