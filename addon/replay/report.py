"""One replay: what was spent, then what each mode would have saved, as the JSON that `--json` prints."""

from collections.abc import Callable
from dataclasses import replace

from tersewire.addon.bill.queries import describe
from tersewire.addon.replay.accounts import Account, AccountWithUs, Sums
from tersewire.addon.replay.calls import AS_RECORDED, Job, Reading, is_only_watched
from tersewire.addon.replay.notes import Notes
from tersewire.addon.replay.recordings import Json
from tersewire.addon.replay.timeline import File, Timeline
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.plan import Plan

type _Payer = tuple[str, bool]  # a client, and whether a plan paid for it


class Replay:
    """If a pass is interrupted, `report` has its figures so far. `advance` is told each finished file's size."""

    def __init__(self, timeline: Timeline, job: Job, settings: LiveSettings) -> None:
        self._timeline, self._job, self._settings = timeline, job, settings
        self._recorded: dict[_Payer, Account] = {}
        self._modes: dict[str, tuple[Plan, dict[_Payer, Account]]] = {}
        self.notes = Notes()

    def read(self, advance: Callable[[int], None]) -> None:
        def on_file(file: File, reading: Reading) -> None:
            self.notes.add_file(file[2], reading, self._job.since)
            advance(file[1])

        for call in self._timeline.calls(self._job, on_file):
            if (payer := (call.client, call.on_plan)) not in self._recorded:
                self._recorded[payer] = Account(self._settings, call.on_plan)
            self.notes.add_call(call, self._recorded[payer].add(call))

    def play(self, mode: str, plan: Plan, advance: Callable[[int], None]) -> None:
        def on_file(file: File, reading: Reading) -> None:
            if reading.problem:
                self.notes.unread[file[2]] = reading.problem
            advance(file[1])

        changed: dict[_Payer, Account] = {
            payer: AccountWithUs(self._settings, on_plan=payer[1])
            for payer in self._recorded
            if mode != AS_RECORDED and not plan.skip_reason and not is_only_watched(*payer, plan)
        }
        self._modes[mode or plan.mode] = plan, self._recorded | changed
        for call in self._timeline.calls(replace(self._job, mode=mode), on_file) if changed else ():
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
            self.notes.add_mode(plan, sums)
        counts = {"since": self._job.since, "calls": whole.total.calls, "total": describe(whole.total)}
        return counts | whole.explanation() | {"payers": payers, "modes": modes} | self.notes.report()


def _summed(accounts: dict[_Payer, Account]) -> tuple[Sums, list[Json]]:
    parts = sorted(((each.sums(), payer) for payer, each in accounts.items()), key=lambda x: -x[0].total.bill_before)
    return sum((sums for sums, _ in parts), Sums()), [
        {"client": client, "billing": "plan" if on_plan else "key", **describe(sums.total)}
        | {"levers": sums.explanation()["levers"]}
        for sums, (client, on_plan) in parts
    ]
