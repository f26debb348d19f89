"""The time of the dashboard's overview with a million calls recorded, and what accounting costs the proxy.

The calls are spread over 30 days, where totals are still hourly, and go through the product's own writer. Nothing is
tidied away first, so all million rows are in the file.
"""

import json
import random
import statistics
import tempfile
import time
import urllib.request
from contextlib import closing
from pathlib import Path

from tersewire.addon.analytics.estimate import Estimate
from tersewire.addon.analytics.figures import Figures
from tersewire.addon.analytics.records import CallRecord, Change, Decided
from tersewire.addon.analytics.tables import Batch
from tersewire.addon.control.port import ControlPort
from tersewire.addon.runtime import Runtime
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Block
from tersewire.engines.pipeline import Compressed, StepReport

CALLS = 1_000_000
ENGINES = ("lite", "rtk", "accessibility", "headroom", "session-dedup")


def fill(runtime):
    choose = random.Random(1).choice
    figures = Figures(1, 1, 1, 1, 50_000, 44_000, 0, 10, 42_000, 1990, 300, 0.025, 0.03, 0.003, added_ms=2)
    estimate = Estimate(figures, dict.fromkeys(ENGINES, figures))
    steps = {("step_skipped", f"{engine}:reason_{n}"): 1 for engine in ENGINES for n in range(5)}
    span = 30 * 86_400
    first = time.time() - span
    for start in range(0, CALLS, 10_000):
        batch = Batch()
        for n in range(start, start + 10_000):
            at = first + span * n / CALLS
            labels = choose(("anthropic", "openai", "google")), f"model-{choose(range(8))}", "chat"
            mode = choose(("stacked", "rtk", "aggressive"))
            batch.add_call(CallRecord(at, "local", *labels, mode, conversation=f"c{n // 50}", status=200), estimate)
            if n % 100 == 0:
                batch.add_events(at, {("latency", choose("12357")): 100, **steps})
        batch.write(runtime.store)


def time_overview(runtime):
    with closing(ControlPort(lambda: runtime, 0)) as port:
        headers = {"Authorization": f"Bearer {port.sign_in_url().partition('=')[2]}"}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def get(path):
            url = f"http://127.0.0.1:{port.number}/api/context/{path}"
            return json.load(opener.open(urllib.request.Request(url, headers=headers)))

        assert get("analytics?since=all")["totalRequests"] == CALLS
        for since in ("24h", "7d", "30d", "all"):
            times = []
            for _ in range(9):
                started = time.perf_counter()
                get(f"analytics?since={since}"), get("calls?limit=8")
                times.append(1000 * (time.perf_counter() - started))
            print(f"overview {since:>3}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


def time_accounting(runtime, calls=20_000):
    def resident_mb():
        return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6

    changes, recording, started = [], 0.0, time.process_time()
    for n in range(calls):
        text = f"line {n} of a result  \n" * 100
        sent = text.replace("  ", "")
        step = StepReport("lite", "ran", "", text, sent)
        changes = [] if n % 100 == 0 else [Change(each.key, each.original, each.sent) for each in changes]
        changes.append(Change(b"%d" % n, text, sent, fresh=True))
        call = CallRecord(time.time(), "local", "anthropic", "claude-sonnet-4-5", "anthropic", "stacked", status=200)
        call.tip, call.previous_tip, call.changes = b"%d" % n, b"%d" % (n - 1), changes
        call.decided, call.usages = (
            [Decided(Block("tool", text), Compressed(sent, steps=(step,)))],
            [Usage(0, 9000, 700)],
        )
        before = time.thread_time()
        runtime.accountant.record(call)
        recording += time.thread_time() - before
        if n % 100 == 99:
            runtime.accountant.flush()
        if n + 1 in (calls // 2, calls):
            print(f"memory after {n + 1:,} calls: {resident_mb():.0f} MB")
    whole = time.process_time() - started
    print(f"CPU a call: {1000 * recording / calls:.3f} ms in record(), at most {1000 * whole / calls:.2f} ms in all")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with closing(Runtime(Path(folder) / "accounting")) as runtime:
            time_accounting(runtime)
        with closing(Runtime(Path(folder) / "overview")) as runtime:
            runtime.accountant.close()  # or it would tidy the oldest rows away
            fill(runtime)
            time_overview(runtime)
