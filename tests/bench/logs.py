"""How long a new output of 1 MB and of 10 MB takes through the default and the rtk pipelines, and what is left."""

import random
import sys
import time

from tersewire.addon.faults import Faults
from tersewire.addon.settings import Settings
from tersewire.addon.settings.assembly import assemble
from tersewire.addon.settings.modes import MODES
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.history import Shown
from tersewire.engines.pipeline import compress

WORDS = [f"{a}{b}{c}" for a in ("in", "re", "un", "to") for b in "lmnprstv" for c in ("oy", "ust", "ing", "or")]


def service_line(n, pick):
    clock = f"2030-01-01T{n // 36000 % 24:02}:{n // 600 % 60:02}:{n // 10 % 60:02}.{pick.randrange(1000):03}Z"
    if n % 5000 == 4999:
        return f"{clock} ERROR job {n} failed: certificate expired"
    return f"{clock} {pick.choice(('INFO worker finished', 'DEBUG queue claimed'))} job {n} in {pick.randrange(900)}ms"


OUTPUTS = {
    "service log": ("./serve.sh", service_line),
    "log file": ("cat worker.log", service_line),
    "unlike lines": ("./report.sh", lambda n, pick: " ".join(pick.choices(WORDS, k=9))),
    "container log": ("docker logs web", service_line),
    "pytest -v": ("pytest -v", lambda n, pick: f"tests/test_{n // 200}.py::test_{pick.choice(WORDS)}_{n} PASSED [ 5%]"),
    "diagnostics": ("mypy .", lambda n, pick: f"src/m{n // 20}.py:{n % 20}: error: No {pick.choice(WORDS)}  [name]"),
    "paths": ("find .", lambda n, pick: f"./src/package_{n // 900}/part_{n // 30}/{pick.choice(WORDS)}_{n}.py"),
    "search hits": (
        "rg -n to",
        lambda n, pick: f"src/m{n // 20}.py:{n % 20 + 1}:  {'.'.join(pick.choices(WORDS, k=7))}",
    ),
}


def output_of(line, size):
    pick, lines, chars = random.Random(1), [], 0
    while chars < size:
        lines.append(line(len(lines), pick))
        chars += len(lines[-1]) + 1
    if " PASSED " in lines[0]:  # only a run with its summary is counted
        lines.append(f"=== {len(lines)} passed in 9.00s ===")
    return "\n".join(lines)


def measure(command, text, mode):
    """CPU seconds for it and for a repeat, which indexes the first, and the share of characters left."""
    steps = assemble(Settings(), MODES[mode].pipeline, None, True, Faults()).steps
    block, context = Block("tool", text, Call("Bash", {"command": command})), Context()
    start = time.process_time()
    sent = compress(block, steps, context).text
    middle = time.process_time()
    context.history.entries.append(Shown(block, sent))
    compress(block, steps, context)
    return middle - start, time.process_time() - middle, len(sent) / len(text)


def main(names):
    print(f"{'':14}{'':9}{'1 MB':>8}{'10 MB':>8}{'again':>8}{'left':>7}")
    for name in names or OUTPUTS:
        command, line = OUTPUTS[name]
        warm, small, large = (output_of(line, size) for size in (10**4, 10**6, 10**7))
        for mode in ("stacked", "rtk"):
            _, (short, *_), (long, again, left) = (measure(command, text, mode) for text in (warm, small, large))
            print(f"{name:14}{mode:9}{short:7.2f}s{long:7.2f}s{again:7.2f}s{left:7.1%}")


if __name__ == "__main__":
    main(sys.argv[1:])
