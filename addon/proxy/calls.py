"""What every call goes through, over HTTP or a WebSocket: rewriting under a deadline, and noting its reply."""

import asyncio
import logging
import time
from collections import Counter
from dataclasses import replace

from tersewire.addon.child_process import ChildProcess
from tersewire.addon.proxy.workers import Workers
from tersewire.addon.recent import Recent
from tersewire.addon.rewrite import replies
from tersewire.addon.rewrite.deadline import Deadline
from tersewire.addon.rewrite.elsewhere import MOST_NEW_CHARS_IN_PROCESS, rewrite_in
from tersewire.addon.rewrite.replies import Answer
from tersewire.addon.rewrite.request import Request, TooMuchNewError
from tersewire.addon.rewrite.result import Rewrite
from tersewire.addon.rewrite.rewriter import Rewriter, untouched
from tersewire.addon.runtime import Runtime
from tersewire.addon.wire.format import MALFORMED

_GRACE_SECONDS = 1.0  # for the step in hand to end once the engines' time is up
_LEDGER_ONLY_SECONDS = 20
_REFUSALS_KEPT = 1000

logger = logging.getLogger(__name__)


class Calls:
    """Its methods belong on the event loop, and none of them raises."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.workers = runtime, Workers()
        self._rewriter = Rewriter(runtime)
        self._stalled: Counter[str] = Counter()  # engines that have not come back, which no request waits for again
        self._refused_with_thinking: Recent[bytes, bool] = Recent(_REFUSALS_KEPT)

    async def rewrite(self, request: Request) -> Rewrite:
        began = time.perf_counter()
        if request.skip_reason in ("signed", "too_large"):
            return untouched(request, request.skip_reason)
        rewrite = await self._attempt(request, self.runtime.settings.current().engine_timeout_seconds)
        if isinstance(rewrite, str):  # what was sent before must still be sent
            rewrite = await self._attempt(replace(request, skip_reason=rewrite), _LEDGER_ONLY_SECONDS)
        if isinstance(rewrite, str):
            rewrite = untouched(request, rewrite)
        rewrite.record.added_ms = 1000 * (time.perf_counter() - began)
        tracking = rewrite.tracking
        if tracking and self._refused_with_thinking.take(tracking.tip) and not tracking.has_thinking:
            self.runtime.faults.report("thinking_dropped", "the client repeated a refused call without its thinking")
        return rewrite

    async def leave_conversation(self, refused: Rewrite) -> Rewrite:
        """The provider took the client's bytes after refusing ours."""
        record = refused.record
        detail = f"{record.provider} refused a rewritten call to {record.model}; that conversation is now left alone"
        self.runtime.faults.report("provider_refused_rewrite", detail)
        rewrite = await self.rewrite(replace(refused.request, skip_reason="refused"))
        return replace(rewrite, retrieving=None)

    def remember(self, rewrite: Rewrite, answer: Answer) -> asyncio.Future[None] | None:
        """The ledger knows of the reply at once. The future, if any, is done when its file does too."""
        try:
            entry = replies.entry_for(rewrite, answer)
        except MALFORMED as error:
            self.unreadable(error)
            return None
        if entry is None:
            return None
        self.runtime.ledger.hold(entry)
        return self.workers.run(lambda: replies.store(self.runtime.ledger, entry))

    def unreadable(self, error: Exception) -> None:
        self.runtime.faults.report("reply_unreadable", f"a reply was passed on unread: {type(error).__name__}")

    def account(self, rewrite: Rewrite, status: int, answer: Answer | None) -> None:
        if rewrite.request.endpoint.only_counts:
            return
        record, tracking, said = rewrite.record, rewrite.tracking, answer.replies if answer else ()
        record.status, record.usages = status, [reply.usage for reply in said if reply.usage]
        if rewrite.changed and any(reply.dropped_thinking for reply in said):
            self.runtime.faults.report("thinking_dropped", f"{record.provider} dropped thinking from a rewritten call")
        if status == 400 and rewrite.changed and tracking and tracking.has_thinking:
            self._refused_with_thinking.put(tracking.tip, True, 1)
        self.runtime.provider_calls += 1
        self.runtime.accountant.record(record)

    async def _attempt(self, request: Request, seconds: float) -> Rewrite | str:
        """Or the reason that there is none."""
        deadline, child = Deadline(time.monotonic() + seconds, self._stalled), ChildProcess()
        running = self.workers.run(lambda: self._rewrite_blocking(replace(request, deadline=deadline), child))
        try:
            async with asyncio.timeout(seconds + _GRACE_SECONDS):
                return await asyncio.shield(running)
        except Exception as error:
            if not running.done():
                child.kill()
                self._abandon(running, deadline)
                return "timed_out"
            logger.exception("A request could not be rewritten")
            self.runtime.faults.report("rewriter_failed", type(error).__name__)
            return "failed"

    def _rewrite_blocking(self, request: Request, child: ChildProcess) -> Rewrite:
        if self.runtime.ledger.has_failed:  # another process would not know what only our memory holds
            return self._rewriter.rewrite(request)
        try:
            return self._rewriter.rewrite(replace(request, most_new_chars=MOST_NEW_CHARS_IN_PROCESS))
        except TooMuchNewError:
            return rewrite_in(child, self.runtime, request)

    def _abandon(self, running: asyncio.Future[Rewrite], deadline: Deadline) -> None:
        engine_id, deadline.abandoned = deadline.engine_id, True
        self._stalled[engine_id] += 1
        running.add_done_callback(lambda _done: self._stalled.subtract([engine_id]))
        self.workers.make_up_for(running)
        self.runtime.faults.report("timed_out", f"{engine_id or 'a rewrite'} did not finish in time")
