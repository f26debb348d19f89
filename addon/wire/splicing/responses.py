from collections.abc import Container

from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.responses import LAST_EVENTS
from tersewire.addon.wire.splicing.chat import openai_error
from tersewire.addon.wire.splicing.splicer import Splicer, changed


class ResponsesSplicer(Splicer):
    def __init__(self, hidden: Container[str], deferred: Container[str]) -> None:
        super().__init__(hidden, deferred)
        self._items: list[Json] = []
        self._numbered = 0
        self._id: Json = None  # the SDK refuses a stream whose response changes its id

    def split(self, event: Json) -> tuple[Json, Json]:
        kind, item = event.get("type"), self._as_declared(event.get("item") or {})
        event = changed(event, item=item) if item else event
        if kind in LAST_EVENTS:
            response = self._without_tool(event["response"])
            if self._id:
                response = changed(response, id=self._id)
            if output := response.get("output"):
                is_whole = self.is_first_round and not self.hides
                response = changed(response, output=list(map(self._as_declared, output if is_whole else self._items)))
            return None, self._numbering(changed(event, response=response), counts=False)
        if "response" in event:
            if not self.is_first_round:
                return None, None
            self._id = event["response"].get("id")
            event = changed(event, response=self._without_tool(event["response"]))
        elif "output_index" in event:
            index = self.place(event["output_index"], self._is_hidden(item))
            if index is None:
                return None, None
            event = changed(event, output_index=index)
        elif self._is_hidden(item):
            self.place(item.get("call_id"), is_hidden=True)
            return None, None
        if kind == "response.output_item.done":
            self._items.append(item)
        return self._numbering(event), None

    def merge(self, bodies: list[Json]) -> Json:
        output = [self._as_declared(item) for body in bodies for item in body["output"] if not self._is_hidden(item)]
        return self._without_tool(bodies[-1]) | {"output": output}

    def error_body(self, status: int, error: Json) -> Json:
        return openai_error(error)

    def error_event(self, status: int, error: Json) -> Json:
        # The reference puts the fields at the top, while the SDK and Codex look under `error`.
        inner = openai_error(error)["error"]
        fields = {name: inner.get(name) for name in ("code", "message", "param")}
        return {"type": "error", **fields, "error": inner, "sequence_number": self._numbered}

    def _numbering(self, event: Json, counts: bool = True) -> Json:
        if "sequence_number" not in event:
            return event
        if self.is_first_round and not self.hides:
            self._numbered = event["sequence_number"]
        number, self._numbered = self._numbered, self._numbered + counts
        return changed(event, sequence_number=number)

    def _without_tool(self, response: Json) -> Json:
        return changed(response, tools=self._others(response["tools"])) if response.get("tools") else response

    def _others(self, tools: list[Json]) -> list[Json]:
        others = [tool for tool in tools if tool.get("name") not in self.hidden]
        return [tool | {"tools": self._others(tool["tools"])} if "tools" in tool else tool for tool in others]

    def _as_declared(self, item: Json) -> Json:
        """A tool that we loaded is called in a namespace of its own, which the client does not know."""
        if "namespace" not in item or item.get("name") not in self.deferred:
            return item
        return {name: value for name, value in item.items() if name != "namespace"}

    def _is_hidden(self, item: Json) -> bool:
        return bool(item.get("type") == "function_call" and item.get("name") in self.hidden)
