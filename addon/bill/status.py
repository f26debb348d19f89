"""What `tersewire status` prints. Each proxy notes it in a small file, since opening the store would take too long."""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tersewire.addon.bill.limits_wording import clock, day, name_of
from tersewire.addon.wire.plans import Meter, Reading, window_parts

if TYPE_CHECKING:
    from tersewire.addon.bill.records import CallRecord

FILE_NAME = "status.json"
_MOST_CONVERSATIONS = 50
_LARGEST_NUMBER = 2**34  # as a time, in the year 2514


class _Latest(NamedTuple):
    """A conversation's last call."""

    at: float
    session: str
    cache_seconds: float
    meter: Meter | None


class Board:
    """This process's conversations. Not thread-safe."""

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / FILE_NAME
        self._latest: dict[str, _Latest] = {}

    def note(self, calls: Iterable["CallRecord"]) -> None:
        for call in calls:
            if call.failed and call.meter:  # as when the limit is reached
                self._latest[""] = _Latest(call.at, "", 0, call.meter)
            elif call.own and not call.failed and (refreshed := self._latest.get(call.conversation)):
                self._latest[call.conversation] = refreshed._replace(at=call.at)
            elif not (call.own or call.failed):
                self._latest[call.conversation] = _Latest(
                    call.at, call.session, call.cache.lifetime_seconds, call.meter
                )
        self._latest = _newest(self._latest)

    def save(self, dollars_today: float, now: float) -> None:
        """Other proxies write here too. What is lost in a race with one comes back at the next call."""
        conversations = _newest(_read(self._path)[1], self._latest)
        draft = self._path.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            text = json.dumps({"spent": {day(now): dollars_today}, "conversations": conversations})
            try:
                draft.write_text(text, encoding="utf-8")
                draft.replace(self._path)
            finally:
                draft.unlink(missing_ok=True)


def line(data_dir: Path, session: str, now: float) -> str:
    """Of the client's session or, if none is given, of the conversation that was used last."""
    spent, conversations = _read(data_dir / FILE_NAME)
    calls = list(conversations.values())
    own = [call for call in calls if not session or call.session == session]
    meter = next((call.meter for call in own or calls), None)
    # The account may have been used since, in another session.
    meter = meter and next(call.meter for call in calls if call.meter and call.meter.account == meter.account)
    today, parts = f"${spent.get(day(now), 0):,.2f} today", list[str]()
    for window, used, resets_at in sorted(meter.readings, key=lambda each: window_parts(each[0])) if meter else ():
        if resets_at > now:
            reset = f", resets {clock(resets_at, now)}" if not parts or used >= 80 else ""
            parts.append(f"{name_of(window)}: {used:g}%{reset}")
    if meter and meter.overage and all(reading.resets_at > now for reading in meter.readings):
        parts.insert(0, f"PAID OVERAGE: {today}")
    parts = parts or ["limits have reset" if meter and meter.readings else today]
    if cached := next((call for call in own if call.cache_seconds), None):
        parts.append(_warmth(cached.at + cached.cache_seconds - now))
    return " | ".join(parts)


def _warmth(seconds: float) -> str:
    if seconds <= 0:
        return "cache cold"
    if seconds < 60:
        return f"cache warm for {seconds:.0f} s"
    return f"cache warm for {seconds // 60:.0f} min" if seconds < 7200 else f"cache warm for {seconds // 3600:.0f} h"


def _newest(*sources: Mapping[str, _Latest]) -> dict[str, _Latest]:
    """The newest first."""
    found: dict[str, _Latest] = {}
    for id_, latest in sorted((item for source in sources for item in source.items()), key=lambda item: -item[1].at):
        if len(found) < _MOST_CONVERSATIONS:
            found.setdefault(id_, latest)
    return found


def _read(path: Path) -> tuple[dict[str, float], dict[str, _Latest]]:
    """A file that is missing or damaged says nothing, and the next call replaces it."""

    def number(given: Any) -> float:
        if not abs(given) < _LARGEST_NUMBER:
            raise ValueError(given)
        return float(given)

    def meter_of(account: str, readings: list[Any], overage: bool) -> Meter:
        known = (Reading(name, number(used), int(number(end))) for name, used, end in readings if window_parts(name))
        return Meter(account, tuple(known), overage)

    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        saved = json.loads(path.read_bytes())
        return {date: number(amount) for date, amount in saved["spent"].items()}, {
            id_: _Latest(number(at), session, number(seconds), meter_of(*meter) if meter else None)
            for id_, (at, session, seconds, meter) in saved["conversations"].items()
        }
    return {}, {}
