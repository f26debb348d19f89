"""Sends recorded calls down the proxy's own path, once for each mode, and adds up what each would have saved."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from tersewire.addon.bill import prices
from tersewire.addon.bill.queries import describe
from tersewire.addon.conversation.request import Request
from tersewire.addon.replay import sources
from tersewire.addon.replay.billing import Billing, Lifetimes
from tersewire.addon.replay.offline import Rehearsal
from tersewire.addon.replay.recordings import Json, RecordedCall, UnreadableError
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.plan import Plan
from tersewire.addon.wire.format import MALFORMED
from tersewire.addon.wire.transcript import Reply

_AS_RECORDED = "off"
_CUTS = "A recording can't show what the model would fetch back after a cut, so a mode that cuts would save less."


class ModeComparison:
    def __init__(self, settings: LiveSettings, plans: Mapping[str, Plan]) -> None:
        self._plans, self._stack = plans, ExitStack()
        plans = {_AS_RECORDED: settings.state().planner.plan_named(_AS_RECORDED), **plans}
        self._rehearsals = {name: self._stack.enter_context(Rehearsal(settings, plan)) for name, plan in plans.items()}
        self._bills = {name: Billing(settings) for name in plans}
        self._seen: set[str] = set()
        self._lacks: dict[str, None] = {}
        self._skipped: Counter[str] = Counter()
        self._files = 0
        self._unread: dict[str, str] = {}

    def close(self) -> None:
        self._stack.close()

    def add_file(self, path: Path, advance: Callable[[float], None]) -> None:
        """`advance` is told each further share of the file that is done."""
        try:
            recording = sources.read(path)
        except (UnreadableError, OSError) as error:
            self._unread[str(path)] = getattr(error, "strerror", None) or str(error)
            return advance(1)
        self._files += 1
        self._lacks |= dict.fromkeys(recording.lacks)
        for call in recording.calls:
            if not call.id or call.id not in self._seen:
                self._seen.add(call.id)
                self._add(call)
            advance(1 / recording.count)
        return None

    def report(self) -> Json:
        recorded = self._bills[_AS_RECORDED]
        first = recorded.total
        modes = {
            name: describe(replace(self._bills[name].total, measured=first.measured))
            | self._bills[name].explanation()
            | {"cuts": plan.cuts}
            for name, plan in self._plans.items()
        }
        notes = list(self._lacks)
        if guessed := first.calls - first.measured:
            notes.append(
                f"Calls with no recorded usage ({guessed:,}) are priced as if the cache worked, without output."
            )
        if unpriced := first.calls - first.priced:
            notes.append(f"Calls to a model with no known price ({unpriced:,}) count in tokens only; see `prices`.")
        notes += [
            f"Calls left as they were ({count:,}): {why.replace('_', ' ')}." for why, count in self._skipped.items()
        ]
        if any(plan.cuts for plan in self._plans.values()):
            notes.append(_CUTS)
        counts = {"files": self._files, "calls": first.calls, "total": describe(first)}
        return {**counts, **recorded.explanation(), "modes": modes, "notes": notes, "unread": self._unread}

    def _add(self, call: RecordedCall) -> None:
        request, clients, reasons = Request(call.endpoint, call.content, at=call.at), None, set()
        baseline = call.usage
        for name, rehearsal in self._rehearsals.items():
            rewrite, bill = rehearsal.rewrite(request), self._bills[name]
            ours = Lifetimes.of(rewrite)
            if clients is None:  # as recorded comes first, so the other modes know the model's prices
                clients = ours
                prices.learn(prices.queries_for(rewrite.record))
            measure = bill.measure(rewrite.record, baseline, clients, ours if call.usage else clients)
            with suppress(*MALFORMED):
                usage = measure.call.usages[0] if call.usage else None
                rehearsal.note_reply(rewrite, replace(call.reply or Reply(), usage=usage))
            measure.call.cache = rewrite.record.cache
            bill.add(measure)
            baseline = baseline or measure.trail.usage  # with none recorded, all modes start from the same guess
            reasons.add(rewrite.record.skip_reason)
        self._skipped.update(reasons - {"", "off"})
