"""The analytics as `tersewire stats` prints them."""

import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter

import click
from tabulate import tabulate

from tersewire.addon.bill import Json, limits, limits_wording
from tersewire.addon.bill.wording import CAUSES, SPEND, apportioned, billed, counted, doubts, failures, lever, printable
from tersewire.addon.store.amounts import dollars, percent

_ROWS, _MOST_SPENDERS = 12, 50
_NONE = "-"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A name, then figures, after an empty line. A column that holds no figure is left out."""
    columns = [column for column in zip(headings, *rows, strict=True) if set(column[1:]) != {_NONE}]
    names, *cells = ([printable(cell) for cell in row] for row in zip(*columns, strict=True))
    sides = ["left", *["right"] * (len(names) - 1)]
    return "\n" + tabulate(cells, names, colalign=sides if cells else None, disable_numparse=True)


def print_limits(used: Sequence[Json], now: float) -> None:
    """`used` is from `limits.report`. Each account's windows stand side by side, in percent of each limit."""
    accounts = [list(windows) for _, windows in groupby(used, itemgetter("person", "account"))]
    for windows in accounts:
        if len(accounts) > 1:
            click.echo(printable(f"Account {windows[0]['account']}, of {windows[0]['person']}"))
        for limit in windows:
            click.secho(limits_wording.standing(limit, now), bold=True)
        if paid := max(limit["overageDollars"] for limit in windows):
            click.secho(f"Paid overage, past the plan: {dollars(paid)} at API prices.", fg="red", bold=True)
        if "causes" not in windows[0]:
            continue
        for top in [each for each in windows[0]["conversations"] if each["pct"] >= 1][:1]:
            click.echo(printable(f"The most went to {_conversation(top, now)}: {limits_wording.use_by([top])}."))

        labels = {each["id"]: _conversation(each, now) for limit in windows for each in limit["conversations"]}
        causes, conversations, projects = zip(*(_parts_of(limit, labels) for limit in windows), strict=True)
        headings = [f"Of the {limit['label']}" for limit in windows]
        for title, parts in ("What used it", causes), ("Conversation", conversations), ("Project", projects):
            names = list(dict.fromkeys(name for part in parts for name in list(part)[:_ROWS] if part[name] >= 0.05))
            if names and names != ["(none)"]:
                rows = ((name, *(f"{part.get(name, 0):.1f}%" for part in parts)) for name in names)
                click.echo(table((title, *headings), rows))
        click.echo()


def _parts_of(limit: Json, labels: Mapping[str, str]) -> tuple[dict[str, float], ...]:
    causes = {text: limit["causes"][cause] for cause, text in limits_wording.CAUSES.items()}
    return (
        causes | {"Elsewhere, such as another machine": limit["elsewherePct"]},
        {labels[each["id"]]: each["pct"] for each in limit["conversations"]},
        {each["name"] or "(none)": each["pct"] for each in limit["projects"]},
    )


def _conversation(part: Json, now: float) -> str:
    notes = filter(None, (part["project"], f"last call {limits_wording.clock(part['lastAt'], now)}"))
    return f"{part['id'][:8] or 'single calls'} ({', '.join(notes)})"


