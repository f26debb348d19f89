"""aider has no tools. A person types at it, and it puts files and outputs into messages, which it moves about."""

import subprocess
import sys

import pytest
from clients.conftest import APP
from clients.steering import AIDER, ANTHROPIC_KEY, PROMPT

from support.caching import MarkedCache
from support.clock import Clock
from support.model import Say
from support.talk import plain_report, source_file


def edit(old, new):
    return f"app.py\n```python\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n```\n"


def test_aider_fixes_the_bug(run, project, provider):
    test = f"/run {sys.executable} -B -m unittest -v"
    provider.script(Say(edit("    return price + discount", "    return price - discount")))
    line = run("stacked", AIDER, ANTHROPIC_KEY, typed=f"{test}\n{PROMPT}\nThank you.\nThat is all.\n")
    assert (project / "app.py").read_text() == APP.replace("price + discount", "price - discount")
    turns = [seen for seen in provider.seen if seen.history]
    (output,) = {item.text for seen in turns for item in seen.history if item.text.startswith("I ran this")}
    assert all(output in [item.text for item in seen.history] for seen in turns)
    assert "13 != 7" in output
    assert "test_plain_40" not in output
    assert any(APP in item.text for item in turns[0].history)
    print(f"{sum(len(seen.raw) for seen in turns):,} bytes in {len(turns)} requests. {line}")


def test_a_command_that_is_run_again_is_sent_whole(run, provider):
    test = f"/run {sys.executable} -B -m unittest -v\n"
    run("stacked", AIDER, ANTHROPIC_KEY, typed=f"{test}{test}What failed?\n")
    outputs = [item.text for item in provider.last.history if item.text.startswith("I ran this")]
    assert ["test_plain_40" in output for output in outputs] == [False, True]


@pytest.mark.parametrize("options", [[], ["--cache-prompts"]], ids=["no marks", "its own marks"])
@pytest.mark.parametrize("plan", ["????????", "?!?!?!?!", "!!!!!!!!"], ids=["questions", "by turns", "edits"])
def test_our_marks_cost_no_money(run, tmp_path, project, provider, plan, options):
    """Its reminder moves to each new message, and after an edit the files move behind the history."""
    costs = {}
    for mode in ("off", "stacked"):
        (project / "app.py").write_text(source_file(functions=150))
        subprocess.run(["git", "add", "."], cwd=project, check=True)
        provider.cache = MarkedCache(Clock(tmp_path))
        for n, step in enumerate(plan):
            change = edit(f"def shop_step_{n}(basket, rate):", f"def shop_step_{n}(basket, rate=1):")
            provider.script(Say(plain_report(n, 12) + change * (step == "!")))
        typed = "".join(f"Look at step {n}.\n" for n in range(len(plan)))
        run("", [*AIDER, *options], ANTHROPIC_KEY, ("--mode", mode, "--data-dir", tmp_path / mode), typed=typed)
        assert mode != "off" or (b"cache_control" in provider.last.raw) == bool(options)
        assert (project / "app.py").read_text().count("rate=1") == plan.count("!")
        costs[mode] = provider.cache.cost
    print(f"{costs['off']:,.0f} in plain input tokens became {costs['stacked']:,.0f}.")
    assert costs["stacked"] <= 1.001 * costs["off"]  # a few tokens between its last mark and ours may never be read
