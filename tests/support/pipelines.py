"""The modes' pipelines, run in this process on one result or on a conversation."""

from functools import cache

from tersewire.addon.faults import Faults
from tersewire.addon.settings import Settings
from tersewire.addon.settings.assembly import assemble
from tersewire.addon.settings.modes import MODES
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Context
from tersewire.engines.history import Shown
from tersewire.engines.pipeline import Step, compress


@cache
def steps_of(mode):
    return assemble(Settings(), MODES[mode].pipeline, None, True, Faults()).steps


def bash(command):
    return Call("Bash", {"command": command})


def compressed(text, call="./run.sh", steps="stacked", context=None, redeemable=False):
    """`call` may be a command, and `steps` a mode. The pipeline hides an engine's fault, so this does not."""
    block = Block("tool", text, bash(call) if isinstance(call, str) else call)
    result = compress(block, steps_of(steps) if isinstance(steps, str) else steps, context or Context(), redeemable)
    assert [step for step in result.steps if step.status == "failed"] == []
    return result


def sent(text, call="./run.sh", steps="stacked", **options):
    return compressed(text, call, steps, **options).text


def only(engine, **config):
    return [Step.of(engine, config)]


def numbered(text, start=1):
    """As Claude Code's Read shows it."""
    return "\n".join(f"{n:6}→{line}" for n, line in enumerate(text.split("\n"), start))


class Conversation:
    def __init__(self, steps="stacked"):
        self.steps, self.context = steps, Context()

    def result(self, call, text, citable=True, is_error=False):
        call = bash(call) if isinstance(call, str) else call
        self.context.history.entries.append(call)
        shown = sent(text, call, self.steps, context=self.context)
        if text:
            self.context.history.entries.append(Shown(Block("tool", text, call, is_error), shown, citable))
        return shown
