"""How well a plan's limit is shared out: `python tests/bench/limits.py [A FOLDER OF CODEX'S TRANSCRIPTS]`."""

import sys
from datetime import datetime
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.accounts import made_up, shares, work, worst_error
from tersewire.addon.bill import limits, prices
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.replay import codex
from tersewire.addon.replay.lines import JsonLines
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store
from tersewire.addon.wire import plans


def made_up_accounts():
    print("The largest error in each of 60 accounts, in percent of the limit: the median, and the worst")
    for windows, elsewhere in (1, 0), (5, 0), (1, 0.3), (5, 0.3):
        errors = []
        for seed in range(60):
            account = work(made_up(seed, lag=seed % 3), seed, windows, elsewhere)
            (limit,) = account.report()
            causes = limit["causes"] | {"elsewhere": limit["elsewherePct"]}
            errors.append((worst_error(shares(limit), account.truth()), worst_error(causes, account.truth(by=1))))
        by_conversation, by_cause = (f"{median(each):.1f}, {max(each):.1f}" for each in zip(*errors, strict=True))
        print(f"  window {windows}, other use {elsewhere}: conversations {by_conversation}; causes {by_cause}")


def recorded_calls(folder):
    """A recording keeps only the last reading of the limits, so this looks at the reader after each line."""
    calls = {}
    for path in sorted(folder.rglob("*.jsonl")):
        session = codex._Session()
        for line in JsonLines(path, path.stat().st_size):
            session.add(line)
            if session.facts.limits and session.turns and (turn := session.turns[-1]).usage and not turn.is_copy:
                at, reading = session.facts.limits
                call = CallRecord(
                    at, "me", "openai", turn.model, "responses", "off", conversation=path.name, status=200
                )
                call.usages, call.meter = [turn.usage], plans.of_codex(reading, "", at)
                calls.setdefault(turn.id, call)
    return sorted(calls.values(), key=lambda call: call.at)


def transcripts(folder):
    calls, levels, last_at = recorded_calls(folder), [], {}
    print(f"{len(calls):,} calls, {sum(bool(call.meter.readings) for call in calls):,} with a reading")
    settings = LiveSettings(memory_store(), None)
    for call in calls:
        prices.learn(prices.queries_for(call))
        tariff = prices.tariff_of(settings, call.provider, call.model, call.at)
        levels += limits.levels_of(call, call.meter, limits.weighed(tariff[0][1] if tariff else None, call.model))
        last_at |= {round(each.resets_at / 600): call.at for each in call.meter.readings[:1]}
    for at in sorted(last_at.values()):
        for limit in limits.report([level for level in levels if level.last_at <= at], at)[:1]:
            used, ours = limit["usedPct"], sum(each["pct"] for each in limit["conversations"])
            parts = f"{used:3g}% used: {ours:4.1f} ours, {limit['elsewherePct']:4.1f} elsewhere"
            print(f"  {datetime.fromtimestamp(at):%m-%d %H:%M} {limit['window']} {parts}; weights {limit['weights']}")


if __name__ == "__main__":
    transcripts(Path(sys.argv[1])) if sys.argv[1:] else made_up_accounts()
