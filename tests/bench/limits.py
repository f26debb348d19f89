"""How well a plan's limit is shared out: `python tests/bench/limits.py [A FOLDER OF CODEX'S TRANSCRIPTS]`."""

import json
import re
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.accounts import made_up, shares, work, worst_error
from tersewire.addon.bill import limits, prices
from tersewire.addon.bill.records import CallRecord
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import memory_store
from tersewire.addon.wire import plans
from tersewire.addon.wire.usage import Usage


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
    calls = {}
    for path in sorted(folder.rglob("*.jsonl")):
        model = ""
        for line in path.read_bytes().splitlines():
            event = {"payload": {}}
            with suppress(ValueError):  # two writers may have shared a line
                event = json.loads(line) if re.search(rb'"(turn_context|token_count)"', line[:200]) else event
            model = event["payload"].get("model", model)
            if event["payload"].get("info"):
                info, at = event["payload"]["info"], datetime.fromisoformat(event["timestamp"]).timestamp()
                last, read = info["last_token_usage"], info["last_token_usage"]["cached_input_tokens"]
                call = CallRecord(at, "me", "openai", model, "responses", "off", conversation=path.name, status=200)
                call.usages = [Usage(last["input_tokens"] - read, read, output=last["output_tokens"])]
                call.meter = plans.of_codex(event["payload"].get("rate_limits") or {}, "", at)
                calls.setdefault(json.dumps(info), call)  # a fork copies its parent's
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
