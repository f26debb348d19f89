"""A provider on loopback that has no model. It counts tokens, and caches a prefix as Anthropic does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from tersewire.addon.analytics import tokens
from tersewire.addon.wire.json_text import Json

DOLLARS_PER_MILLION, CACHE_WRITE, CACHE_READ = 3.0, 1.25, 0.1


class StandIn(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls, self.dollars = 0, 0.0
        self.results: list[str] = []  # of the latest request
        self._cached: list[str] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, request: Json) -> Json:
        blocks = [block for message in request["messages"] for block in message["content"]]
        prompt = [json.dumps([request["tools"], request.get("system")]), *map(_text_of, blocks)]
        read = sum(map(tokens.count, self._cached)) if prompt[: len(self._cached)] == self._cached else 0
        written = sum(map(tokens.count, prompt)) - read
        self._cached, self.results = prompt, [_text_of(block) for block in blocks if block["type"] == "tool_result"]
        self.calls += 1
        self.dollars += (written * CACHE_WRITE + read * CACHE_READ) * DOLLARS_PER_MILLION / 1e6
        usage = {"input_tokens": 0, "cache_creation_input_tokens": written, "cache_read_input_tokens": read}
        return {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "OK"}], "usage": usage}


def _text_of(block: Json) -> str:
    content = block.get("text") or block.get("content") or json.dumps(block["input"])
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = json.dumps(self.server.answer(request)).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: object) -> None:
        pass
