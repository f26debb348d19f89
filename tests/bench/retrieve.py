"""Milliseconds to answer the model's retrieve call, with many blocks stored.

python tests/bench/retrieve.py [--blocks 100000]

Blocks are 4 KB logs. Each call asks for one that is not in memory, and includes the write that counts the retrieval.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tersewire.addon.retrieval.ccr import Ccr
from tersewire.addon.settings import LiveSettings
from tersewire.addon.store import open_store
from tersewire.addon.store.ledger import Entry
from tersewire.engines.markers import content_hash

CALLS = 500
LOG = "".join(f"10:00:{n:02} INFO the worker handled job {n * 37} of its queue in {n % 9} ms\n" for n in range(64))
MODES = {"full": {}, "lines": {"start": 10, "end": 20}, "grep": {"pattern": r"job \d+7 "}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=100_000)
    count = parser.parse_args().blocks
    with tempfile.TemporaryDirectory() as folder:
        texts = {content_hash(text): text for text in (f"run {n}\n{LOG}" for n in range(count))}
        with closing(open_store(Path(folder))) as store:
            store.ledger.write(Entry("local", citations={(b"talk", digest): text for digest, text in texts.items()}))
        hashes = list(texts)
        random.Random(1).shuffle(hashes)
        with closing(open_store(Path(folder))) as store:
            blocks = Ccr(store, LiveSettings(store))
            for mode, arguments in MODES.items():
                times = []
                for _ in range(CALLS):
                    started = time.perf_counter()
                    answer = blocks.answer("local", {"hash": hashes.pop(), **arguments})
                    times.append(1000 * (time.perf_counter() - started))
                    assert "INFO" in answer, answer
                cuts = statistics.quantiles(times, n=100)
                print(f"{mode:6} p50 {cuts[49]:.2f} ms, p99 {cuts[98]:.2f} ms, of {count} blocks")


if __name__ == "__main__":
    main()
