"""A provider on loopback that has no model. It counts tokens, and caches a prefix as Anthropic does."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from tersewire.addon.bill import tokens
from tersewire.addon.cache.simulated import SimulatedCache
from tersewire.addon.wire.json_text import Json
from tersewire.addon.wire.usage import Usage

DOLLARS_PER_MILLION, CACHE_WRITE, CACHE_WRITE_HOUR, CACHE_READ = 3.0, 1.25, 2, 0.1
MINIMUM_CACHED = 0  # tokens. A real agent's system prompt alone is over any provider's minimum, and this one has none


class StandIn(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls, self.dollars = 0, 0.0
        self.results: list[str] = []  # of the latest request
        self._cache = SimulatedCache(tokens_of, MINIMUM_CACHED)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, request: Json) -> Json:
        blocks = [block for message in request["messages"] for block in message["content"]]
        self.results = [_text_of(block) for block in blocks if block["type"] == "tool_result"]
        used = self._cache.usage(request, time.time())
        self.calls, self.dollars = self.calls + 1, self.dollars + dollars(used)
        usage = {
            "input_tokens": used.input,
            "cache_creation_input_tokens": used.cache_write + used.cache_write_1h,
            "cache_read_input_tokens": used.cache_read,
        }
        return {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "OK"}], "usage": usage}


def tokens_of(block: Json) -> int:
    """Of a content block or a tool."""
    return tokens.count(json.dumps(block) if "input_schema" in block else _text_of(block))


def dollars(usage: Usage) -> float:
    written = usage.cache_write * CACHE_WRITE + usage.cache_write_1h * CACHE_WRITE_HOUR
    return (usage.input + usage.cache_read * CACHE_READ + written) * DOLLARS_PER_MILLION / 1e6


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
