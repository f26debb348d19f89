"""Notices a conversation that the provider would refuse as the agent writes it, and that goes on only through us.

An agent compacts by the provider's token counts. We make those smaller, so its own history grows further.
"""

import threading
from contextlib import suppress
from typing import NamedTuple

from cachetools import FIFOCache

from tersewire.addon.bill.price_table import context_window
from tersewire.addon.bill.records import CallRecord
from tersewire.child_process import ChildProcess

_ANTHROPIC_BYTES = 32 * 2**20  # the most that one request may have
_SMALLEST_WINDOW = 100_000  # of the models that agents run on
_MOST_CONVERSATIONS = 64


class _LatestCall(NamedTuple):
    model: str
    sent_tokens: int
    own_tokens: int
    excess_bytes: int  # the size of the client's request, if that alone is too much


class Outgrown:
    """Safe to use from any thread."""

    def __init__(self) -> None:
        self._large: FIFOCache[str, _LatestCall] = FIFOCache(_MOST_CONVERSATIONS)  # by conversation, the latest last
        self._lock = threading.Lock()

    def note(self, call: CallRecord, own_tokens: int) -> None:
        """`own_tokens` is the prompt as the client wrote it, in the provider's tokens."""
        if call.own or call.status != 200 or not call.usages:
            return
        too_large = call.wire == "anthropic" and call.sent_bytes <= _ANTHROPIC_BYTES < call.client_bytes
        latest = _LatestCall(call.model, call.usages[0].prompt, own_tokens, call.client_bytes * too_large)
        with self._lock:
            self._large.pop(call.conversation, None)
            if not call.compacts and (too_large or own_tokens > max(_SMALLEST_WINDOW, latest.sent_tokens)):
                self._large[call.conversation] = latest

    def warning(self) -> str:
        """Two sentences to follow others, or nothing. It blocks while it looks up the windows of large ones."""
        with self._lock:
            calls = list(self._large.values())[::-1]
        windows = _windows(sorted({call.model for call in calls}))
        for call in calls:
            if call.excess_bytes:
                size = f"{call.excess_bytes / 2**20:.0f} MB, over the provider's limit of {_ANTHROPIC_BYTES >> 20}"
            # A prompt that was taken shows that the window is no smaller.
            elif call.sent_tokens <= (window := windows.get(call.model, 0)) < call.own_tokens:
                size = f"about {call.own_tokens:,} tokens, over the model's window of {window:,}"
            else:
                continue
            return (
                f" Warning: a conversation can now go on only through Tersewire: the agent's own history is {size}."
                " Resume it with `tersewire run`, and compact it there before you use it without."
            )
        return ""


def _windows(models: list[str]) -> dict[str, int]:
    child = ChildProcess(idle_seconds=0)
    with suppress(OSError):
        return {
            model: asked.result() for model, asked in [(each, child.submit(context_window, each)) for each in models]
        }
    return {}
