"""The analytics as `tersewire stats` prints them."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from rich import box
from rich.console import Console
from rich.table import Table

from tersewire.addon.analytics.figures import percent
from tersewire.addon.analytics.queries import Json
from tersewire.addon.analytics.wording import counted, dollars, printable

_ROWS = 12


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
    for title, key in (
        ("Engine", "byEngine"),
        ("Mode", "byMode"),
        ("Combo", "byCompressionCombo"),
        ("Model", "byModel"),
    ):
        if report[key]:
            parts = list(report[key].items())[:_ROWS]
            rows = (_row(name, part, report["total"] if key == "byEngine" else part) for name, part in parts)
            out.print("", table((title, "Calls", "Tokens saved", "Saved", "Of input bill"), rows))
    if report["bySkipReason"]:
        skips = (f"{reason.replace('_', ' ')} ({count:,})" for reason, count in report["bySkipReason"].items())
        out.print(f"\nSent as they came: {', '.join(skips)}", soft_wrap=True)
    if report["faults"]:
        out.print("\nFaults (`tersewire doctor` names the fixes):", style="yellow")
    for fault in report["faults"]:
        times = f"{counted(fault['count'], 'time')}, last at {_local(fault['lastAt'])}"
        out.print(printable(f"  {fault['kind']}, {times}: {fault['detail']}"), soft_wrap=True)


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
    for label, count, cost in (("Retrievals", "retrievals", "retrievalCost"), ("Rebases", "rebases", "rebaseCost")):
        if total[count]:
            yield f"{label:14}{total[count]:,}" + (f", which cost {dollars(bill[cost])}" if bill else "")
    bounds = (f"{name} under {bound:g} ms" for name, bound in latency.items() if bound)
    yield f"Time added    {', '.join([f'mean {total["avgDurationMs"]} ms', *bounds])}"


def _row(name: str, part: Json, whole: Json) -> tuple[str, ...]:
    money = "-", "-"
    if bill := part["bill"]:
        money = dollars(bill["saved"]), f"{percent(bill['saved'], whole['bill']['inputBefore'])}%"
    return name, f"{part['count']:,}", f"{part['tokensSaved']:,}", *money


def _local(moment: float) -> str:
    return datetime.fromtimestamp(moment).strftime("%Y-%m-%d %H:%M")
