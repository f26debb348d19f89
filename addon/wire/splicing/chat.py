from collections.abc import Container

from tersewire.addon.wire.chat import PieceKeys
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.splicing.splicer import BETWEEN_ROUNDS, Splicer, changed


class ChatSplicer(Splicer):
    def __init__(self, hidden: Container[str], deferred: Container[str]) -> None:
        super().__init__(hidden, deferred)
        self._id: Json = None
        self._calls = PieceKeys()

    def next_round(self) -> None:
        super().next_round()
        self._calls = PieceKeys()

    def split(self, event: Json) -> tuple[Json, Json]:
        self._id = self._id or event.get("id")
        if not self.is_first_round and "id" in event:
            event = changed(event, id=self._id)
        if not event.get("choices"):
            return event, None
        choice = event["choices"][0]
        delta = self._shown_of(given := choice.get("delta") or {})
        if delta != given:
            event = event | {"choices": [choice | {"delta": delta}]}
        if not choice.get("finish_reason"):
            return event if delta or not given else None, None
        if not (self.hides and delta):
            return None, event
        now = event | {"choices": [choice | {"delta": delta, "finish_reason": None}]}
        return now, event | {"choices": [choice | {"delta": {}}]}

    def merge(self, bodies: list[Json]) -> Json:
        choice, messages = bodies[-1]["choices"][0], [body["choices"][0]["message"] for body in bodies]
        merged = dict(messages[-1])
        said = [message["content"] for message in messages if message.get("content")]
        if any(isinstance(each, list) for each in said):
            chunks = ([{"type": "text", "text": each}] if isinstance(each, str) else each for each in said)
            merged["content"] = [chunk for each in chunks for chunk in each]
        elif said:
            merged["content"] = BETWEEN_ROUNDS.join(said)
        if merged.get("tool_calls"):
            merged["tool_calls"] = [call for call in merged["tool_calls"] if not self._is_hidden(call)] or None
        return bodies[-1] | {"choices": [choice | {"message": merged}]}

    def error_body(self, status: int, error: Json) -> Json:
        return openai_error(error)

    def _shown_of(self, given: Json) -> Json:
        delta = dict(given)
        if not self.is_first_round:
            delta.pop("role", None)  # the SDK would join the two into one word
        if delta.get("content") and isinstance(delta["content"], str):
            delta["content"] = self.continued(delta["content"])
        if calls := delta.get("tool_calls"):
            places = [self.place(self._calls.of(call), self._is_hidden(call)) for call in calls]
            shown = [(call, index) for call, index in zip(calls, places, strict=True) if index is not None]
            delta["tool_calls"] = [call | {"index": index} if "index" in call else call for call, index in shown]
            if not shown:
                del delta["tool_calls"]
        return delta

    def _is_hidden(self, call: Json) -> bool:
        return bool((call.get("function") or {}).get("name") in self.hidden)


def openai_error(error: Json) -> Json:
    own = {"message": error, "type": "server_error", "param": None, "code": None}
    return {"error": error if isinstance(error, dict) else own}
