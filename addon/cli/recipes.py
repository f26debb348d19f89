"""`tersewire recipes`."""

import textwrap
from collections.abc import Iterator

import click

from tersewire.recipes import Recipe, catalogue, named


@click.command()
@click.argument("name", required=False)
def recipes(name: str | None) -> None:
    """List the clients, or print the set-up steps for one."""
    if name is None:
        width = max(map(len, catalogue()))
        for recipe in catalogue().values():
            click.echo(f"{recipe.name:{width}}  {recipe.title} ({recipe.status})")
    else:
        click.echo("\n\n".join(_sections(named(name))))


def _sections(recipe: Recipe) -> Iterator[str]:
    yield f"{recipe.title} ({recipe.status})"
    variables = [*recipe.reads, *(f"{name}={value}" for name, value in recipe.variables.items())]
    sections = {
        "Start": recipe.start,
        "Hosts": "\n".join(recipe.hosts),
        "Variables, which `run` sets for you": ", ".join(variables),
        "MCP tools (optional: retrieval works without them)": recipe.mcp,
        "Limits": "\n".join(textwrap.fill(f"- {limit}", 100, subsequent_indent="  ") for limit in recipe.limits),
    }
    for heading, text in sections.items():
        if text:
            yield f"{heading}:\n{textwrap.indent(text.strip(), '  ')}"
