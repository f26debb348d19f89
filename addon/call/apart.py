"""The few child processes in which the engines run on very much new text."""

import time
from queue import LifoQueue

from tersewire.addon.conversation.workload import Workload
from tersewire.addon.faults import Faults
from tersewire.child_process import ChildProcess
from tersewire.engines import registry
from tersewire.engines.pipeline import Compressed

CHILDREN = 2
_IDLE_SECONDS = 20
_NICENESS = 5  # where cores are few, small calls come first
_GRACE_SECONDS = 0.5  # for the step in hand to end once the engines' time is up
_USUAL_ENGINES = ("lite", "rtk", "accessibility", "headroom", "session-dedup")


class Children:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._all = [ChildProcess(_NICENESS, _IDLE_SECONDS) for _ in range(CHILDREN)]
        self._free: LifoQueue[ChildProcess] = LifoQueue()
        for child in self._all:
            self._free.put(child)

    def compress(self, workload: Workload, ends_at: float) -> dict[int, Compressed]:
        """Gives nothing if the child died or was late. It blocks."""
        child = self._free.get()
        try:
            return child.submit(workload.compress, ends_at).result(ends_at + _GRACE_SECONDS - time.monotonic())
        except TimeoutError:
            child.stop()
            self._faults.report("timed_out", "the engines did not finish a very long text in time")
        except OSError as error:
            self._faults.report("child_process_failed", str(error))
        finally:
            self._free.put(child)
        return {}

    def warm_up(self) -> None:
        """Starts a child while a huge request is still arriving."""
        self._all[-1].submit(_load_engines)

    def stop(self) -> None:
        for child in self._all:
            child.stop()


def _load_engines() -> None:
    for engine_id in _USUAL_ENGINES:
        registry.get(engine_id)
