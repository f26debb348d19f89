"""The time of the dashboard's overview with a million calls recorded, and what accounting costs the proxy.

The calls are those of 20 people over 30 days, and go through the product's own writer. Nothing is tidied away first, so
all million rows are in the file. An argument gives another number of calls.
"""

import json
import random
import statistics
import sys
import tempfile
import time
import urllib.request
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from tersewire.addon.bill import accountant, prices
from tersewire.addon.bill.books import Books
from tersewire.addon.bill.records import CallRecord, Change, Decided, News, Piece
from tersewire.addon.control.parts import own_parts
from tersewire.addon.control.port import ControlPort
from tersewire.addon.wire.transcript import Tool
from tersewire.addon.wire.usage import Usage
from tersewire.engines.blocks import Block
from tersewire.engines.pipeline import Compressed, StepReport

CALLS = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
ENGINES = ("lite", "rtk", "accessibility", "headroom", "session-dedup")
TOOLS = [Tool(f"mcp__server{n % 4}__tool{n}", {"description": "words " * 300}) for n in range(40)]


def conversation(turns, name=b""):
    """Each turn brings a result of 2,400 characters, which one engine changes."""
    changes, pieces = [], []
    for n in range(turns):
        text = f"line {n} of a result  \n" * 100
        sent = text.replace("  ", "")
        steps = tuple(StepReport(engine, "skipped", "no_match") for engine in ENGINES if engine != ENGINES[n % 5])
        result = Compressed(sent, steps=(StepReport(ENGINES[n % 5], "ran", "", text, sent), *steps))
        key = b"%s %d" % (name, n)
        call = CallRecord(time.time(), "local", "anthropic", "claude-sonnet-4-5", "anthropic", "stacked", status=200)
        call.tip, call.previous_tip, call.conversation = key, b"%s %d" % (name, n - 1), name.decode()
        call.changes, call.first_fresh = [*changes, Change(key, text, sent, fresh=True)], len(pieces)
        changes.append(Change(key, text, sent))
        pieces += Piece(b"c" + key, "call", 50, f"Tool{n % 6}"), Piece(key, "result", len(sent), f"Tool{n % 6}")
        call.system, call.tools, call.pieces = ["words " * 3000], TOOLS, pieces
        call.decided, call.usages = [Decided(Block("tool", text), result)], [Usage(0, 25_000 + 700 * n, 700, 0, 300)]
        yield call


def fill(parts):
    choose, news, books = random.Random(1).choice, News(), Books()
    parts.accountant.record(next(conversation(1)))  # so that the price is known
    parts.accountant.close()  # or it would tidy the oldest rows away
    calls = list(conversation(50))
    tariffs = prices.tariffs_for(parts.settings, calls[0])
    span = 30 * 86_400
    first = time.time() - span
    for n in range(CALLS):
        if n % 50 == 0:
            labels = {"principal": f"person-{choose(range(20))}", "project": f"project-{choose(range(10))}"}
            labels |= {"model": f"model-{choose(range(8))}", "mode": choose(("stacked", "rtk", "aggressive"))}
        call = replace(calls[n % 50], at=first + span * n / CALLS, conversation=f"c{n // 50}", **labels)
        books.add(news.of(call), tariffs)
        if n % 10_000 == 9999:
            parts.store.figures.add(books.take())


def time_overview(parts):
    with closing(ControlPort(lambda: parts, 0)) as port:
        headers = {"Authorization": f"Bearer {port.sign_in_url().partition('=')[2]}"}
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def get(path):
            url = f"http://127.0.0.1:{port.number}/api/context/{path}"
            return json.load(opener.open(urllib.request.Request(url, headers=headers)))

        assert get("analytics?since=all")["totalRequests"] == CALLS + 1
        asked = "analytics?since={}", "conversations?since={}&sort=cost&limit=5"
        for path in [each.format(since) for each in asked for since in ("24h", "7d", "30d", "all")] + [
            "calls?limit=25"
        ]:
            times = []
            for _ in range(9):
                started = time.perf_counter()
                get(path)
                times.append(1000 * (time.perf_counter() - started))
            print(f"{path}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


def time_accounting(books, turns, calls=10_000):
    recording = 0.0
    making, started = time.thread_time(), time.process_time()
    for number in range(calls // turns):
        for n, call in enumerate(conversation(turns, b"%d-%d" % (turns, number))):
            before = time.thread_time()
            books.record(call)
            recording += time.thread_time() - before
            if n % 100 == 99:
                books.flush()
    behind = time.process_time() - started - (time.thread_time() - making)
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6
    print(
        f"conversations of {turns:,} calls: {1000 * recording / calls:.2f} ms a call in record(), "
        f"{1000 * behind / calls:.2f} ms on the accountant's thread; memory {resident:.0f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with own_parts(Path(folder) / "accounting") as parts:
            for turns in (100, 1000):
                time_accounting(parts.accountant, turns)
        accountant.EXIT_WAIT_SECONDS = 60
        with own_parts(Path(folder) / "overview") as parts:
            fill(parts)
            time_overview(parts)
