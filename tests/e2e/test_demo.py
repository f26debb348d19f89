import re

from support.proxy import tersewire


def test_the_demo_saves_keeps_the_failure_and_leaves_nothing_behind(tmp_path):
    done = tersewire("demo", env={"HOME": tmp_path})
    assert (done.returncode, done.stderr) == (0, "")
    without, with_us = map(float, re.findall(r"Tersewire +\$([\d.]+)", done.stdout))
    assert with_us < without
    pauses = re.findall(r"minutes +\$([\d.]+) without us, \$([\d.]+) (.+)", done.stdout)
    assert [how for *_, how in pauses] == ["written again, this time for an hour", *["read from the cache"] * 2]
    assert sum(float(plain) - float(ours) for plain, ours, _ in pauses) > 0
    assert "stand-in" in done.stdout
    assert "assert Decimal('84.00') == Decimal('60.00')" in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_with_compression_off_the_bills_are_equal():
    without, with_us = re.findall(r"Tersewire +\$([\d.]+)", tersewire("demo", "--mode", "off").stdout)
    assert with_us == without
