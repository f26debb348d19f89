"""The analytics as `tersewire stats` prints them."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from rich import box
from rich.console import Console
from rich.table import Table

from tersewire.addon.analytics.figures import percent
from tersewire.addon.analytics.queries import Json
from tersewire.addon.analytics.wording import CAUSES, SPEND, counted, dollars, lever, printable

_ROWS, _MOST_SPENDERS = 12, 50


def console(stderr: bool = False) -> Console:
    """Names come from clients, so none is read as markup."""
    return Console(markup=False, emoji=False, highlight=False, stderr=stderr)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """A name, then figures."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, heading in enumerate(headings):
        made.add_column(heading, justify="right" if place else "left", overflow="fold")
    for row in rows:
        made.add_row(*map(printable, row))
    return made


def print_report(report: Json) -> None:
    out = console()
    period = f" since {_local(datetime.fromisoformat(report['from']).timestamp())}" if report["from"] else ""
    if report["totalRequests"]:
        out.print(_headline(report["total"], period), style="bold", soft_wrap=True)
        out.print("\n".join(_details(report)), soft_wrap=True)
    else:
        out.print(f"No calls recorded{period}. Start an agent with: tersewire run -- claude", soft_wrap=True)
    print_explanation(out, report)
    for title, key in ("Person", "byPerson"), ("Project", "byProject"):
        if report[key].keys() - {"", "local"}:
            rows = (_spender(name or "(none)", part) for name, part in list(report[key].items())[:_MOST_SPENDERS])
            out.print("", table((title, "Calls", "Input tokens", "Cost", "Saved"), rows))
    if report["budgets"]:
        rows = ((f"{b['kind']} {b['name']}", dollars(b["spent"]), dollars(b["limit"])) for b in report["budgets"])
        out.print("", table(("Budget", "Spent this month", "Limit"), rows))
    for title, key in (
        ("Engine", "byEngine"),
        ("Mode", "byMode"),
        ("Combo", "byCompressionCombo"),
        ("Model", "byModel"),
    ):
        if report[key]:
            parts = list(report[key].items())[:_ROWS]
            sums = (_row(name, part, report["total"] if key == "byEngine" else part) for name, part in parts)
            out.print("", table((title, "Calls", "Tokens saved", "Saved", "Of input bill"), sums))
    if report["bySkipReason"]:
        skips = (f"{reason.replace('_', ' ')} ({count:,})" for reason, count in report["bySkipReason"].items())
        out.print(f"\nSent as they came: {', '.join(skips)}", soft_wrap=True)
    if report["faults"]:
        out.print("\nFaults (`tersewire doctor` names the fixes):", style="yellow")
    for fault in report["faults"]:
        times = f"{counted(fault['count'], 'time')}, last at {_local(fault['lastAt'])}"
        out.print(printable(f"  {fault['kind']}, {times}: {fault['detail']}"), soft_wrap=True)


def print_explanation(out: Console, report: Json) -> None:
    """Why the bill is what it is: the part that `stats` and `replay` share."""
    bill = sum(report["spend"].values())

    def money(amount: float) -> tuple[str, str]:
        return (dollars(amount, bill), f"{percent(amount, bill)}%") if bill else ("-", "-")

    if bill:
        rows = [(SPEND[kind], *money(amount)) for kind, amount in report["spend"].items() if amount]
        out.print("", table(("Where the money went", "Cost", "Of the bill"), rows))
    if misses := [
        (CAUSES.get(cause, cause), f"{miss['count']:,}", f"{miss['tokens']:,}", *money(miss["cost"]))
        for cause, miss in report["cacheMisses"].items()
    ]:
        out.print("", table(("Why the cache missed", "Calls", "Tokens", "Cost", "Of the bill"), misses))
    if parts := [(part["label"], f"{part['tokens']:,}", *money(part["cost"])) for part in report["context"][:_ROWS]]:
        out.print("", table(("What filled the prompts", "Tokens", "Cost", "Of the bill"), parts))
    if report["advice"]:
        out.print("\nAdvice", style="bold")
    for number, item in enumerate(report["advice"], 1):
        amount = dollars(item["cost"]) if item["cost"] else f"{item['tokens']:,} tokens"
        out.print(printable(f"{number}. {item['title']}: {amount}."), soft_wrap=True)
        out.print(printable(f"   {item['step']}"), soft_wrap=True)


def _headline(total: Json, period: str) -> str:
    calls, bill = counted(total["count"], "call") + period, total["bill"]
    if not bill:
        verb = "Saved" if total["tokensSaved"] >= 0 else "Added"
        return f"{verb} about {abs(total['tokensSaved']):,} input tokens ({abs(total['avgSavingsPct'])}%) on {calls}"
    amount = dollars(abs(bill["saved"]))
    verb = f"Saved about {amount}" if bill["saved"] >= 0 else f"Cost about {amount} more"
    return f"{verb} on {calls}: {abs(bill['savedPct'])}% of the bill, {abs(bill['inputSavedPct'])}% of its input part"


def _details(report: Json) -> Iterable[str]:
    total, usage, latency = report["total"], report["realUsage"], report["latencyMs"]
    if bill := total["bill"]:
        yield "This is an estimate, net of cache effects and retrievals.\n"
        yield f"Bill          {dollars(bill['before'])} without Tersewire, {dollars(bill['after'])} with it"
    else:
        yield "This is an estimate. Subscriptions and unknown models have no price; the setting `prices` adds one.\n"
    yield f"Input tokens  {total['tokensBefore']:,} without, {total['tokensAfter']:,} with"
    if bill and total["unpricedTokensSaved"]:
        yield f"No price      {total['unpricedTokensSaved']:,} of the tokens saved (subscriptions, unknown models)"
    yield f"Cache         {usage['cacheReadTokens']:,} tokens read, {usage['cacheWriteTokens']:,} written"
    if flat := total["atApiPrices"]:
        yield f"Subscription  at API prices, {dollars(flat['before'])} without and {dollars(flat['after'])} with"
    if accounts := [lever(name, each["tokens"], each["saved"]) for name, each in report["levers"].items()]:
        yield f"Cache levers  {', '.join(accounts)}"
    for label, count, cost in (("Retrievals", "retrievals", "retrievalCost"), ("Rebases", "rebases", "rebaseCost")):
        if total[count]:
            yield f"{label:14}{total[count]:,}" + (f", which cost {dollars(bill[cost])}" if bill else "")
    bounds = (f"{name} under {bound:g} ms" for name, bound in latency.items() if bound)
    yield f"Time added    {', '.join([f'mean {total["avgDurationMs"]} ms', *bounds])}"


def _row(name: str, part: Json, whole: Json) -> tuple[str, ...]:
    money = "-", "-"
    if bill := part["bill"]:
        money = (
            dollars(bill["saved"], whole["bill"]["before"]),
            f"{percent(bill['saved'], whole['bill']['inputBefore'])}%",
        )
    return name, f"{part['count']:,}", f"{part['tokensSaved']:,}", *money


def _spender(name: str, part: Json) -> tuple[str, ...]:
    money = (dollars(part["cost"]), dollars(part["bill"]["saved"])) if part["bill"] else ("-", "-")
    return name, f"{part['count']:,}", f"{part['tokensAfter']:,}", *money


def _local(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")
