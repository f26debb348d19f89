"""Sends recorded calls down the proxy's own path, once for each mode, and adds up what each would have saved."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from tersewire.addon.conversation.request import Request
from tersewire.addon.replay import sources
from tersewire.addon.replay.billing import Billing
from tersewire.addon.replay.exchanges import Exchange, Json, UnreadableError
from tersewire.addon.replay.offline import Rehearsal
from tersewire.addon.settings import LiveSettings
from tersewire.addon.settings.plan import Plan
from tersewire.addon.wire.format import MALFORMED

_CUTS = "A recording can't show what the model would fetch back after a cut, so a mode that cuts would save less."


class Comparison:
    def __init__(self, settings: LiveSettings, plans: Mapping[str, Plan]) -> None:
        self._plans, self._stack = plans, ExitStack()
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
        for exchange in recording.exchanges:
            if not exchange.id or exchange.id not in self._seen:
                self._seen.add(exchange.id)
                self._add(exchange)
            advance(1 / recording.calls)
        return None

    def report(self) -> Json:
        modes = {name: bill.report() | {"cuts": self._plans[name].cuts} for name, bill in self._bills.items()}
        first = next(iter(self._bills.values())).total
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
        return {"files": self._files, "calls": first.calls, "modes": modes, "notes": notes, "unread": self._unread}

    def _add(self, exchange: Exchange) -> None:
        reasons = set()
        for name, rehearsal in self._rehearsals.items():
            rewrite = rehearsal.rewrite(Request(exchange.endpoint, exchange.content, at=exchange.at))
            if exchange.reply:
                with suppress(*MALFORMED):
                    rehearsal.note_reply(rewrite, exchange.reply)
            self._bills[name].add(self._bills[name].measure(rewrite.record, exchange.usage, 300, 300))
            reasons.add(rewrite.record.skip_reason)
        self._skipped.update(reasons - {"", "off"})