def print_report(report: Json) -> None:
    period = f" since {_local(datetime.fromisoformat(report['from']).timestamp())}" if report["from"] else ""
    print_limits(report["limits"], time.time())
    if report["totalRequests"] > sum(report["failedCalls"].values()) or report["total"]["bill"]:
        click.secho(_headline(report["total"], period), bold=True)
        click.echo("\n".join(_details(report)))
    elif not report["totalRequests"]:
        click.echo(f"No calls recorded{period}. Start an agent with: tersewire run -- claude")
    if report["failedCalls"]:
        click.echo(f"{failures(report['failedCalls'])}. A provider bills only what it had begun to answer.")
    print_explanation(report)
    for title, key in ("Person", "byPerson"), ("Project", "byProject"):
        if report[key].keys() - {"", "local"}:
            spenders, whole = list(report[key].items())[:_MOST_SPENDERS], report["total"]["cost"] or 0
            rows = (_spender(name or "(none)", part, whole) for name, part in spenders)
            click.echo(table((title, "Calls", "Input tokens", "Cost", "Saved"), rows))
    if report["budgets"]:
        rows = ((f"{b['kind']} {b['name']}", dollars(b["spent"]), dollars(b["limit"])) for b in report["budgets"])
        click.echo(table(("Budget", "Spent this month", "Limit"), rows))
    for title, key in (
        ("Engine", "byEngine"),
        ("Mode", "byMode"),
        ("Combo", "byCompressionCombo"),
        ("Model", "byModel"),
    ):
        if report[key]:
            parts = list(report[key].items())[:_ROWS]
            shown = _savings(report) if key == "byEngine" else None
            sums = (_row(name, part, report["total"], shown) for name, part in parts)
            click.echo(table((title, "Calls", "Tokens saved", "Saved", "Of input bill"), sums))
    for title, key in ("Sent as they came", "bySkipReason"), ("Tools not loaded on demand", "toolsLeftLoaded"):
        if skips := [f"{reason.replace('_', ' ')} ({count:,})" for reason, count in report[key].items()]:
            click.echo(f"\n{title}: {', '.join(skips)}")
    if report["faults"]:
        click.secho("\nFaults (`tersewire doctor` names the fixes):", fg="yellow")
    for fault in report["faults"]:
        times = f"{counted(fault['count'], 'time')}, last at {_local(fault['lastAt'])}"
        click.echo(printable(f"  {fault['kind']}, {times}: {fault['detail']}"))


def print_explanation(report: Json, most_parts: int = _ROWS) -> None:
    """Why the bill is what it is: the part that `stats` and `replay` share."""
    bill = sum(report["spend"].values())
    on_plan = sum(part.get("plan", 0) for part in report["context"])
    share = limits.share_of(report.get("limits", ()), on_plan) if on_plan else None
    costs = "Cost", "Of the bill", f"Of a {limits_wording.name_of(share['window'])}" if share else ""

    spend = apportioned(report["spend"], bill)
    missed = apportioned({cause: miss["cost"] for cause, miss in report["cacheMisses"].items()}, bill, spend["misses"])
    filled = apportioned({part["name"]: part["cost"] for part in report["context"]}, bill)

    def money(amount: float, shown: float) -> tuple[str, str]:
        return (dollars(shown, bill), f"{percent(amount, bill)}%") if bill and amount else (_NONE, _NONE)

    def cost(part: Json, shown: float) -> tuple[str, ...]:
        return *money(part["cost"], shown), f"{share['pct'] * part.get('plan', 0) / on_plan:.1f}%" if share else _NONE

    if bill:
        rows = [(SPEND[kind], *money(amount, spend[kind])) for kind, amount in report["spend"].items() if amount]
        click.echo(table(("Where the money went", "Cost", "Of the bill"), rows))
    if misses := [
        (CAUSES.get(cause, cause), f"{miss['count']:,}", f"{miss['tokens']:,}", *cost(miss, missed[cause]))
        for cause, miss in report["cacheMisses"].items()
    ]:
        click.echo(table(("Why the cache missed", "Calls", "Tokens", *costs), misses))
    parts = [(part["label"], f"{part['tokens']:,}", *cost(part, filled[part["name"]])) for part in report["context"]]
    if parts:
        click.echo(table(("What filled the prompts", "Tokens", *costs), parts[:most_parts]))
    if report["advice"]:
        click.secho("\nAdvice", bold=True)
    for number, item in enumerate(report["advice"], 1):
        click.echo(printable(f"{number}. {item['title']}: {item['worth']}."))
        click.echo(printable(f"   {item['step']}"))


