"""What we left out may be the very thing that the agent is after, so a second run shows it."""

import json

import pytest

from support.agents import AGENTS, DELTA_AGENTS
from support.model import Say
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
OUTPUTS = {"pytest -v": RUN, "make health": HEALTH, "curl api": json.dumps({f"k{n}": [n] for n in range(9)}, indent=2)}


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


@pytest.mark.parametrize(("first", "is_whole"), [("make health", True), ("touch a.py", False)])
def test_runs_side_by_side(first, is_whole):
    context, calls = Context(), [bash("make health"), bash("pytest -v")]
    results = [
        Shown(Block("tool", text, call), sent(text, call)) for call, text in zip(calls, (HEALTH, RUN), strict=True)
    ]
    context.history.entries += [*calls, *results, bash(first), again := bash("pytest -v")]
    assert (sent(RUN, again, context=context) == RUN) == is_whole


@pytest.mark.parametrize("kind", AGENTS | DELTA_AGENTS)
def test_the_second_run_is_whole_in_every_format(proxy, provider, kind):
    agent, shown = (AGENTS | DELTA_AGENTS)[kind](proxy.url, True), []
    for output in (RUN, RUN, None):
        provider.script(Say(calls=[("bash", {"command": "pytest -v"})]))
        (call,) = agent.ask().calls
        shown += provider.last.results[-1:]
        agent.give(call, output)
    assert ["test_f PASSED" in each for each in shown] == [False, True]


CODEX = "Chunk ID: 3ef12d\nWall time: 0.2 seconds\nProcess exited with code 0\nOriginal token count: 99\nOutput:\n"


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (Call("exec_command", {"cmd": "pytest -v"}), CODEX + RUN),
        (Call("shell", {"command": ["bash", "-lc", "pytest -v"]}), json.dumps({"output": RUN, "exit_code": 0})),
        (Call("exec", {"input": 'text((await tools.exec_command({cmd: "pytest -v"})).output)'}), RUN),
        (Call("run_shell_command", {"command": "pytest -v"}), f"Command: pytest -v\nDirectory: .\nOutput: {RUN}"),
        (Call("run_commands", {"commands": ["pytest -v"]}), json.dumps([{"query": "pytest -v", "result": RUN}])),
        (Call("verify", {"suite": "unit"}), json.dumps({"exit_code": 0, "stdout": RUN})),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_the_second_run_is_whole_for_every_client(call, text):
    talk = Conversation()
    assert "test_f" not in talk.result(call, text)
    assert talk.result(Call(call.name, call.arguments), text) == text


def test_talk_and_notes_between_two_runs_do_not_count():
    talk = Conversation()
    talk.result("cd shop && pytest -v", RUN)
    for role, text in [("assistant", "All pass."), ("user", "Which ran last?")]:
        talk.context.history.entries.append(Shown(Block(role, text), text))
    talk.result(Call("TodoWrite", {"todos": []}), "Noted.")
    assert talk.result("pytest -v", RUN) == RUN


def test_two_runs_in_one_turn():
    context, first, second = Context(), bash("pytest -v"), bash("pytest -v")
    context.history.entries += [first, second, Shown(Block("tool", RUN, first), sent(RUN, first))]
    assert sent(RUN, second, context=context) == RUN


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
        ("make health", HEALTH, HEALTH, True),
        ("make health", HEALTH, sent(HEALTH, "make"), False),
        ("make health", sent(HEALTH, "make"), HEALTH, False),
        ("make health", f"{HEALTH}took 1 s", f"{sent(HEALTH, 'make')}took 2 s", False),
    ],
)
def test_an_output_is_called_the_same_only_if_its_original_is(command, before, after, is_same):
    talk = Conversation()
    talk.result(command, before)
    talk.result("./mend", "done")
    assert ("dedup:ref" in talk.result(command, after)) == is_same
