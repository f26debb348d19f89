"""Agents cut a long output in their own ways. We shorten what they keep, unless the model asks for it again."""

import re
import sys

import pytest
from clients.steering import CLIENTS, follow

TESTS = "".join(f"def test_basket_{n}():\n    assert {n} != 197\n" for n in range(200))
PYTEST = f"{sys.executable} -B -m pytest -v -p no:cacheprovider --disable-plugin-autoload tests/checkout"
CUT_THE_MIDDLE = ("cline", "mini", "mini-text")
NAMES = (*CUT_THE_MIDDLE, "pi", "qwen")  # Copilot shortens both outputs by itself
GREP = "grep -rn price src"
HIT = re.compile(r"\w+_price_\d+ = \d+")


def run_twice(run, provider, name, command):
    """Gives both results, as the provider saw them."""
    client, sent = CLIENTS[name], []

    def steps():
        for _ in range(2):
            sent.append(client.result((yield client.shell(command))))

    turns, failures = follow(provider, client, steps())
    run("stacked", client.command, client.variables)
    assert (failures, provider.rewrites(turns)) == ([], [])
    print(f"{len(sent[1]):,} bytes became {len(sent[0]):,}.")
    assert len(sent[0]) < 0.6 * len(sent[1])
    return sent


@pytest.mark.parametrize("name", NAMES)
def test_a_long_test_run(run, project, provider, name):
    (project / "tests/checkout").mkdir(parents=True)
    (project / "tests/checkout/test_baskets.py").write_text(TESTS)
    first, second = run_twice(run, provider, name, PYTEST)
    assert all(fact in first for fact in ("assert 197 != 197", "1 failed, 199 passed"))
    assert all(f"tests/checkout/test_baskets.py::test_basket_{n} PASSED" in second for n in (1, 198))
    if name in CUT_THE_MIDDLE:  # where a count of the lines that are left would mislead
        assert set(re.findall(r"test_basket_\d+", first)) == set(re.findall(r"test_basket_\d+", second))
        assert "test_basket_100" not in second


@pytest.mark.parametrize("name", NAMES)
def test_a_long_search(run, project, provider, name):
    (project / "src/shop/checkout").mkdir(parents=True)
    for part in ("baskets", "coupons", "refunds"):
        lines = (f"{part}_price_{n} = {n * 37}\n" for n in range(90))
        (project / f"src/shop/checkout/{part}.py").write_text("".join(lines))
    first, second = run_twice(run, provider, name, GREP)
    assert HIT.findall(first) == HIT.findall(second)
    assert second.count("src/shop/checkout/") >= len(HIT.findall(second)) - 1  # a cut may go through a line
