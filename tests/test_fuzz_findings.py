"""The fuzzers' seeds, and every input that once failed."""

from pathlib import Path

import pytest

from support.fuzz_targets import TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_the_targets_own_checks_hold(target):
    findings = (Path(__file__).parent / "fuzz" / "findings").glob(f"{target.__name__}-*")
    for data in (*(seed.encode() for seed in TARGETS[target]()), *map(Path.read_bytes, findings)):
        target(data)
