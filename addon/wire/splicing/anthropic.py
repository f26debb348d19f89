from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.splicing.splicer import Splicer, changed


class AnthropicSplicer(Splicer):
    _usage: Json = None  # of a later round's start, which the client never saw

    def split(self, event: Json) -> tuple[Json, Json]:
        match event.get("type"):
            case "message_start" if not self.is_first_round:
                self._usage = event["message"].get("usage")
                return None, None
            case "message_delta" if self._usage:
                newer = {name: value for name, value in (event.get("usage") or {}).items() if value is not None}
                return None, event | {"usage": self._usage | newer}
            case "message_delta" | "message_stop":
                return None, event
        if "index" not in event:
            return event, None
        index = self.place(event["index"], self._is_hidden(event.get("content_block") or {}))
        if event.get("incomplete"):
            self.give_up_place(event["index"])
        return None if index is None else changed(event, index=index), None

    def merge(self, bodies: list[Json]) -> Json:
        merged = bodies[-1] | {"content": [b for body in bodies for b in body["content"] if not self._is_hidden(b)]}
        if broken_off := merged.get("incomplete_content"):
            merged["incomplete_content"] = [block for block in broken_off if not self._is_hidden(block)]
        return merged

    def error_body(self, status: int, error: Json) -> Json:
        return {"type": "error", "error": error if isinstance(error, dict) else {"type": "api_error", "message": error}}

    def _is_hidden(self, block: Json) -> bool:
        return bool(block.get("type") in ("tool_use", "incomplete_tool_use") and block.get("name") in self.hidden)
