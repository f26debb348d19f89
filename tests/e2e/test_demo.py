import re

from support.proxy import tersewire


def test_the_demo_saves_keeps_the_failure_and_leaves_nothing_behind(tmp_path):
    done = tersewire("demo", env={"HOME": tmp_path})
    assert (done.returncode, done.stderr) == (0, "")
    without, with_us = map(float, re.findall(r"Tersewire +\$([\d.]+)", done.stdout))
    assert with_us < without
    pauses = re.findall(r"minutes +\$([\d.]+) without us, \$([\d.]+) with: (.+)", done.stdout)
    assert [how for *_, how in pauses] == [
        "2 refreshes, then read from the cache",
        "1 refresh, then read from the cache",
        "3 refreshes, then written again",
    ]
    assert sum(float(plain) - float(ours) for plain, ours, _ in pauses) > 0
    assert "stand-in" in done.stdout
    assert "assert Decimal('84.00') == Decimal('60.00')" in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_with_compression_off_the_bills_are_equal():
    amounts = re.findall(r"\$(0\.\d+)", tersewire("demo", "--mode", "off").stdout)
    assert len(amounts) == 8
    assert amounts[::2] == amounts[1::2]
