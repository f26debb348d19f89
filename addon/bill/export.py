"""The spend as CSV, for a spreadsheet."""

import csv
from datetime import UTC, datetime
from io import StringIO

from tersewire.addon.bill.queries import describe, start_of
from tersewire.addon.bill.wording import printable
from tersewire.addon.store import Store
from tersewire.addon.store.amounts import SPEND
from tersewire.addon.store.figures import EVERYONE

_COUNTS = {"calls": "count", "input_tokens": "tokensAfter", "output_tokens": "outputTokens"}


def spend_csv(store: Store, since: str = "all", principal: str = EVERYONE) -> str:
    """A row for each day (UTC), person and project. Raises StoreError, and ValueError for a wrong `since`."""
    out = StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_MINIMAL)
    writer.writerow(["day", "person", "project", *_COUNTS, "cost", *SPEND, "saved"])
    for day, person, project, figures in store.figures.by_day_and_project(principal, start_of(since)):
        sums = describe(figures)
        money = (f"{amount + 0.0:.6f}" for amount in (figures.bill_after, *sums["spend"].values(), figures.saved))
        labels = datetime.fromtimestamp(day, UTC).date(), _as_text(person), _as_text(project)
        writer.writerow([*labels, *(sums[key] for key in _COUNTS.values()), *money])
    return out.getvalue()


def _as_text(name: str) -> str:
    """A spreadsheet reads a cell that does not start with a letter as a formula, a number or a date.

    In some languages it also splits cells at semicolons.
    """
    first, *rest = printable(name).split(";")
    return ";".join(part if not part or part[0].isalpha() else f"'{part}" for part in (first, *rest))