def _headline(total: Json, period: str) -> str:
    calls, bill = counted(total["count"], "call") + period, total["bill"]
    if not bill:
        verb = "Saved" if total["tokensSaved"] >= 0 else "Added"
        return f"{verb} about {abs(total['tokensSaved']):,} input tokens ({abs(total['avgSavingsPct'])}%) on {calls}"
    amount = dollars(abs(bill["saved"]), bill["after"])
    verb = f"Saved about {amount}" if bill["saved"] >= 0 else f"Cost about {amount} more"
    return f"{verb} on {calls}: {abs(bill['savedPct'])}% of the bill, {abs(bill['inputSavedPct'])}% of its input part"


def _details(report: Json) -> Iterable[str]:
    total, usage, latency = report["total"], report["realUsage"], report["latencyMs"]
    if bill := total["bill"]:
        yield "This is an estimate, net of cache effects and retrievals.\n"
        yield "Bill          {} without Tersewire, {} with it".format(*billed(bill))
    elif total["atApiPrices"]:
        yield "This is an estimate. A subscription's calls cost no money.\n"
    else:
        yield "This is an estimate. A model with no known price is shown in tokens; the setting `prices` adds one.\n"
    yield f"Input tokens  {total['tokensBefore']:,} without, {total['tokensAfter']:,} with"
    if bill and total["unpricedTokensSaved"]:
        yield f"No price      {total['unpricedTokensSaved']:,} of the tokens saved (subscriptions, unknown models)"
    yield f"Cache         {usage['cacheReadTokens']:,} tokens read, {usage['cacheWriteTokens']:,} written"
    if flat := total["atApiPrices"]:
        yield "Subscription  at API prices, {} without and {} with".format(*billed(flat))
    savings, whole = _savings(report), total["cost"] or 0
    if accounts := [
        lever(name, each["tokens"], savings["lever", name], whole) for name, each in report["levers"].items()
    ]:
        yield f"Cache levers  {', '.join(accounts)}"
    for label, count, cost in (("Retrievals", "retrievals", "retrievalCost"), ("Rebases", "rebases", "rebaseCost")):
        if total[count]:
            yield f"{label:14}{total[count]:,}" + (
                f", which cost {dollars(-savings['cost', cost], whole)}" if bill else ""
            )
    bounds = (f"{name} under {bound:g} ms" for name, bound in latency.items() if bound)
    yield f"Time added    {', '.join([f'mean {total["avgDurationMs"]} ms', *bounds])}"
    yield from doubts(total["estimated"], total["unpriced"] if bill else 0)


def _savings(report: Json) -> dict[tuple[str, str], float]:
    """Each engine's, each lever's and our own costs, rounded so that they add up."""
    bill = report["total"]["bill"] or {}
    parts = {("engine", name): (each["bill"] or {}).get("saved", 0) for name, each in report["byEngine"].items()}
    parts |= {("lever", name): each["saved"] for name, each in report["levers"].items()}
    parts |= {("cost", name): -bill.get(name, 0) for name in ("rebaseCost", "retrievalCost")}
    return apportioned(parts, bill.get("after", 0))


def _row(name: str, part: Json, total: Json, savings: Mapping[tuple[str, str], float] | None) -> tuple[str, ...]:
    """With `savings` it is an engine's, whose share is of the total."""
    money = _NONE, _NONE
    if bill := part["bill"]:
        share = percent(bill["saved"], (total["bill"] if savings else bill)["inputBefore"])
        money = dollars(savings["engine", name] if savings else bill["saved"], total["bill"]["after"]), f"{share}%"
    return name, f"{part['count']:,}", f"{part['tokensSaved']:,}", *money


def _spender(name: str, part: Json, whole: float) -> tuple[str, ...]:
    money = (dollars(part["cost"], whole), dollars(part["bill"]["saved"], whole)) if part["bill"] else (_NONE, _NONE)
    return name, f"{part['count']:,}", f"{part['tokensAfter']:,}", *money


def _local(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")
