"""How long `tersewire replay` takes, in times what `json.loads` needs for the same lines.

python tests/bench/replay.py MEGABYTES FOLDER...

The folders' transcripts are taken in turn, and again under new ids, until there are so many megabytes. The mode is
named, so that the engines run on a subscriber's calls too.
"""

import itertools
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

ID = re.compile(rb'([iI]d": ?")')


def copy(sources, folder, size):
    for number, source in enumerate(itertools.cycle(sources)):
        if size <= 0:
            break
        size -= (folder / f"{number}.jsonl").write_bytes(
            ID.sub(b"\\g<1>%d" % (number // len(sources)), source.read_bytes())
        )


def parsing_seconds(folder):
    spent = 0
    for file in folder.glob("*.jsonl"):
        lines, began = file.read_bytes().splitlines(), time.process_time()
        for line in lines:
            with suppress(ValueError):
                json.loads(line)
        spent += time.process_time() - began
    return spent


def replay(path, scratch):
    """The seconds to the first line and to the last, and that first line. Bytecode is kept, as in an installation."""
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    command = [Path(sys.executable).with_name("tersewire"), "replay", path, "--mode", "stacked", "--data-dir", scratch]
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as child:
        line, first = child.stdout.readline(), time.monotonic() - began
        child.stdout.read()
    assert child.returncode == 0
    return first, time.monotonic() - began, line.strip()


def main(megabytes, *folders):
    sources = sorted(
        (file for each in folders for file in Path(each).rglob("*.jsonl")), key=lambda file: file.name[-9:]
    )
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "transcripts")).mkdir()
        copy(sources, folder, int(megabytes) * 10**6)
        replay(folder / "0.jsonl", Path(name))
        unit, before = parsing_seconds(folder), resource.getrusage(resource.RUSAGE_CHILDREN)
        first, whole, line = replay(folder, Path(name))
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(line)
    print(f"json.loads       {unit:6.2f} s")
    print(f"The first sum    {first:6.2f} s, {first / unit:.1f} times")
    print(f"All of it        {whole:6.2f} s, {whole / unit:.1f} times")
    spent = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"Processor time   {spent:6.2f} s, on {os.cpu_count()} cores")
    print(f"Largest process  {after.ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10):6.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
