"""A replay as it shows in the terminal."""

from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from tersewire.addon.analytics.terminal import console, print_explanation, table
from tersewire.addon.analytics.wording import counted, dollars, printable
from tersewire.addon.replay.recordings import Json

_MOST_FILES_NAMED = 5


def progress_bar() -> Progress:
    columns = "Replaying", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    errors = console(stderr=True)
    return Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)


def print_report(report: Json) -> None:
    out, first = console(), report["total"]
    cost = f"{dollars(first['bill']['before'])} at API prices" if first["bill"] else "no known price"
    calls = f"{counted(report['calls'], 'call')} in {counted(report['files'], 'file')}"
    out.print(f"{calls}: {first['tokensBefore']:,} input tokens, {cost}", style="bold", soft_wrap=True)
    print_explanation(out, report)
    out.print("\nAn estimate of what each mode would have saved, with its pauses and the cache:\n", soft_wrap=True)
    headings = "Mode", "Saved", "Of the bill", "By the cache", "Tokens saved", "Cuts"
    out.print(table(headings, (_row(*mode) for mode in report["modes"].items())), "")
    for note in [*report["notes"], *unread(report)]:
        out.print(f"- {note}", soft_wrap=True)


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
