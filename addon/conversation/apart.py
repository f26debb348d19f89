"""Runs the engines on one block: in this thread or, if the block is huge, in a child process.

One pattern's pass over 10 MB holds the GIL for a tenth of a second, and every other call would wait for each.
"""

from contextlib import suppress
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any

from tersewire.addon.child_process import ChildProcess
from tersewire.engines import pipeline, registry
from tersewire.engines.blocks import Block, Call
from tersewire.engines.contract import Config, Context
from tersewire.engines.history import History, Shown
from tersewire.engines.pipeline import Compressed, Step

if TYPE_CHECKING:  # the child needs only the engines
    from tersewire.addon.conversation.request import Rewrite

MOST_CHARS_IN_PROCESS = 600_000
_IDLE_SECONDS = 20

type _Steps = list[tuple[str, Config]]

_child = ChildProcess()


def compress(block: Block, rewrite: "Rewrite", context: Context, redeemable: bool) -> Compressed:
    steps, deadline = rewrite.plan.steps, rewrite.request.deadline
    if len(block.text) > MOST_CHARS_IN_PROCESS and rewrite.request.apart and deadline.may_run("the engines"):
        given = {field.name: getattr(context, field.name) for field in fields(Context) if field.name != "history"}
        plain = {name: value for name, value in given.items() if isinstance(value, partial) or not callable(value)}
        deadline.interrupt = _child.kill
        job = block, [(step.engine.id, step.config) for step in steps], context.history.entries, plain, redeemable
        try:
            return _child.map(_compress, [job])[0]
        except OSError as error:
            if deadline.abandoned:
                raise
            rewrite.faults.report("child_process_failed", str(error))
        finally:
            deadline.interrupt = lambda: None
    return pipeline.compress(block, steps, context, redeemable)


def warm_up() -> None:
    """Starts the child while a huge request is still arriving. It blocks."""
    with suppress(OSError):  # the block itself will tell of it
        _child.map(_load, ["lite", "rtk", "accessibility", "headroom", "session-dedup"])


def end_idle_child() -> None:
    _child.stop(_IDLE_SECONDS)


def _load(engine_id: str) -> None:
    registry.get(engine_id)


def _compress(job: tuple[Block, _Steps, list[Shown | Call], dict[str, Any], bool]) -> Compressed:
    block, steps, entries, context, redeemable = job
    history = History()
    history.entries = entries
    loaded = [Step(registry.get(engine_id), config) for engine_id, config in steps]
    return pipeline.compress(block, loaded, Context(history, **context), redeemable)
