"""Runs the engines on very much new text in one of a few child processes. They get blocks, and nothing else.

In a thread, that work would hold the GIL, and every other call would wait for it at each of its many steps.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from queue import LifoQueue
from typing import Any

from tersewire.addon.child_process import ChildProcess
from tersewire.engines import pipeline, registry
from tersewire.engines.blocks import Call
from tersewire.engines.contract import Config, Context
from tersewire.engines.history import History, Shown
from tersewire.engines.pipeline import Compressed, Step

MOST_CHARS_IN_PROCESS = 400_000
CHILDREN = 2
LONGEST_CITABLE = 600_000  # to index a longer text would hold up other calls
_IDLE_SECONDS = 20
_NICENESS = 5  # where cores are few, small calls come first
_USUAL_ENGINES = ("lite", "rtk", "accessibility", "headroom", "session-dedup")

_children = [ChildProcess(_NICENESS) for _ in range(CHILDREN)]
_free: LifoQueue[ChildProcess] = LifoQueue()
for _child in _children:
    _free.put(_child)


@dataclass(frozen=True, slots=True)
class Workload:
    """A history in which the entries at `undecided` are still as the client wrote them."""

    entries: list[Shown | Call]
    undecided: frozenset[int]
    redeemable: bool
    citable: bool
    ends_at: float  # by the monotonic clock, which a machine's processes share


def compress(
    workload: Workload, steps: Sequence[Step], context: Context, on_start: Callable[[Callable[[], None]], None]
) -> dict[int, Compressed]:
    """By entry. `on_start` is given the means to interrupt it. Raises OSError if the child died."""
    given = {field.name: getattr(context, field.name) for field in fields(Context) if field.name != "history"}
    plain = {name: value for name, value in given.items() if isinstance(value, partial) or not callable(value)}
    with _taken() as child:
        on_start(child.kill)
        try:
            return child.map(partial(_compress, [(step.engine.id, step.config) for step in steps], plain), [workload])[
                0
            ]
        finally:
            on_start(lambda: None)


def warm_up() -> None:
    """Starts a child while a huge request is still arriving. It blocks."""
    with suppress(OSError):  # the block itself will tell of it
        _children[-1].map(_load, _USUAL_ENGINES)


def end_idle_children() -> None:
    for child in list(_free.queue):
        child.stop(_IDLE_SECONDS)


@contextmanager
def _taken() -> Iterator[ChildProcess]:
    child = _free.get()
    try:
        yield child
    finally:
        _free.put(child)


def _load(engine_id: str) -> None:
    registry.get(engine_id)


def _compress(named: list[tuple[str, Config]], given: Mapping[str, Any], workload: Workload) -> dict[int, Compressed]:
    steps, history = [Step(registry.get(engine_id), config) for engine_id, config in named], History()
    context = Context(history, may_run=lambda _engine_id: time.monotonic() < workload.ends_at, **given)
    results, room = {}, context.image_room
    for at, entry in enumerate(workload.entries):
        if at in workload.undecided and isinstance(entry, Shown):
            own = replace(context, image_room=room if entry.block.role == "tool" else 0)
            results[at] = result = pipeline.compress(entry.block, steps, own, workload.redeemable)
            room -= len(result.images)
            entry = Shown(entry.block, result.text, workload.citable and len(result.text) < LONGEST_CITABLE)
        history.entries.append(entry)
    return results
