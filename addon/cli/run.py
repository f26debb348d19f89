"""`tersewire run`."""

from contextlib import suppress
from typing import Any

import click

from tersewire.addon.cli.launch_options import launch_options, server_option


@click.command(context_settings={"allow_interspersed_args": False})
@launch_options(port=0, control_port=0)
@server_option
@click.option("--project", metavar="NAME", help="What the spend is filed under.  [default: the git repository's name]")
@click.option("--recipe", "recipe_name", metavar="NAME", help="The client's recipe.  [default: by the command's name]")
@click.option("--all", "everything", is_flag=True, help="Also rewrite the calls of programs that the agent starts.")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(
    command: tuple[str, ...],
    server: str | None,
    project: str | None,
    recipe_name: str | None,
    everything: bool,
    **options: Any,
) -> None:
    """Run COMMAND through a proxy of its own, and print the saving when it ends.

    tersewire run -- claude
    """
    import asyncio
    import os
    from dataclasses import replace

    from tersewire import recipes, system
    from tersewire.addon.launch import LaunchError, wrapper
    from tersewire.addon.launch.project import repository_name
    from tersewire.addon.launch.proxy import Launch
    from tersewire.addon.launch.team import Team

    of_server = ("mode", "config", "upstream", "hosts", "keep_warm", "tools_on_demand")
    if server and (given := next((name for name in of_server if options[name]), None)):
        raise click.UsageError(f"With --server, --{given.removesuffix('s').replace('_', '-')} is the server's to set.")

    try:
        recipe = recipes.named(recipe_name) if recipe_name else recipes.for_command(command)
        if recipe and everything:
            recipe = replace(recipe, agent_headers=())
        team = Team.reach(server, os.environ) if server else None
        launch = Launch(project=repository_name() if project is None else project, **options)
        status = asyncio.run(wrapper.run(launch, command, recipe, team, _say))
    except (LaunchError, recipes.UnknownRecipeError) as error:
        raise click.ClickException(str(error)) from error
    system.exit_like(status)


def _say(line: str) -> None:
    with suppress(OSError):  # The terminal may be gone, and the exit code is still the child's.
        click.echo(line, err=True)
