"""Monthly budgets. The accountant keeps the month's spend in memory, so a call's check waits for nothing."""

import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from tersewire.addon.settings.model import Budgets
from tersewire.addon.settings.patterns import matches, specificity
from tersewire.addon.store import Store, StoreError
from tersewire.addon.store.amounts import Figures, dollars
from tersewire.addon.store.figures import EVERYONE, FigureStore

type Spent = defaultdict[tuple[str, str], float]  # dollars, by kind and name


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
    is_cap: bool = False  # that of one `run`


class Spending:
    """What the store last knew of the month, and this process's calls since. So budgets hold while it is away.

    `overrun` may be called from anywhere. The rest is for one thread.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._month = _month_of(time.time())
        self._spent: Spent = defaultdict(float)
        self._unpriced: set[tuple[str, str, str]] = set()
        self._overruns: dict[tuple[str, str], Overrun] = {}

    def count(self, principal: str, project: str, model: str, figures: Figures, subscription: bool) -> None:
        """Each call, as soon as it is priced."""
        self._spent["person", principal] += figures.bill_after
        self._spent["project", project] += figures.bill_after
        if figures.measured and not figures.priced and not subscription:
            self._unpriced.add((principal, project, model))

    def check(self, budgets: Budgets, all_is_stored: bool) -> None:
        """Once all that was counted is in the store, its figures hold those calls and the other replicas' too."""
        if (month := _month_of(time.time())) != self._month:
            self._month, self._spent = month, defaultdict(float)
        if all_is_stored:
            with suppress(StoreError):  # the store has counted it as a fault
                self._spent = _stored(self._store.figures, budgets, month)
        known, self._overruns = self._overruns, _overruns(self._spent, budgets)
        for key in self._overruns.keys() - known.keys():
            self._store.faults.report("over_budget", self._overruns[key].message)
        while self._unpriced:
            principal, project, model = self._unpriced.pop()
            if limit_of(principal, budgets.people) is not None or limit_of(project, budgets.projects) is not None:
                message = f"No price is known for {model}, so {principal}'s calls to it count towards no budget"
                self._store.faults.report("budget_unpriced", message)

    def overrun(self, principal: str, project: str) -> Overrun | None:
        found = self._overruns
        return found.get(("person", principal.casefold())) or found.get(("project", project.casefold()))


def limit_of(name: str, limits: Mapping[str, float]) -> float | None:
    """That of the name itself, or else of the longest pattern that fits it."""
    return _Limits(limits).of(name)


def standings(figures: FigureStore, budgets: Budgets, now: float) -> list[Standing]:
    """Of each person and project that has a budget, in this calendar month. Raises StoreError."""
    return _standings(_stored(figures, budgets, _month_of(now)), budgets)


class _Limits:
    def __init__(self, limits: Mapping[str, float]) -> None:
        self.names = [name for name in limits if "*" not in name]
        self._by_name = {name.casefold(): limits[name] for name in self.names}
        patterns = sorted((name for name in limits if "*" in name), key=specificity, reverse=True)
        self._by_pattern = {pattern: limits[pattern] for pattern in patterns}

    def of(self, name: str) -> float | None:
        fitting = (limit for pattern, limit in self._by_pattern.items() if name and matches(pattern, name))
        return self._by_name.get(name.casefold(), next(fitting, None))


def _month_of(moment: float) -> int:
    return int(
        datetime.fromtimestamp(moment, UTC).replace(day=1, hour=0, minute=0, second=0, microsecond=0).timestamp()
    )


def _stored(figures: FigureStore, budgets: Budgets, month: int) -> Spent:
    spent: Spent = defaultdict(float)
    if budgets.people or budgets.projects:
        by = figures.totals(EVERYONE, month, ("principal", "project"))
        spent |= {("person", name): sums.bill_after for name, sums in by["principal"].items()}
        spent |= {("project", name): sums.bill_after for name, sums in by["project"].items()}
    return spent


def _standings(spent: Spent, budgets: Budgets) -> list[Standing]:
    found = []
    for kind, limits in (("person", _Limits(budgets.people)), ("project", _Limits(budgets.projects))):
        spenders = {name: amount for (each, name), amount in spent.items() if each == kind}
        # Letter case does not tell budgets apart. Each is named as its calls name it, so that it leads to them.
        names = {name.casefold(): name for name in (*limits.names, *spenders)}
        sums = dict.fromkeys(names, 0.0)
        for name, amount in spenders.items():
            sums[name.casefold()] += amount
        for key, name in names.items():
            if (limit := limits.of(name)) is not None:
                found.append(Standing(kind, name, limit, round(sums[key], 6)))
    return found


def _overruns(spent: Spent, budgets: Budgets) -> dict[tuple[str, str], Overrun]:
    return {
        (each.kind, each.name.casefold()): Overrun(
            f"The {each.kind} {each.name} has spent {dollars(each.spent)} "
            f"of a monthly budget of {dollars(each.limit)}.",
            budgets.refuse,
        )
        for each in _standings(spent, budgets)
        if each.spent >= each.limit
    }
