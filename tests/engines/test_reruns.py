"""What we left out may be the very thing that the agent is after, so a second run shows it."""

import json

import pytest

from support.pipelines import Conversation, bash, sent, steps_of
from support.talk import Talk
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.history import Shown
from tersewire.engines.pipeline import compress


def run_of(*names):
    lines = "".join(f"tests/test_cart.py::test_{name} PASSED [ 50%]\n" for name in names)
    platform = "platform linux -- Python 3.13.0, pytest-9.2.0, pluggy-1.7.0 -- /home/dev/shop/.venv/bin/python\n"
    return f"=== test session starts ===\n{platform * 2}{lines}=== {len(names)} passed in 0.10s ===\n"


RUN = run_of(*"abcdef")
HEALTH = "".join(f"the service number {n} of the shop: \x1b[32mhealthy\x1b[0m\n" for n in range(9))
OUTPUTS = {"pytest -v": RUN, "./health": HEALTH, "curl api": json.dumps({f"k{n}": [n] for n in range(9)}, indent=2)}


@pytest.mark.parametrize("mode", ["stacked", "rtk"])
@pytest.mark.parametrize("command", OUTPUTS)
def test_the_second_of_two_runs_is_whole(command, mode):
    talk, output = Conversation(mode), OUTPUTS[command]
    assert talk.result(command, output) != output
    assert talk.result(Call("Bash", {"command": f" {command}", "description": "Again"}), output) == output
    assert talk.result(command, output) != output


def test_a_run_after_other_work_is_shortened(serve, provider):
    talk = Talk(serve(), provider)
    for command, output in [("pytest -v", RUN), ("./mend", "done"), ("pytest -v", RUN), ("pytest -v", RUN)]:
        talk.run(command, output)
    assert [each == RUN for each in talk.finish()] == [False, False, False, True]


@pytest.mark.parametrize(("first", "is_whole"), [("./health", True), ("touch a.py", False)])
def test_runs_side_by_side(first, is_whole):
    context, calls = Context(), [bash("./health"), bash("pytest -v")]
    results = [
        Shown(Block("tool", text, call), sent(text, call)) for call, text in zip(calls, (HEALTH, RUN), strict=True)
    ]
    context.history.entries += [*calls, *results, bash(first), again := bash("pytest -v")]
    assert (sent(RUN, again, context=context) == RUN) == is_whole


def test_a_run_in_a_message():
    context, text, shown = Context(), f"<returncode>0</returncode>\n<output>\n{RUN}</output>", []
    for command in ("pytest -v", "pytest -v", "pytest -v"):
        context.history.entries.append(Shown(Block("assistant", said := f"```bash\n{command}\n```"), said))
        shown.append(compress(Block("user", text), steps_of("stacked"), context).text)
        context.history.entries.append(Shown(Block("user", text), shown[-1]))
    assert [each == text for each in shown] == [False, True, False]


@pytest.mark.parametrize(
    ("command", "before", "after", "is_same"),
    [
        ("pytest -v", RUN, RUN, True),
        ("pytest -v", RUN, run_of(*"abcdeg"), False),
        ("./health", HEALTH, HEALTH, True),
        ("./health", HEALTH, sent(HEALTH), False),
        ("./health", sent(HEALTH), HEALTH, False),
        ("./health", f"{HEALTH}took 1 s", f"{sent(HEALTH)}took 2 s", False),
    ],
)
def test_an_output_is_called_the_same_only_if_its_original_is(command, before, after, is_same):
    talk = Conversation()
    talk.result(command, before)
    talk.result("./mend", "done")
    assert ("dedup:ref" in talk.result(command, after)) == is_same
