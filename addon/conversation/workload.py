"""Very much new text, packed so that a child process can run the engines on it. It gets blocks, and nothing else.

In a thread, that work would hold the GIL, and every other call would wait for it at each of its many steps.
"""

import time
from collections.abc import Sequence
from functools import partial

from msgspec.structs import asdict, replace

from tersewire.engines import pipeline, registry
from tersewire.engines.blocks import Call
from tersewire.engines.contract import Context
from tersewire.engines.history import History, Shown
from tersewire.engines.pipeline import Compressed, Step

MOST_CHARS_IN_PROCESS = 400_000
LONGEST_CITABLE = 600_000  # to index a longer text would hold up other calls


class Workload:
    def __init__(
        self,
        entries: list[Shown | Call],
        undecided: set[int],
        steps: Sequence[Step],
        context: Context,
        redeemable: bool,
        citable: bool,
    ) -> None:
        """`entries` is a history in which those at `undecided` are still as the client wrote them."""
        self._entries, self._undecided = entries, undecided
        self._redeemable, self._citable = redeemable, citable
        self._steps = [(step.engine.id, step.config) for step in steps]
        given = {name: each for name, each in asdict(context).items() if name != "history"}
        self._given = {name: each for name, each in given.items() if isinstance(each, partial) or not callable(each)}

    def compress(self, ends_at: float) -> dict[int, Compressed]:
        """By entry. `ends_at` is by the monotonic clock, which a machine's processes share."""
        steps, history = [Step(registry.get(engine_id), config) for engine_id, config in self._steps], History()
        context = Context(history, may_run=lambda _engine_id: time.monotonic() < ends_at, **self._given)
        results, room = {}, context.image_room
        for at, entry in enumerate(self._entries):
            if at in self._undecided and isinstance(entry, Shown):
                own = replace(context, image_room=room if entry.block.role == "tool" else 0)
                results[at] = result = pipeline.compress(entry.block, steps, own, self._redeemable)
                room -= len(result.images)
                entry = Shown(entry.block, result.text, self._citable and len(result.text) < LONGEST_CITABLE)
            history.entries.append(entry)
        return results
