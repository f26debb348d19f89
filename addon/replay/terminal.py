"""A replay as it shows in the terminal."""

from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from tersewire.addon.analytics.terminal import console, table
from tersewire.addon.analytics.wording import counted, dollars, printable
from tersewire.addon.replay.exchanges import Json

_MOST_FILES_NAMED = 5


def progress_bar() -> Progress:
    columns = "Replaying", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    errors = console(stderr=True)
    return Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)


def print_report(report: Json) -> None:
    out, first = console(), next(iter(report["modes"].values()))
    cost = f"{dollars(first['bill']['before'])} at API prices" if first["bill"] else "no known price"
    calls = f"{counted(report['calls'], 'call')} in {counted(report['files'], 'file')}"
    out.print(f"{calls}: {first['tokensBefore']:,} input tokens, {cost}", style="bold", soft_wrap=True)
    out.print("An estimate of what each mode would have saved, priced with the cache:\n", soft_wrap=True)
    headings = "Mode", "Saved", "Of the bill", "Of its input", "Input tokens", "Cuts"
    out.print(table(headings, (_row(*mode) for mode in report["modes"].items())), "")
    for note in [*report["notes"], *unread(report)]:
        out.print(f"- {note}", soft_wrap=True)


def unread(report: Json) -> list[str]:
    lines = [printable(f"{path} was not used: {why}.") for path, why in report["unread"].items()]
    more = len(lines) - _MOST_FILES_NAMED
    return [*lines[:_MOST_FILES_NAMED], *([f"Nor were {more:,} more; --json names them."] if more > 0 else [])]


def _row(name: str, mode: Json) -> tuple[str, ...]:
    bill = mode["bill"]
    money = (dollars(bill["saved"]), f"{bill['savedPct']}%", f"{bill['inputSavedPct']}%") if bill else ("-",) * 3
    return name, *money, f"{mode['tokensSaved']:,}", "yes" if mode["cuts"] else "no"
