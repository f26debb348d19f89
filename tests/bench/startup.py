"""How long `tersewire run -- true` and `tersewire --help` take, beside mitmdump's own start and stop."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 9
BIN = Path(sys.executable).parent
STOP_WHEN_LISTENING = "from mitmproxy import ctx\n\ndef running():\n    ctx.master.shutdown()\n"


def measure(command):
    """Wall and CPU milliseconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall * 1000, (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def main(folder):
    script = folder / "stop.py"
    script.write_text(STOP_WHEN_LISTENING)
    listen = ["--listen-host", "127.0.0.1", "--listen-port", "0"]
    commands = {
        "mitmdump": [BIN / "mitmdump", "-q", *listen, "--set", f"confdir={folder}", "-s", script],
        "run -- true": [BIN / "tersewire", "run", "--data-dir", folder / "data", "--", "true"],
        "--help": [BIN / "tersewire", "--help"],
    }
    first = {name: measure(command) for name, command in commands.items()}  # makes the CAs and the database
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(ROUNDS)]
    wall, cpu = ({name: statistics.median(r[name][i] for r in rounds) for name in commands} for i in (0, 1))
    print(f"Medians of {ROUNDS} rounds, in ms\n{'':12}{'wall':>7}{'CPU':>7}{'first use':>11}")
    for name in commands:
        print(f"{name:12}{wall[name]:7.0f}{cpu[name]:7.0f}{first[name][0]:11.0f}")
    ratios = (times["run -- true"] / times["mitmdump"] for times in (wall, cpu))
    print("run -- true against mitmdump: {:.2f} times by the wall, {:.2f} by CPU".format(*ratios))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
