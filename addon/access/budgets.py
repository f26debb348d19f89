"""Monthly budgets. The accountant reads the month's spend from the store, so a call's check needs only memory."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from tersewire.addon.bill.wording import dollars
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


def limit_of(name: str, limits: dict[str, float]) -> float | None:
    folded = _folded(limits)
    return folded.get(name.casefold(), folded.get("*"))


def _folded(limits: dict[str, float]) -> dict[str, float]:
    return {name.casefold(): limit for name, limit in limits.items()}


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
        # Letter case does not tell budgets apart. Each is named as its calls name it, so that it leads to them.
        names = {name.casefold(): name for name in (*limits, *spenders)}
        spent = dict.fromkeys(names, 0.0)
        for name, sums in spenders.items():
            spent[name.casefold()] += sums.bill_after
        folded = _folded(limits)
        for key, name in names.items():
            if name not in ("", "*") and (limit := folded.get(key, folded.get("*"))) is not None:
                found.append(Standing(kind, name, limit, round(spent[key], 6)))
    return found


def overruns(figures: FigureStore, budgets: "Budgets", now: float) -> dict[tuple[str, str], Overrun]:
    """By kind and name, in lower case. Raises StoreError."""
    return {
        (each.kind, each.name.casefold()): Overrun(
            f"The {each.kind} {each.name} has spent {dollars(each.spent)} "
            f"of a monthly budget of {dollars(each.limit)}.",
            budgets.refuse,
        )
        for each in standings(figures, budgets, now)
        if each.spent >= each.limit
    }
