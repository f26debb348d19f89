import json
import random
import shutil
import subprocess
from importlib.resources import files

import pytest

from tersewire.addon.bill.wording import apportioned, billed
from tersewire.addon.store.amounts import dollars

DASHBOARD = """
console.log(JSON.stringify(bills.map(([saved, ...parts]) => {
  const after = Number(sum(parts).toFixed(6)), digits = digitsFor(after), bill = billed({ after, saved });
  return [bill.before, bill.after, bill.saved, ...apportioned(parts, digits).map((part) => dollars(part, digits))];
})));
"""


def test_half_a_cent_goes_up_and_what_is_shown_adds_up():
    assert [dollars(amount) for amount in (0.125, 1.005, -1.005, -0.00001)] == ["$0.13", "$1.01", "-$1.01", "$0.00"]
    assert billed({"after": 1.004, "saved": 0.004}) == ("$1.00", "$1.00")
    assert apportioned({"a": 1.004, "b": 1.003, "c": 1.003}, 3.01) == {"a": 1.01, "b": 1, "c": 1}


@pytest.mark.skipif(not shutil.which("node"), reason="it runs the dashboard's own code")
def test_stats_and_the_dashboard_show_the_same_sums():
    def as_stats_shows(saved, *parts):
        after = round(sum(parts), 6)
        amounts = saved, *apportioned(dict(enumerate(parts)), after).values()
        return [*billed({"after": after, "saved": saved}), *(dollars(amount, after) for amount in amounts)]

    chance = random.Random(1)
    bills = [
        [chance.randrange(least, 3000) / scale for least in (-3000, 10, 10, 10)]
        for scale in (1e3, 1e5, 1e6)
        for _ in range(500)
    ]
    code = files("tersewire.addon.control.dashboard").joinpath("format.js").read_text("utf-8")
    program = f"{code}\nconst bills = {bills};{DASHBOARD}"
    shown = subprocess.check_output(["node", "--input-type=module"], input=program.encode())
    assert json.loads(shown) == [as_stats_shows(*bill) for bill in bills]
