"""The rounds of one call: answers the model's calls of our retrieve tool, and makes the request that goes on."""

from tersewire.addon.rewrite import rounds
from tersewire.addon.rewrite.replies import Answer
from tersewire.addon.rewrite.result import Retrieving, Rewrite
from tersewire.addon.runtime import Runtime
from tersewire.addon.wire import encoding, json_text
from tersewire.addon.wire.format import ToolFormat
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.transcript import Part, Reply

_LAST_ONE = "\n[That was the last retrieval for this reply. Go on with what you have.]"


class TooManyRoundsError(Exception):
    pass


class Retrievals:
    def __init__(self, runtime: Runtime, rewrite: Rewrite) -> None:
        self._runtime, self._rewrite = runtime, rewrite
        self.replies: list[Reply] = []
        self._hidden: list[Json] = []
        self._beside: tuple[list[Part], list[Json]] = [], []  # the last round's parts, and our results

    def follow_up(self, reply: Reply, is_complete: bool) -> bytes | None:
        """The next round's request, or None if the client's reply ends here. It blocks."""
        self.replies.append(reply)
        request, retrieving = self._rewrite.request, self._rewrite.retrieving
        wire = request.endpoint.wire
        if not (is_complete and retrieving and isinstance(wire, ToolFormat)):
            return None
        parts = wire.parts(reply.messages)
        ours = list(filter(rounds.is_ours, parts))
        if not ours:
            return None
        if any(wire.awaits_client(part) for part in parts if part not in ours):
            self._beside = parts, self._results(wire, ours)
            return None
        most = self._runtime.settings.current().max_retrieval_rounds
        if len(self.replies) > most:
            raise TooManyRoundsError(f"the model asked for cut text in more than {most} rounds (maxRetrievalRounds)")
        results = wire.result_messages(self._results(wire, ours, _LAST_ONE if len(self.replies) == most else ""))
        return self._extend(wire, retrieving, reply, results)

    def answer(self) -> Answer:
        hides = self._hidden or self._beside[1]
        return Answer(self.replies, rounds.describe(self._hidden, *self._beside) if hides else None)

    def _results(self, wire: ToolFormat, calls: list[Part], note: str = "") -> list[Json]:
        self._rewrite.record.retrievals += len(calls)
        principal = self._rewrite.request.principal
        return [wire.result(call, self._runtime.ccr.answer(principal, call.arguments) + note) for call in calls]

    def _extend(self, wire: ToolFormat, retrieving: Retrieving, reply: Reply, results: list[Json]) -> bytes:
        body, request = retrieving.body, self._rewrite.request
        whole_round = [*wire.resendable(body, reply.messages), *results]
        self._hidden += whole_round
        if retrieving.linked:
            wire.messages(body)[:] = results
            wire.continue_from(body, reply.id)
        else:
            wire.messages(body).extend(whole_round)
        return encoding.encode(json_text.dumps(body, request.ascii_only), request.encoding)
