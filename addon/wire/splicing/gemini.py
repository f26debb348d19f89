from tersewire.addon.wire.gemini import candidate_in, pieces_in, response_in
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.splicing.splicer import Splicer


class GeminiSplicer(Splicer):
    def split(self, event: Json) -> tuple[Json, Json]:
        response = response_in(event)
        pieces = self._shown_of(given := pieces_in(response))
        if pieces != given:
            event = _with_pieces(event, pieces)
        if not candidate_in(response).get("finishReason"):
            return event if pieces or not given else None, None
        if not (self.hides and pieces) or any("functionCall" in piece for piece in pieces):
            return None, event
        return _with_pieces(event, pieces, is_last=False), _with_pieces(event, [{"text": ""}])

    def merge(self, bodies: list[Json]) -> Json:
        pieces = []
        for body in bodies:
            pieces += self._shown_of(pieces_in(response_in(body)))
            self.next_round()
        return bodies[-1] if pieces == pieces_in(response_in(bodies[-1])) else _with_pieces(bodies[-1], pieces)

    def error_body(self, status: int, error: Json) -> Json:
        return {"error": error if isinstance(error, dict) else {"code": status, "message": error, "status": "UNKNOWN"}}

    def _shown_of(self, pieces: list[Json]) -> list[Json]:
        shown = []
        for piece in pieces:
            if (piece.get("functionCall") or {}).get("name") in self.hidden:
                self.place("a call", is_hidden=True)
            elif piece.get("text") and not piece.get("thought"):
                shown.append(piece | {"text": self.continued(piece["text"])})
            else:
                shown.append(piece)
        return shown


def _with_pieces(event: Json, pieces: list[Json], is_last: bool = True) -> Json:
    response = response_in(event)
    candidate = candidate_in(response) | {"content": {"role": "model", "parts": pieces or [{"text": ""}]}}
    if not is_last:
        del candidate["finishReason"]
    response = response | {"candidates": [candidate]}
    return event | {"response": response} if "response" in event else response
