"""Fuzzes one parser: `./uvw run --with atheris python tests/fuzz/run.py TARGET [-max_total_time=600]`.

An input that fails lands in `findings`, where the test suite replays it ever after.
"""

import logging
import sys
import tempfile
from pathlib import Path

import atheris

HERE = Path(__file__).parent
sys.path[0] = str(HERE.parent)

with atheris.instrument_imports(include=["tersewire"]):
    from support.fuzz_targets import TARGETS

    name = sys.argv[1]
    target = next(each for each in TARGETS if each.__name__ == name)
    seeds = [seed.encode() for seed in TARGETS[target]()]
    logging.getLogger("tersewire.rules").disabled = True
    for seed in seeds:  # so that what is imported on first use is instrumented too
        target(seed)

(HERE / "findings").mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(seeds):
        Path(corpus, str(number)).write_bytes(seed)
    options = [f"-artifact_prefix={HERE}/findings/{name}-", "-max_total_time=600", "-timeout=20", "-max_len=8000"]
    atheris.Setup([sys.argv[0], corpus, *options, *sys.argv[2:]], target)
    atheris.Fuzz()
