"""A call on PostgreSQL beside the same call on SQLite, and a call beside `purge`. Name parts to run only those.

TERSEWIRE_TEST_POSTGRES=/usr/lib/postgresql/15/bin python tests/bench/database.py
"""

import multiprocessing
import os
import socket
import sqlite3
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[1])

from bench.proxy import body_of, connect, provide, result, timed

from support.postgres import Link, Server
from support.proxy import Proxy, tersewire


def bodies(name, conversations):
    for conversation in range(conversations):
        for turn in range(60):
            yield body_of(f"{name} {conversation}", [result(conversation * 100 + n) for n in range(turn)])


def latency(start, stack):
    server = stack.enter_context(closing(Server(durable=True)))
    links = {"SQLite": connect(start()), "PostgreSQL": connect(start("--database", server.new_database()))}
    times = {name: [] for name in links}
    for body in bodies("Task", 10):
        for name, link in links.items():
            times[name].append(timed(link, body))
    for name, taken in times.items():
        cuts = statistics.quantiles(taken, n=100)
        print(f"600 calls, {name}: p50 {cuts[49]:.2f} ms, p99 {cuts[98]:.2f} ms")
    print(f"p50 is {statistics.median(times['PostgreSQL']) / statistics.median(times['SQLite']):.2f} times SQLite's")


def round_trips(start, stack):
    server = stack.enter_context(closing(Server()))
    relay = stack.enter_context(closing(Link(server.port)))
    link, trips = connect(start("--database", server.url(port=relay.port))), []
    for body in bodies("Task", 3):
        before = relay.round_trips
        timed(link, body)
        time.sleep(0.01)  # what is written after the reply counts too
        trips.append(relay.round_trips - before)
    usual, mean = statistics.median(trips), statistics.mean(trips)
    print(f"Round trips a call: median {usual:.0f}; mean {mean:.2f}, with those for figures, settings and keys")


def throughput(start, stack):
    server = stack.enter_context(closing(Server(durable=True)))
    proxy = start("--database", server.new_database())

    def agent(calls):
        link = connect(proxy)
        return [timed(link, body) for body in calls]

    agents = [list(bodies(f"Agent {number}", 2)) for number in range(8)]
    began = time.perf_counter()
    with ThreadPoolExecutor(len(agents)) as pool:
        count = sum(map(len, pool.map(agent, agents)))
    print(f"One replica, 8 agents at once: {count / (time.perf_counter() - began):.0f} calls a second")


def purge(start, _stack):
    proxy = start()
    link, calls = connect(proxy), bodies("Task", 10_000)
    timed(link, next(calls))
    with closing(sqlite3.connect(file := proxy.data_dir / "tersewire.db", isolation_level=None, timeout=60)) as db:
        for number in range(2500):
            talk, value = b"old %d" % number, os.urandom(200_000)
            db.execute("INSERT INTO conversations VALUES (?, ?, 1)", (talk, time.time()))
            db.execute("INSERT INTO ledger (conversation, key, value) VALUES (?, x'00', ?)", (talk, value))
    for part in ("captures", "ledger"):
        command = "purge", "--yes", "--only", part, "--data-dir", proxy.data_dir
        purging = threading.Thread(target=tersewire, args=command, kwargs={"check": True})
        size, times, log = file.stat().st_size, [], 0
        purging.start()
        while purging.is_alive():
            times.append(timed(link, next(calls)))
            log = max(log, Path(f"{file}-wal").stat().st_size)
            time.sleep(0.02)
        print(
            f"purge --only {part}, {size / 1e6:.0f} MB to {file.stat().st_size / 1e6:.0f}: the slowest of {len(times)} "
            f"calls took {max(times):.0f} ms, and the log reached {log / 1e6:.0f} MB"
        )
    print("Faults:", [fault["kind"] for fault in proxy.stats()["faults"]])


def main(names):
    parts = {part.__name__: part for part in (latency, round_trips, throughput, purge)}
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=provide, args=(listener,), daemon=True).start()
    upstream = f"http://127.0.0.1:{listener.getsockname()[1]}"

    def start(*arguments):
        proxy = Proxy(Path(stack.enter_context(tempfile.TemporaryDirectory()), "data"), *arguments, upstream=upstream)
        stack.callback(proxy.kill)
        return proxy

    for name in names or parts:
        with ExitStack() as stack:
            parts[name](start, stack)


if __name__ == "__main__":
    main(sys.argv[1:])
