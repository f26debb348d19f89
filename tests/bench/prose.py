"""Percent of o200k tokens that Caveman and ultra take off prose.

python tests/bench/prose.py [--show tuning] [RECORDING.json ...]
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import yaml

from tersewire.addon.bill.tokens import count
from tersewire.engines.blocks import Block
from tersewire.engines.contract import Context
from tersewire.engines.pipeline import Step, compress

SAMPLES = Path(__file__).parent / "prose_samples"


def caveman(intensity):
    return Step.of("caveman", {"intensity": intensity, "compressRoles": ["user", "assistant"]})


def samples(name):
    for language, texts in yaml.safe_load((SAMPLES / f"{name}.yaml").read_bytes()).items():
        blocks = [Block("user", text) if isinstance(text, str) else Block(**text) for text in texts]
        yield f"{name} {language}", blocks


def recorded(paths):
    messages = [message for path in paths for message in json.loads(path.read_bytes())["request"]["messages"]]
    for role in ("user", "assistant") if paths else ():
        texts = [message["content"] for message in messages if message["role"] == role]
        yield f"recordings {role}", [Block(role, text) for text in texts if isinstance(text, str)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="*", type=Path)
    parser.add_argument("--show", help="print the results at ultra for the rows whose name starts so")
    arguments = parser.parse_args()
    settings = {level: [caveman(level)] for level in ("lite", "full", "ultra")}
    settings["+pruning"] = [caveman("ultra"), Step.of("ultra")]
    print(f"{'':22}{'tokens':>8}", *(f"{name:>9}" for name in settings), " ms/1000 chars, skips")
    for name, blocks in [*samples("tuning"), *samples("held_out"), *recorded(arguments.recordings)]:
        if arguments.show:
            for block in blocks if name.startswith(arguments.show) else ():
                print(compress(block, settings["ultra"], Context()).text, end="\n\n")
            continue
        before, saved = sum(count(block.text) for block in blocks), []
        for steps in settings.values():
            started = time.process_time()
            results = [compress(block, steps, Context()) for block in blocks]
            pace = (time.process_time() - started) * 1e6 / sum(len(block.text) for block in blocks)
            saved.append(100 - 100 * sum(count(result.text) for result in results) / before)
        skips = Counter(result.steps[0].reason for result in results if result.steps[0].reason)
        print(f"{name:22}{before:8}", *(f"{figure:8.1f}%" for figure in saved), f" {pace:.0f}", dict(skips) or "")


if __name__ == "__main__":
    main()
