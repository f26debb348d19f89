"""`tersewire demo`."""

import textwrap
from typing import TYPE_CHECKING

import click

from tersewire.addon.cli.options import mode_option

if TYPE_CHECKING:
    from tersewire.addon.wire.usage import Usage


@click.command()
@mode_option
@click.option("--originals", is_flag=True, help="Also show each output as the agent sent it.")
def demo(mode: str | None, originals: bool) -> None:
    """Send a short, made-up conversation through the proxy to a stand-in provider, and compare the bills."""
    import asyncio

    from tersewire.addon.bill import tokens
    from tersewire.addon.cli.demo import stand_in
    from tersewire.addon.cli.demo.comparison import compare
    from tersewire.addon.cli.demo.pauses import pauses
    from tersewire.addon.launch import LaunchError

    try:
        found = asyncio.run(compare(mode))
    except LaunchError as error:
        raise click.ClickException(str(error)) from error
    click.echo("The proxy is real. The provider is a stand-in on this machine: no key, no network, no model.")
    for step, sent in found.sent:
        before, after = tokens.count(step.output), tokens.count(sent)
        click.secho(f"\n$ {step.command}", bold=True)
        if sent == step.output:
            click.secho(f"{before} tokens, sent unchanged.", fg="green")
            continue
        if originals:
            click.secho(_indented(step.output), dim=True)
        click.secho(f"{before} tokens became these {after}:", fg="green")
        click.echo(_indented(sent))
    change = found.dollars_with / found.dollars_without - 1
    click.echo(
        f"\nThe input bill for {found.calls} calls, at ${stand_in.DOLLARS_PER_MILLION:.0f} a million tokens"
        f" (cache writes x{stand_in.CACHE_WRITE}, reads x{stand_in.CACHE_READ}):\n"
        f"  without Tersewire  ${found.dollars_without:.4f}\n"
        f"  with Tersewire     ${found.dollars_with:.4f}  ({abs(change):.0%} {'more' if change > 0 else 'less'})"
    )
    click.secho("\nThen come three more questions, each after a break (the clock is set forward).", bold=True)
    click.echo("The agent asks for a cache that lasts five minutes, so each break makes it pay for all again.")
    for pause in pauses(mode):
        without, with_us = map(stand_in.dollars, (pause.without, pause.with_us))
        click.echo(
            f"  after {pause.minutes:2} minutes  ${without:.4f} without us, ${with_us:.4f} {_how(pause.with_us)}"
        )
    click.echo(
        "\nThis sample is made to show each step, so real work saves less. `tersewire replay` prices your own\n"
        "transcripts, and `tersewire run -- YOUR_AGENT` starts saving."
    )


def _how(usage: "Usage") -> str:
    if usage.cache_read:
        return "read from the cache"
    return f"written again{', this time for an hour' if usage.cache_write_1h else ''}"


def _indented(text: str) -> str:
    return textwrap.indent(text.rstrip("\n"), "  | ", lambda _line: True)
