"""One replay: what was spent, then what each mode would have saved, as the JSON that `--json` prints."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from cachetools import LRUCache

from tersewire.addon.bill.queries import describe
from tersewire.addon.bill.wording import counted
from tersewire.addon.replay.accounts import Account, AccountWithUs, Sums
from tersewire.addon.replay.calls import AS_RECORDED, Call, Job, Reading, is_only_watched
from tersewire.addon.replay.recordings import Json
from tersewire.addon.replay.timeline import File, Timeline
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.plan import Plan
from tersewire.addon.store.amounts import Figures, dollars
from tersewire.addon.wire import plans

type _Payer = tuple[str, bool]  # a client, and whether a plan paid for it

_SESSIONS_REMEMBERED, _MOST_MODELS_NAMED = 5000, 3
_COUNTED = {  # by what the readers note: the thing counted, and the sentence
    "damaged_lines": ("line", "Skipped as damaged or half written: {}."),
    "damaged_captures": ("place", "A capture is damaged in {}; its other calls were used."),
    "no_usage": ("call", "Left out, since no usage was recorded: {}."),
    "compressed_already": ("call", "Captured behind a compressing proxy, so only a further saving shows: {}."),
    "billing_guessed": ("file", "Where Claude Code does not name its credential ({}), an hour's cache means a plan."),
}
_CUTS = "A recording can't show what the model would fetch back after a cut, so a mode that cuts would save less."


class Replay:
    """If a pass is interrupted, `report` has its figures so far. `advance` is told each finished file's size."""

    def __init__(self, timeline: Timeline, job: Job, settings: LiveSettings) -> None:
        self._timeline, self._job, self._settings = timeline, job, settings
        self._recorded: dict[_Payer, Account] = {}
        self._modes: dict[str, tuple[Plan, dict[_Payer, Account]]] = {}
        self._notes = _Notes(job.since)

    def read(self, advance: Callable[[int], None]) -> None:
        for call in self._calls(AS_RECORDED, advance):
            if (payer := (call.client, call.on_plan)) not in self._recorded:
                self._recorded[payer] = Account(self._settings, call.on_plan)
            self._notes.add_call(call, self._recorded[payer].add(call))

    def play(self, mode: str, plan: Plan, advance: Callable[[int], None]) -> None:
        changed: dict[_Payer, Account] = {
            payer: AccountWithUs(self._settings, on_plan=payer[1])
            for payer in self._recorded
            if mode != AS_RECORDED and not plan.skip_reason and not is_only_watched(*payer, plan)
        }
        self._modes[mode or plan.mode] = plan, self._recorded | changed
        for call in self._calls(mode, advance) if changed else ():
            if account := changed.get((call.client, call.on_plan)):
                account.add(call)

    def report(self) -> Json:
        whole, payers = _summed(self._recorded)
        modes = {}
        for name, (plan, accounts) in self._modes.items():
            sums, parts = _summed(accounts)
            for part in parts:
                part["onlyWatched"] = is_only_watched(part["client"], part["billing"] == "plan", plan)
            modes[name] = describe(sums.total) | sums.explanation() | {"cuts": plan.cuts, "payers": parts}
            self._notes.add_mode(plan, sums)
        counts = {"since": self._job.since, "calls": whole.total.calls, "total": describe(whole.total)}
        return counts | whole.explanation() | {"payers": payers, "modes": modes} | self._notes.report()

    def _calls(self, mode: str, advance: Callable[[int], None]) -> Iterator[Call]:
        def on_file(file: File, reading: Reading) -> None:
            _, size, name = file
            if reading.problem:
                self._notes.unread[name] = reading.problem
            elif mode == AS_RECORDED:
                self._notes.add_file(reading)
            advance(size)

        return self._timeline.calls(replace(self._job, mode=mode), on_file)


def _summed(accounts: dict[_Payer, Account]) -> tuple[Sums, list[Json]]:
    parts = sorted(((each.sums(), payer) for payer, each in accounts.items()), key=lambda x: -x[0].total.bill_before)
    return sum((sums for sums, _ in parts), Sums()), [
        {"client": client, "billing": "plan" if on_plan else "key", **describe(sums.total)}
        | {"levers": sums.explanation()["levers"]}
        for sums, (client, on_plan) in parts
    ]


