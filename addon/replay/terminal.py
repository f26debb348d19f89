"""A replay as it shows in the terminal."""

import click

from tersewire.addon.bill.limits_wording import day, name_of
from tersewire.addon.bill.terminal import print_explanation, table
from tersewire.addon.bill.wording import LEVERS, counted, printable
from tersewire.addon.replay.recordings import Json
from tersewire.addon.store.amounts import dollars, percent

_MOST_FILES_NAMED, _MOST_ROWS, _MOST_ADVICE = 5, 6, 3
_WORTH_PERCENT, _WORTH_DOLLARS = 3, 1  # below either, we don't ask anyone to install a proxy
_PAID = {"key": "with an API key", "plan": "on a plan"}


def print_spend(report: Json, period: str) -> None:
    total, payers = report["total"], report["payers"]
    cost = f"{dollars(total['cost'])} at API prices" if total["bill"] else "no known price"
    calls = f"{counted(report['calls'], 'call')} in {counted(report['files'], 'file')}{period}"
    click.secho(f"{calls}: {total['tokensBefore']:,} input tokens, {cost}", bold=True)
    for payer in payers:
        amount = f", {dollars(payer['cost'], total['cost'])}" if payer["bill"] else ""
        click.echo(f"  {_name(payer)}: {counted(payer['count'], 'call')}{amount}")
    if any(payer["billing"] == "plan" for payer in payers):
        click.echo("  A plan has a flat price, so there the dollars only compare one thing with another.")
    if limits := report["limits"]:
        at = max(limit["at"] for limit in limits)
        used = (f"{each['usedPct']:g}% of the {name_of(each['window'])}" for each in limits if each["resetsAt"] > at)
        click.echo(f"  Codex had used {' and '.join(used) or 'nothing'} on {day(at)}.")
    print_explanation(report | {"advice": report["advice"][:_MOST_ADVICE]}, _MOST_ROWS)


def print_saving(report: Json, is_default: bool) -> None:
    for name, mode in report["modes"].items():
        click.secho(f"\nWhat Tersewire would have saved{'' if is_default else f' in {name}'} (an estimate)", bold=True)
        for payer in mode["payers"]:
            _print_payer(payer)
    if notes := [*report["notes"], *unread(report)]:
        click.echo()
    for note in notes:
        click.echo(printable(f"- {note}"))
    if report["modes"]:
        click.secho("\n" + _next_step(report["modes"], is_default), bold=True)


def unread(report: Json) -> list[str]:
    lines = [printable(f"{path} was not used: {why}.") for path, why in report["unread"].items()]
    more = len(lines) - _MOST_FILES_NAMED
    return [*lines[:_MOST_FILES_NAMED], *([f"Nor were {more:,} more; --json names them."] if more > 0 else [])]


def _name(payer: Json) -> str:
    return f"{payer['client']} {_PAID[payer['billing']]}"


def _print_payer(payer: Json) -> None:
    bill, name = payer["bill"], _name(payer)
    if payer["onlyWatched"]:
        click.echo(f"\n{name}: nothing. Tersewire leaves a login's requests as they are, unless you choose a mode.")
        click.echo("To see what that would give, add --mode stacked.")
    elif not bill:
        tokens = f"{payer['tokensSaved']:,} input tokens ({payer['avgSavingsPct']}%)"
        text = tokens if payer["tokensSaved"] else "no text would have been shorter"
        click.echo(f"\n{name}: {text}. With no price, we can't tell the saving in money.")
    else:
        levers = {lever: each["saved"] for lever, each in payer["levers"].items() if each["saved"]}
        parts = {LEVERS.get(lever, lever).capitalize(): saved for lever, saved in levers.items()}
        if "Refreshes" in parts:
            parts[f"Refreshes in pauses, less the cost of all {payer['ownCalls']:,}"] = parts.pop("Refreshes")
        parts = {"Shorter text": bill["saved"] - sum(parts.values())} | parts
        parts |= {"In all": bill["saved"]} if len(parts) > 1 else {}
        whole = bill["before"]
        rows = ((lever, dollars(saved, whole), f"{percent(saved, whole)}%") for lever, saved in parts.items())
        headings = ("At API prices", "Of its use") if payer["billing"] == "plan" else ("Saved", "Of its bill")
        click.echo(table((name, *headings), rows))


def _next_step(modes: Json, is_default: bool) -> str:
    name, mode = max(modes.items(), key=lambda item: (item[1]["bill"] or {}).get("saved", 0))
    bills = [(payer, payer["bill"]) for payer in mode["payers"] if payer["bill"]]
    step = "tersewire install" if is_default else f"tersewire run --mode {name} -- YOUR_AGENT"
    if any(bill["savedPct"] >= _WORTH_PERCENT and bill["saved"] >= _WORTH_DOLLARS for _, bill in bills):
        return f"To save that from now on: {step}"
    if not bills:
        return f"With no price, we can't tell whether Tersewire would pay. To try it: {step}"
    has_unpriced = any(not payer["bill"] for payer in mode["payers"])
    verdict = f"Tersewire would not have saved you much{' on the calls that have a price' if has_unpriced else ''}."
    if any(payer["billing"] == "plan" for payer, _ in bills):
        verdict += " It can still show what uses up your plan, as you work: tersewire install"
    return verdict
