"""Monthly budgets. The accountant reads the month's spend from the store, so a call's check needs only memory."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from tersewire.addon.analytics.wording import dollars
from tersewire.addon.store.figures import EVERYONE, FigureStore

if TYPE_CHECKING:
    from tersewire.addon.settings.model import Budgets


@dataclass(frozen=True, slots=True)
class Standing:
    kind: str  # person or project
    name: str
    limit: float
    spent: float


@dataclass(frozen=True, slots=True)
class Overrun:
    message: str
    refuse: bool


def standings(figures: FigureStore, budgets: "Budgets", now: float) -> list[Standing]:
    """Of each person and project that has a budget, in this calendar month. Raises StoreError."""
    if not budgets.people and not budgets.projects:
        return []
    month = datetime.fromtimestamp(now, UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    by = figures.totals(EVERYONE, int(month.timestamp()), ("principal", "project"))
    found = []
    for kind, spenders, limits in (
        ("person", by["principal"], budgets.people),
        ("project", by["project"], budgets.projects),
    ):
        spent: dict[str, float] = dict.fromkeys(map(str.casefold, limits), 0)
        for name, sums in spenders.items():
            spent[name.casefold()] = spent.get(name.casefold(), 0) + sums.bill_after
        folded = {name.casefold(): limit for name, limit in limits.items()}
        for name, amount in spent.items():
            if name not in ("", "*") and (limit := folded.get(name, folded.get("*"))) is not None:
                found.append(Standing(kind, name, limit, round(amount, 6)))
    return found


def overruns(figures: FigureStore, budgets: "Budgets", now: float) -> dict[tuple[str, str], Overrun]:
    """By kind and name, in lower case. Raises StoreError."""
    return {
        (each.kind, each.name): Overrun(
            f"The {each.kind} {each.name} has spent {dollars(each.spent)} "
            f"of a monthly budget of {dollars(each.limit)}.",
            budgets.refuse,
        )
        for each in standings(figures, budgets, now)
        if each.spent >= each.limit
    }