class _Notes:
    """What a replay estimated, skipped or learned on the side, counted and put into words."""

    def __init__(self, since: float) -> None:
        self._since = since
        self.unread: dict[str, str] = {}
        self._counts = Counter[str]()
        self._unpriced = Counter[str]()
        self._estimated: dict[str, Figures] = {}
        self._limits: dict[str, tuple[float, plans.Reading]] = {}
        self._of_modes: dict[str, None] = {}
        # A client's own total runs on through a resume and a fork, under the time at which it began.
        self._own_totals: LRUCache[float, float] = LRUCache(_SESSIONS_REMEMBERED)
        self._totalled_from: LRUCache[str, float] = LRUCache(_SESSIONS_REMEMBERED)
        self._theirs = self._ours = 0.0

    def add_file(self, reading: Reading) -> None:
        facts = reading.facts
        self._counts["files" if reading.calls else "elsewhere" if reading.is_elsewhere else "empty"] += 1
        self._counts += facts.noted
        for began, total in facts.own_totals.items():
            if began >= self._since:
                self._theirs += max(total - (known := self._own_totals.get(began, 0)), 0)
                self._own_totals[began] = max(total, known)
                self._totalled_from.setdefault(facts.session, began)
        if facts.limits:
            at, limits = facts.limits
            for each in plans.of_codex(limits, "", at).readings:
                self._limits[each.window] = max((at, each), self._limits.get(each.window, (0, each)))

    def add_call(self, call: Call, figures: Figures) -> None:
        if call.is_estimate:
            kind = "compactions" if call.measure.call.compacts else "calls"
            self._estimated[kind] = self._estimated.get(kind, Figures()) + figures
        if not figures.priced:
            self._unpriced[call.measure.call.model or "unnamed"] += 1
        if call.at >= self._totalled_from.get(call.session, call.at + 1):
            self._ours += figures.bill_after

    def add_mode(self, plan: Plan, sums: Sums) -> None:
        for why, tally in sums.tallies["call_skipped"].items():
            if why != "off":
                self._of_modes[f"Left as they were ({why.replace('_', ' ')}): {counted(tally.count, 'call')}."] = None
        if plan.cuts:
            self._of_modes[_CUTS] = None

    def report(self) -> Json:
        counts = self._counts
        skipped = {"damagedLines": counts["damaged_lines"], "callsWithoutUsage": counts["no_usage"]}
        return {
            "files": counts["files"],
            "skipped": skipped | {"filesWithoutCalls": counts["empty"], "filesNotAskedFor": counts["elsewhere"]},
            "estimated": {
                kind: {"count": each.calls, "cost": round(each.bill_after, 6)} for kind, each in self._estimated.items()
            },
            "limits": [
                {"window": each.window, "usedPct": each.used, "resetsAt": each.resets_at, "at": at}
                for at, each in self._limits.values()
            ],
            "notes": [*self._sentences(), *self._of_modes],
            "unread": self.unread,
        }

    def _sentences(self) -> list[str]:
        notes = []
        if each := self._estimated.get("compactions"):
            what = counted(each.calls, "compaction")
            notes.append(f"No usage was recorded for {what}; {dollars(each.bill_after)} above is our estimate of that.")
        if each := self._estimated.get("calls"):
            what = f"{counted(each.calls, 'call')}; {dollars(each.bill_after)}"
            notes.append(f"No usage was recorded for {what} above is our estimate, as if cached and without output.")
        if self._unpriced:
            models = ", ".join(name for name, _ in self._unpriced.most_common(_MOST_MODELS_NAMED))
            what = counted(self._unpriced.total(), "call")
            notes.append(f"No price is known for {what} ({models}). The setting `prices` adds one.")
        if self._theirs:
            sums = f"{dollars(self._theirs)}, where we count {dollars(self._ours, self._theirs)}"
            notes.append(f"For the sessions that have one, Claude Code's own total is {sums}.")
        for name, (thing, sentence) in _COUNTED.items():
            if self._counts[name]:
                notes.append(sentence.format(counted(self._counts[name], thing)))
        return notes
