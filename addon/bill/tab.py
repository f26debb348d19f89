"""What this process's calls have come to: its cap, what its user must hear at once, and the last line of `run`."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from cachetools import LRUCache

from tersewire.addon.access.budgets import Overrun
from tersewire.addon.bill import limits_wording, wording
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.store.amounts import Figures, Tallies, Tally, dollars
from tersewire.addon.store.figures import Batch
from tersewire.addon.store.keys import OWNER

_IN_LAST_LINE = ("lever", "own_call", "call_failed", "step_failed")
_MOST_REMEMBERED = 10_000

logger = logging.getLogger(__name__)


class Tab:
    """Not thread-safe, but for `overrun`, `total` and `subscribers`."""

    def __init__(self) -> None:
        self.cap: float | None = None  # dollars
        self.say: Callable[[str], None] = logger.warning
        self.total = Figures()
        self.subscribers: frozenset[str] = frozenset()
        self._on_a_plan: LRUCache[str, bool] = LRUCache(_MOST_REMEMBERED)  # conversations
        self._tallies: Tallies = defaultdict(dict)
        self._overage = 0.0
        self._said: LRUCache[tuple[str, ...], bool] = LRUCache(_MOST_REMEMBERED)

    def add(self, batch: Batch, calls: Iterable[tuple[CallRecord, Figures]]) -> None:
        self.total += batch.total()
        for (_, _, kind, name), tally in batch.tallies.items():
            if kind in _IN_LAST_LINE:
                self._tallies[kind][name] = self._tallies[kind].get(name, Tally()) + tally
        for call, figures in calls:
            if call.meter:
                self._on_a_plan[call.conversation], self.subscribers = True, self.subscribers | {call.principal}
                self._overage += figures.bill_after
            if self.cap is None or call.failed or figures.priced:
                continue
            if call.subscription:
                self._say_once("A subscription's calls cost no money, so --max-dollars counts only paid overage.")
            else:
                self._say_once(f"No price is known for {call.model}, so --max-dollars can't count it. Set `prices`.")

    def warn_of_overage(self, call: CallRecord) -> None:
        """It needs no price, so it need not wait for one. It is said again after each time that a window resets."""
        if (meter := call.meter) and meter.overage and not call.failed:
            whose = "Your" if call.principal == OWNER.principal else f"{call.principal}'s"
            line = f"{whose} plan is used up. Calls are now paid overage, at API prices."
            spent = [reading for reading in meter.readings if reading.used >= 100]
            if until := max((reading.resets_at for reading in spent), default=0):
                line += f" It resets {limits_wording.clock(until, call.at)}."
            self._say_once(line, call.principal, meter.account, str(round(until / 3600)))

    def overrun(self) -> Overrun | None:
        if self.cap is None or (spent := self.total.bill_after) < self.cap:
            return None
        sums = f"This run has spent {dollars(spent)}, and --max-dollars is {self.cap:g}."
        return Overrun(f"{sums} Start it again to go on.", refuse=True, is_cap=True)

    def last_line(self, limits: Sequence[Mapping[str, Any]], faults: dict[str, int], now: float) -> str:
        tallies, total = self._tallies, self.total
        failed = {status: tally.count for status, tally in tallies["call_failed"].items()}
        if failed_steps := sum(tally.count for tally in tallies["step_failed"].values()):
            faults = faults | {"engine_failed": failed_steps}
        sentences = [limits_wording.of_run(limits, self._on_a_plan, now)]
        if not (total.calls or self.overrun()):
            sentences.append("no calls to a provider were seen.")
        elif total.calls > sum(failed.values()) or total.priced:
            sentences.append(f"{wording.spend_and_saving(total)}.")
            if levers := wording.levers(tallies["lever"], tallies["own_call"].get("refreshes")):
                sentences.append(f"In that, {levers}.")
        sentences += wording.doubts(total.estimated, total.unpriced if total.priced else 0)
        if self._overage:
            sentences.append(f"Paid overage: {dollars(self._overage)}.")
        if self.overrun():
            sentences.append(f"It reached --max-dollars {self.cap:g}, past which calls are refused.")
        if failed:
            sentences.append(f"{wording.failures(failed)}.")
        if faults:
            named = ", ".join(wording.fault(*item) for item in faults.items())
            sentences.append(f"Faults: {named}; see `tersewire doctor`.")
        return " ".join(["Tersewire:", *filter(None, sentences)])

    def _say_once(self, line: str, *occasion: str) -> None:
        if (key := occasion or (line,)) not in self._said:
            self._said[key] = True
            self.say(wording.printable(f"Tersewire: {line}"))
