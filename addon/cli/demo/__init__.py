"""`tersewire demo`."""

import textwrap

import click

from tersewire.addon.cli.options import mode_option


@click.command()
@mode_option
@click.option("--originals", is_flag=True, help="Also show each output as the agent sent it.")
def demo(mode: str | None, originals: bool) -> None:
    """Send a short, made-up conversation through the proxy to a stand-in provider, and compare the bills."""
    import asyncio

    from tersewire.addon.bill import tokens
    from tersewire.addon.cli.demo.comparison import DOLLARS_PER_MILLION, RULES, compare

    outputs, bills = asyncio.run(compare(mode))
    click.echo("The proxy is real. The provider is a stand-in on this machine: no key, no network, no model.")
    for step, sent in outputs:
        before, after = tokens.count(step.output), tokens.count(sent)
        click.secho(f"\n$ {step.command}", bold=True)
        if sent == step.output:
            click.secho(f"{before} tokens, sent unchanged.", fg="green")
            continue
        if originals:
            click.secho(_indented(step.output), dim=True)
        click.secho(f"{before} tokens became these {after}:", fg="green")
        click.echo(_indented(sent))
    at_work = [each for each in bills if not each.minutes]
    without, with_us = sum(each.dollars_without for each in at_work), sum(each.dollars_with for each in at_work)
    change = with_us / without - 1
    click.echo(
        f"\nThe input bill for {len(at_work)} calls, at ${DOLLARS_PER_MILLION:.0f} a million tokens"
        f" (cache writes x{RULES.write}, reads x{RULES.read}):\n"
        f"  without Tersewire  ${without:.4f}\n"
        f"  with Tersewire     ${with_us:.4f}  ({abs(change):.0%} {'more' if change > 0 else 'less'})"
    )
    click.secho("\nThen come three more questions, each after a break.", bold=True)
    click.echo(
        "The agent's cache lasts five minutes, so each break makes it pay for all again. `tersewire run` keeps that\n"
        "cache warm for a while with refreshes, whose price is included here."
    )
    for each in bills[len(at_work) :]:
        how = "read from the cache" if each.was_read else "written again"
        click.echo(
            f"  after {each.minutes:2} minutes  ${each.dollars_without:.4f} without us, ${each.dollars_with:.4f} with:"
            f" {each.refreshes} refresh{'es' * (each.refreshes != 1)}, then {how}"
        )
    click.echo(
        "\nThis sample is made to show each step, so real work saves less. `tersewire replay` prices your own\n"
        "transcripts, and `tersewire run -- YOUR_AGENT` starts saving."
    )


def _indented(text: str) -> str:
    return textwrap.indent(text.rstrip("\n"), "  | ", lambda _line: True)
