"""A replay as it shows in the terminal."""

import click

from tersewire.addon.bill.terminal import print_explanation, table
from tersewire.addon.bill.wording import counted, dollars, printable
from tersewire.addon.replay.recordings import Json

_MOST_FILES_NAMED = 5


def print_report(report: Json) -> None:
    first = report["total"]
    cost = f"{dollars(first['bill']['before'])} at API prices" if first["bill"] else "no known price"
    calls = f"{counted(report['calls'], 'call')} in {counted(report['files'], 'file')}"
    click.secho(f"{calls}: {first['tokensBefore']:,} input tokens, {cost}", bold=True)
    print_explanation(report)
    click.echo("\nAn estimate of what each mode would have saved, with its pauses and the cache:")
    headings = "Mode", "Saved", "Of the bill", "By the cache", "Tokens saved", "Cuts"
    click.echo(table(headings, (_row(*mode) for mode in report["modes"].items())) + "\n")
    for note in [*report["notes"], *unread(report)]:
        click.echo(f"- {note}")


def unread(report: Json) -> list[str]:
    lines = [printable(f"{path} was not used: {why}.") for path, why in report["unread"].items()]
    more = len(lines) - _MOST_FILES_NAMED
    return [*lines[:_MOST_FILES_NAMED], *([f"Nor were {more:,} more; --json names them."] if more > 0 else [])]


def _row(name: str, mode: Json) -> tuple[str, ...]:
    bill = mode["bill"]
    by_levers = sum(lever["saved"] for lever in mode["levers"].values())
    money = ["-"] * 3
    if bill:
        money = [dollars(bill["saved"], bill["before"]), f"{bill['savedPct']}%", dollars(by_levers, bill["before"])]
    return name, *money, f"{mode['tokensSaved']:,}", "yes" if mode["cuts"] else "no"
